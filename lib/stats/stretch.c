#include "stats/stretch.h"

#include "base/memory.h"

typedef struct sbk_sample sample;

int sbk_stretch_take_run(sbk_stretch *stretch, sbk_results *results, sbk_books *books,
                         const sbk_run_frame *run, sbk_error *error)
{
    sbk_span *span = &results->span;
    if (books->started > 1) {
        if (stretch->declared && span->kind == SBK_SPAN_WHOLE &&
            (strcmp(stretch->declared, run->steady) != 0 ||
             span->bands.stretch_ns != run->steady_ns))
            span->bands.count = 0;
        return 0;
    }
    *span = results->settings->span;
    if (span->kind == SBK_SPAN_WHOLE && span->bands.count == 0 && *run->steady && run->steady_ns) {
        sbk_bands bands;
        if (sbk_bands_parse(&bands, run->steady, run->steady_ns, error) != 0)
            return sbk_fail(error, "the -steady of this run: %s; give -steady or -span",
                            error->text);
        span->bands = bands;
        stretch->declared = sbk_names_keep(&books->names, run->steady);
    }
    stretch->sample_ns = span->bands.count > 0 ? sbk_bands_sample_ns(&span->bands) : 0;
    return 0;
}

static sample *sample_at(sbk_stretch *stretch, const sbk_span *span, uint64_t number)
{
    return &stretch->samples[number % sbk_bands_sample_count(&span->bands)];
}

static void clear_sample(sample *which)
{
    for (size_t i = 0; i < which->capacity; i++)
        if (which->shares[i])
            sbk_share_free(which->shares[i]);
    free(which->shares);
    *which = (sample){0};
}

void sbk_stretch_keep(sbk_stretch *stretch, const sbk_span *span, const sbk_cell *cell,
                      const sbk_share *share)
{
    if (!sbk_span_is_unsteady(span))
        return;
    sample *open = sample_at(stretch, span, stretch->taken);
    open->shares = sbk_grow(open->shares, &open->capacity, cell->number + 1, sizeof(sbk_share *));
    if (!open->shares[cell->number])
        open->shares[cell->number] = sbk_alloc(1, sizeof(sbk_share));
    sbk_share *sum = open->shares[cell->number];
    sbk_tally_merge(&sum->tally, &share->tally);
    sbk_histogram_merge(&sum->in_range, &share->in_range);
    sum->lower += share->lower;
    sum->higher += share->higher;
}

/* Counts add up and peaks are the highest; all else is as at the end of the later period. */
static void add_gauges(sbk_period *sum, const sbk_period *later)
{
    const sbk_period earlier = *sum;
    *sum = *later;
    sum->cpu_ns += earlier.cpu_ns;
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        sbk_load *load = &sum->load[d];
        load->gauges.issued += earlier.load[d].gauges.issued;
        load->gauges.issued_bytes += earlier.load[d].gauges.issued_bytes;
        load->gauges.timeouts += earlier.load[d].gauges.timeouts;
        load->max_backlog = SBK_MAX(load->max_backlog, earlier.load[d].max_backlog);
    }
}

static void add_to_totals(const sbk_table *table, const sample *kept)
{
    for (size_t i = 0; i < kept->capacity; i++)
        for (sbk_view view = 0; view < SBK_VIEWS && kept->shares[i]; view++)
            if (sbk_view_is_total(view) && table->cells[i]->rows[view])
                sbk_row_add(table->cells[i]->rows[view], &table->cells[i]->series, kept->shares[i]);
}

static void remake_totals(sbk_stretch *stretch, const sbk_span *span, sbk_table *table)
{
    for (sbk_view view = 0; view < SBK_VIEWS; view++)
        if (sbk_view_is_total(view))
            sbk_table_clear(table, view);
    for (size_t i = 0; i < sbk_bands_sample_count(&span->bands); i++) {
        sample *kept = sample_at(stretch, span, stretch->taken + i);
        add_to_totals(table, kept);
        add_gauges(&stretch->gauges, &kept->gauges);
        clear_sample(kept);
    }
}

bool sbk_stretch_close(sbk_stretch *stretch, sbk_span *span, sbk_table *table,
                       const sbk_period *closed, bool settling)
{
    const uint64_t end_ns = closed->start_ns + closed->span_ns;
    if (span->kind == SBK_SPAN_CHOSEN && sbk_span_holds(span, end_ns))
        add_gauges(&stretch->gauges, closed);
    if (!sbk_span_is_unsteady(span))
        return false;
    sample_at(stretch, span, stretch->taken++)->gauges = *closed;
    sample *oldest = sample_at(stretch, span, stretch->taken);
    if (settling)
        sbk_steady_free(&stretch->steady);
    if (!sbk_steady_take(&stretch->steady, &span->bands, &table->views[SBK_VIEW_STEADY].rows)) {
        clear_sample(oldest);
        return false;
    }
    *span = (sbk_span){SBK_SPAN_STEADY, oldest->gauges.start_ns, end_ns, span->bands};
    remake_totals(stretch, span, table);
    return true;
}

static void clip_rows(const sbk_span *span, const sbk_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        sbk_span_clip(span, &rows->items[i]->start_ns, &rows->items[i]->span_ns);
}

static void clip_load(sbk_load *load, const sbk_span *span, const sbk_load *within)
{
    const sbk_load whole = *load;
    uint64_t start_ns = 0;
    *load = *within;
    load->offered_rate = whole.offered_rate;
    load->offered_bytes = whole.offered_bytes;
    load->span_ns = whole.span_ns;
    sbk_span_clip(span, &start_ns, &load->span_ns);
}

void sbk_stretch_finish(const sbk_stretch *stretch, sbk_results *results)
{
    sbk_span *span = &results->span;
    sbk_period *total = &results->total;
    if (span->kind != SBK_SPAN_WHOLE) {
        clip_rows(span, &total->rows);
        clip_rows(span, &total->by_op);
        clip_rows(span, &results->by_endpoint);
        clip_rows(span, &results->by_node);
        for (size_t d = 0; d < SBK_DIRECTIONS; d++)
            clip_load(&total->load[d], span, &stretch->gauges.load[d]);
        total->connections = stretch->gauges.connections;
        total->cpu_ns = stretch->gauges.cpu_ns;
        sbk_span_clip(span, &total->start_ns, &total->span_ns);
    }
    span->from_ns = total->start_ns;
    span->to_ns = total->start_ns + total->span_ns;
}

size_t sbk_stretch_distinct(const sbk_stretch *stretch)
{
    size_t distinct = 0;
    for (const sample *each = stretch->samples; each < stretch->samples + SBK_MAX_SAMPLES; each++)
        for (size_t i = 0; i < each->capacity; i++)
            distinct += sbk_share_distinct(each->shares[i]);
    return distinct;
}

void sbk_stretch_free(sbk_stretch *stretch)
{
    for (size_t i = 0; i < SBK_MAX_SAMPLES; i++)
        clear_sample(&stretch->samples[i]);
    sbk_steady_free(&stretch->steady);
    *stretch = (sbk_stretch){0};
}
