/*
 * Carries one worker's records to the collector. The worker appends to a block and publishes its
 * length; only when a block is full does it take a lock.
 */
#ifndef SBK_RING_H
#define SBK_RING_H

#include <pthread.h>
#include <stdatomic.h>

#include "stream/block.h"

#define SBK_CACHE_LINE 128 /* CPUs fetch lines in pairs */

typedef struct sbk_ring sbk_ring;

/* Where all rings meet their one collector. */
typedef struct sbk_hub {
    pthread_mutex_t lock;
    pthread_cond_t work; /* the collector waits here */
    sbk_ring *filled;    /* rings with a full block */
    bool called;         /* the collector has something else to do */
    uint32_t stalled;    /* workers now waiting for an empty block */
    uint64_t stalled_ns; /* all such waits together */
} sbk_hub;

/* Consecutive records of one worker. */
typedef struct sbk_piece {
    sbk_record before, last;
    uint64_t count;
    bool alike; /* all are like `before`, but for their times */
    const uint8_t *data;
    size_t size;
} sbk_piece;

typedef struct sbk_ring_block {
    _Alignas(SBK_CACHE_LINE) _Atomic size_t size;
    uint8_t *data;
    /* Valid once the block is full. */
    sbk_record last;
    uint64_t count;
    bool alike;
} sbk_ring_block;

struct sbk_ring {
    /* The worker's. */
    _Alignas(SBK_CACHE_LINE) sbk_ring_block *block;
    size_t size, limit;
    sbk_record last;
    uint64_t count;
    bool alike;

    /* Under the hub's lock. */
    _Alignas(SBK_CACHE_LINE) sbk_hub *hub;
    uint64_t filled, emptied; /* blocks so far */
    bool listed;
    sbk_ring *next;
    pthread_cond_t room;

    /* The collector's: how far it has read the oldest block. */
    size_t taken_size;
    uint64_t taken_count;
    sbk_record taken_last;

    uint64_t worker;
    sbk_ring_block *blocks;
    uint32_t block_count;
};

void sbk_hub_start(sbk_hub *hub);
void sbk_hub_call(sbk_hub *hub);
/* Waits for a full block or a call. Returns the rings that have one, to walk with sbk_hub_next. */
sbk_ring *sbk_hub_wait(sbk_hub *hub, uint64_t timeout_ns);
sbk_ring *sbk_hub_next(sbk_ring **list);

/* `ring_count` rings share one budget. No record may end before `origin_ns`. */
void sbk_ring_start(sbk_ring *ring, sbk_hub *hub, uint64_t worker, uint32_t ring_count);
void sbk_ring_set_origin(sbk_ring *ring, uint64_t origin_ns);
void sbk_ring_free(sbk_ring *ring);

/* Hands over the full block, and waits if the collector has none to give back. */
void sbk_ring_turn(sbk_ring *ring);

static inline void sbk_ring_publish(sbk_ring *ring, const uint8_t *end)
{
    ring->size = (size_t)(end - ring->block->data);
    ring->count++;
    /* Release: the collector reads the bytes up to whatever size it sees. */
    atomic_store_explicit(&ring->block->size, ring->size, memory_order_release);
    if (ring->size > ring->limit)
        sbk_ring_turn(ring);
}

static inline void sbk_ring_put(sbk_ring *ring, const sbk_record *record)
{
    ring->alike = false;
    sbk_ring_publish(ring, sbk_record_store(ring->block->data + ring->size, &ring->last, record));
}

/* For a record like ring->last that ends no earlier. */
static inline void sbk_ring_put_alike(sbk_ring *ring, uint64_t end_ns, uint64_t latency_ns)
{
    const uint64_t step_ns = end_ns - ring->last.end_ns;
    ring->last.end_ns = end_ns;
    sbk_ring_publish(ring,
                     sbk_record_store_alike(ring->block->data + ring->size, step_ns, latency_ns));
}

typedef void sbk_piece_taker(void *context, uint64_t worker, const sbk_piece *piece);

/* Collector: takes the full blocks and, if `everything`, what is published of the next. */
void sbk_ring_drain(sbk_ring *ring, bool everything, sbk_piece_taker *take, void *context);
/* Opens a piece for sbk_block_next. */
sbk_block sbk_piece_block(const sbk_piece *piece);

#endif
