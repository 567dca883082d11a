#include "common/census.h"

#include "base/memory.h"
#include "base/text.h"
#include "common/cache.h"
#include "common/lease.h"

bool sbk_census_is_ours(const sbk_job *job, const void *value, size_t size)
{
    return size > 0 ? job->host->is_ours(value, size) : job->min_size == 0;
}

bool sbk_census_is_our_name(const char *key)
{
    const sbk_key description = sbk_key_of_description("");
    return sbk_key_of_any_dataset(key) || sbk_lease_is_key(key) ||
           strncmp(key, description.text, description.size) == 0;
}

bool sbk_census_judge(sbk_census *census, const char *key, const void *value, size_t size)
{
    sbk_store *const store = census->session->store;
    if (value && (sbk_lease_is_key(key) ? sbk_lease_is_value(value, size)
                                        : sbk_census_is_ours(store->job, value, size))) {
        census->ours++;
        return census->purpose != SBK_CENSUS_COUNT;
    }
    if (census->foreign++ == 0)
        sbk_text_copy(census->first_foreign, sizeof census->first_foreign, key);
    if (census->purpose == SBK_CENSUS_CLEAN)
        store->left = census->foreign;
    return census->purpose == SBK_CENSUS_DESTROY;
}

void sbk_census_removed(sbk_census *census, uint64_t count)
{
    if (census->purpose == SBK_CENSUS_CLEAN)
        sbk_session_removed(census->session, count);
}

bool sbk_census_is_settled(const sbk_census *census)
{
    return census->purpose == SBK_CENSUS_COUNT && census->foreign > 0;
}

sbk_status sbk_census_take(sbk_census *census, const char *const *keys, size_t count)
{
    sbk_session *const session = census->session;
    if (sbk_cache_check_deadline(session) == SBK_FAILED ||
        (count > 0 && census->examine(census, keys, count) == SBK_FAILED))
        return SBK_FAILED;
    sbk_session_progress(session,
                         census->purpose == SBK_CENSUS_COUNT ? "checking keys" : "removing keys",
                         census->ours);
    return SBK_OK;
}

sbk_status sbk_census_walk(sbk_census *census, uint64_t end, uint64_t expected, uint64_t wide_gap)
{
    const sbk_store *const store = census->session->store;
    const sbk_job *const job = store->job;
    sbk_key *const keys = sbk_alloc(SBK_CENSUS_BATCH, sizeof *keys);
    const char *names[SBK_CENSUS_BATCH];
    sbk_status status = SBK_OK;
    end = SBK_MAX(end, job->keys ? job->keys : job->cluster_records);
    for (uint64_t index = 0, found = 0; status == SBK_OK && !sbk_census_is_settled(census);) {
        if (index >= end + SBK_CENSUS_GAP + (found < expected ? wide_gap : 0))
            break;
        for (size_t i = 0; i < SBK_CENSUS_BATCH; i++) {
            keys[i] = store->first_key;
            sbk_key_set(&keys[i], index++);
            names[i] = keys[i].text;
        }
        status = sbk_census_take(census, names, SBK_CENSUS_BATCH);
        if (census->ours + census->foreign > found)
            end = SBK_MAX(end, index);
        found = census->ours + census->foreign;
    }
    free(keys);
    return status;
}

/* It is removed if it is SBK's or the census destroys, and is counted only if it is left. */
static sbk_status remove_description(sbk_census *census)
{
    sbk_session *const session = census->session;
    const sbk_store *const store = session->store;
    if (!store->job->dataset)
        return SBK_OK;
    const sbk_key key = sbk_key_of_description(store->job->dataset);
    char *const text = sbk_alloc(SBK_DESCRIPTION_BYTES + 1, 1);
    session->key = key;
    const sbk_status status = store->backend->load_description(session, text);
    session->key = store->first_key;
    const bool ours = *text && session->host->is_ours(text, strlen(text));
    free(text);
    if (status != SBK_OK)
        return status;
    if (!ours && census->purpose == SBK_CENSUS_CLEAN) {
        sbk_census_judge(census, key.text, NULL, 0);
        return SBK_OK;
    }
    return census->examine(&(sbk_census){session, SBK_CENSUS_DESTROY, census->examine},
                           (const char *[]){key.text}, 1);
}

sbk_status sbk_census_clean(sbk_session *session, sbk_census_examiner *examine,
                            sbk_status (*take_all)(sbk_census *census))
{
    sbk_census census = {session, SBK_CENSUS_CLEAN, examine};
    return remove_description(&census) == SBK_FAILED ? SBK_FAILED : take_all(&census);
}

sbk_status sbk_census_prepare(sbk_session *session, sbk_census_examiner *examine,
                              sbk_status (*take_all)(sbk_census *census))
{
    const sbk_job *const job = session->store->job;
    if (!job->writes || (job->overwrite && !job->recreate))
        return SBK_OK;
    sbk_census census = {session, job->recreate ? SBK_CENSUS_DESTROY : SBK_CENSUS_COUNT, examine};
    if (sbk_cache_check_count(session, true) == SBK_FAILED ||
        (job->recreate && remove_description(&census) == SBK_FAILED) ||
        take_all(&census) == SBK_FAILED)
        return SBK_FAILED;
    if (sbk_census_is_settled(&census))
        return sbk_session_fail(session, "foreign",
                                "the key %s holds a value that SBK did not write; choose another "
                                "-dataset, or give -overwrite true",
                                census.first_foreign);
    return sbk_cache_check_count(session, census.ours + census.foreign > 0);
}
