#include "base/ranges.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"
/* Bounds the recursion, which goes one level deeper for each range. */
#define MOST_RANGES 512

/* Reads the "7" or "01-16" at *text, and steps past it. */
static bool read_span(const char **text, uint64_t *low, uint64_t *high, int *width)
{
    uint64_t *const bounds[] = {low, high};
    *width = (int)strspn(*text, DIGITS);
    for (size_t i = 0; i < SBK_COUNT_OF(bounds); i++) {
        const size_t digits = strspn(*text, DIGITS);
        if (digits == 0 || digits > 9)
            return false;
        *high = *bounds[i] = strtoull(*text, NULL, 10);
        *text += digits;
        if (i == 1 || **text != '-')
            break;
        ++*text;
    }
    return *low <= *high && (**text == ',' || **text == ']');
}

static int expand(const char *text, unsigned depth, const sbk_range_reader *reader,
                  sbk_error *error)
{
    const char *open = strchr(text, '[');
    while (open && reader->is_plain(text, open))
        open = strchr(open + 1, '[');
    if (!open)
        return reader->take(reader->context, text, error);
    if (depth == MOST_RANGES)
        return sbk_fail(error, "a name has more than %d ranges", MOST_RANGES);

    const char *close = strchr(open, ']');
    for (const char *at = open; at != close;) {
        uint64_t low, high;
        int width;
        at += 1 + strspn(at + 1, " ");
        if (!close || !read_span(&at, &low, &high, &width))
            return sbk_fail(error, "'%s' has no rising range such as [01-16] or [1,3,5-8]", text);
        for (uint64_t number = low; number <= high; number++) {
            char *one = sbk_format("%.*s%0*" PRIu64 "%s", (int)(open - text), text, width, number,
                                   close + 1);
            const int result = expand(one, depth + 1, reader, error);
            free(one);
            if (result != 0)
                return -1;
        }
    }
    return 0;
}

int sbk_ranges_expand(const char *text, const sbk_range_reader *reader, sbk_error *error)
{
    return expand(text, 0, reader, error);
}

static bool looks_like_range(const char *open)
{
    const size_t length = strspn(open + 1, DIGITS ",- "), digits = strspn(open + 1, DIGITS);
    return digits > 0 && length > digits && open[length + 1] == ']';
}

/* Whether the file or directory whose name holds this bracket exists. */
static bool exists_as_written(const char *text, const char *open)
{
    struct stat status;
    char *path = sbk_strndup(text, (size_t)(open - text) + strcspn(open, "/"));
    const bool exists = lstat(path, &status) == 0;
    free(path);
    return exists;
}

static bool is_escaped(const char *text, const char *open)
{
    return open > text && open[-1] == '\\';
}

static bool is_plain_in_path(const char *text, const char *open)
{
    return !looks_like_range(open) || is_escaped(text, open) || exists_as_written(text, open);
}

static int take_path(void *context, const char *name, sbk_error *error)
{
    sbk_paths *paths = context;
    if (paths->count == SBK_MAX_PATHS)
        return sbk_fail(error, "the ranges name more than %d paths", SBK_MAX_PATHS);
    char *path = sbk_strdup(name);
    for (char *open = strchr(path, '['); open; open = strchr(open + 1, '['))
        if (is_escaped(path, open) && looks_like_range(open) && !exists_as_written(path, open))
            memmove(open - 1, open, strlen(open) + 1);
    paths->items = sbk_resize((void *)paths->items, paths->count + 1, sizeof *paths->items);
    paths->items[paths->count++] = path;
    return 0;
}

static int by_name(const void *left, const void *right)
{
    return sbk_text_order(*(char *const *)left, *(char *const *)right);
}

int sbk_paths_expand(sbk_paths *paths, const char *text, sbk_error *error)
{
    *paths = (sbk_paths){0};
    if (sbk_ranges_expand(text, &(sbk_range_reader){is_plain_in_path, take_path, paths}, error) !=
        0)
        return -1;
    qsort((void *)paths->items, paths->count, sizeof *paths->items, by_name);
    return 0;
}

void sbk_paths_free(sbk_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free((void *)paths->items);
    *paths = (sbk_paths){0};
}
