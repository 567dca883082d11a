#include "records.h"

#include <math.h>

#include "base/memory.h"
#include "stats/json.h"
#include "web/page.h"

#define HEAT_BINS_PER_OCTAVE 4
/* The curve has a point at every tenth of a nine: 0, 20.6, 36.9, ..., 90, ..., 99.999. */
#define CURVE_POINTS 51

void records_put(sbk_buffer *out, json_t *record)
{
    sbk_page_record(out, record);
    json_decref(record);
}

json_t *records_head(const sbk_results *results)
{
    const char *board_name = results->settings->options.board_name;
    json_t *head = sbk_json_run(results);
    char *usual_name = sbk_format("SBK %s", results->run.title);
    json_object_set_new(head, "name", sbk_json_text(board_name ? board_name : usual_name));
    free(usual_name);
    return head;
}

static json_t *list_of(const uint64_t *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, sbk_json_count(values[i]));
    return list;
}

/* Empty if the histogram is. */
static json_t *values_at(const sbk_histogram *times, const uint32_t *percentiles, size_t count)
{
    sbk_quantile quantiles[CURVE_POINTS];
    json_t *list = json_array();
    sbk_histogram_quantiles(times, percentiles, count, quantiles);
    for (size_t i = 0; times->count && i < count; i++)
        json_array_append_new(list, sbk_json_count(quantiles[i].value));
    return list;
}

static json_t *spread_of(const sbk_histogram *ranked, uint64_t max)
{
    static const uint32_t percentiles[] = {SBK_P(50), SBK_P(95), SBK_P(99), SBK_P(99.9)};
    json_t *spread = values_at(ranked, percentiles, SBK_COUNT_OF(percentiles));
    if (ranked->count)
        json_array_append_new(spread, sbk_json_count(max));
    return spread;
}

static size_t heat_bin(uint64_t ns)
{
    return ns ? (size_t)(HEAT_BINS_PER_OCTAVE * log2((double)ns)) : 0;
}

static json_t *heat_of(const sbk_histogram *times)
{
    uint64_t heat[2 + 64 * HEAT_BINS_PER_OCTAVE] = {0};
    size_t used = 0;
    for (sbk_bucket bucket = {0}; sbk_histogram_next(times, &bucket);) {
        const size_t bin = heat_bin(bucket.value);
        if (used == 0)
            heat[0] = bin;
        used = 2 + bin - (size_t)heat[0];
        heat[used - 1] += bucket.count;
    }
    return list_of(heat, used);
}

/* The eighth member, the row's own length, is left out where it is that of the window. */
static json_t *window_row(const sbk_period *window, const sbk_row *row)
{
    const sbk_tally *done = &row->done;
    char *name = sbk_operation_name(row->job, row->op);
    json_t *list =
        json_pack("[ooooooo]", sbk_json_text(name), sbk_json_count(done->totals.records),
                  sbk_json_count(done->totals.bytes), sbk_json_count(row->errors + row->misses),
                  spread_of(sbk_row_ranked(row), done->latency.max),
                  spread_of(&done->response, done->response.max), heat_of(&done->latency));
    if (row->span_ns != window->span_ns)
        json_array_append_new(list, sbk_json_real(sbk_seconds(row->span_ns)));
    free(name);
    return list;
}

/* The page's rows are never split, so of the overall ones it needs only the sums. */
static json_t *window_rows(const sbk_period *window, const sbk_rows *rows, bool sums)
{
    json_t *list = json_array();
    for (size_t i = 0; i < rows->count; i++)
        if (!rows->items[i]->absent && rows->items[i]->is_sum == sums)
            json_array_append_new(list, window_row(window, rows->items[i]));
    return list;
}

