#include "stats/shortfalls.h"

#include "base/memory.h"

/* A node of format 1.0 declares no shortfall, so it is worked out from its limits and reason. */
static sbk_shortfall implied_shortfall(uint64_t limits, bool exhausted, uint64_t reason)
{
    const bool ran_dry =
        exhausted || (reason == SBK_REASON_END_OF_DATA && !(limits & SBK_LIMIT_ONE_PASS));
    if (ran_dry && (limits & SBK_LIMIT_TIME_OR_COUNT))
        return SBK_SHORTFALL_RAN_DRY;
    return reason == SBK_REASON_STOP && limits ? SBK_SHORTFALL_STOPPED : SBK_SHORTFALL_NONE;
}

static void take_end(sbk_shortfalls *found, const sbk_books *books, uint32_t number,
                     const sbk_end_frame *end)
{
    const sbk_node *node = &books->nodes[number];
    uint64_t kind = end->shortfall;
    if (kind == SBK_SHORTFALL_UNDECLARED)
        kind = implied_shortfall(node->run.limits, found->exhausted[number], end->reason);
    if (kind >= SBK_SHORTFALL_KINDS) /* a later version's */
        kind = SBK_SHORTFALL_STOPPED;
    struct sbk_short_nodes *nodes = &found->by_kind[kind];
    const sbk_node *first = &books->nodes[nodes->first];
    if (nodes->count++ == 0 || !first->name || (node->name && sbk_node_order(node, first) < 0))
        nodes->first = number;
}

static void take_drain(sbk_shortfalls *found, uint32_t number, uint64_t time_ns)
{
    if (found->last_over_ns == 0 || time_ns < found->first_over_ns) {
        found->first_over = number;
        found->first_over_ns = time_ns;
    }
    found->last_over_ns = SBK_MAX(found->last_over_ns, time_ns);
}

void sbk_shortfalls_take(sbk_shortfalls *found, const sbk_books *books, const sbk_message *message)
{
    if (message->node >= found->capacity)
        found->exhausted =
            sbk_grow(found->exhausted, &found->capacity, message->node + 1, sizeof(bool));
    if (message->type == SBK_FRAME_FINDING)
        found->exhausted[message->node] |= strcmp(message->finding.code, "targets-exhausted") == 0;
    else if (message->type == SBK_FRAME_PHASE && message->phase.phase == SBK_PHASE_DRAIN)
        take_drain(found, message->node, message->phase.time_ns);
    else if (message->type == SBK_FRAME_END)
        take_end(found, books, message->node, &message->end);
}

/* Names the nodes, unless the same befell all of them. */
static void add_for_nodes(sbk_pairs *list, const struct sbk_short_nodes *nodes,
                          const sbk_books *books, const char *code, const char *what)
{
    if (nodes->count == 0)
        return;
    const char *name = books->nodes[nodes->first].label;
    char *text = nodes->count >= books->started || !name ? sbk_format("the load %s", what)
                 : nodes->count == 1
                     ? sbk_format("the load of %s %s", name, what)
                     : sbk_format("the load of %s and %zu more %s", name, nodes->count - 1, what);
    sbk_pairs_add(list, code, text);
    free(text);
}

static bool missed_steady_state(const sbk_shortfalls *found, const sbk_results *results)
{
    if (results->span.bands.count > 0)
        return sbk_span_is_unsteady(&results->span);
    return found->by_kind[SBK_SHORTFALL_UNSTEADY].count > 0 &&
           results->ending.reason != SBK_REASON_STEADY;
}

/* Once a load has ended no stretch is steady, however long the others go on. */
static char *explain_unsteadiness(const sbk_shortfalls *found, const sbk_span *span,
                                  const sbk_books *books)
{
    const uint64_t margin_ns =
        span->bands.count > 0 ? sbk_bands_sample_ns(&span->bands) : SBK_SECOND;
    if (found->last_over_ns - found->first_over_ns < margin_ns ||
        !books->nodes[found->first_over].label)
        return sbk_strdup("the figures were still changing; run for longer, or widen -steady");
    return sbk_format(
        "the load of %s ended at %.1f s, before a steady stretch was found, and such a stretch "
        "needs every load; let it last as long as the others",
        books->nodes[found->first_over].label,
        sbk_seconds(found->first_over_ns - SBK_MIN(found->first_over_ns, books->origin_ns)));
}

void sbk_shortfalls_finish(const sbk_shortfalls *found, sbk_results *results,
                           const sbk_books *books)
{
    sbk_ending *ending = &results->ending;
    sbk_pairs *list = &ending->shortfalls;
    if (!ending->complete)
        return;
    add_for_nodes(list, &found->by_kind[SBK_SHORTFALL_STOPPED], books, "stopped",
                  "was stopped before its end");
    add_for_nodes(list, &found->by_kind[SBK_SHORTFALL_RAN_DRY], books, "ran-dry",
                  "ran out of data before its time or count");
    if (sbk_pairs_get(&ending->findings, "target-missed"))
        sbk_pairs_add(list, "target-missed", "the target rate was missed");
    if (missed_steady_state(found, results)) {
        sbk_pairs_add(list, "unsteady", "the run never became steady");
        char *why = explain_unsteadiness(found, &results->span, books);
        sbk_pairs_add(&ending->findings, "never-steady", why);
        free(why);
    }
    if (results->span.kind == SBK_SPAN_CHOSEN && results->span.from_ns == results->span.to_ns)
        sbk_pairs_add(list, "empty-span", "the run ended before its -span began");
    ending->whole = list->count == 0;
}

void sbk_shortfalls_free(sbk_shortfalls *found, sbk_ending *ending)
{
    sbk_pairs_free(&ending->shortfalls);
    free(found->exhausted);
    *found = (sbk_shortfalls){0};
}
