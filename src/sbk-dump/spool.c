#include "spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/random.h"
#include "histogram/tally.h"
#include "stats/names.h"

#define OPEN_BLOCKS 1024
#define MAX_NAMES_SIZE 4096
#define BLOCK_SIZE (32U << 10)
#define WRITE_SIZE (128U << 10)
/* Times that begin later than this come from a clock with its own zero, not from the run's. */
#define LATEST_START_NS (60 * SBK_SECOND)
/* And from here on, in 2001, that clock is taken to be the date. */
#define EARLIEST_DATE_NS (1000000000 * SBK_SECOND)

typedef struct block_head {
    uint64_t second, order, worker, count;
    uint32_t node;
    sbk_record before;
} block_head;

typedef struct open_block {
    block_head head;
    sbk_record last;
    sbk_buffer records;
} open_block;

/* A finished block: the payload of its frame, with times as they were given. */
typedef struct held_block {
    uint64_t second, order;
    size_t offset;
    uint32_t size, node;
} held_block;

typedef struct node_books {
    uint64_t series_count;
    sbk_totals totals;
} node_books;

typedef struct series_place {
    uint32_t node, id;
} series_place;

struct spool {
    const char *class_name;
    bool live, started;
    uint64_t origin_ns, first_ns, last_ns, added;
    sbk_names node_names; /* each is a job, a newline and a node */
    sbk_names series_keys;
    node_books *nodes;
    series_place *series;
    size_t node_capacity, series_capacity, nodes_sent, latest_series;
    char key[MAX_NAMES_SIZE + 8];
    sbk_buffer declarations, store, out;
    held_block *held;
    size_t held_count, held_capacity;
    open_block open[OPEN_BLOCKS];
};

spool *spool_new(const char *class_name, bool live)
{
    spool *self = sbk_alloc(1, sizeof *self);
    self->class_name = class_name;
    self->live = live;
    self->first_ns = UINT64_MAX;
    return self;
}

static int declare(spool *self, const operation *given, series_place *place, sbk_error *error)
{
    char *name = sbk_format("%s\n%s", given->job, given->node);
    const size_t index = sbk_names_number(&self->node_names, name);
    free(name);
    if (index >= SBK_MAX_NODES)
        return sbk_fail(error, "there are more than %d nodes", SBK_MAX_NODES);
    self->nodes = sbk_grow(self->nodes, &self->node_capacity, index + 1, sizeof *self->nodes);
    sbk_series_frame series = given->series;
    series.id = self->nodes[index].series_count++;
    if (series.id >= SBK_MAX_SERIES)
        return sbk_fail(error, "a node has more than %d kinds of operation, endpoint and cause",
                        SBK_MAX_SERIES);
    *place = (series_place){(uint32_t)index + 1, (uint32_t)series.id};
    sbk_put_message(&self->declarations, SBK_FRAME_SERIES, place->node, &series);
    return 0;
}

static char kind_of(const sbk_series_frame *series)
{
    return (char)('A' + (series->role << 3 | series->outcome << 1 | series->paced));
}

/* No field holds a newline, so that can separate them. NULL if they are too long. */
static const char *key_of(spool *self, const operation *given)
{
    const sbk_series_frame *series = &given->series;
    const char *const texts[] = {series->op, given->node, series->endpoint, series->cause,
                                 given->job};
    char *at = self->key;
    for (size_t i = 0; i < SBK_COUNT_OF(texts); i++) {
        for (const char *from = texts[i]; *from; *at++ = *from++)
            if (at >= self->key + MAX_NAMES_SIZE)
                return NULL;
        *at++ = '\n';
    }
    *at++ = kind_of(series);
    *at = '\0';
    return self->key;
}

/* Steps over one text of a key. Bytewise: a wide load of a field that was just cut would stall. */
static inline bool skip_text(const char **key, const char *text)
{
    for (; *text; text++, ++*key)
        if (**key != *text)
            return false;
    return *(*key)++ == '\n';
}

