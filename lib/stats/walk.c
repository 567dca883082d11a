#include "stats/walk.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "histogram/tally.h"
#include "stream/adapter.h"
#include "stream/source.h"

#define MAX_FAILURES 100
/* A run begins at its first tick, or else once this much has been put off until then. */
#define MAX_PUT_OFF (4U << 20)

static void add_failure(sbk_books *books, const char *cause, const char *text)
{
    if (books->failures.count < MAX_FAILURES)
        sbk_pairs_add(&books->failures, cause, text);
}

static void free_books(sbk_books *books)
{
    for (size_t i = 0; i < books->node_capacity; i++) {
        for (size_t k = 0; k < books->nodes[i].series_count; k++)
            free(books->nodes[i].series[k].owned);
        free(books->nodes[i].series);
    }
    free(books->nodes);
    sbk_names_free(&books->names);
    sbk_pairs_free(&books->failures);
    *books = (sbk_books){0};
}

static int book_run(sbk_books *books, sbk_node *node, const sbk_run_frame *run, sbk_error *error)
{
    if (node->name || node == books->nodes)
        return sbk_fail(error, "the stream has a misplaced Run frame");
    sbk_names *names = &books->names;
    node->run = *run;
    node->run.options = node->run.facts = (sbk_pairs){0};
    node->run.node_name = node->name = sbk_names_keep(names, run->node_name);
    node->run.class_name = sbk_names_keep(names, run->class_name);
    node->run.title = sbk_names_keep(names, run->title);
    node->run.command = sbk_names_keep(names, run->command);
    node->run.job = sbk_names_keep(names, run->job);
    node->run.steady = sbk_names_keep(names, run->steady);
    char *label = sbk_format("%s%s%s", run->job, *run->job ? " on " : "", run->node_name);
    node->label = sbk_names_keep(names, label);
    free(label);
    const char *host = sbk_pairs_get(&run->facts, "host");
    node->host = host ? sbk_names_keep(names, host) : node->name;
    node->identity = sbk_run_frame_identity(run);
    if (books->started++ == 0 || (!books->begun && run->warmup_ns < books->origin_ns))
        books->origin_ns = run->warmup_ns;
    return 0;
}

int sbk_node_order(const sbk_node *a, const sbk_node *b)
{
    if (a->run.warmup_ns != b->run.warmup_ns)
        return a->run.warmup_ns < b->run.warmup_ns ? -1 : 1;
    int order = sbk_text_order(a->run.job, b->run.job);
    if (order == 0)
        order = sbk_text_order(a->name, b->name);
    return order != 0 ? order : (a->identity > b->identity) - (a->identity < b->identity);
}

static int book_series(sbk_books *books, sbk_node *node, const sbk_series_frame *series,
                       sbk_error *error)
{
    if (series->id != node->series_count)
        return sbk_fail(error, "the stream declares its series out of order");
    node->series = sbk_grow(node->series, &node->series_capacity, node->series_count + 1,
                            sizeof *node->series);
    node->series[node->series_count++] =
        (sbk_series){.id = (uint32_t)series->id,
                     .load = (uint8_t)series->load,
                     .misses_allowed = node->run.loads[series->load].misses_allowed,
                     .role = (sbk_role)series->role,
                     .outcome = (sbk_outcome)series->outcome,
                     .paced = series->paced,
                     .job = node->run.job,
                     .op = sbk_names_keep(&books->names, series->op),
                     .endpoint = sbk_names_keep(&books->names, series->endpoint),
                     .cause = sbk_names_keep(&books->names, series->cause)};
    return 0;
}

static int book_summary(sbk_node *node, const sbk_summary_frame *summary, sbk_error *error)
{
    sbk_totals_add(&node->totals,
                   &(sbk_totals){summary->operations, summary->records, summary->bytes});
    return sbk_node_series(node, summary->series, error) ? 0 : -1;
}

static int check_totals(const sbk_node *node, const sbk_totals *sent, sbk_error *error)
{
    if (memcmp(&node->totals, sent, sizeof *sent) == 0)
        return 0;
    return sbk_fail(error,
                    "the totals do not add up: %s sent %" PRIu64 " operations of %" PRIu64
                    " bytes, and the stream holds %" PRIu64 " of %" PRIu64,
                    node->name ? node->label : "a node", sent->operations, sent->bytes,
                    node->totals.operations, node->totals.bytes);
}

