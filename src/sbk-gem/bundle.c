#include "bundle.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <openssl/x509.h>
#include <unistd.h>

#include "archive.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "files.h"
#include "loader/loader.h"
#include "options/options.h"

#define AUTHORITIES "lib/ca-certificates.pem"
#define MAX_FILE (2 * SBK_GIB - 1)

/* Returns the path in the bundle. The first file of a name wins. */
static const char *add(gem_bundle *bundle, const char *folder, const char *name, const char *source)
{
    const char *slash = strrchr(name, '/');
    char *path = sbk_format("%s/%s", folder, slash ? slash + 1 : name);
    size_t at = 0;
    while (at < bundle->files.count && strcmp(bundle->files.items[at].name, path) != 0)
        at++;
    if (at == bundle->files.count)
        sbk_pairs_add(&bundle->files, path, source);
    free(path);
    return bundle->files.items[at].name;
}

static void add_if_present(gem_bundle *bundle, const char *folder, const char *directory,
                           const char *name)
{
    char *source = sbk_format("%s/%s", directory, name);
    if (access(source, R_OK) == 0)
        add(bundle, folder, name, source);
    free(source);
}

static void add_programs(gem_bundle *bundle)
{
    static const char *const programs[] = {"sbk-run", "sbk-aggregate", "sbk-gem"};
    for (size_t i = 0; i < SBK_COUNT_OF(programs); i++) {
        char *source = sbk_program_path(programs[i]);
        add(bundle, "bin", programs[i], source);
        free(source);
    }
}

static void add_modules_in(gem_bundle *bundle, const char *directory)
{
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (suffix && strcmp(suffix, ".so") == 0)
            add_if_present(bundle, "lib/sbk", directory, entry->d_name);
    }
    if (listing)
        closedir(listing);
}

static char *directory_of(const char *path)
{
    char *copy = sbk_strdup(path), *directory = sbk_strdup(dirname(copy));
    free(copy);
    return directory;
}

static void add_drivers(gem_bundle *bundle, const sbk_gem_options *options, const char *in_use)
{
    char *installed = sbk_driver_directory(), *beside = directory_of(in_use);
    if (options->local_home)
        add_if_present(bundle, "lib/sbk", installed, strrchr(in_use, '/') + 1);
    add(bundle, "lib/sbk", in_use, in_use);
    if (options->full_copy) {
        add_modules_in(bundle, installed);
        add_modules_in(bundle, beside);
    }
    free(installed);
    free(beside);
}

/* glibc opens these only when a name is looked up or a thread is cancelled, so ldd misses them. */
static void add_libc_plugins(gem_bundle *bundle, const char *libc)
{
    static const char *const plugins[] = {"libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2",
                                          "libgcc_s.so.1"};
    char *directory = directory_of(libc);
    for (size_t i = 0; i < SBK_COUNT_OF(plugins); i++)
        add_if_present(bundle, "lib", directory, plugins[i]);
    free(directory);
}

/* ldd prints "NAME => PATH (ADDRESS)" for a library, and its own path first for the loader. */
static void add_listed(gem_bundle *bundle, char *line)
{
    char *address = strstr(line, " (0x");
    if (!address)
        return;
    *address = '\0';
    char *name = sbk_text_trim(line), *arrow = strstr(name, " => ");
    const char *source = arrow ? arrow + strlen(" => ") : name;
    if (arrow)
        *arrow = '\0';
    if (*source != '/' || access(source, R_OK) < 0)
        return;
    const char *path = add(bundle, "lib", name, source);
    if (*name == '/' && strncmp(path, "lib/ld", strlen("lib/ld")) == 0)
        bundle->loader = path;
    if (strcmp(name, "libc.so.6") == 0)
        add_libc_plugins(bundle, source);
}

