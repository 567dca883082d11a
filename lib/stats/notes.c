#include "stats/notes.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

#define MAX_SLOWEST 1000
#define MAX_FIRST_FAILED 10
#define TOLERATED_SHORTFALL 0.05

static void take_counter(sbk_notes *notes, sbk_ending *ending, const sbk_message *message)
{
    const size_t number = sbk_names_number(&notes->counter_names, message->counter.name);
    notes->counted =
        sbk_grow(notes->counted, &notes->counted_capacity, message->node + 1, sizeof(uint64_t));
    const uint64_t rank = notes->counted[message->node]++;
    ending->counter_count = notes->counter_names.count;
    ending->counters = sbk_grow(ending->counters, &notes->counter_capacity, ending->counter_count,
                                sizeof *ending->counters);
    sbk_counter *counter = &ending->counters[number];
    counter->rank = counter->name ? SBK_MIN(counter->rank, rank) : rank;
    counter->name = notes->counter_names.items[number];
    counter->amount += message->counter.amount;
}

static int order_counters(const void *one, const void *other)
{
    const sbk_counter *a = one, *b = other;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : strcmp(a->name, b->name);
}

static void free_example(sbk_example *example)
{
    free(example->key);
    free(example->request_id);
    free(example->message);
}

static bool is_earlier(const sbk_example *a, const sbk_example *b)
{
    if (a->end_ns != b->end_ns)
        return a->end_ns < b->end_ns;
    const int order = sbk_text_order(a->job, b->job);
    return (order ? order : sbk_text_order(a->node, b->node)) < 0;
}

static bool is_slower(const sbk_example *a, const sbk_example *b)
{
    return a->latency_ns != b->latency_ns ? a->latency_ns > b->latency_ns : is_earlier(a, b);
}