static int check_all_ended(const sbk_books *books, sbk_error *error)
{
    for (size_t i = 1; i < books->node_capacity; i++)
        if (books->nodes[i].name && !books->nodes[i].ended)
            return sbk_fail(error, "the stream has no End for %s", books->nodes[i].label);
    return 0;
}

static bool has_failure(const sbk_books *books, const char *text)
{
    for (size_t i = 0; i < books->failures.count; i++)
        if (strstr(books->failures.items[i].value, text))
            return true;
    return false;
}

static int book_end(sbk_books *books, sbk_node *node, const sbk_end_frame *end, sbk_error *error)
{
    const bool whole = node == books->nodes;
    node->ended = true;
    books->closed = whole;
    books->incomplete |= !end->complete;
    books->reason = SBK_MAX(books->reason, (sbk_reason)end->reason);
    for (size_t i = 0; i < end->failures.count; i++) {
        const sbk_pair *failure = &end->failures.items[i];
        const bool name_it =
            books->started > 1 && node->name && !strstr(failure->value, node->name);
        char *text =
            sbk_format("%s%s%s", name_it ? node->label : "", name_it ? ": " : "", failure->value);
        if (!whole || !has_failure(books, text))
            add_failure(books, failure->name, text);
        free(text);
    }
    if (!end->complete)
        return 0;
    return whole ? check_all_ended(books, error) : check_totals(node, &end->totals, error);
}

static bool needs_run(uint8_t type)
{
    return type == SBK_FRAME_SERIES || type == SBK_FRAME_OPERATIONS || type == SBK_FRAME_SUMMARY ||
           type == SBK_FRAME_EXEMPLAR || type == SBK_FRAME_HOST;
}

static int book(sbk_books *books, sbk_message *message, sbk_error *error)
{
    books->nodes =
        sbk_grow(books->nodes, &books->node_capacity, message->node + 1, sizeof *books->nodes);
    sbk_node *node = &books->nodes[message->node];
    if (node->ended)
        return sbk_fail(error, "the stream goes on after a node's End");
    if (needs_run(message->type) && !node->name)
        return sbk_fail(error, "the stream has records of a node without a Run frame");
    sbk_adapt_message(&node->run, message);
    switch (message->type) {
    case SBK_FRAME_RUN:
        return book_run(books, node, &message->run, error);
    case SBK_FRAME_SERIES:
        return book_series(books, node, &message->series, error);
    case SBK_FRAME_SUMMARY:
        return book_summary(node, &message->summary, error);
    case SBK_FRAME_EXEMPLAR:
        return sbk_node_series(node, message->exemplar.series, error) ? 0 : -1;
    case SBK_FRAME_END:
        return book_end(books, node, &message->end, error);
    default:
        return 0;
    }
}

static bool belongs_to_run(const sbk_frame *frame)
{
    return (frame->type >= SBK_FRAME_RUN && frame->type <= SBK_FRAME_END) ||
           frame->type == SBK_FRAME_HOST;
}

static int visit(sbk_visitor *visitor, const sbk_frame *frame, sbk_error *error)
{
    sbk_message message;
    if (sbk_message_decode(&message, frame, error) != 0)
        return -1;
    int result = book(&visitor->books, &message, error);
    if (result == 0)
        result = visitor->take(visitor, frame, &message, error);
    sbk_message_free(&message);
    return result;
}

typedef struct walk {
    sbk_visitor *visitor;
    const char *name;
    bool in_run;
    int status;
    sbk_deframer put_off; /* the frames that came before the run could begin */
} walk;

static int begin_run(walk *state, sbk_error *error)
{
    sbk_visitor *visitor = state->visitor;
    if (visitor->books.begun)
        return 0;
    visitor->books.begun = true;
    int result = visitor->begin ? visitor->begin(visitor, error) : 0;
    for (sbk_frame frame; result == 0 && sbk_deframer_next(&state->put_off, &frame, error) > 0;)
        result = belongs_to_run(&frame) ? visit(visitor, &frame, error) : 0;
    sbk_deframer_free(&state->put_off);
    state->put_off = (sbk_deframer){0};
    return result;
}

/*
 * Where time begins and what the report is called depend on all the nodes that start together,
 * whose Runs come in any order before the stream's first tick. Other frames wait for that.
 */
