/*
 * Refuses a run that could land on someone else's object.
 *
 * Keys that hold a random run id are new. Those of a dataset, or of a -run-id that a person chose,
 * may be taken, so whatever is at them is proved before the run. A catalog has its own proofs.
 */
#include "s3/store.h"

/* Workers and deletes do not keep strictly to the order of the objects. */
#define SPARE_OBJECTS 100

typedef struct guard {
    s3_store *store;
    const s3_scope *scope;
    uint64_t checked;
    uint64_t enough; /* the first objects of a dataset, beyond which the run does not go; or 0 */
} guard;

static bool is_within_reach(const guard *check, const char *key)
{
    const s3_layout *layout = &check->store->layout;
    uint64_t index;
    if (check->scope->kind != S3_THE_DATASET)
        return s3_in_scope(layout, check->scope, key);
    return s3_dataset_index(layout, key, &index) &&
           (!layout->job->keys || index < layout->job->keys);
}

static int check_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    guard *check = context;
    s3_store *store = check->store;
    size_t kept = 0;
    bool enough = false;
    for (size_t i = 0; i < count && !enough; i++) {
        if (!entries[i].is_object || !is_within_reach(check, entries[i].key))
            continue;
        enough = check->enough && check->checked + kept == check->enough;
        if (enough)
            s3_dataset_index(&store->layout, entries[i].key, &store->unproved_from);
        else
            entries[kept++] = entries[i];
    }
    if (s3_prove(store->prover, entries, kept, error))
        return -1;
    for (size_t i = 0; i < kept; i++) {
        if (entries[i].owner == S3_UNREADABLE)
            return sbk_fail(error,
                            "cannot tell whether SBK wrote an object that this run could change, "
                            "which -overwrite true would allow: %s",
                            s3_prover_refusal(store->prover));
        if (entries[i].owner == S3_FOREIGN)
            return sbk_fail(error,
                            "%s/%s was not written by SBK, and this run could change it; give "
                            "another %s, or -overwrite true",
                            store->options.bucket, entries[i].key,
                            check->scope->kind == S3_THE_DATASET ? "-dataset" : "-run-id");
    }
    store->job->host->progress("checking objects", check->checked += kept, 0);
    return enough;
}

/* A lone run of a few operations in order changes only the objects that are listed first. */
static uint64_t objects_to_prove(const s3_store *store)
{
    const sbk_job *job = store->job;
    const bool listed_in_order =
        !store->layout.hashed && store->options.key_distribution == S3_KEYS_SEQUENTIAL;
    if (!listed_in_order || job->access != SBK_SEQUENTIAL || job->uses[S3_PUT] ||
        job->partition_count > 1 || job->records == 0 || job->records > UINT32_MAX)
        return 0;
    return job->records + ((uint64_t)job->writers + job->readers) * store->depth + SPARE_OBJECTS;
}

static int guard_scope(s3_store *store, s3_scope_kind kind, sbk_error *error)
{
    s3_scope scope = s3_scope_of(&store->layout, kind);
    const s3_list_query query = {S3_LIST_OBJECTS, *scope.prefix ? scope.prefix : NULL};
    guard check = {store, &scope, .enough = kind == S3_THE_DATASET ? objects_to_prove(store) : 0};
    const int result = s3_list_all(store->call, &query, check_page, &check, error);
    free(scope.prefix);
    return s3_reply_lacks_bucket(&store->call->reply) ? 0 : result;
}

int s3_guard_keys(s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (job->overwrite)
        return 0;
    if (job->dataset && (job->uses[S3_PUT] || s3_store_changes_objects(store)) &&
        guard_scope(store, S3_THE_DATASET, error))
        return -1;
    if (store->layout.unique_run)
        return 0;
    if (!job->dataset && job->uses[S3_PUT] && guard_scope(store, S3_THE_RUN, error))
        return -1;
    if (job->uses[S3_COPY] && guard_scope(store, S3_THE_COPIES, error))
        return -1;
    return s3_store_warms_with_objects(store) ? guard_scope(store, S3_THE_WARMUP, error) : 0;
}
