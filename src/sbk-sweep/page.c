/* -html: the table, and curves of latency against throughput. */
#include "formats.h"

#include "base/memory.h"
#include "base/text.h"
#include "stats/json.h"
#include "table.h"
#include "web/page.h"

/* A grid's curve passes through the median runs; a search's through all of its trials. */
static bool is_on_curve(const json_t *row, const char *percentile)
{
    return row_time(row, percentile) &&
           (json_is_true(json_object_get(row, "median")) ||
            (json_object_get(row, "target_rate") && row_is_whole(row)));
}

/* A search has a curve per point, in order of rate. A grid's curves run along its first axis. */
static void add_point(json_t *curves, const json_t *row, const char *percentile)
{
    const double target = row_number(row, "target_rate");
    const char *job = row_text(row, "job");
    char *shared = row_label(row, target > 0 ? 0 : 1), *own = row_label(row, 0);
    char *name = sbk_format("%s%s%s %s", job, *job ? "." : "", row_text(row, "op"), shared);
    char *note = target > 0 ? sbk_format("%.10g/s asked: %s", target, row_text(row, "outcome"))
                            : sbk_strdup(own);
    if (!json_object_get(curves, sbk_text_trim(name)))
        json_object_set_new(curves, name, json_array());
    json_t *points = json_object_get(curves, name);
    size_t place = json_array_size(points);
    const double rate = row_number(row, "rate");
    while (target > 0 && place > 0 &&
           json_number_value(json_array_get(json_array_get(points, place - 1), 0)) > rate)
        place--;
    json_array_insert_new(
        points, place,
        json_pack("[ffs]", rate, json_number_value(row_time(row, percentile)), note));
    free(note);
    free(name);
    free(own);
    free(shared);
}

static json_t *chart_of(const json_t *rows, const char *percentile)
{
    json_t *curves = json_object(), *series = json_array(), *points;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (is_on_curve(json_array_get(rows, i), percentile))
            add_point(curves, json_array_get(rows, i), percentile);
    const char *name;
    json_object_foreach(curves, name, points)
        json_array_append_new(series, json_pack("{ss sO}", "name", name, "points", points));
    json_decref(curves);
    const char *time = table_is_paced(rows) ? " response time" : " latency";
    return json_pack("{ss++ s{s{ss ss} s{ss+ ss sb} so}}", "title", percentile, time,
                     " against throughput", "chart", "x", "label", "Operations per second", "unit",
                     "count", "y", "label", percentile, time, "unit", "ns", "log", true, "series",
                     series);
}

static void add_notices(json_t *sections, const sweep_results *found)
{
    for (size_t i = 0; i < json_array_size(found->capacities); i++) {
        const json_t *capacity = json_array_get(found->capacities, i);
        char *text = table_describe_capacity(capacity);
        json_array_append_new(sections,
                              json_pack("{ss ss}", "text", text, "tone",
                                        row_number(capacity, "rate") > 0 ? "good" : "bad"));
        free(text);
    }
    for (size_t i = 0; i < json_array_size(found->rows); i++) {
        if (!row_is_whole(json_array_get(found->rows, i))) {
            json_array_append_new(sections, json_pack("{ss ss}", "text",
                                                      "Runs that failed, were cut short or never "
                                                      "became steady are left out of the curves.",
                                                      "tone", "warn"));
            break;
        }
    }
}

void write_page(FILE *file, const sweep *series)
{
    const json_t *rows = series->found.rows;
    json_t *sections = json_array();
    add_notices(sections, &series->found);
    json_array_append_new(sections, chart_of(rows, "p99"));
    json_array_append_new(sections, chart_of(rows, "p50"));
    json_array_append_new(sections, json_pack("{ss ss* so}", "title", "Runs", "text",
                                              table_is_paced(rows) ? TABLE_PACED_NOTE : NULL,
                                              "table", table_of(rows, true)));
    json_t *document = json_pack("{ss so so}", "title", "SBK sweep", "subtitle",
                                 sbk_json_text(series->command), "sections", sections);
    sbk_page_write(file, document);
    json_decref(document);
}
