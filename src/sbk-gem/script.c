#include "script.h"

#include <inttypes.h>

#include "archive.h"
#include "base/memory.h"
#include "keeper.h"
#include "options/options.h"

#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)
#define LEASE_FD TEXT_OF(GEM_LEASE_FD)
#define ORDER_LOOK "look"
#define KEEPER "run sbk-gem " GEM_KEEPER_OPTION

/* The newline ahead of a message ends any unfinished chatter. */
static const char speaking[] = "say() { printf '\\n" GEM_SAYS "%s\\n' \"$*\"; }\n"
                               "refuse() { printf '%s\\n' \"$*\" >&2; exit 1; }\n"
                               "unset SBK_HOME SBK_DRIVER_PATH\n";

static const char using_installation[] =
    "[ -x \"$home/bin/sbk-run\" ] || refuse \"-remote-path: there is no $home/bin/sbk-run\"\n"
    "run() { program=$1; shift; exec \"$home/bin/$program\" \"$@\"; }\n";

/*
 * `enter NAME ARCHIVE` goes down one directory. tar stands in for mkdir, but would replace a file
 * of that name. sbk-run keeps its input files under TMPDIR.
 */
static const char using_bundle[] =
    "run() {\n"
    "  program=$home/bin/$1; shift; export SBK_HOME=\"$home\"\n"
    "  [ -z \"$authorities\" ] || export SSL_CERT_FILE=\"${SSL_CERT_FILE:-$home/$authorities}\"\n"
    "  [ -z \"$loader\" ] ||\n"
    "    exec \"$home/$loader\" --library-path \"$home/lib\" \"$program\" \"$@\"\n"
    "  LD_LIBRARY_PATH=$home/lib exec \"$program\" \"$@\"\n"
    "}\n"
    "has() { [ -n \"$(command -v \"$1\")\" ]; }\n"
    "unpack() { gzip -dc | tar -xf -; }\n"
    "enter() {\n"
    "  [ -e \"./$1\" ] || [ -L \"./$1\" ] || printf \"$2\" | unpack\n"
    "  [ -d \"./$1\" ] && cd -P \"./$1\" || refuse \"cannot make $store; see -remote-dir\"\n"
    "}\n"
    "discard() { if has rm; then rm -rf \"$home\"; fi; }\n"
    "install() {\n"
    "  umask 077; trap '' PIPE\n"
    "  has tar && has gzip || refuse 'tar and gzip are needed to unpack SBK'\n"
    "  enter_store\n"
    "  home=./$1\n"
    "  (enter \"$1\" \"$2\" && unpack) || { discard; refuse \"cannot unpack in $store\"; }\n"
    "  (" KEEPER " \"$home\" activate)\n"
    "  case $? in\n"
    "  0) say installed; exit ;;\n"
    "  1) exit 1 ;;\n"
    "  esac\n"
    "  discard\n"
    "  refuse 'the copy does not run there: for another system or CPU see -remote-path,' \\\n"
    "    'and for a noexec file system -remote-dir'\n"
    "}\n"
    "is_sound() {\n"
    "  [ -O \"$home\" ] && [ -r \"$home/" GEM_LEASE "\" ] &&\n"
    "    command exec " LEASE_FD "<\"$home/" GEM_LEASE "\" || return\n"
    "  verdict=$(" KEEPER " \"$home\" $upkeep 2>&1)\n"
    "  case $verdict in *'" GEM_SOUND "'*) return 0 ;; esac\n"
    "  exec " LEASE_FD "<&-\n"
    "  return 1\n"
    "}\n"
    "home=$store/$name\n"
    "until is_sound; do\n"
    "  if [ -e \"$home\" ]; then state=damaged; else state=absent; fi\n"
    "  say $state \"$(has uname && uname -sm)\"\n"
    "  read -r order stage || exit\n"
    "  [ \"$order\" = " ORDER_LOOK " ] || install \"$order\" \"$stage\"\n"
    "done\n"
    "[ -w \"${TMPDIR:-/tmp}\" ] || export TMPDIR=\"$store\"\n";

/* The shell starts in the login directory, so "~/" adds nothing. */
static const char *without_tilde(const char *path)
{
    const bool has_tilde = path[0] == '~' && (path[1] == '/' || !path[1]);
    return has_tilde ? path + 1 + strspn(path + 1, "/") : path;
}

