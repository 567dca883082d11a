#include "export.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "columns.h"
#include "histogram/tally.h"
#include "stats/csv.h"
#include "stats/walk.h"

#define WRITE_SIZE (128U << 10)
#define NUMBER_ROOM 24 /* a sign, 20 digits and a tab */

typedef struct exporter {
    sbk_visitor visitor;
    bool with_warmup, has_header;
    uint64_t run;
    sbk_buffer out;
    sbk_buffer rest; /* of the previous line, after its two times */
} exporter;

static char *put_number(char *at, uint64_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    char *end = at + 1;
    for (uint64_t power = 1, tenth = value / 10; power <= tenth; power *= 10)
        end++;
    char *digit = end;
    for (; value >= 10; value /= 100)
        memcpy(digit -= 2, pairs + value % 100 * 2, 2);
    if (digit > at)
        *at = (char)('0' + value);
    *end = '\t';
    return end + 1;
}

static void append_number(sbk_buffer *out, uint64_t value)
{
    char *at = (char *)sbk_buffer_reserve(out, NUMBER_ROOM);
    out->size += (size_t)(put_number(at, value) - at);
}

static void append_optional(sbk_buffer *out, bool present, uint64_t value)
{
    if (present)
        append_number(out, value);
    else
        sbk_buffer_append_text(out, NO_VALUE "\t");
}

static void append_cell(sbk_buffer *out, const char *text)
{
    sbk_csv_append_text(out, text);
    sbk_buffer_append_text(out, *text ? "\t" : NO_VALUE "\t");
}

static int flush(exporter *state, sbk_error *error)
{
    const int result = sbk_write_all(STDOUT_FILENO, state->out.data, state->out.size);
    state->out.size = 0;
    if (result == 0)
        return 0;
    state->visitor.fatal = SBK_EXIT_FAILED;
    return sbk_fail_errno(error, errno, "standard output");
}

/* Prepares the cells that all its records share: the operation, then those that end a line. */
static void take_series(exporter *state, const sbk_node *node)
{
    sbk_series *series = &node->series[node->series_count - 1];
    sbk_buffer cells = {0};
    append_cell(&cells, series->op);
    append_cell(&cells, series->cause);
    append_cell(&cells, series->endpoint);
    append_cell(&cells, node->name);
    sbk_buffer_printf(&cells, "%s\t%" PRIu64 "\t", role_names[series->role], state->run + 1);
    append_cell(&cells, series->job);
    cells.data[cells.size - 1] = '\n';
    series->data = (void *)sbk_names_keep(&state->visitor.books.names, sbk_buffer_text(&cells));
    sbk_buffer_free(&cells);
}

/* Every cell after the two times. */
static void set_rest(sbk_buffer *rest, const sbk_series *series, const sbk_block *block)
{
    const char *op = series->data, *tail = strchr(op, '\t') + 1;
    rest->size = 0;
    append_number(rest, block->last.bytes);
    sbk_buffer_append(rest, op, (size_t)(tail - op));
    append_number(rest, block->last.records);
    append_number(rest, block->worker);
    sbk_buffer_append_text(rest, outcome_names[series->outcome]);
    sbk_buffer_append(rest, "\t", 1);
    append_optional(rest, series->paced, block->last.wait_ns);
    append_optional(rest, block->last.ttfb_ns > 0, block->last.ttfb_ns);
    sbk_buffer_append_text(rest, tail);
}

static void put_line(exporter *state, uint64_t end_ns, uint64_t latency_ns)
{
    char *line = (char *)sbk_buffer_reserve(&state->out, 2 * NUMBER_ROOM + state->rest.size);
    char *at = line;
    if (latency_ns > end_ns)
        *at++ = '-';
    at = put_number(at, latency_ns > end_ns ? latency_ns - end_ns : end_ns - latency_ns);
    at = put_number(at, latency_ns);
    memcpy(at, state->rest.data, state->rest.size);
    state->out.size += (size_t)(at - line) + state->rest.size;
}

static bool is_alike(const sbk_record *a, const sbk_record *b)
{
    return a->series == b->series && a->bytes == b->bytes && a->records == b->records &&
           a->wait_ns == b->wait_ns && a->ttfb_ns == b->ttfb_ns;
}

static int take_block(exporter *state, sbk_node *node, const sbk_frame *frame, sbk_error *error)
{
    const uint64_t from_ns = state->with_warmup ? 0 : node->run.warmup_ns;
    const uint64_t origin_ns = SBK_MIN(from_ns, state->visitor.books.origin_ns);
    sbk_record described = {.series = SBK_MAX_SERIES};
    sbk_block block;
    for (sbk_block_open(&block, frame); sbk_block_next(&block);) {
        const sbk_record *record = &block.last;
        if (!is_alike(record, &described)) {
            const sbk_series *series = sbk_node_series(node, record->series, error);
            if (!series)
                return -1;
            set_rest(&state->rest, series, &block);
            described = *record;
        }
        sbk_totals_add(&node->totals, &(sbk_totals){1, record->records, record->bytes});
        if (record->end_ns >= from_ns)
            put_line(state, record->end_ns - origin_ns, record->latency_ns);
        if (state->out.size >= WRITE_SIZE && flush(state, error) != 0)
            return -1;
    }
    return sbk_block_finish(&block, error);
}

static void put_header(exporter *state)
{
    for (size_t i = 0; !state->has_header && i < COLUMNS; i++)
        sbk_buffer_printf(&state->out, "%s%c", column_names[i], i + 1 < COLUMNS ? '\t' : '\n');
    state->has_header = true;
}

static int take(sbk_visitor *self, const sbk_frame *frame, const sbk_message *message,
                sbk_error *error)
{
    exporter *state = (exporter *)self;
    sbk_node *node = &self->books.nodes[message->node];
    switch (message->type) {
    case SBK_FRAME_RUN:
        put_header(state);
        return 0;
    case SBK_FRAME_SERIES:
        take_series(state, node);
        return 0;
    case SBK_FRAME_OPERATIONS:
        return take_block(state, node, frame, error);
    case SBK_FRAME_SUMMARY:
        self->fatal = SBK_EXIT_USAGE;
        return sbk_fail(error, "this stream is reduced to a summary a second, and has no single "
                               "records to show; make it with -reduce false");
    case SBK_FRAME_TICK:
        return flush(state, error);
    default:
        return 0;
    }
}

static int finish(sbk_visitor *self, sbk_error *error)
{
    exporter *state = (exporter *)self;
    state->run++;
    return flush(state, error);
}

int export_streams(const sbk_texts *paths, bool with_warmup)
{
    exporter state = {.visitor = {.take = take, .finish = finish}, .with_warmup = with_warmup};
    const int status = sbk_walk(&state.visitor, paths->items, paths->count);
    sbk_buffer_free(&state.out);
    sbk_buffer_free(&state.rest);
    return status;
}
