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

/* Takes the sample at that place in the ring, whose gauges these are. */
static void add_to_span(sbk_stretch *stretch, sbk_loads *loads, size_t place,
                        const sbk_period *gauges)
{
    stretch->gauges.cpu_ns += gauges->cpu_ns;
    stretch->gauges.connections = gauges->connections;
    sbk_loads_add_to_span(loads, place);
}

static void add_to_totals(const sbk_table *table, const sample *kept)
{
    for (size_t i = 0; i < kept->capacity; i++)
        for (sbk_view view = 0; view < SBK_VIEWS && kept->shares[i]; view++)
            if (sbk_view_is_total(view) && table->cells[i]->rows[view])
                sbk_row_add(table->cells[i]->rows[view], &table->cells[i]->series, kept->shares[i]);
}

static void remake_totals(sbk_stretch *stretch, const sbk_span *span, sbk_table *table,
                          sbk_loads *loads)
{
    for (sbk_view view = 0; view < SBK_VIEWS; view++)
        if (sbk_view_is_total(view))
            sbk_table_clear(table, view);
    for (size_t i = 0; i < sbk_bands_sample_count(&span->bands); i++) {
        sample *kept = sample_at(stretch, span, stretch->taken + i);
        add_to_totals(table, kept);
        add_to_span(stretch, loads, (size_t)(kept - stretch->samples), &kept->gauges);
        clear_sample(kept);
    }
}

bool sbk_stretch_close(sbk_stretch *stretch, sbk_span *span, sbk_table *table, sbk_loads *loads,
                       const sbk_period *closed)
{
    const uint64_t end_ns = closed->start_ns + closed->span_ns;
    if (span->kind == SBK_SPAN_CHOSEN && sbk_span_holds(span, end_ns)) {
        sbk_loads_keep_sample(loads, 0);
        add_to_span(stretch, loads, 0, closed);
    }
    if (!sbk_span_is_unsteady(span))
        return false;
    sample *latest = sample_at(stretch, span, stretch->taken++);
    latest->gauges = *closed;
    sbk_loads_keep_sample(loads, (size_t)(latest - stretch->samples));
    sample *oldest = sample_at(stretch, span, stretch->taken);
    if (sbk_loads_settling(loads, closed))
        sbk_steady_free(&stretch->steady);
    if (!sbk_steady_take(&stretch->steady, &span->bands, &table->views[SBK_VIEW_STEADY].rows)) {
        clear_sample(oldest);
        return false;
    }
    *span = (sbk_span){SBK_SPAN_STEADY, oldest->gauges.start_ns, end_ns, span->bands};
    remake_totals(stretch, span, table, loads);
    return true;
}

void sbk_stretch_finish(const sbk_stretch *stretch, sbk_loads *loads, sbk_results *results)
{
    sbk_span *span = &results->span;
    sbk_period *total = &results->total;
    if (span->kind != SBK_SPAN_WHOLE) {
        sbk_loads_show_span(loads);
        total->kind = span->kind;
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
