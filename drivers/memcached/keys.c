/* The untimed steps: telling SBK's values from anyone else's, and removing them. */
#include "memcached/driver.h"

#include "base/memory.h"
#include "common/census.h"

#define WIDEST_GAP 10000000

typedef struct inspection {
    sbk_census *census;
    const char *const *keys;
    size_t count;
    sbk_buffer unwanted; /* the keys to remove, each with its NUL */
} inspection;

static memcached_return_t inspect(cache_session *self, void *context)
{
    inspection *const work = context;
    size_t sizes[SBK_CENSUS_BATCH];
    for (size_t i = 0; i < work->count; i++)
        sizes[i] = strlen(work->keys[i]);
    memcached_return_t code = memcached_mget(self->client, work->keys, sizes, work->count);
    if (code != MEMCACHED_SUCCESS)
        return code;
    while (memcached_fetch_result(self->client, &self->result, &code)) {
        char *const key = sbk_strndup(memcached_result_key_value(&self->result),
                                      memcached_result_key_length(&self->result));
        const size_t size = memcached_result_length(&self->result);
        const char *const value = size ? memcached_result_value(&self->result) : "";
        if (sbk_census_judge(work->census, key, value, size))
            sbk_buffer_append(&work->unwanted, key, strlen(key) + 1);
        free(key);
    }
    return code == MEMCACHED_END || code == MEMCACHED_NOTFOUND ? MEMCACHED_SUCCESS : code;
}

static sbk_status examine(sbk_census *census, const char *const *keys, size_t count)
{
    inspection work = {census, keys, count};
    sbk_status status = cache_call_in_time((cache_session *)census->session, inspect, &work);
    uint64_t removed = 0;
    for (size_t at = 0; status != SBK_FAILED && at < work.unwanted.size;) {
        const char *const key = (const char *)work.unwanted.data + at;
        status = cache_delete(census->session, key);
        removed += status == SBK_OK;
        at += strlen(key) + 1;
    }
    if (removed > 0)
        sbk_census_removed(census, removed);
    sbk_buffer_free(&work.unwanted);
    return status == SBK_FAILED ? SBK_FAILED : SBK_OK;
}

/* Examines the keys of a dump: those of this data set, or `all`. */
static sbk_status take_listed(sbk_census *census, const sbk_buffer *keys, bool all)
{
    const char *batch[SBK_CENSUS_BATCH];
    size_t count = 0;
    for (size_t at = 0, size; at < keys->size && !sbk_census_is_settled(census); at += size + 1) {
        const char *const key = (const char *)keys->data + at;
        size = strlen(key);
        if (all || sbk_key_matches(&census->session->key, key, size))
            batch[count++] = key;
        if (count < SBK_CENSUS_BATCH)
            continue;
        if (sbk_census_take(census, batch, count) == SBK_FAILED)
            return SBK_FAILED;
        count = 0;
    }
    return sbk_census_take(census, batch, count);
}

/*
 * Evicted and expired keys leave gaps, none wider than the number of items that the server has
 * lost. A removal crosses those for as long as the server holds items that it has not found.
 */
static sbk_status walk(sbk_census *census)
{
    const cache_store *const store = (cache_store *)census->session->store;
    uint64_t present = 0, gone = 0;
    if (census->purpose != SBK_CENSUS_COUNT &&
        cache_count_items((cache_session *)census->session, &present, &gone) == SBK_FAILED)
        return SBK_FAILED;
    const uint64_t leases = store->cache.store.claim ? 2 : 0;
    return sbk_census_walk(census, store->written_end, present - SBK_MIN(present, leases),
                           SBK_MIN(gone, WIDEST_GAP));
}

static sbk_status take_census(sbk_census *census)
{
    sbk_buffer keys = {0};
    bool others = false;
    sbk_status status = cache_dump_keys((cache_session *)census->session, &keys, &others);
    if (status != SBK_FAILED)
        status = status == SBK_OK ? take_listed(census, &keys, false) : walk(census);
    sbk_buffer_free(&keys);
    return status;
}

sbk_status cache_prepare(sbk_session *session)
{
    return sbk_census_prepare(session, examine, take_census);
}

sbk_status cache_remove_keys(sbk_session *session)
{
    return sbk_census_clean(session, examine, take_census);
}

/* Without a list of keys, all that is not of this data set counts as someone else's. */
static sbk_status find_by_count(sbk_census *census, bool *found)
{
    uint64_t present = 0, gone = 0;
    if (cache_count_items((cache_session *)census->session, &present, &gone) != SBK_OK ||
        (present > 0 && walk(census) == SBK_FAILED))
        return SBK_FAILED;
    const char *const dataset = census->session->store->job->dataset;
    const sbk_key description = sbk_key_of_description(dataset ? dataset : "");
    if (dataset && examine(census, (const char *[]){description.text}, 1) == SBK_FAILED)
        return SBK_FAILED;
    *found = census->ours < present;
    return SBK_OK;
}

sbk_status cache_find_others(sbk_session *session, bool by_name, bool *found)
{
    sbk_census census = {session, SBK_CENSUS_COUNT, examine};
    sbk_buffer keys = {0};
    *found = false;
    sbk_status status = cache_dump_keys((cache_session *)session, &keys, found);
    if (status == SBK_MISSING && !by_name)
        status = find_by_count(&census, found);
    else if (status == SBK_OK && !*found && !by_name)
        status = take_listed(&census, &keys, true);
    *found |= census.foreign > 0;
    sbk_buffer_free(&keys);
    return status;
}
