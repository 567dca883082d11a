#include "stats/windows.h"

#include "base/diag.h"
#include "base/memory.h"
#include "histogram/exact.h"
#include "stats/devices.h"
#include "stats/rates.h"

/* Past this many, the oldest is closed without a tick. */
#define MAX_OPEN_SLICES 4096
/* A longer stretch without a record or a tick is reported as one window. */
#define MAX_IDLE_SLICES 1000
/* How long the window at whose end the load stopped waits for the operations then in flight. */
#define LAST_WINDOW_WAIT_NS (250 * SBK_MILLISECOND)

typedef struct sbk_slice {
    uint64_t end_ns;
    sbk_share **shares; /* by the number of the cell */
    size_t capacity;
} slice;

int sbk_windows_tell(const sbk_windows *windows, size_t hook_offset, sbk_error *error)
{
    int result = 0;
    for (sbk_output *output = windows->outputs; output; output = output->next) {
        sbk_output_hook *hook = *(sbk_output_hook **)((char *)output + hook_offset);
        sbk_error failure;
        if (!hook || output->failed || hook(output, &windows->results, &failure) == 0)
            continue;
        output->failed = true;
        if (result == 0)
            *error = failure;
        else
            sbk_diag("%s", failure.text);
        result = -1;
    }
    return result;
}

static uint64_t window_length(const sbk_windows *windows)
{
    return windows->results.settings->options.interval_ns;
}

static uint64_t sample_length(const sbk_windows *windows)
{
    return windows->stretch.sample_ns ? windows->stretch.sample_ns : window_length(windows);
}

static uint64_t round_down(uint64_t time_ns, uint64_t step_ns)
{
    return time_ns - time_ns % step_ns;
}

/* Where the window or sample of this length that holds `time_ns` begins. */
static uint64_t start_of(const sbk_windows *windows, uint64_t time_ns, uint64_t length_ns)
{
    return SBK_MAX(round_down(time_ns, length_ns),
                   sbk_span_edge_before(&windows->results.span, time_ns));
}

static uint64_t slice_start(const sbk_windows *windows, uint64_t time_ns)
{
    return SBK_MAX(start_of(windows, time_ns, window_length(windows)),
                   round_down(time_ns, sample_length(windows)));
}

static uint64_t slice_end(const sbk_windows *windows, uint64_t time_ns)
{
    const uint64_t window_ns = window_length(windows), sample_ns = sample_length(windows);
    const uint64_t end_ns = SBK_MIN(round_down(time_ns, window_ns) + window_ns,
                                    round_down(time_ns, sample_ns) + sample_ns);
    return SBK_MIN(end_ns, sbk_span_edge_after(&windows->results.span, time_ns));
}

static void free_slice(slice *which)
{
    for (size_t i = 0; i < which->capacity; i++)
        if (which->shares[i])
            sbk_share_free(which->shares[i]);
    free(which->shares);
}

/* Moves the records of the oldest open slice into the rows. */
static void empty_oldest(sbk_windows *windows)
{
    slice *oldest = windows->open;
    const sbk_span *span = &windows->results.span;
    const bool measured = sbk_span_holds(span, oldest->end_ns);
    const bool shown = measured || span->kind != SBK_SPAN_CHOSEN;
    for (size_t i = 0; i < oldest->capacity; i++) {
        if (!oldest->shares[i])
            continue;
        sbk_cell *cell = windows->table.cells[i];
        sbk_share_settle(oldest->shares[i]);
        const size_t finest =
            cell->rows[SBK_VIEW_SPLIT_WINDOW] ? SBK_VIEW_SPLIT_WINDOW : SBK_VIEW_WINDOW;
        for (size_t view = 0; view < SBK_VIEWS; view++)
            if (view != finest && cell->rows[view] &&
                (sbk_view_is_total((sbk_view)view) ? measured : shown))
                sbk_row_add(cell->rows[view], &cell->series, oldest->shares[i]);
        sbk_stretch_keep(&windows->stretch, span, cell, oldest->shares[i]);
        if (shown)
            sbk_row_consume(cell->rows[finest], &cell->series, oldest->shares[i]);
        if (cell->share == oldest->shares[i])
            cell->until_ns = 0;
        sbk_share_free(oldest->shares[i]); /* at once, so that the next cell's rows can reuse it */
    }
    free(oldest->shares);
    memmove(oldest, oldest + 1, --windows->open_count * sizeof *oldest);
    windows->window_has_records = true;
}

/* Takes a period with its times and gauges. */
static void describe(sbk_windows *windows, sbk_period *period, sbk_view view)
{
    const bool split = windows->table.views[SBK_VIEW_SPLIT_TOTAL].on;
    period->rows = sbk_table_shown(&windows->table, view);
    period->by_op = sbk_table_sorted(&windows->table, view);
    sbk_rates_describe_period(&windows->loads, period);
    if (split)
        sbk_rates_describe_rows(&windows->loads, period, &period->rows);
    sbk_overall_describe(&windows->overall, period, split);
    sbk_hosts_describe(&windows->hosts, period);
}

