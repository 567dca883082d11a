#include "sbk-run/source/quota.h"

#include <math.h>

#include "base/memory.h"
#include "base/portion.h"

#define LARGEST_BATCH 1024

/* A fair part of what is left. */
static uint64_t batch_of(const sbk_quota *quota, uint64_t left)
{
    return quota->batch_takers ? SBK_MAX(SBK_MIN(left / quota->batch_takers, LARGEST_BATCH), 1) : 1;
}

static int64_t pool_units(const sbk_pool *pool, sbk_claim claim)
{
    return (int64_t)(pool->of_bytes ? claim.bytes : claim.records);
}

static sbk_supply claim_from_pool(const sbk_quota *quota, sbk_claim *claim)
{
    sbk_pool *pool = quota->pool;
    int64_t left = atomic_load(&pool->left);
    do {
        /* Another reader may yet hand back a claim for which it gets no messages. */
        if (left <= 0)
            return atomic_load(&pool->used) < pool->total ? SBK_NOT_YET : SBK_NONE_LEFT;
        claim->records = batch_of(quota, (uint64_t)left);
    } while (!atomic_compare_exchange_weak(&pool->left, &left, left - pool_units(pool, *claim)));
    return SBK_SUPPLIED;
}

sbk_supply sbk_quota_claim(sbk_quota *quota, uint64_t size, sbk_claim *claim)
{
    if (quota->records == 0 || quota->bytes == 0)
        return SBK_NONE_LEFT;
    *claim = (sbk_claim){size ? 1 : batch_of(quota, quota->records),
                         SBK_MIN(size ? size : quota->read_size, quota->bytes)};
    const sbk_supply supply = quota->pool ? claim_from_pool(quota, claim) : SBK_SUPPLIED;
    if (supply == SBK_SUPPLIED) {
        quota->records -= claim->records;
        quota->bytes -= quota->limits_bytes ? claim->bytes : 0;
    }
    return supply;
}

void sbk_quota_settle(sbk_quota *quota, sbk_claim claim, sbk_claim used)
{
    used.records = SBK_MIN(used.records, claim.records);
    quota->records += claim.records - used.records;
    if (quota->limits_bytes)
        quota->bytes = quota->bytes + claim.bytes - SBK_MIN(quota->bytes + claim.bytes, used.bytes);
    sbk_pool *pool = quota->pool;
    if (pool) {
        atomic_fetch_add(&pool->left, pool_units(pool, claim) - pool_units(pool, used));
        atomic_fetch_add(&pool->used, (uint64_t)pool_units(pool, used));
    }
}

bool sbk_quota_is_spent(const sbk_quota *quota)
{
    return quota->records == 0 || quota->bytes == 0 ||
           (quota->pool && atomic_load(&quota->pool->used) >= quota->pool->total);
}

uint64_t sbk_quota_operations_left(const sbk_quota *quota, double mean_size, uint32_t number)
{
    sbk_limits left = {quota->records, quota->limits_bytes ? quota->bytes : SBK_UNLIMITED};
    if (quota->pool) {
        const int64_t pooled = atomic_load(&quota->pool->left);
        *(quota->pool->of_bytes ? &left.bytes : &left.records) =
            sbk_portion((uint64_t)SBK_MAX(pooled, 0), quota->pool->workers, number);
    }
    const double by_bytes = ceil((double)left.bytes / mean_size);
    return left.bytes != SBK_UNLIMITED && by_bytes < (double)left.records ? (uint64_t)by_bytes
                                                                          : left.records;
}
