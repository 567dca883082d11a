/* Tables with a header line, as sbk-dump, a script or a spreadsheet writes them. */
#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "parse.h"
#include "stats/csv.h"

static bool is_named(const char *field, const char *name)
{
    for (; *field && *name; field++, name++)
        if (*field != *name && tolower((unsigned char)*field) != *name &&
            !(*name == '_' && strchr(" -", *field)))
            return false;
    return *field == *name;
}

static size_t column_named(const char *field)
{
    size_t found = 0;
    while (found < COLUMNS && !is_named(field, column_names[found]))
        found++;
    return found;
}

static size_t count_known(const field_list *fields)
{
    size_t known = 0;
    for (size_t i = 0; i < fields->count; i++)
        known += column_named(fields->items[i]) < COLUMNS;
    return known;
}

/* The one that yields the most known columns, of two at least; or 0. */
static char find_separator(field_list *fields, const char *line)
{
    char best = 0;
    size_t most = 1;
    sbk_error ignored;
    for (const char *separator = "\t,;| "; *separator; separator++) {
        char *copy = sbk_strdup(line);
        /* A header that cannot be split to its end is still the header, and is refused as such. */
        fields_split(fields, copy, *separator, &ignored);
        if (count_known(fields) > most) {
            best = *separator;
            most = count_known(fields);
        }
        free(copy);
    }
    return best;
}

static int take_header(parser *state, sbk_error *error)
{
    memset(state->positions, 0, sizeof state->positions);
    state->field_count = state->fields.count;
    for (size_t i = 0; i < state->fields.count; i++) {
        const size_t found = column_named(state->fields.items[i]);
        if (found < COLUMNS && state->positions[found])
            return sbk_fail(error, "the header has two columns named %s", column_names[found]);
        if (found < COLUMNS)
            state->positions[found] = i + 1;
    }
    for (size_t i = 0; i < REQUIRED_COLUMNS; i++)
        if (!state->positions[i])
            return sbk_fail(error,
                            "the header has no column %s; start_ns, latency_ns, bytes and op are "
                            "needed",
                            column_names[i]);
    return 0;
}

/* Titles and comments may come first. A comment may also be the header itself. */
static int seek_header(parser *state, char *line, sbk_error *error)
{
    const bool comment = *line == '#';
    line += comment ? strspn(line, "# ") : 0;
    const char separator = find_separator(&state->fields, line);
    if (!separator)
        return 0;
    if (fields_split(&state->fields, line, separator, error) != 0 || take_header(state, error) != 0)
        return comment || separator == ' ' ? 0 : -1;
    state->separator = separator;
    return 0;
}

static inline const char *text_in(const parser *state, column which)
{
    const size_t position = state->positions[which];
    if (position == 0 || position > state->fields.count)
        return "";
    const char *text = state->fields.items[position - 1];
    return text[0] == *NO_VALUE && !text[1] ? "" : text;
}

static inline const char *name_in(const parser *state, column which)
{
    const char *text = text_in(state, which);
    return *text ? sbk_csv_unguard(text) : text;
}

/* An optional one that is empty is left as it is. */
static inline int number_in(const parser *state, column which, uint64_t *number, sbk_error *error)
{
    const char *text = text_in(state, which);
    return *text || which < REQUIRED_COLUMNS
               ? fields_number(column_names[which], text, number, error)
               : 0;
}

static inline int choice_in(const parser *state, column which, const char *const names[4],
                            uint64_t *choice, sbk_error *error)
{
    const char *text = text_in(state, which);
    if (!*text)
        return 0;
    for (*choice = 0; *choice < 4; ++*choice)
        if (strcasecmp(text, names[*choice]) == 0)
            return 0;
    return sbk_fail(error, "%s is '%.40s', and not %s, %s, %s or %s", column_names[which], text,
                    names[0], names[1], names[2], names[3]);
}

