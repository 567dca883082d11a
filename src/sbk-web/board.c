#include "board.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "web/page.h"

#define MOST_RELEASED_RUNS 50
#define MOST_RUN_BYTES (16 * SBK_MIB)

typedef struct entry {
    struct entry *next;
    double start; /* of the window, or of the last window before it */
    size_t size;
    char line[];
} entry;

/* Record 0 is the head, which is always held. The entries are those from `dropped` + 1 on. */
struct board_run {
    board_run *older;
    json_t *head;
    entry *first, *last;
    uint64_t added, dropped, bytes, heard_ns;
    const char *outcome; /* NULL before its end */
    bool released;
};

static const char *text_of(const json_t *record, const char *name)
{
    const char *text = json_string_value(json_object_get(record, name));
    return text ? text : "";
}

static double number_of(const json_t *record, const char *name)
{
    return json_number_value(json_object_get(record, name));
}

static void drop_oldest(board_run *run)
{
    entry *oldest = run->first;
    run->first = oldest->next;
    run->bytes -= oldest->size;
    run->dropped++;
    free(oldest);
}

/* Frees the released runs that follow the newest `keep` of them. */
static void prune(board *runs, size_t keep)
{
    size_t seen = 0;
    for (board_run **link = &runs->newest; *link;) {
        board_run *run = *link;
        if (!run->released || ++seen <= keep) {
            link = &run->older;
            continue;
        }
        *link = run->older;
        while (run->first)
            drop_oldest(run);
        json_decref(run->head);
        free(run);
    }
}

board_run *board_open(board *runs, const json_t *head)
{
    if (!*text_of(head, "id"))
        return NULL;
    board_run *run = sbk_alloc(1, sizeof *run);
    run->head = json_deep_copy(head);
    run->heard_ns = sbk_monotonic_ns();
    pthread_mutex_lock(&runs->lock);
    run->older = runs->newest;
    runs->newest = run;
    pthread_mutex_unlock(&runs->lock);
    return run;
}

static entry *make_entry(const json_t *record)
{
    sbk_buffer line = {0};
    sbk_page_record(&line, record);
    entry *fresh = sbk_alloc(1, sizeof *fresh + line.size);
    fresh->size = line.size;
    memcpy(fresh->line, line.data, line.size);
    sbk_buffer_free(&line);
    return fresh;
}

static void append(board_run *run, entry *fresh, const json_t *record)
{
    const char *type = text_of(record, "type");
    if (strcmp(type, "end") == 0)
        run->outcome = !json_is_true(json_object_get(record, "complete")) ? "incomplete"
                       : json_is_false(json_object_get(record, "whole"))  ? "fell short"
                                                                          : "completed";
    if (strcmp(type, "window") == 0)
        fresh->start = number_of(record, "start");
    else if (run->last)
        fresh->start = run->last->start;
    *(run->last ? &run->last->next : &run->first) = fresh;
    run->last = fresh;
    run->bytes += fresh->size;
    run->added++;
    const double oldest = fresh->start - number_of(run->head, "keep_seconds");
    while (run->first != fresh && (run->first->start < oldest || run->bytes > MOST_RUN_BYTES))
        drop_oldest(run);
}

void board_add(board *runs, board_run *run, const json_t *record)
{
    entry *fresh = record ? make_entry(record) : NULL;
    pthread_mutex_lock(&runs->lock);
    run->heard_ns = sbk_monotonic_ns();
    if (fresh)
        append(run, fresh, record);
    pthread_mutex_unlock(&runs->lock);
}

void board_release(board *runs, board_run *run)
{
    pthread_mutex_lock(&runs->lock);
    run->released = true;
    prune(runs, MOST_RELEASED_RUNS);
    pthread_mutex_unlock(&runs->lock);
}

static const char *state_of(const board_run *run)
{
    if (run->outcome)
        return run->outcome;
    const bool silent = sbk_monotonic_ns() - run->heard_ns > BOARD_SILENCE_NS;
    return run->released || silent ? "abandoned" : "active";
}

void board_list(board *runs, sbk_buffer *out)
{
    json_t *list = json_array();
    pthread_mutex_lock(&runs->lock);
    for (const board_run *run = runs->newest; run; run = run->older)
        json_array_append_new(list, json_pack("{ss ss sf ss}", "id", text_of(run->head, "id"),
                                              "name", text_of(run->head, "name"), "started_ms",
                                              number_of(run->head, "started_ms"), "state",
                                              state_of(run)));
    pthread_mutex_unlock(&runs->lock);
    sbk_page_record(out, list);
    json_decref(list);
}

static void read_run(const board_run *run, uint64_t from, sbk_buffer *out)
{
    sbk_buffer_printf(out, "{\"next\":%" PRIu64 "}\n", run->added + 1);
    if (from == 0)
        sbk_page_record(out, run->head);
    uint64_t number = run->dropped;
    for (const entry *held = run->first; held; held = held->next)
        if (++number >= from)
            sbk_buffer_append(out, held->line, held->size);
}

bool board_read(board *runs, const char *id, uint64_t from, sbk_buffer *out)
{
    pthread_mutex_lock(&runs->lock);
    const board_run *run = runs->newest;
    while (run && strcmp(text_of(run->head, "id"), id) != 0)
        run = run->older;
    if (run)
        read_run(run, from, out);
    pthread_mutex_unlock(&runs->lock);
    return run != NULL;
}

void board_free(board *runs)
{
    prune(runs, 0);
}