/* Takes over the example's strings. */
static void rank(sbk_examples *list, const sbk_example *example, size_t limit,
                 bool (*precedes)(const sbk_example *, const sbk_example *))
{
    list->items = sbk_grow(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    size_t at = list->count++;
    for (; at > 0 && precedes(example, &list->items[at - 1]); at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = *example;
    if (list->count > limit)
        free_example(&list->items[--list->count]);
}

static void take_exemplar(sbk_results *results, const sbk_books *books, const sbk_node *node,
                          const sbk_exemplar_frame *exemplar)
{
    const sbk_series *series = &node->series[exemplar->series];
    const bool failed = series->outcome == SBK_OUTCOME_ERROR || series->outcome == SBK_OUTCOME_MISS;
    if (!failed && exemplar->end_ns < node->run.warmup_ns)
        return;
    const sbk_example example = {.job = series->job,
                                 .op = series->op,
                                 .endpoint = series->endpoint,
                                 .node = node->name,
                                 .cause = series->cause,
                                 .key = sbk_strdup(exemplar->key),
                                 .request_id = sbk_strdup(exemplar->request_id),
                                 .message = sbk_strdup(exemplar->message),
                                 .worker = exemplar->worker,
                                 .end_ns =
                                     exemplar->end_ns - SBK_MIN(exemplar->end_ns, books->origin_ns),
                                 .latency_ns = exemplar->latency_ns,
                                 .bytes = exemplar->bytes,
                                 .wall_ns = node->run.wall_start_ns + exemplar->end_ns,
                                 .held_by = sbk_holder_name(exemplar->held_by)};
    if (failed)
        rank(&results->ending.first_failed, &example, MAX_FIRST_FAILED, is_earlier);
    else
        rank(&results->ending.slowest, &example, (size_t)SBK_MIN(results->slowest, MAX_SLOWEST),
             is_slower);
}

void sbk_notes_take(sbk_notes *notes, sbk_results *results, const sbk_books *books,
                    const sbk_message *message)
{
    if (message->type == SBK_FRAME_COUNTER)
        take_counter(notes, &results->ending, message);
    else if (message->type == SBK_FRAME_FINDING)
        sbk_findings_take(&notes->findings, message->node, &message->finding);
    else if (message->type == SBK_FRAME_EXEMPLAR)
        take_exemplar(results, books, &books->nodes[message->node], &message->exemplar);
    else if (message->type == SBK_FRAME_END)
        notes->ran_dry |= message->end.reason == SBK_REASON_END_OF_DATA;
}

static uint64_t counter_named(const sbk_ending *ending, const char *name)
{
    for (size_t i = 0; i < ending->counter_count; i++)
        if (strcmp(ending->counters[i].name, name) == 0)
            return ending->counters[i].amount;
    return 0;
}

static void find_lost_messages(sbk_ending *ending)
{
    const uint64_t expected = counter_named(ending, SBK_COUNTER_EXPECTED);
    const uint64_t arrived = counter_named(ending, SBK_COUNTER_ARRIVED);
    if (arrived >= expected)
        return;
    char *text = sbk_format("%" PRIu64 " of %" PRIu64 " messages never reached a reader",
                            expected - arrived, expected);
    sbk_pairs_add(&ending->findings, "messages-lost", text);
    free(text);
}

/*
 * A node judges the rate of its whole run by how late it ends. So it sees neither workers that have
 * run out of data, which are not late, nor a lag within the span that was made up for later.
 */
static void find_missed_rates(const sbk_notes *notes, sbk_results *results)
{
    sbk_pairs *findings = &results->ending.findings;
    const bool ran_dry = notes->ran_dry || sbk_pairs_get(findings, "targets-exhausted");
    for (size_t i = 0; i < results->total.by_op.count && !sbk_pairs_get(findings, "target-missed");
         i++) {
        const sbk_row *row = results->total.by_op.items[i];
        const sbk_load *load = &row->load;
        const double share = load->offered_rate > 0    ? load->achieved_rate / load->offered_rate
                             : load->offered_bytes > 0 ? load->achieved_bytes / load->offered_bytes
                                                       : 1;
        /* Random arrivals may be fewer than the rate, but then none of them waits. */
        const bool lagged = results->span.kind != SBK_SPAN_WHOLE && row->span_ns > 0 &&
                            (double)load->gauges.backlog >
                                TOLERATED_SHORTFALL * (double)row->done.totals.operations;
        if (share >= 1 - TOLERATED_SHORTFALL || !(ran_dry || lagged))
            continue;
        char *text = sbk_format(
            "%s%s%s the load reached %.0f%% of its rate", row->job, *row->job ? ": " : "",
            lagged ? "within the span," : "some workers ran out of data, and", 100 * share);
        sbk_pairs_add(findings, "target-missed", text);
        free(text);
    }
}

/* The highest percentile below 100 that was asked for, or else the one that everybody quotes. */
static uint32_t percentile_of_interest(const sbk_settings *settings)
{
    if (!settings->options.percentiles)
        return SBK_P(99);
    size_t at = settings->percentile_count - 1;
    at -= at > 0 && settings->percentiles[at] == 100 * SBK_PERCENT;
    return settings->percentiles[at];
}

static void find_few_samples(sbk_results *results)
{
    const uint32_t percentile = percentile_of_interest(results->settings);
    const uint64_t needed = sbk_samples_needed(percentile);
    const sbk_row *fewest = NULL;
    uint64_t least = needed;
    for (size_t i = 0; i < results->total.by_op.count; i++) {
        const uint64_t samples = sbk_row_ranked(results->total.by_op.items[i])->count;
        if (samples > 0 && samples < least) {
            fewest = results->total.by_op.items[i];
            least = samples;
        }
    }
    if (!fewest)
        return;
    char *name = sbk_operation_name(fewest->job, fewest->op);
    char *text = sbk_format(
        "%s has %" PRIu64 " sample%s, and p%s takes %" PRIu64 " to differ from the maximum", name,
        least, least == 1 ? "" : "s", sbk_show_percentile(percentile).text, needed);
    sbk_pairs_add(&results->ending.findings, "few-samples", text);
    free(name);
    free(text);
}

/* Nodes name the slowest of their whole run, so fewer may be left than were asked for. */
static void keep_examples_in(const sbk_span *span, sbk_examples *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (sbk_span_holds(span, list->items[i].end_ns))
            list->items[kept++] = list->items[i];
        else
            free_example(&list->items[i]);
    }
    list->count = kept;
}

void sbk_notes_finish(sbk_notes *notes, sbk_results *results, const sbk_books *books)
{
    keep_examples_in(&results->span, &results->ending.slowest);
    sbk_findings_list(&notes->findings, books, &results->ending.findings);
    if (results->ending.counter_count > 1)
        qsort(results->ending.counters, results->ending.counter_count, sizeof(sbk_counter),
              order_counters);
    find_lost_messages(&results->ending);
    find_missed_rates(notes, results);
    find_few_samples(results);
}

static void free_examples(sbk_examples *list)
{
    for (size_t i = 0; i < list->count; i++)
        free_example(&list->items[i]);
    free(list->items);
}

void sbk_notes_free(sbk_notes *notes, sbk_ending *ending)
{
    free_examples(&ending->slowest);
    free_examples(&ending->first_failed);
    free(ending->counters);
    sbk_pairs_free(&ending->findings);
    sbk_names_free(&notes->counter_names);
    sbk_findings_free(&notes->findings);
    free(notes->counted);
    *notes = (sbk_notes){0};
}
