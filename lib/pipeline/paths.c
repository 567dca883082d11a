#include "pipeline/paths.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "stats/settings.h"
#include "stream/source.h"

enum {
    MOST_LINKS = 40
};

/* A file that exists, or else a name in a directory that does. */
typedef struct identity {
    const sbk_pair *named_by;
    struct stat status;
    char *new_name;
    int failure; /* the errno value that writing it would meet, or 0 */
} identity;

/* These files stay on the controller, so their options cannot be flagged as inputs. */
static const char *controller_file(const char *name, const char *value)
{
    if (strcmp(name, "nodes") == 0)
        return value[0] == '@' ? value + 1 : NULL;
    return strcmp(name, "identity") == 0 || strcmp(name, "knownhosts") == 0 ? value : NULL;
}

static bool names_a_file(const char *name, const char *value)
{
    const bool is_format = strcmp(name, "csvfile") == 0 || strcmp(name, "jsonfile") == 0;
    bool on_stdout = false;
    if (is_format)
        sbk_settings_resolve_file(&value, &on_stdout);
    return value != NULL;
}

static void add_path(sbk_paths *paths, const sbk_option *option, const char *value)
{
    const char *colon = strrchr(value, ':');
    if (!*value)
        return;
    if (option->flags & SBK_OPT_OUTPUT) {
        if (names_a_file(option->name, value))
            sbk_pairs_add(&paths->written, option->name, value);
    } else if (option->flags & (SBK_OPT_INPUT | SBK_OPT_TARGET)) {
        sbk_pairs_add(&paths->used, option->name, value);
        if (colon) /* as in jdbc:sqlite:test.db */
            sbk_pairs_add(&paths->used, option->name, colon + 1);
    } else if (controller_file(option->name, value)) {
        sbk_pairs_add(&paths->used, option->name, controller_file(option->name, value));
    }
}

void sbk_paths_add_options(sbk_paths *paths, const sbk_option_group *groups,
                           const sbk_pairs *options)
{
    for (; groups->table; groups++) {
        sbk_pairs effective = {0};
        sbk_options_effective(groups->table, options, &effective);
        for (size_t i = 0; i < effective.count; i++)
            add_path(paths, sbk_option_find(groups->table, effective.items[i].name),
                     effective.items[i].value);
        sbk_pairs_free(&effective);
    }
}

/* Where creating `path` would put the file, if it is a link to nothing. The caller frees it. */
static char *follow_links(const char *path)
{
    char *place = sbk_format("%s%s", path[0] == '/' ? "" : "./", path), target[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        const ssize_t length = readlink(place, target, sizeof target);
        if (length <= 0)
            break;
        const int kept = target[0] == '/' ? 0 : (int)(strrchr(place, '/') + 1 - place);
        char *next = sbk_format("%.*s%.*s", kept, place, (int)length, target);
        free(place);
        place = next;
    }
    return place;
}

static identity identify(const sbk_pair *pair)
{
    identity file = {.named_by = pair};
    if (stat(pair->value, &file.status) == 0) {
        file.failure = S_ISDIR(file.status.st_mode) ? EISDIR
                       : access(pair->value, W_OK)  ? errno
                                                    : 0;
        return file;
    }
    char *directory = follow_links(pair->value), *name = strrchr(directory, '/') + 1;
    file.new_name = sbk_strdup(name);
    *name = '\0';
    if (stat(directory, &file.status) != 0 || access(directory, W_OK) != 0)
        file.failure = errno;
    free(directory);
    return file;
}

static bool same_file(const identity *a, const identity *b)
{
    return a->status.st_ino != 0 && a->status.st_ino == b->status.st_ino &&
           a->status.st_dev == b->status.st_dev &&
           strcmp(a->new_name ? a->new_name : "", b->new_name ? b->new_name : "") == 0;
}

static bool is_open_as(int fd, const identity *file)
{
    identity opened = {0};
    return fstat(fd, &opened.status) == 0 && S_ISREG(opened.status.st_mode) &&
           same_file(file, &opened);
}

/* A regular file that begins like a record stream, gzipped or not. */
static bool is_saved_stream(const char *path)
{
    struct stat status;
    sbk_error ignored;
    sbk_frame frame;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    sbk_source *source = sbk_source_open(path, &ignored);
    if (!source)
        return false;
    const bool found = sbk_source_next(source, &frame, &ignored) > 0;
    sbk_source_close(source);
    return found;
}

static int refuse_clash(const sbk_pair *written, const sbk_pair *other, sbk_error *error)
{
    const bool same_option = strcmp(written->name, other->name) == 0;
    return sbk_fail(error, "-%s %s would replace %s%s%s", written->name, written->value,
                    *other->name ? "the file of -" : "an input", other->name,
                    same_option ? " of another run" : "");
}

static int check_written(const identity *files, size_t index, size_t count, sbk_error *error)
{
    const identity *file = &files[index];
    const sbk_pair *pair = file->named_by;
    if (strcmp(pair->name, "save") == 0 && strcmp(pair->value, "-") == 0)
        return sbk_fail(error, "-save takes a file; sbk-run writes the stream to stdout");
    if (strcmp(pair->value, "-") == 0)
        return sbk_fail(error, "-%s takes a file, and cannot have standard output", pair->name);
    if (S_ISBLK(file->status.st_mode))
        return sbk_fail(error, "-%s %s would write over a disk", pair->name, pair->value);
    for (size_t i = index + 1; i < count && !S_ISCHR(file->status.st_mode); i++)
        if (same_file(file, &files[i]))
            return refuse_clash(pair, files[i].named_by, error);
    if (is_open_as(STDIN_FILENO, file) || is_open_as(STDOUT_FILENO, file))
        return sbk_fail(error, "-%s %s is standard input or output", pair->name, pair->value);
    if (strcmp(pair->name, "save") != 0 && is_saved_stream(pair->value))
        return sbk_fail(error, "-%s %s would replace a saved stream", pair->name, pair->value);
    if (file->failure)
        return sbk_fail_errno(error, file->failure, "-%s %s", pair->name, pair->value);
    return 0;
}

int sbk_paths_check(const sbk_paths *paths, sbk_error *error)
{
    const size_t written = paths->written.count, count = written + paths->used.count;
    identity *files = sbk_alloc(count + 1, sizeof *files);
    for (size_t i = 0; i < count; i++)
        files[i] =
            identify(i < written ? &paths->written.items[i] : &paths->used.items[i - written]);
    int result = 0;
    for (size_t i = 0; i < written && result == 0; i++)
        result = check_written(files, i, count, error);
    for (size_t i = 0; i < count; i++)
        free(files[i].new_name);
    free(files);
    return result;
}

void sbk_paths_free(sbk_paths *paths)
{
    sbk_pairs_free(&paths->written);
    sbk_pairs_free(&paths->used);
}
