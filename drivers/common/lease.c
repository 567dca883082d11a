#include "common/lease.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"

#define MARK "SBK lease "

/* The value of the key that all nodes share. No count is as large as that of a run with jobs. */
static uint64_t common_value(const sbk_job *job)
{
    return job->name ? job->claim_id | UINT64_C(1) << 63 : job->partition_count;
}

static char *node_key(const sbk_lease *lease, const sbk_job *job, uint32_t index)
{
    return sbk_format("%s:%" PRIu32 "/%" PRIu32, lease->name, index, job->partition_count);
}

/* SBK_OK if the key holds this number, SBK_EMPTY if it holds anything else, or SBK_MISSING. */
static sbk_status compare(const sbk_lease *lease, sbk_session *session, const char *key,
                          uint64_t number)
{
    char found[SBK_LEASE_VALUE_SIZE], wanted[SBK_LEASE_VALUE_SIZE];
    snprintf(wanted, sizeof wanted, MARK "%" PRIu64, number);
    const sbk_status status = lease->backend->get(session, key, found);
    return status == SBK_OK && strcmp(found, wanted) != 0 ? SBK_EMPTY : status;
}

static sbk_status hold(const sbk_lease *lease, sbk_session *session, const char *key,
                       uint64_t number)
{
    char value[SBK_LEASE_VALUE_SIZE];
    snprintf(value, sizeof value, MARK "%" PRIu64, number);
    sbk_status status;
    /* If another node stores the key first, its value may still be the right one. */
    while ((status = compare(lease, session, key, number)) == SBK_MISSING)
        if ((status = lease->backend->put(session, key, value, false)) != SBK_EMPTY)
            return status;
    return status == SBK_OK ? lease->backend->put(session, key, value, true) : status;
}

static sbk_status drop(const sbk_lease *lease, sbk_session *session, const char *key,
                       uint64_t number)
{
    const sbk_status status = compare(lease, session, key, number);
    return status == SBK_OK ? lease->backend->remove(session, key) : status;
}

sbk_status sbk_lease_take(sbk_lease *lease, sbk_session *session, bool full)
{
    const sbk_job *const job = session->store->job;
    if (!lease->token)
        lease->token = job->name ? common_value(job) : sbk_random_id();
    if (full) {
        const sbk_status found = compare(lease, session, lease->name, job->name ? lease->token : 0);
        return found == SBK_MISSING ? SBK_OK : found;
    }
    char *const key = node_key(lease, job, job->partition_index);
    sbk_status status = hold(lease, session, key, lease->token);
    if (status == SBK_OK) {
        status = hold(lease, session, lease->name, common_value(job));
        if (status == SBK_EMPTY)
            drop(lease, session, key, lease->token);
    }
    free(key);
    return status;
}

sbk_status sbk_lease_release(const sbk_lease *lease, sbk_session *session)
{
    const sbk_job *const job = session->store->job;
    char *key = node_key(lease, job, job->partition_index);
    sbk_status status = drop(lease, session, key, lease->token);
    free(key);
    if (status != SBK_OK)
        return status;
    /* The last node to leave removes the key that all share. */
    for (uint32_t index = 0; index < job->partition_count; index++) {
        key = node_key(lease, job, index);
        status = compare(lease, session, key, 0);
        free(key);
        if (status != SBK_MISSING)
            return status;
    }
    return drop(lease, session, lease->name, common_value(job));
}

typedef sbk_status key_step(const sbk_lease *lease, sbk_session *session, const char *key,
                            uint64_t number);

static sbk_status apply_to_sign(const sbk_lease *lease, sbk_session *session, uint32_t index,
                                key_step *step)
{
    const char *const dataset = session->store->job->dataset;
    char *const key = sbk_format("%s:%s#%" PRIu32, lease->name, dataset ? dataset : "", index);
    const sbk_status status = step(lease, session, key, 0);
    free(key);
    return status;
}

sbk_status sbk_lease_show(const sbk_lease *lease, sbk_session *session)
{
    const sbk_status status =
        apply_to_sign(lease, session, session->store->job->partition_index, hold);
    return status == SBK_FAILED ? SBK_FAILED : SBK_OK;
}

sbk_status sbk_lease_hide(const sbk_lease *lease, sbk_session *session)
{
    return apply_to_sign(lease, session, session->store->job->partition_index, drop);
}

sbk_status sbk_lease_find_partitions(const sbk_lease *lease, sbk_session *session)
{
    for (uint32_t index = 0; index < session->store->job->partition_count; index++) {
        const sbk_status status = apply_to_sign(lease, session, index, compare);
        if (status == SBK_OK || status == SBK_FAILED)
            return status;
    }
    return SBK_MISSING;
}

bool sbk_lease_is_key(const char *key)
{
    return strncmp(key, SBK_LEASE_NAME, strlen(SBK_LEASE_NAME)) == 0;
}

bool sbk_lease_is_value(const void *value, size_t size)
{
    return size >= strlen(MARK) && memcmp(value, MARK, strlen(MARK)) == 0;
}