/* Of one job, or with NULL of all. */
static json_t *window_load(const sbk_results *results, const sbk_job_results *job)
{
    const sbk_period *window = &results->window;
    const sbk_load *sides = job ? job->load : window->load;
    const sbk_gauges *writes = &sides[SBK_ROLE_WRITE].gauges;
    const sbk_gauges *reads = &sides[SBK_ROLE_READ].gauges;
    const bool wq = results->settings->options.write_requests;
    const bool rq = results->settings->options.read_requests;
    uint64_t discarded = 0;
    for (size_t i = 0; i < window->by_op.count; i++)
        if (!job || window->by_op.items[i]->of_job == job)
            discarded += window->by_op.items[i]->lower + window->by_op.items[i]->higher;
    const uint64_t load[] = {writes->workers,
                             reads->workers,
                             window->connections,
                             writes->pending + reads->pending,
                             writes->timeouts + reads->timeouts,
                             discarded,
                             wq ? writes->issued : 0,
                             wq ? writes->issued_bytes : 0,
                             rq ? reads->issued : 0,
                             rq ? reads->issued_bytes : 0};
    return list_of(load, SBK_COUNT_OF(load));
}

static void add_jobs(json_t *record, const sbk_results *results)
{
    const sbk_period *window = &results->window;
    json_t *sums = window_rows(window, &window->overall, true), *loads = json_array();
    for (size_t i = 0; i < results->job_count; i++)
        if (*results->jobs[i]->run.job)
            json_array_append_new(loads, json_pack("[oo]", sbk_json_text(results->jobs[i]->run.job),
                                                   window_load(results, results->jobs[i])));
    if (json_array_size(sums) > 0)
        json_object_set(record, "overall", sums);
    if (json_array_size(loads) > 0)
        json_object_set(record, "jobs", loads);
    json_decref(sums);
    json_decref(loads);
}

/* Lists stand in for objects here, which keeps a day of windows small enough to mail. */
void records_put_window(sbk_buffer *out, const sbk_results *results)
{
    const sbk_period *window = &results->window;
    json_t *record =
        json_pack("{ss sf sf so so}", "type", "window", "start", sbk_seconds(window->start_ns),
                  "seconds", sbk_seconds(window->span_ns), "load", window_load(results, NULL),
                  "rows", window_rows(window, &window->by_op, false));
    add_jobs(record, results);
    if (window->hosts.count > 0)
        json_object_set_new(record, "host", records_hosts(&window->hosts));
    records_put(out, record);
}

static json_t *curve_of(const sbk_histogram *times)
{
    uint32_t percentiles[CURVE_POINTS] = {1}; /* the least that there is: the first sample */
    for (size_t i = 1; i < CURVE_POINTS; i++)
        percentiles[i] = (uint32_t)lround(100.0 * SBK_PERCENT * (1 - pow(10, -(double)i / 10)));
    return values_at(times, percentiles, CURVE_POINTS);
}

static void put_with_curves(sbk_buffer *out, json_t *record, const sbk_row *row)
{
    json_object_set_new(record, "latency_curve", curve_of(sbk_row_ranked(row)));
    json_object_set_new(record, "response_curve", curve_of(&row->done.response));
    records_put(out, record);
}

static void put_totals(sbk_buffer *out, const sbk_results *results)
{
    const sbk_period *total = &results->total;
    for (size_t i = 0; i < total->by_op.count; i++)
        put_with_curves(out, sbk_json_row(results, total, total->by_op.items[i]),
                        total->by_op.items[i]);
    for (size_t i = 0; i < total->overall.count; i++)
        if (total->overall.items[i]->is_sum)
            put_with_curves(out, sbk_json_overall(results, total, total->overall.items[i]),
                            total->overall.items[i]);
    for (size_t i = 0; i < results->by_endpoint.count; i++)
        if (*results->by_endpoint.items[i]->endpoint)
            records_put(out, sbk_json_row(results, total, results->by_endpoint.items[i]));
    for (size_t i = 0; results->node_count > 1 && i < results->by_node.count; i++)
        records_put(out, sbk_json_row(results, total, results->by_node.items[i]));
}

void records_put_ending(sbk_buffer *out, const sbk_results *results)
{
    /* The page's tables have these columns, whatever -percentiles says. */
    static const uint32_t columns[] = {SBK_P(50), SBK_P(90), SBK_P(99), SBK_P(99.9), SBK_P(99.99)};
    sbk_settings settings = *results->settings;
    memcpy(settings.percentiles, columns, sizeof columns);
    settings.percentile_count = SBK_COUNT_OF(columns);
    sbk_results view = *results;
    view.settings = &settings;
    put_totals(out, &view);
    records_put(out, sbk_json_end(results));
}
