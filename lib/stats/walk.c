#include "stats/walk.h"

#include <inttypes.h>

#include "base/memory.h"
#include "histogram/tally.h"
#include "stream/source.h"

#define MAX_FAILURES 100

static void add_failure(sbk_books *books, const char *cause, const char *text)
{
    if (books->failures.count < MAX_FAILURES)
        sbk_pairs_add(&books->failures, cause, text);
}

static void free_books(sbk_books *books)
{
    for (size_t i = 0; i < books->node_capacity; i++)
        free(books->nodes[i].series);
    free(books->nodes);
    sbk_names_free(&books->names);
    sbk_pairs_free(&books->failures);
    *books = (sbk_books){0};
}

static int book_run(sbk_books *books, sbk_node *node, const sbk_run_frame *run, sbk_error *error)
{
    if (node->name || node == books->nodes)
        return sbk_fail(error, "the stream has a misplaced Run frame");
    node->name = sbk_names_keep(&books->names, run->node_name);
    node->job = sbk_names_keep(&books->names, run->job);
    const char *host = sbk_pairs_get(&run->facts, "host");
    node->host = host ? sbk_names_keep(&books->names, host) : node->name;
    node->wall_start_ns = run->wall_start_ns;
    node->warmup_ns = run->warmup_ns;
    if (books->started++ == 0)
        books->origin_ns = run->warmup_ns;
    return 0;
}

static int book_series(sbk_books *books, sbk_node *node, const sbk_series_frame *series,
                       sbk_error *error)
{
    if (series->id != node->series_count)
        return sbk_fail(error, "the stream declares its series out of order");
    node->series = sbk_grow(node->series, &node->series_capacity, node->series_count + 1,
                            sizeof *node->series);
    node->series[node->series_count++] =
        (sbk_series){.role = (sbk_role)series->role,
                     .outcome = (sbk_outcome)series->outcome,
                     .paced = series->paced,
                     .job = node->job,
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
                    node->name ? node->name : "a node", sent->operations, sent->bytes,
                    node->totals.operations, node->totals.bytes);
}

static int check_all_ended(const sbk_books *books, sbk_error *error)
{
    for (size_t i = 1; i < books->node_capacity; i++)
        if (books->nodes[i].name && !books->nodes[i].ended)
            return sbk_fail(error, "the stream has no End for %s", books->nodes[i].name);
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
            sbk_format("%s%s%s", name_it ? node->name : "", name_it ? ": " : "", failure->value);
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

static int book(sbk_books *books, const sbk_message *message, sbk_error *error)
{
    books->nodes =
        sbk_grow(books->nodes, &books->node_capacity, message->node + 1, sizeof *books->nodes);
    sbk_node *node = &books->nodes[message->node];
    if (node->ended)
        return sbk_fail(error, "the stream goes on after a node's End");
    if (needs_run(message->type) && !node->name)
        return sbk_fail(error, "the stream has records of a node without a Run frame");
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
} walk;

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
    sbk_error error;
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
        if (visit(state->visitor, frame, error) != 0)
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