static sbk_role guess_role(const char *op)
{
    static const struct {
        const char *op;
        sbk_role role;
    } known[] = {{"write", SBK_ROLE_WRITE},    {"read", SBK_ROLE_READ},
                 {"get", SBK_ROLE_READ},       {"put", SBK_ROLE_WRITE},
                 {"range-get", SBK_ROLE_READ}, {"stat", SBK_ROLE_READ},
                 {"list", SBK_ROLE_READ},      {"select", SBK_ROLE_READ},
                 {"sync", SBK_ROLE_SYNC},      {"end-to-end", SBK_ROLE_END_TO_END}};
    for (size_t i = 0; i < SBK_COUNT_OF(known); i++)
        if ((*op | 0x20) == *known[i].op && is_named(op, known[i].op))
            return known[i].role;
    return SBK_ROLE_WRITE;
}

static int read_times(const parser *state, sbk_record *record, sbk_error *error)
{
    const char *start = text_in(state, START);
    const bool negative = *start == '-';
    uint64_t start_ns;
    if (fields_number(column_names[START], start + negative, &start_ns, error) != 0 ||
        number_in(state, LATENCY, &record->latency_ns, error) != 0)
        return -1;
    if (negative && start_ns > record->latency_ns)
        return sbk_fail(error, "the operation ends before time 0");
    record->end_ns = negative ? record->latency_ns - start_ns : start_ns + record->latency_ns;
    if (record->end_ns > SBK_TIME_MAX || (!negative && record->end_ns < start_ns))
        return sbk_fail(error, "the operation ends later than 2^62 ns");
    return 0;
}

static int read_series(const parser *state, sbk_series_frame *series, sbk_error *error)
{
    series->op = name_in(state, OP);
    series->endpoint = name_in(state, ENDPOINT);
    series->cause = name_in(state, CAUSE);
    if (!*series->op)
        return sbk_fail(error, "op is missing");
    series->role = *text_in(state, ROLE) ? 0 : guess_role(series->op);
    if (*series->cause && !*text_in(state, OUTCOME))
        return sbk_fail(error, "it has a cause and no outcome; give the outcome error, miss or ok");
    if (choice_in(state, OUTCOME, outcome_names, &series->outcome, error) != 0)
        return -1;
    series->paced = *text_in(state, WAIT) || series->outcome == SBK_OUTCOME_OVERDUE;
    return choice_in(state, ROLE, role_names, &series->role, error);
}

static int read_operation(parser *state, operation *into, sbk_error *error)
{
    sbk_record *record = &into->record;
    if (state->fields.count > state->field_count)
        return sbk_fail(error, "it has %zu fields, and the header %zu", state->fields.count,
                        state->field_count);
    /* In parts, since the instruction that clears a struct this large is slow to start. */
    *record = (sbk_record){.records = 1};
    into->series = (sbk_series_frame){0};
    into->worker = state->file_number;
    into->node = name_in(state, NODE);
    into->job = name_in(state, JOB);
    if (read_times(state, record, error) || number_in(state, BYTES, &record->bytes, error) ||
        number_in(state, RECORDS, &record->records, error) ||
        number_in(state, WORKER, &into->worker, error) ||
        number_in(state, WAIT, &record->wait_ns, error) ||
        number_in(state, TTFB, &record->ttfb_ns, error) ||
        number_in(state, RUN, &state->run, error) || read_series(state, &into->series, error))
        return -1;
    return 1;
}

int parse_table_line(parser *state, char *line, operation *into, sbk_error *error)
{
    if (!state->separator)
        return seek_header(state, line, error);
    if (fields_is_comment(line))
        return 0;
    if (fields_split(&state->fields, line, state->separator, error) != 0)
        return -1;
    if (state->fields.count == 0)
        return 0;
    if (read_operation(state, into, error) > 0)
        return 1;
    /* Files that were joined each bring their header. */
    return count_known(&state->fields) >= REQUIRED_COLUMNS ? take_header(state, error) : -1;
}
