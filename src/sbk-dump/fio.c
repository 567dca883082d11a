/* fio's write_lat_log files: completion time in ms, latency in ns, direction, size, and more. */
#include "base/clock.h"
#include "base/memory.h"
#include "parse.h"

enum {
    FIO_TIME,
    FIO_LATENCY,
    FIO_DIRECTION,
    FIO_SIZE,
    FIO_FIELDS
};

int parse_fio_line(parser *state, char *line, operation *into, sbk_error *error)
{
    static const char *const names[] = {"the time", "the latency", "the direction", "the size"};
    static const char *const ops[] = {"read", "write", "trim"};
    line += strspn(line, " \t");
    if (!*line || fields_is_comment(line))
        return 0;
    if (!state->separator)
        state->separator = *(strpbrk(line, ",;") ? strpbrk(line, ",;") : " ");
    if (fields_split(&state->fields, line, state->separator, error) != 0)
        return -1;
    if (state->fields.count == 0)
        return 0;
    if (state->fields.count < FIO_FIELDS)
        return sbk_fail(error, "expected fio's time, latency, direction and size");
    uint64_t values[FIO_FIELDS];
    for (size_t i = 0; i < FIO_FIELDS; i++)
        if (fields_number(names[i], state->fields.items[i], &values[i], error) != 0)
            return -1;
    if (values[FIO_DIRECTION] >= SBK_COUNT_OF(ops))
        return sbk_fail(error, "the direction is not 0 (read), 1 (write) or 2 (trim)");
    if (values[FIO_SIZE] == 0)
        return sbk_fail(error, "a size of 0 marks an average over many operations, which gives no "
                               "percentiles; run fio without log_avg_msec");
    if (values[FIO_TIME] > SBK_TIME_MAX / SBK_MILLISECOND)
        return sbk_fail(error, "the operation ends later than 2^62 ns");
    *into = (operation){.record = {.end_ns = values[FIO_TIME] * SBK_MILLISECOND,
                                   .latency_ns = values[FIO_LATENCY],
                                   .bytes = values[FIO_SIZE],
                                   .records = 1},
                        .worker = state->file_number,
                        .node = "",
                        .job = "",
                        .series = {.role = values[FIO_DIRECTION] ? SBK_ROLE_WRITE : SBK_ROLE_READ,
                                   .op = ops[values[FIO_DIRECTION]],
                                   .endpoint = "",
                                   .cause = ""}};
    return 1;
}

/* The last of these in a file's name, since fio appends it to the user's own prefix; or NULL. */
static const char *kind_of(const char *path)
{
    static const char *const kinds[] = {"_lat.", "_clat.", "_slat.", "_bw.", "_iops."};
    const char *kind = NULL;
    for (const char *at = strrchr(path, '/') ? strrchr(path, '/') : path; *at; at++)
        for (size_t i = 0; i < SBK_COUNT_OF(kinds); i++)
            kind = strncmp(at, kinds[i], strlen(kinds[i])) == 0 ? kinds[i] : kind;
    return kind;
}

int check_fio_names(const char *const *paths, size_t count, sbk_error *error)
{
    const char *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *kind = kind_of(paths[i]);
        if (kind && !strstr(kind, "lat"))
            return sbk_fail(error, "%s: by its name, this log holds rates and not latencies",
                            paths[i]);
        if (kind && first && kind != first)
            return sbk_fail(error,
                            "fio's *%s* and *%s* logs time the same operations; name only one kind",
                            first, kind);
        first = first ? first : kind;
    }
    return 0;
}