static bool has_key(const operation *given, const char *key)
{
    const sbk_series_frame *series = &given->series;
    return skip_text(&key, series->op) && skip_text(&key, given->node) &&
           skip_text(&key, series->endpoint) && skip_text(&key, series->cause) &&
           skip_text(&key, given->job) && *key == kind_of(series);
}

static const series_place *place_of(spool *self, const operation *given, sbk_error *error)
{
    const size_t known = self->series_keys.count;
    if (known > 0 && has_key(given, self->series_keys.items[self->latest_series]))
        return &self->series[self->latest_series];
    const char *key = key_of(self, given);
    if (!key) {
        sbk_fail(error, "op, job, node, endpoint and cause are longer than %d bytes",
                 MAX_NAMES_SIZE);
        return NULL;
    }
    const size_t number = self->latest_series = sbk_names_number(&self->series_keys, key);
    self->series = sbk_grow(self->series, &self->series_capacity, number + 1, sizeof *self->series);
    return number < known || declare(self, given, &self->series[number], error) == 0
               ? &self->series[number]
               : NULL;
}

static void hold(spool *self, open_block *block)
{
    const block_head *head = &block->head;
    if (head->count == 0)
        return;
    const size_t offset = self->store.size;
    sbk_put_block(&self->store, head->node, head->worker, &head->before, head->count,
                  block->records.data, block->records.size);
    self->held =
        sbk_grow(self->held, &self->held_capacity, self->held_count + 1, sizeof *self->held);
    self->held[self->held_count++] =
        (held_block){head->second, head->order, offset + SBK_FRAME_HEADER,
                     (uint32_t)(self->store.size - offset - SBK_FRAME_HEADER), head->node};
    block->head.count = block->records.size = 0;
}

static open_block *block_for(spool *self, uint32_t node, uint64_t worker, const sbk_record *record)
{
    const uint64_t second = record->end_ns / SBK_SECOND;
    open_block *block =
        &self->open[(sbk_mix(worker ^ (uint64_t)node << 32) + second) % OPEN_BLOCKS];
    const block_head *head = &block->head;
    if (head->second != second || head->node != node || head->worker != worker ||
        block->records.size >= BLOCK_SIZE)
        hold(self, block);
    if (head->count == 0) {
        block->head = (block_head){second, self->added, worker, 0, node, *record};
        block->last = *record;
    }
    return block;
}

int spool_add(spool *self, const operation *given, sbk_error *error)
{
    const series_place *place = place_of(self, given, error);
    if (!place)
        return -1;
    sbk_record record = given->record;
    record.series = place->id;
    record.end_ns = SBK_MAX(record.end_ns, self->origin_ns);
    open_block *block = block_for(self, place->node, given->worker, &record);
    uint8_t *at = sbk_buffer_reserve(&block->records, SBK_RECORD_MAX);
    block->records.size += (size_t)(sbk_record_store(at, &block->last, &record) - at);
    block->head.count++;
    self->added++;
    self->first_ns =
        SBK_MIN(self->first_ns, record.end_ns - SBK_MIN(record.end_ns, record.latency_ns));
    self->last_ns = SBK_MAX(self->last_ns, record.end_ns);
    sbk_totals_add(&self->nodes[place->node - 1].totals,
                   &(sbk_totals){1, record.records, record.bytes});
    return 0;
}

static int write_out(spool *self, sbk_error *error)
{
    const int result = sbk_write_all(STDOUT_FILENO, self->out.data, self->out.size);
    self->out.size = 0;
    return result == 0 ? 0 : sbk_fail_errno(error, errno, "standard output");
}