static int close_window(sbk_windows *windows, uint64_t end_ns, sbk_error *error)
{
    sbk_period *window = &windows->results.window;
    *window = (sbk_period){.start_ns = windows->window_ns, .span_ns = end_ns - windows->window_ns};
    sbk_loads_end_lap(&windows->loads, window, SBK_LAP_WINDOW);
    describe(windows, window, SBK_VIEW_WINDOW);
    const sbk_span *span = &windows->results.span;
    const bool shown = span->kind != SBK_SPAN_CHOSEN || sbk_span_holds(span, end_ns);
    const int result = shown ? SBK_TELL(windows, window, error) : 0;
    sbk_table_clear(&windows->table, SBK_VIEW_WINDOW);
    sbk_table_clear(&windows->table, SBK_VIEW_SPLIT_WINDOW);
    windows->window_ns = end_ns;
    windows->window_has_records = false;
    return result;
}

static int close_sample(sbk_windows *windows, uint64_t end_ns, sbk_error *error)
{
    sbk_period sample = {.start_ns = windows->sample_ns, .span_ns = end_ns - windows->sample_ns};
    sbk_loads_end_lap(&windows->loads, &sample, SBK_LAP_SAMPLE);
    const bool met = sbk_stretch_close(&windows->stretch, &windows->results.span, &windows->table,
                                       &windows->loads, &sample);
    sbk_hosts_close_sample(&windows->hosts, &windows->results.span, met);
    sbk_table_clear(&windows->table, SBK_VIEW_STEADY);
    windows->sample_ns = end_ns;
    return met ? SBK_TELL(windows, steady, error) : 0;
}

/* The end of the next slice, or of a long stretch of idle ones before `time_ns`. */
static uint64_t next_stop(const sbk_windows *windows, uint64_t time_ns)
{
    if (windows->open_count > 0)
        time_ns = SBK_MIN(time_ns, windows->open->end_ns - 1);
    time_ns = SBK_MIN(time_ns, sbk_span_edge_after(&windows->results.span, windows->closed_ns));
    const uint64_t idle_until_ns = slice_start(windows, time_ns);
    const uint64_t shortest_ns = SBK_MIN(window_length(windows), sample_length(windows));
    if (idle_until_ns > windows->closed_ns &&
        (idle_until_ns - windows->closed_ns) / shortest_ns > MAX_IDLE_SLICES)
        return idle_until_ns;
    return slice_end(windows, windows->closed_ns);
}

/* Closes no window that ends after `last_edge_ns`. */
static int advance(sbk_windows *windows, uint64_t time_ns, uint64_t last_edge_ns, sbk_error *error)
{
    for (uint64_t stop_ns; (stop_ns = next_stop(windows, time_ns)) <= time_ns;) {
        if (windows->open_count > 0 && windows->open->end_ns == stop_ns)
            empty_oldest(windows);
        sbk_hosts_advance(&windows->hosts, &windows->results.span, stop_ns);
        windows->closed_ns = stop_ns;
        const uint64_t window_ns =
            start_of(windows, SBK_MIN(stop_ns, last_edge_ns), window_length(windows));
        const uint64_t sample_ns = start_of(windows, stop_ns, sample_length(windows));
        if (window_ns > windows->window_ns && close_window(windows, window_ns, error) != 0)
            return -1;
        if (sample_ns > windows->sample_ns && close_sample(windows, sample_ns, error) != 0)
            return -1;
    }
    sbk_hosts_advance(&windows->hosts, &windows->results.span, time_ns);
    return 0;
}

/* The edge of a window that lies at most `reach_ns` before `time_ns`, if the load stopped there. */
static uint64_t closing_edge(const sbk_windows *windows, uint64_t time_ns, uint64_t reach_ns)
{
    const uint64_t length_ns = window_length(windows), drain_ns = windows->loads.drain_ns;
    const uint64_t edge_ns = round_down(drain_ns + length_ns / 2, length_ns);
    const uint64_t apart_ns = SBK_MAX(edge_ns, drain_ns) - SBK_MIN(edge_ns, drain_ns);
    const bool near = apart_ns < reach_ns && time_ns >= edge_ns && time_ns - edge_ns < reach_ns;
    const bool cut = edge_ns && sbk_span_edge_after(&windows->results.span, edge_ns - 1) <= time_ns;
    return near && !cut ? edge_ns : 0;
}

int sbk_windows_advance(sbk_windows *windows, uint64_t time_ns, sbk_error *error)
{
    /* Cleaning up may take long, and must not look like a stall. Only the End tells of a flush. */
    if (sbk_loads_winding_up(&windows->loads))
        time_ns = SBK_MIN(time_ns, windows->last_ns);
    const uint64_t edge_ns = closing_edge(windows, time_ns, LAST_WINDOW_WAIT_NS);
    return advance(windows, edge_ns ? edge_ns - 1 : time_ns, UINT64_MAX, error);
}

