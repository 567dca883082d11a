/*
 * Carries one worker's records to the collector. The worker appends to a block and publishes its
 * length; only when a block is full does it take a lock.
 */
#ifndef SBK_RING_H
#define SBK_RING_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "stream/block.h"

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
    const uint8_t *data;
    size_t size;
} sbk_piece;

typedef struct sbk_ring_block {
    _Alignas(SBK_CACHE_LINE) uint8_t *_Atomic end; /* of what is published */
    uint8_t *data;
    /* Valid once the block is full. */
    sbk_record last;
    uint64_t count;
} sbk_ring_block;

struct sbk_ring {
    /* The worker's. */
    _Alignas(SBK_CACHE_LINE) sbk_ring_block *block;
    uint8_t *at, *limit;
    sbk_record last;
    uint64_t count;
    /* last.end_ns if that record is of one record, with no wait or first byte; else UINT64_MAX. */
    uint64_t plain_end_ns;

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
    size_t block_size;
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

SBK_HOT void sbk_ring_publish(sbk_ring *ring, uint8_t *end)
{
    ring->at = end;
    ring->count++;
    /* Release: the collector reads the bytes up to whatever end it sees. */
    atomic_store_explicit(&ring->block->end, end, memory_order_release);
    if (__builtin_expect(end > ring->limit, 0))
        sbk_ring_turn(ring);
}

void sbk_ring_put(sbk_ring *ring, const sbk_record *record);

/* The same for an operation that is one record, with no wait or time to first byte. */
SBK_HOT void sbk_ring_put_plain(sbk_ring *ring, uint64_t series, uint64_t bytes, uint64_t end_ns,
                                uint64_t latency_ns)
{
    if (__builtin_expect(end_ns < ring->plain_end_ns, 0)) {
        sbk_ring_put(ring, &(sbk_record){end_ns, latency_ns, series, bytes, 1});
        return;
    }
    ring->plain_end_ns = end_ns;
    sbk_ring_publish(
        ring, sbk_record_store_plain(ring->at, &ring->last, series, bytes, end_ns, latency_ns));
}

typedef void sbk_piece_taker(void *context, uint64_t worker, const sbk_piece *piece);

/* Collector: takes the full blocks and, if `everything`, what is published of the next. */
void sbk_ring_drain(sbk_ring *ring, bool everything, sbk_piece_taker *take, void *context);

#endif