static void put_declarations(spool *self)
{
    if (!self->started) {
        sbk_put_preamble(&self->out);
        self->origin_ns = self->first_ns >= LATEST_START_NS ? self->first_ns : 0;
        self->started = true;
    }
    while (self->nodes_sent < self->node_names.count) {
        char *job = sbk_strdup(self->node_names.items[self->nodes_sent++]);
        char *node = strchr(job, '\n');
        *node++ = '\0';
        const sbk_run_frame run = {.node_name = node,
                                   .job = job,
                                   .class_name = self->class_name,
                                   .title = self->class_name,
                                   .wall_start_ns =
                                       self->origin_ns >= EARLIEST_DATE_NS ? self->origin_ns : 0};
        sbk_put_message(&self->out, SBK_FRAME_RUN, (uint32_t)self->nodes_sent, &run);
        free(job);
    }
    sbk_buffer_append(&self->out, self->declarations.data, self->declarations.size);
    self->declarations.size = 0;
}

static void put_tick(spool *self, uint64_t time_ns)
{
    if (time_ns > self->origin_ns)
        sbk_put_message(&self->out, SBK_FRAME_TICK, SBK_WHOLE_STREAM,
                        &(sbk_tick_frame){.time_ns = time_ns - self->origin_ns});
}

/* Records count from the time in their block's head, so moving that moves them all. */
static void put_held(spool *self, const held_block *held)
{
    sbk_block block;
    sbk_block_open(&block,
                   &(sbk_frame){.payload = self->store.data + held->offset, .size = held->size});
    block.last.end_ns -= self->origin_ns;
    sbk_put_block(&self->out, held->node, block.worker, &block.last, block.left, block.cursor.at,
                  (size_t)(block.cursor.end - block.cursor.at));
}

static int by_time(const void *left, const void *right)
{
    const held_block *a = left, *b = right;
    if (a->second != b->second)
        return a->second < b->second ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

int spool_flush(spool *self, sbk_error *error)
{
    for (size_t i = 0; i < OPEN_BLOCKS; i++)
        hold(self, &self->open[i]);
    if (self->held_count == 0)
        return 0;
    put_declarations(self);
    qsort(self->held, self->held_count, sizeof *self->held, by_time);
    for (size_t i = 0; i < self->held_count; i++) {
        if (!self->live && i > 0 && self->held[i].second > self->held[i - 1].second)
            put_tick(self, self->held[i].second * SBK_SECOND);
        put_held(self, &self->held[i]);
        if (self->out.size >= WRITE_SIZE && write_out(self, error) != 0)
            return -1;
    }
    if (self->live)
        put_tick(self, self->last_ns - SBK_MIN(self->last_ns, SBK_SECOND));
    self->held_count = self->store.size = 0;
    return write_out(self, error);
}

int spool_end(spool *self, const char *failure, sbk_error *error)
{
    if (spool_flush(self, error) != 0)
        return -1;
    if (!self->started)
        return 0;
    sbk_end_frame end = {
        .complete = 1, .shortfall = SBK_SHORTFALL_NONE, .time_ns = self->last_ns - self->origin_ns};
    for (size_t i = 0; i < self->nodes_sent; i++) {
        end.totals = self->nodes[i].totals;
        sbk_put_message(&self->out, SBK_FRAME_END, (uint32_t)i + 1, &end);
    }
    end.totals = (sbk_totals){0};
    if (failure) {
        end.reason = SBK_REASON_ERROR;
        end.complete = 0;
        sbk_pairs_add(&end.failures, "input", failure);
    }
    sbk_put_message(&self->out, SBK_FRAME_END, SBK_WHOLE_STREAM, &end);
    sbk_pairs_free(&end.failures);
    return write_out(self, error);
}

void spool_free(spool *self)
{
    for (size_t i = 0; i < OPEN_BLOCKS; i++)
        sbk_buffer_free(&self->open[i].records);
    sbk_names_free(&self->node_names);
    sbk_names_free(&self->series_keys);
    sbk_buffer_free(&self->declarations);
    sbk_buffer_free(&self->store);
    sbk_buffer_free(&self->out);
    free(self->nodes);
    free(self->series);
    free(self->held);
    free(self);
}