static slice *slice_ending(sbk_windows *windows, uint64_t end_ns)
{
    size_t at = windows->open_count;
    while (at > 0 && windows->open[at - 1].end_ns >= end_ns)
        at--;
    if (at < windows->open_count && windows->open[at].end_ns == end_ns)
        return &windows->open[at];
    windows->open =
        sbk_grow(windows->open, &windows->open_capacity, windows->open_count + 1, sizeof(slice));
    memmove(&windows->open[at + 1], &windows->open[at],
            (windows->open_count++ - at) * sizeof(slice));
    windows->open[at] = (slice){.end_ns = end_ns};
    return &windows->open[at];
}

static sbk_share *new_share(bool exact)
{
    sbk_share *share = sbk_alloc(1, sizeof *share);
    if (exact) {
        sbk_histogram_keep_values(&share->tally.latency);
        sbk_histogram_keep_values(&share->tally.response);
        sbk_histogram_keep_values(&share->tally.ttfb);
        sbk_histogram_keep_values(&share->in_range);
    }
    return share;
}

int sbk_windows_seek(sbk_windows *windows, sbk_cell *cell, uint64_t time_ns, sbk_error *error)
{
    if (windows->open_count > MAX_OPEN_SLICES &&
        advance(windows, windows->open->end_ns, UINT64_MAX, error) != 0)
        return -1;
    time_ns = SBK_MAX(time_ns, windows->closed_ns);
    slice *found = slice_ending(windows, slice_end(windows, time_ns));
    found->shares =
        sbk_grow(found->shares, &found->capacity, cell->number + 1, sizeof(sbk_share *));
    if (!found->shares[cell->number])
        found->shares[cell->number] = new_share(windows->results.settings->options.exact);
    const uint64_t start_ns = slice_start(windows, time_ns);
    cell->share = found->shares[cell->number];
    cell->from_ns = start_ns > windows->closed_ns ? start_ns : 0;
    cell->until_ns = found->end_ns;
    return 0;
}

static void describe_total(sbk_windows *windows, uint64_t span_ns)
{
    sbk_results *results = &windows->results;
    results->total = (sbk_period){.is_total = true, .span_ns = span_ns};
    sbk_loads_end_lap(&windows->loads, &results->total, SBK_LAP_RUN);
    sbk_stretch_finish(&windows->stretch, &windows->loads, results);
    describe(windows, &results->total, SBK_VIEW_TOTAL);
    results->by_endpoint = sbk_table_sorted(&windows->table, SBK_VIEW_BY_ENDPOINT);
    results->by_node = sbk_table_sorted(&windows->table, SBK_VIEW_BY_NODE);
    sbk_rates_describe_rows(&windows->loads, &results->total, &results->by_endpoint);
    sbk_rates_describe_rows(&windows->loads, &results->total, &results->by_node);
}

int sbk_windows_finish(sbk_windows *windows, uint64_t flushed_ns, sbk_error *error)
{
    uint64_t end_ns = SBK_MAX(windows->last_ns, flushed_ns);
    /* A run in which nothing completed still took time, over which its timeouts are spread. */
    const bool fruitless = end_ns == 0;
    if (fruitless)
        end_ns = SBK_MAX(windows->loads.drain_ns, windows->window_ns);
    /* So short a remainder would have rates that are noise, and joins the window before it. */
    const uint64_t edge_ns = closing_edge(windows, end_ns, window_length(windows) / 5);
    int result = 0;
    sbk_loads_reach(&windows->loads, UINT64_MAX);
    while (advance(windows, end_ns, edge_ns ? edge_ns - 1 : UINT64_MAX, error) != 0)
        result = -1; /* it goes on without the output that failed */
    while (windows->open_count > 0)
        empty_oldest(windows);
    sbk_hosts_finish(&windows->hosts, &windows->results.span);
    const bool unreported = windows->window_has_records || edge_ns > windows->window_ns ||
                            (fruitless && end_ns > windows->window_ns);
    if (unreported && close_window(windows, SBK_MAX(end_ns, windows->window_ns), error) != 0)
        result = -1;
    if (windows->results.span.kind == SBK_SPAN_CHOSEN)
        close_sample(windows, SBK_MAX(end_ns, windows->sample_ns), error);
    describe_total(windows, end_ns);
    sbk_devices_compare(&windows->hosts, &windows->results);
    return result;
}

size_t sbk_windows_distinct(const sbk_windows *windows)
{
    const sbk_rows *totals = &windows->table.views[SBK_VIEW_TOTAL].rows;
    size_t distinct = sbk_stretch_distinct(&windows->stretch);
    for (size_t i = 0; i < totals->count; i++)
        distinct += sbk_row_distinct(totals->items[i]);
    for (size_t i = 0; i < windows->open_count; i++)
        for (size_t j = 0; j < windows->open[i].capacity; j++)
            distinct += sbk_share_distinct(windows->open[i].shares[j]);
    return distinct;
}

void sbk_windows_free(sbk_windows *windows)
{
    for (size_t i = 0; i < windows->open_count; i++)
        free_slice(&windows->open[i]);
    free(windows->open);
    sbk_table_free(&windows->table);
    sbk_overall_free(&windows->overall);
    sbk_loads_free(&windows->loads);
    sbk_hosts_free(&windows->hosts);
    sbk_device_totals_free(&windows->results.devices);
    sbk_stretch_free(&windows->stretch);
}
