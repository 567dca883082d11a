#include "stats/notes.h"

#include <inttypes.h>

#include "base/memory.h"

#define DEFAULT_SLOWEST 10
#define MAX_SLOWEST 1000
#define MAX_FIRST_FAILED 10
#define MAX_FINDINGS 100
#define TOLERATED_SHORTFALL 0.05

/* A cluster's nodes tend to raise the same findings, so one node speaks for the others. */
typedef struct sbk_raised {
    uint32_t first_node, latest_node;
    size_t position, others;
} raised;

static void take_counter(sbk_notes *notes, sbk_ending *ending, const sbk_counter_frame *counter)
{
    const size_t number = sbk_names_number(&notes->counter_names, counter->name);
    ending->counter_count = notes->counter_names.count;
    ending->counters = sbk_grow(ending->counters, &notes->counter_capacity, ending->counter_count,
                                sizeof *ending->counters);
    ending->counters[number].name = notes->counter_names.items[number];
    ending->counters[number].amount += counter->amount;
}

static void take_finding(sbk_notes *notes, sbk_pairs *findings, uint32_t node,
                         const sbk_finding_frame *finding)
{
    const size_t known = notes->codes.count;
    const size_t number = sbk_names_number(&notes->codes, finding->code);
    notes->raised = sbk_grow(notes->raised, &notes->raised_capacity, number + 1, sizeof(raised));
    raised *earlier = &notes->raised[number];
    if (number == known)
        *earlier = (raised){node, node, findings->count, 0};
    if (number == known || (node == earlier->first_node && findings->count < MAX_FINDINGS))
        sbk_pairs_add(findings, finding->code, finding->text);
    else if (node != earlier->latest_node)
        earlier->others++;
    earlier->latest_node = node;
}

static void free_example(sbk_example *example)
{
    free(example->key);
    free(example->request_id);
    free(example->message);
}

static bool is_slower(const sbk_example *a, const sbk_example *b)
{
    return a->latency_ns != b->latency_ns ? a->latency_ns > b->latency_ns : a->end_ns < b->end_ns;
}

static bool is_earlier(const sbk_example *a, const sbk_example *b)
{
    return a->end_ns < b->end_ns;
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

static size_t slowest_wanted(const sbk_run_frame *run)
{
    const char *option = sbk_pairs_get(&run->options, "slowest");
    uint64_t count;
    return option && sbk_parse_count(option, &count) ? (size_t)SBK_MIN(count, MAX_SLOWEST)
                                                     : DEFAULT_SLOWEST;
}

static void take_exemplar(sbk_results *results, const sbk_books *books, const sbk_node *node,
                          const sbk_exemplar_frame *exemplar)
{
    const sbk_series *series = &node->series[exemplar->series];
    const bool failed = series->outcome == SBK_OUTCOME_ERROR || series->outcome == SBK_OUTCOME_MISS;
    if (!failed && exemplar->end_ns < node->warmup_ns)
        return;
    const sbk_example example = {.op = series->op,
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
                                 .wall_ns = node->wall_start_ns + exemplar->end_ns,
                                 .held_by = sbk_holder_name(exemplar->held_by)};
    if (failed)
        rank(&results->ending.first_failed, &example, MAX_FIRST_FAILED, is_earlier);
    else
        rank(&results->ending.slowest, &example, slowest_wanted(&results->run), is_slower);
}

void sbk_notes_take(sbk_notes *notes, sbk_results *results, const sbk_books *books,
                    const sbk_message *message)
{
    if (message->type == SBK_FRAME_COUNTER)
        take_counter(notes, &results->ending, &message->counter);
    else if (message->type == SBK_FRAME_FINDING)
        take_finding(notes, &results->ending.findings, message->node, &message->finding);
    else if (message->type == SBK_FRAME_EXEMPLAR)
        take_exemplar(results, books, &books->nodes[message->node], &message->exemplar);
    else if (message->type == SBK_FRAME_END)
        notes->ran_dry |= message->end.reason == SBK_REASON_END_OF_DATA;
}

static void name_the_nodes(const sbk_notes *notes, sbk_pairs *findings, const sbk_books *books)
{
    for (size_t i = 0; books->started > 1 && i < notes->codes.count; i++) {
        const raised *each = &notes->raised[i];
        const char *node = books->nodes[each->first_node].name;
        if (!node)
            continue;
        char **text = &findings->items[each->position].value;
        char *named = each->others ? sbk_format("%s and %zu more: %s", node, each->others, *text)
                                   : sbk_format("%s: %s", node, *text);
        free(*text);
        *text = named;
    }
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

/* Workers that have run out of data are not late, so no node sees that the rate fell short. */
static void find_idle_workers(const sbk_notes *notes, sbk_results *results)
{
    sbk_pairs *findings = &results->ending.findings;
    if (!notes->ran_dry && !sbk_pairs_get(findings, "targets-exhausted"))
        return;
    for (size_t d = 0; d < SBK_DIRECTIONS && !sbk_pairs_get(findings, "target-missed"); d++) {
        const sbk_load *load = &results->total.load[d];
        double rate, bytes;
        sbk_period_achieved(&results->total, d, &rate, &bytes);
        const double share = load->offered_rate > 0    ? rate / load->offered_rate
                             : load->offered_bytes > 0 ? bytes / load->offered_bytes
                                                       : 1;
        if (share >= 1 - TOLERATED_SHORTFALL)
            continue;
        char *text = sbk_format("some workers ran out of data, and the load reached %.0f%% of "
                                "its rate",
                                100 * share);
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
    char *text = sbk_format(
        "%s has %" PRIu64 " sample%s, and p%s takes %" PRIu64 " to differ from the maximum",
        fewest->op, least, least == 1 ? "" : "s", sbk_show_percentile(percentile).text, needed);
    sbk_pairs_add(&results->ending.findings, "few-samples", text);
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
    name_the_nodes(notes, &results->ending.findings, books);
    find_lost_messages(&results->ending);
    find_idle_workers(notes, results);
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
    sbk_names_free(&notes->codes);
    free(notes->raised);
    *notes = (sbk_notes){0};
}