static int add_libraries(gem_bundle *bundle, sbk_error *error)
{
    /* One ldd per file, as musl's takes no more. */
    sbk_buffer command = {0};
    sbk_buffer_append_text(&command,
                           "command -v ldd >/dev/null || exit; unset LD_PRELOAD; for f in");
    for (size_t i = 0; i < bundle->files.count; i++) {
        sbk_buffer_append_text(&command, " ");
        sbk_shell_quote(&command, bundle->files.items[i].value);
    }
    sbk_buffer_append_text(&command, "; do ldd \"$f\" 2>/dev/null; done; exit 0");
    FILE *listing = popen(sbk_buffer_text(&command), "r");
    sbk_buffer_free(&command);
    if (!listing)
        return sbk_fail_errno(error, errno, "cannot run ldd");
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, listing) > 0;)
        add_listed(bundle, line);
    free(line);
    if (pclose(listing) != 0)
        return sbk_fail(error, "ldd is needed to find the libraries to copy; or use -remote-path");
    return 0;
}

static void add_authorities(gem_bundle *bundle)
{
    const char *const candidates[] = {getenv("SSL_CERT_FILE"), X509_get_default_cert_file(),
                                      "/etc/ssl/certs/ca-certificates.crt"};
    for (size_t i = 0; i < SBK_COUNT_OF(candidates) && !bundle->authorities; i++)
        if (candidates[i] && access(candidates[i], R_OK) == 0)
            bundle->authorities = add(bundle, "lib", AUTHORITIES, candidates[i]);
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const sbk_pair *)left)->name, ((const sbk_pair *)right)->name);
}

int gem_bundle_collect(gem_bundle *bundle, const sbk_gem_options *options, const sbk_jobs *jobs,
                       sbk_error *error)
{
    if (options->local_home)
        setenv("SBK_HOME", options->local_home, 1);
    add_programs(bundle);
    for (size_t i = 0; i < jobs->count; i++)
        add_drivers(bundle, options, jobs->items[i].driver.path);
    if (add_libraries(bundle, error) < 0)
        return -1;
    add_authorities(bundle);

    qsort(bundle->files.items, bundle->files.count, sizeof(sbk_pair), by_path);
    for (size_t i = 0; i < bundle->files.count; i++) {
        const sbk_pair *file = &bundle->files.items[i];
        if (strlen(file->name) > GEM_ARCHIVE_PATH_MAX || strchr(file->name, '\n'))
            return sbk_fail(error, "cannot copy %s: its name is too long or odd", file->value);
        if (gem_manifest_add(&bundle->manifest, file->value, file->name, error) < 0)
            return sbk_fail(error, "cannot copy %s", error->text);
    }
    bundle->name = gem_manifest_name(&bundle->manifest);
    return 0;
}

int gem_bundle_pack(gem_bundle *bundle, sbk_error *error)
{
    if (bundle->archive.size > 0)
        return 0;
    gem_archive *archive = gem_archive_begin(&bundle->archive);
    gem_archive_add_directory(archive, "bin");
    gem_archive_add_directory(archive, "lib");
    gem_archive_add_directory(archive, "lib/sbk");
    sbk_buffer contents = {0};
    gem_archive_add_file(archive, GEM_LEASE, &contents);
    gem_archive_add_file(archive, GEM_MANIFEST, &bundle->manifest);
    int result = 0;
    for (size_t i = 0; i < bundle->files.count && result == 0; i++) {
        contents.size = 0;
        result = gem_read_file(bundle->files.items[i].value, MAX_FILE, &contents, error);
        gem_archive_add_file(archive, bundle->files.items[i].name, &contents);
    }
    gem_archive_end(archive);
    sbk_buffer_free(&contents);
    if (result < 0)
        sbk_buffer_free(&bundle->archive);
    return result;
}

void gem_bundle_free(gem_bundle *bundle)
{
    sbk_pairs_free(&bundle->files);
    sbk_buffer_free(&bundle->manifest);
    sbk_buffer_free(&bundle->archive);
}