int gem_script_check_directory(const char *remote_dir, sbk_error *error)
{
    /* The loader's search path gives the first three a meaning. */
    if (strpbrk(remote_dir, ":;$\n"))
        return sbk_fail(error, "-remote-dir cannot hold ':', ';', '$' or a line break");
    if (*without_tilde(remote_dir) == '~')
        return sbk_fail(error, "-remote-dir cannot begin with another user's ~");
    for (const char *part = remote_dir; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        if (length > GEM_ARCHIVE_PATH_MAX)
            return sbk_fail(error, "-remote-dir has a part of more than %d bytes",
                            GEM_ARCHIVE_PATH_MAX);
        part += length;
    }
    return 0;
}

static void put_variable(sbk_buffer *script, const char *name, const char *value)
{
    sbk_buffer_printf(script, "%s=", name);
    sbk_shell_quote(script, value ? value : "");
    sbk_buffer_append_text(script, "\n");
}

/* With "./" before it, no path looks like an option or is searched for. */
static void put_path(sbk_buffer *script, const char *name, const char *path)
{
    path = without_tilde(path);
    char *anchored = sbk_format("%s%s", *path == '/' ? "" : "./", path);
    put_variable(script, name, anchored);
    free(anchored);
}

/* An archive of one empty directory, as a format for printf. */
static void put_directory_archive(sbk_buffer *script, const char *name)
{
    sbk_buffer bytes = {0};
    gem_archive *archive = gem_archive_begin(&bytes);
    gem_archive_add_directory(archive, name);
    gem_archive_end(archive);
    for (size_t i = 0; i < bytes.size; i++)
        sbk_buffer_printf(script, "\\%03o", bytes.data[i]);
    sbk_buffer_free(&bytes);
}

static void put_way_to_store(sbk_buffer *script, const char *remote_dir)
{
    const char *part = without_tilde(remote_dir);
    sbk_buffer_printf(script, "enter_store() {\n  %s\n", *part == '/' ? "cd /" : ":");
    while (*(part += strspn(part, "/"))) {
        char *name = sbk_strndup(part, strcspn(part, "/"));
        sbk_buffer_append_text(script, "  enter ");
        sbk_shell_quote(script, name);
        sbk_buffer_append_text(script, " '");
        put_directory_archive(script, name);
        sbk_buffer_append_text(script, "'\n");
        part += strlen(name);
        free(name);
    }
    sbk_buffer_append_text(script, "}\n");
}

static void put_bundle_steps(sbk_buffer *script, const sbk_gem_options *options,
                             const gem_bundle *bundle)
{
    put_path(script, "store", options->remote_dir);
    put_variable(script, "name", bundle->name.text);
    put_variable(script, "loader", bundle->loader);
    put_variable(script, "authorities", bundle->authorities);
    put_variable(script, "upkeep", options->prune ? "check prune" : "check");
    put_way_to_store(script, options->remote_dir);
    sbk_buffer_append_text(script, using_bundle);
}

char *gem_script(const sbk_gem_options *options, const char *class_name, const gem_bundle *bundle)
{
    /* As one command that ends in exit, so the shell never takes what follows for more of it. */
    sbk_buffer script = {0};
    sbk_buffer_printf(&script, "{\n%s", speaking);
    put_variable(&script, "class", class_name);
    if (bundle) {
        put_bundle_steps(&script, options, bundle);
    } else {
        put_path(&script, "home", options->remote_path);
        sbk_buffer_append_text(&script, using_installation);
    }
    sbk_buffer_printf(&script,
                      "say started\n(run sbk-run -class \"$class\" -control-fd 0)%s\nstatus=$?\n",
                      options->reduce ? " | (run sbk-aggregate -reduce true)" : "");
    /* In silence, as another node on the host may be removing the very program that tries. */
    if (bundle && options->remove_after)
        sbk_buffer_append_text(&script, "exec " LEASE_FD "<&-\n"
                                        "verdict=$(" KEEPER " \"$home\" remove 2>&1)\n");
    sbk_buffer_append_text(&script, "exit $status\n}\n");
    return sbk_buffer_text(&script);
}

void gem_script_order_copy(sbk_buffer *input, const gem_bundle *bundle, uint64_t nonce)
{
    char *stage = sbk_format("%s" GEM_STAGE_SUFFIX "%" PRIx64, bundle->name.text, nonce);
    sbk_buffer_printf(input, "%s ", stage);
    put_directory_archive(input, stage);
    sbk_buffer_append_text(input, "\n");
    free(stage);
}

void gem_script_order_look(sbk_buffer *input)
{
    sbk_buffer_append_text(input, ORDER_LOOK "\n");
}
