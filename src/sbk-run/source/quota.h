/*
 * How much more one worker may do: records, bytes and time. An operation claims its part before it
 * is issued, and settles for what it really moved when it completes.
 */
#ifndef SBK_QUOTA_H
#define SBK_QUOTA_H

#include <stdatomic.h>

#include "sbk-run/source/share.h"

typedef enum sbk_supply {
    SBK_SUPPLIED,
    SBK_NOT_YET,
    SBK_NONE_LEFT
} sbk_supply;

/* One limit that competing consumers draw on, since none can be sure of its share of the messages.
 */
typedef struct sbk_pool {
    bool of_bytes;
    uint32_t workers;
    uint64_t total;
    _Atomic int64_t left;
    _Atomic uint64_t used;
} sbk_pool;

typedef struct sbk_claim {
    uint64_t records, bytes;
} sbk_claim;

typedef struct sbk_quota {
    uint64_t records, bytes; /* what is left */
    bool limits_bytes;
    const _Atomic uint64_t *deadline_ns; /* no operation starts later */
    sbk_pool *pool;                      /* or NULL */
    uint64_t batch_takers; /* where a read may be a batch, how many draw at once; otherwise 0 */
    uint64_t read_size;    /* of the last record that was read, as a guess at the next */
} sbk_quota;

/* `size` is what the operation will move, or 0 for a read that cannot know. */
sbk_supply sbk_quota_claim(sbk_quota *quota, uint64_t size, sbk_claim *claim);
/* Hands back what was claimed beyond `used`, or charges what was used beyond the claim. */
void sbk_quota_settle(sbk_quota *quota, sbk_claim claim, sbk_claim used);

/* Whether the count or the bytes have all been used. */
bool sbk_quota_is_spent(const sbk_quota *quota);
/* How many more operations it would allow, for worker `number` of its pool. */
uint64_t sbk_quota_operations_left(const sbk_quota *quota, double mean_size, uint32_t number);

static inline uint64_t sbk_quota_deadline(const sbk_quota *quota)
{
    return atomic_load_explicit(quota->deadline_ns, memory_order_relaxed);
}

#endif
