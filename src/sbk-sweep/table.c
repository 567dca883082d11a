#include "table.h"

#include "base/buffer.h"
#include "base/memory.h"

/* Returns a new reference, or NULL for an empty cell. */
typedef json_t *cell_maker(const json_t *row, const char *member);

typedef struct column {
    const char *heading; /* for people, or NULL */
    const char *name;    /* for programs, or NULL */
    const char *unit;    /* NULL for text */
    cell_maker *make;
    const char *member;
} column;

static json_t *copy_member(const json_t *row, const char *member)
{
    return json_incref(json_object_get(row, member));
}

static json_t *copy_setting(const json_t *row, const char *member)
{
    return copy_member(json_object_get(row, "settings"), member);
}

static json_t *copy_time(const json_t *row, const char *member)
{
    return json_deep_copy(row_time(row, member));
}

static json_t *name_times(const json_t *row, const char *member)
{
    if (!json_object_get(row, "latency_ns"))
        return NULL;
    return json_string(json_object_get(row, member) ? "response" : "latency");
}

static json_t *say_if_true(const json_t *row, const char *member)
{
    return json_is_true(json_object_get(row, member)) ? json_string("yes") : NULL;
}

static json_t *list_codes(const json_t *row, const char *member)
{
    const json_t *findings = json_object_get(row, member);
    sbk_buffer codes = {0};
    for (size_t i = 0; i < json_array_size(findings); i++)
        sbk_buffer_printf(&codes, "%s%s", i ? " " : "",
                          row_text(json_array_get(findings, i), "code"));
    json_t *cell = codes.size ? json_string(sbk_buffer_text(&codes)) : NULL;
    sbk_buffer_free(&codes);
    return cell;
}

static json_t *copy_span(const json_t *row, const char *member)
{
    return copy_member(json_object_get(row, "span"), member);
}

static json_t *describe_span(const json_t *row, const char *member)
{
    const json_t *span = json_object_get(row, member);
    return span ? json_sprintf("%s %.4g-%.4g s", row_text(span, "kind"), row_number(span, "from"),
                               row_number(span, "to"))
                : NULL;
}

static const column point_column = {"Point", "point", "integer", copy_member, "point"};

/* These follow the point and its settings. */
static const column columns[] = {{"Run", "run", "integer", copy_member, "run"},
                                 {"Target/s", "target_rate", "count", copy_member, "target_rate"},
                                 {"Job", NULL, NULL, copy_member, "job"},
                                 {"Operation", "op", NULL, copy_member, "op"},
                                 {"Ops/s", "rate", "count", copy_member, "rate"},
                                 {"MB/s", "mb_per_second", "number", copy_member, "mb_per_second"},
                                 {"p50", "p50_ns", "ns", copy_time, "p50"},
                                 {"p99", "p99_ns", "ns", copy_time, "p99"},
                                 {"p99.9", "p99.9_ns", "ns", copy_time, "p99.9"},
                                 {NULL, "times", NULL, name_times, "response_ns"},
                                 {"Errors", "errors", "integer", copy_member, "errors"},
                                 {"Misses", "misses", "integer", copy_member, "misses"},
                                 {"Span", NULL, NULL, describe_span, "span"},
                                 {"Outcome", "outcome", NULL, copy_member, "outcome"},
                                 {"Median", "median", NULL, say_if_true, "median"},
                                 {"Findings", "findings", NULL, list_codes, "findings"},
                                 {NULL, "stream", NULL, copy_member, "stream"},
                                 {NULL, "type", NULL, copy_member, "type"},
                                 {NULL, "job", NULL, copy_member, "job"},
                                 {NULL, "span", NULL, copy_span, "kind"},
                                 {NULL, "span.from", "seconds", copy_span, "from"},
                                 {NULL, "span.to", "seconds", copy_span, "to"}};

static bool says_nothing(const json_t *cell)
{
    return !cell || (json_is_integer(cell) && json_integer_value(cell) == 0) ||
           (json_is_string(cell) && strcmp(json_string_value(cell), "ok") == 0);
}

static bool is_worth_showing(const column *shown, const json_t *rows)
{
    bool says_something = false, is_repeated = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *cell = shown->make(json_array_get(rows, i), shown->member);
        says_something |= !says_nothing(cell);
        is_repeated |= row_number(json_array_get(rows, i), "run") > 1;
        json_decref(cell);
    }
    return shown->heading && says_something && (is_repeated || shown->make != say_if_true);
}

static void add_column(json_t *table, const column *added, const json_t *rows, bool for_people)
{
    if (for_people ? !is_worth_showing(added, rows) : !added->name)
        return;
    json_array_append_new(json_object_get(table, "columns"),
                          json_pack("{ss ss*}", "name", for_people ? added->heading : added->name,
                                    "unit", added->unit));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *cell = added->make(json_array_get(rows, i), added->member);
        json_array_append_new(json_array_get(json_object_get(table, "rows"), i),
                              cell ? cell : json_null());
    }
}

json_t *table_of(const json_t *rows, bool for_people)
{
    json_t *table = json_pack("{s[] s[]}", "columns", "rows");
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_array_append_new(json_object_get(table, "rows"), json_array());
    add_column(table, &point_column, rows, for_people);
    json_t *settings = json_object_get(json_array_get(rows, 0), "settings");
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *option = json_object_iter_key(at);
        char *name = sbk_format("settings.%s", option);
        add_column(table, &(column){option, name, NULL, copy_setting, option}, rows, for_people);
        free(name);
    }
    for (size_t i = 0; i < SBK_COUNT_OF(columns); i++)
        add_column(table, &columns[i], rows, for_people);
    return table;
}

bool table_is_paced(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_object_get(json_array_get(rows, i), "response_ns"))
            return true;
    return false;
}

char *table_describe_capacity(const json_t *capacity)
{
    const double rate = row_number(capacity, "rate"), missed = row_number(capacity, "missed_rate");
    const char *job = row_text(capacity, "job");
    char *label = row_label(capacity, 0);
    sbk_buffer text = {0};
    sbk_buffer_printf(&text, "Capacity%s%s for %s%s%s: ", *job ? " of " : "", job,
                      row_text(capacity, "goals"), *label ? " at " : "", label);
    free(label);
    if (rate == 0)
        sbk_buffer_printf(&text, "none was confirmed; even %.10g operations/s missed.", missed);
    else if (missed == 0)
        sbk_buffer_printf(&text, "at least %.10g operations/s, the most tried, met twice.", rate);
    else
        sbk_buffer_printf(&text, "%.10g operations/s, met twice; %.10g missed.", rate, missed);
    return sbk_buffer_text(&text);
}
