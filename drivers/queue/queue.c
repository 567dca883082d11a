/* The queue driver: a bounded ring inside the process, from any writer to any reader. */
#include <inttypes.h>
#include <stdatomic.h>

#include <sbk/driver.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

#define CACHE_LINE 64
#define DEFAULT_CAPACITY 1024
#define DEFAULT_MEMORY (64 * SBK_MIB)
#define MOST_MEMORY SBK_GIB
#define SPINS 256
#define LONGEST_WAIT (10 * SBK_MILLISECOND)

/* Message n uses cell n % capacity: empty for it on turn 2n, and full on turn 2n + 1. */
typedef struct cell {
    _Atomic uint64_t turn;
    uint64_t size;
    uint8_t data[];
} cell;

/* One end of the ring, and those who sleep until they can use it. */
typedef struct ring_end {
    _Alignas(CACHE_LINE) _Atomic uint64_t next;
    _Alignas(CACHE_LINE) atomic_bool wants_waking;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} ring_end;

typedef struct queue {
    uint64_t capacity;
    const sbk_job *job;
    size_t stride;
    uint8_t *cells;
    ring_end *tail, *head;
} queue;

enum {
    PUSH,
    POP
};

static cell *cell_of(const queue *ring, uint64_t number)
{
    return (cell *)(ring->cells + (size_t)(number % ring->capacity) * ring->stride);
}

/*
 * A sleeper sets the flag and then looks at the turn; a waker sets the turn and then looks at the
 * flag. All four accesses are sequentially consistent, so at least one sees the other.
 */
static void await_turn(ring_end *end, const cell *place, uint64_t turn)
{
    for (int i = 0; i < SPINS; i++)
        if (place->turn >= turn)
            return;
    pthread_mutex_lock(&end->lock);
    end->wants_waking = true;
    if (place->turn < turn)
        sbk_cond_wait_ns(&end->changed, &end->lock, LONGEST_WAIT);
    pthread_mutex_unlock(&end->lock);
}

static void pass_turn(ring_end *to, cell *place, uint64_t turn)
{
    place->turn = turn;
    if (!to->wants_waking)
        return;
    pthread_mutex_lock(&to->lock);
    to->wants_waking = false;
    pthread_mutex_unlock(&to->lock);
    pthread_cond_broadcast(&to->changed);
}

static void push(const queue *ring, sbk_request *request)
{
    const uint64_t number = ring->tail->next++;
    cell *place = cell_of(ring, number);
    while (place->turn != 2 * number) {
        /* A stop ends the readers too, so no room will come. */
        if (ring->job->host->stopping() || ring->job->host->cancelled()) {
            request->status = SBK_TIMEOUT;
            return;
        }
        await_turn(ring->tail, place, 2 * number);
    }
    place->size = request->size;
    memcpy(place->data, request->buffer, (size_t)request->size);
    pass_turn(ring->head, place, 2 * number + 1);
}

static void hand_over(const queue *ring, const cell *place, sbk_request *request)
{
    request->bytes = place->size;
    if (request->buffer && place->size <= request->size)
        memcpy(request->buffer, place->data, (size_t)place->size);
    else if (ring->job->wants_data)
        ring->job->host->receive(request, place->data, (size_t)place->size, true);
}

static void pop(const queue *ring, sbk_request *request)
{
    uint64_t gives_up = 0;
    for (;;) {
        uint64_t number = ring->head->next;
        cell *place = cell_of(ring, number);
        if (place->turn < 2 * number + 1) {
            const uint64_t now = ring->job->host->now();
            if (gives_up != 0 && now >= gives_up) {
                request->status = SBK_EMPTY;
                return;
            }
            gives_up = gives_up != 0 ? gives_up : now + LONGEST_WAIT;
            await_turn(ring->head, place, 2 * number + 1);
        } else if (atomic_compare_exchange_weak(&ring->head->next, &number, number + 1)) {
            hand_over(ring, place, request);
            pass_turn(ring->tail, place, 2 * (number + ring->capacity));
            return;
        }
    }
}

static void execute(void *store, sbk_request *request)
{
    if (request->op == PUSH)
        push(store, request);
    else
        pop(store, request);
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    queue *ring = store;
    ring->job = job;
    can->local = true;
    if (job->dataset || job->recreate || job->cleanup)
        return sbk_fail(error, "the queue lasts only for one run, so it takes no -dataset, "
                               "-recreate or -cleanup");
    if (job->stall_ns > 0 && job->host->given("stall-seconds"))
        return sbk_fail(error, "-stall-seconds has no effect: the queue has no server");
    if (!job->mixed)
        return sbk_fail(error, "the queue lasts only for one run: give both -writers and -readers");
    const uint64_t stride =
        (sizeof(cell) + job->max_size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (ring->capacity == 0)
        ring->capacity = strcmp(job->class_name, "syncq") == 0
                             ? 1
                             : SBK_MAX(SBK_MIN(DEFAULT_MEMORY / stride, DEFAULT_CAPACITY), 1);
    if (stride > MOST_MEMORY / ring->capacity)
        return sbk_fail(error, "the queue would take more than 1 GiB: lower -capacity or -size");
    ring->stride = (size_t)stride;
    return 0;
}

static ring_end *new_end(void)
{
    ring_end *end = sbk_alloc_aligned(CACHE_LINE, sizeof *end);
    pthread_mutex_init(&end->lock, NULL);
    sbk_cond_init(&end->changed);
    return end;
}

static int open_queue(void *store, sbk_target *target, sbk_error *error)
{
    (void)target;
    (void)error;
    queue *ring = store;
    ring->cells = sbk_alloc_aligned(CACHE_LINE, (size_t)ring->capacity * ring->stride);
    for (uint64_t number = 0; number < ring->capacity; number++)
        cell_of(ring, number)->turn = 2 * number;
    ring->tail = new_end();
    ring->head = new_end();
    ring->job->host->fact("acknowledged", "SBK's own memory");
    ring->job->host->fact("capacity", "%" PRIu64, ring->capacity);
    return 0;
}

static int close_queue(void *store, sbk_error *error)
{
    (void)error;
    queue *ring = store;
    free(ring->cells);
    free(ring->tail);
    free(ring->head);
    return 0;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_operation operations[] = {
        [PUSH] = {"write", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
        [POP] = {"read", SBK_READS, SBK_OP_RECEIVES},
        {0}};
    static const sbk_option options[] = {
        {"capacity", SBK_COUNT, offsetof(queue, capacity), "N", NULL,
         "How many records the queue holds. Without it 1024, or as many as fit in 64 MiB; for "
         "the class syncq, one.",
         .min = 1, .max = 0x1p24},
        {0}};
    static const sbk_driver driver = {SBK_DRIVER_SIZES,
                                      .title = "Queue",
                                      .summary = "A bounded queue inside the process",
                                      .operations = operations,
                                      .options = options,
                                      .store_size = sizeof(queue),
                                      .configure = configure,
                                      .open = open_queue,
                                      .execute = execute,
                                      .close = close_queue};
    return &driver;
}
