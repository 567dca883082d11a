#include "sbk-run/worker/ring.h"

#include "base/clock.h"
#include "base/memory.h"

#define BUDGET (8U << 20)
#define LARGEST_BLOCK (128U << 10)
#define SMALLEST_BLOCK (1U << 10)
/* Enough for a busy worker to carry on while the collector waits for a CPU. */
#define MOST_BLOCKS 16
#define FEWEST_BLOCKS 2

void sbk_hub_start(sbk_hub *hub)
{
    *hub = (sbk_hub){0};
    pthread_mutex_init(&hub->lock, NULL);
    sbk_cond_init(&hub->work);
}

void sbk_hub_call(sbk_hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    hub->called = true;
    pthread_cond_signal(&hub->work);
    pthread_mutex_unlock(&hub->lock);
}

sbk_ring *sbk_hub_wait(sbk_hub *hub, uint64_t timeout_ns)
{
    pthread_mutex_lock(&hub->lock);
    if (!hub->filled && !hub->called)
        sbk_cond_wait_ns(&hub->work, &hub->lock, timeout_ns);
    sbk_ring *list = hub->filled;
    hub->filled = NULL;
    hub->called = false;
    pthread_mutex_unlock(&hub->lock);
    return list;
}

sbk_ring *sbk_hub_next(sbk_ring **list)
{
    sbk_ring *ring = *list;
    if (ring) {
        pthread_mutex_lock(&ring->hub->lock);
        *list = ring->next;
        ring->listed = false;
        pthread_mutex_unlock(&ring->hub->lock);
    }
    return ring;
}

static void start_block(sbk_ring *ring)
{
    ring->block = &ring->blocks[ring->filled % ring->block_count];
    ring->at = ring->block->data;
    ring->limit = ring->at + ring->block_size - SBK_RECORD_MAX;
    ring->count = 0;
}

void sbk_ring_start(sbk_ring *ring, sbk_hub *hub, uint64_t worker, uint32_t ring_count)
{
    const size_t allowance = BUDGET / ring_count;
    const size_t size = SBK_MAX(SBK_MIN(allowance / MOST_BLOCKS, LARGEST_BLOCK), SMALLEST_BLOCK);
    *ring =
        (sbk_ring){.hub = hub, .worker = worker, .plain_end_ns = UINT64_MAX, .block_size = size};
    ring->block_count = (uint32_t)SBK_MAX(SBK_MIN(allowance / size, MOST_BLOCKS), FEWEST_BLOCKS);
    ring->blocks = sbk_alloc_aligned(SBK_CACHE_LINE, ring->block_count * sizeof *ring->blocks);
    /* Touched now, so that no page fault falls into the run. */
    uint8_t *data = sbk_alloc_aligned(SBK_CACHE_LINE, ring->block_count * size);
    for (uint32_t i = 0; i < ring->block_count; i++)
        ring->blocks[i].end = ring->blocks[i].data = data + i * size;
    start_block(ring);
    pthread_cond_init(&ring->room, NULL);
}

void sbk_ring_set_origin(sbk_ring *ring, uint64_t origin_ns)
{
    ring->last.end_ns = ring->taken_last.end_ns = origin_ns;
}

void sbk_ring_free(sbk_ring *ring)
{
    pthread_cond_destroy(&ring->room);
    free(ring->blocks[0].data);
    free(ring->blocks);
}

static void wait_for_room(sbk_ring *ring)
{
    const uint64_t since = sbk_monotonic_ns();
    ring->hub->stalled++;
    while (ring->filled - ring->emptied == ring->block_count)
        pthread_cond_wait(&ring->room, &ring->hub->lock);
    ring->hub->stalled--;
    ring->hub->stalled_ns += sbk_monotonic_ns() - since;
}

void sbk_ring_turn(sbk_ring *ring)
{
    sbk_hub *hub = ring->hub;
    ring->block->last = ring->last;
    ring->block->count = ring->count;

    pthread_mutex_lock(&hub->lock);
    ring->filled++;
    if (!ring->listed) {
        ring->listed = true;
        ring->next = hub->filled;
        hub->filled = ring;
    }
    pthread_cond_signal(&hub->work);
    if (ring->filled - ring->emptied == ring->block_count)
        wait_for_room(ring);
    pthread_mutex_unlock(&hub->lock);
    start_block(ring);
}

void sbk_ring_put(sbk_ring *ring, const sbk_record *record)
{
    const bool plain = record->records == 1 && record->wait_ns == 0 && record->ttfb_ns == 0;
    ring->plain_end_ns = plain ? record->end_ns : UINT64_MAX;
    sbk_ring_publish(ring, sbk_record_store(ring->at, &ring->last, record));
}

/* The worker has not summed up a block that it is still filling, so the records are counted. */
static void count_records(sbk_piece *piece)
{
    sbk_block block = {.left = UINT64_MAX,
                       .last = piece->before,
                       .cursor = {piece->data, piece->data + piece->size}};
    for (piece->count = 0; block.cursor.at < block.cursor.end; piece->count++)
        sbk_block_next(&block);
    piece->last = block.last;
}

static void take_from(sbk_ring *ring, const sbk_ring_block *block, bool full, sbk_piece_taker *take,
                      void *context)
{
    const size_t size =
        (size_t)(atomic_load_explicit(&block->end, memory_order_acquire) - block->data);
    if (size == ring->taken_size)
        return;
    sbk_piece piece = {.before = ring->taken_last,
                       .data = block->data + ring->taken_size,
                       .size = size - ring->taken_size};
    if (full) {
        piece.last = block->last;
        piece.count = block->count - ring->taken_count;
    } else {
        count_records(&piece);
    }
    take(context, ring->worker, &piece);
    ring->taken_size = size;
    ring->taken_count += piece.count;
    ring->taken_last = piece.last;
}

static void give_back(sbk_ring *ring, sbk_ring_block *block)
{
    ring->taken_size = 0;
    ring->taken_count = 0;
    atomic_store_explicit(&block->end, block->data, memory_order_relaxed);
    pthread_mutex_lock(&ring->hub->lock);
    ring->emptied++;
    pthread_cond_signal(&ring->room);
    pthread_mutex_unlock(&ring->hub->lock);
}

void sbk_ring_drain(sbk_ring *ring, bool everything, sbk_piece_taker *take, void *context)
{
    /* Read once: a worker that outruns the consumer must not keep the others from their turn. */
    pthread_mutex_lock(&ring->hub->lock);
    const uint64_t filled = ring->filled;
    pthread_mutex_unlock(&ring->hub->lock);
    while (ring->emptied < filled) {
        sbk_ring_block *block = &ring->blocks[ring->emptied % ring->block_count];
        take_from(ring, block, true, take, context);
        give_back(ring, block);
    }
    if (everything)
        take_from(ring, &ring->blocks[filled % ring->block_count], false, take, context);
}