static int take_frame(walk *state, const sbk_frame *frame, sbk_error *error)
{
    const sbk_books *books = &state->visitor->books;
    const bool whole = frame->node == SBK_WHOLE_STREAM;
    if (books->begun || books->started == 0 || frame->type == SBK_FRAME_RUN)
        return visit(state->visitor, frame, error);
    const bool has_run = frame->node < books->node_capacity && books->nodes[frame->node].name;
    if ((whole && (frame->type == SBK_FRAME_TICK || frame->type == SBK_FRAME_END)) ||
        (needs_run(frame->type) && !has_run) || state->put_off.bytes.size > MAX_PUT_OFF)
        return begin_run(state, error) != 0 ? -1 : visit(state->visitor, frame, error);
    if (state->put_off.bytes.size == 0)
        sbk_put_preamble(&state->put_off.bytes);
    sbk_put_frame(&state->put_off.bytes, frame, frame->node);
    return 0;
}

/* A producer does not remark on being stopped, and cannot know of damage. */
static void explain(const sbk_books *books, bool quiet)
{
    const sbk_pairs *failures = &books->failures;
    for (size_t i = 0; i < failures->count; i++) {
        const char *cause = failures->items[i].name;
        if (strcmp(cause, SBK_CAUSE_STREAM) == 0 ||
            (i == 0 && (!quiet || strcmp(cause, "stop") == 0)))
            sbk_diag("%s", failures->items[i].value);
    }
    if (failures->count == 0)
        sbk_diag("the run is incomplete: %s", sbk_reason_name(books->reason));
}

/* `damage` is why the stream was not read to its End, or NULL. */
static void end_run(walk *state, const char *damage)
{
    sbk_books *books = &state->visitor->books;
    sbk_error error, earlier;
    if (begin_run(state, &earlier) != 0)
        damage = earlier.text;
    if (state->visitor->fatal == SBK_EXIT_USAGE) {
        sbk_report(&earlier, SBK_EXIT_USAGE);
        return;
    }
    if (damage) {
        sbk_pairs_add(&books->failures, SBK_CAUSE_STREAM, damage);
        books->incomplete = true;
        books->reason = SBK_MAX(books->reason, SBK_REASON_TRUNCATED);
    }
    if (state->visitor->finish(state->visitor, &error) != 0 &&
        !(damage && strcmp(damage, error.text) == 0))
        state->visitor->fatal = (enum sbk_exit)sbk_report(&error, SBK_EXIT_FAILED);
    if (books->incomplete) {
        explain(books, state->visitor->quiet);
        state->status = SBK_EXIT_FAILED;
    }
    free_books(books);
    state->in_run = false;
}

static void end_cut_run(walk *state)
{
    sbk_error error;
    sbk_fail(&error, "%s: the stream is truncated: it has no End", state->name);
    end_run(state, error.text);
}

static int step(walk *state, const sbk_frame *frame, sbk_error *error)
{
    if (frame->type == SBK_FRAME_PREAMBLE) {
        if (state->in_run)
            end_cut_run(state);
        state->in_run = true;
    } else if (belongs_to_run(frame)) {
        if (!state->in_run)
            return sbk_fail(error, "%s: the stream goes on after its End", state->name);
        if (take_frame(state, frame, error) != 0)
            return state->visitor->fatal ? -1 : sbk_fail(error, "%s: %s", state->name, error->text);
        if (state->visitor->books.closed)
            end_run(state, NULL);
    }
    return 0;
}

static int walk_file(sbk_visitor *visitor, const char *path)
{
    sbk_error error;
    sbk_source *source = sbk_source_open(path, &error);
    if (!source)
        return sbk_report(&error, SBK_EXIT_FAILED);
    walk state = {.visitor = visitor, .name = sbk_source_name(source)};
    sbk_frame frame;
    int result = sbk_source_next(source, &frame, &error);
    if (result == 0)
        result = sbk_fail(&error, "%s: the stream is empty", state.name);
    while (result > 0 && !visitor->fatal)
        result = step(&state, &frame, &error) != 0 ? -1 : sbk_source_next(source, &frame, &error);
    if (result < 0 && (visitor->fatal == SBK_EXIT_USAGE || !state.in_run))
        state.status = sbk_report(&error, SBK_EXIT_FAILED);
    else if (result < 0)
        end_run(&state, error.text);
    else if (state.in_run && !visitor->fatal)
        end_cut_run(&state);
    free_books(&visitor->books);
    sbk_deframer_free(&state.put_off);
    sbk_source_close(source);
    return visitor->fatal ? (int)visitor->fatal : state.status;
}

int sbk_walk(sbk_visitor *visitor, const char *const *paths, size_t path_count)
{
    int status = SBK_EXIT_OK;
    for (size_t i = 0; i < path_count && !visitor->fatal; i++) {
        const int result = walk_file(visitor, paths[i]);
        status = SBK_MAX(status, result);
    }
    return status;
}
