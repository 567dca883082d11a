/*
 * Aborts unfinished multipart uploads. Their content cannot be read, so an upload is SBK's only if
 * this run holds its id, or its key holds this run's random id.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "s3/store.h"

typedef struct upload_sweep {
    s3_store *store;
    const s3_scope *scope;
    bool aborts; /* or only counts */
    s3_removal *counts;
    uint64_t failed;
    sbk_error reason;
} upload_sweep;

/* MinIO lists the uploads of all buckets, so each is asked for in this one. */
static bool is_open(const s3_store *store, const char *key, const char *id)
{
    sbk_error ignored;
    s3_call_begin(store->call, "GET", store->options.bucket, key);
    s3_call_query(store->call, "max-parts", "1");
    s3_call_query(store->call, "uploadId", id);
    return s3_call_run(store->call, NULL, &ignored) == 0 || store->call->reply.status != 404;
}

static void abort_upload(upload_sweep *work, const char *key, const char *id)
{
    const s3_store *store = work->store;
    if (s3_delete(store->call, store->options.bucket, key, "uploadId", id, &work->reason)) {
        work->failed++;
        work->counts->left++;
    } else {
        work->counts->removed += store->call->reply.status != 404;
    }
}

static bool may_abort(const upload_sweep *work, const char *key)
{
    const s3_store *store = work->store;
    return work->aborts && (work->scope->kind == S3_EVERYTHING || store->job->overwrite ||
                            s3_key_proves_itself(&store->layout, key));
}

static int take_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    (void)error;
    upload_sweep *work = context;
    for (const s3_entry *entry = entries; count--; entry++) {
        /* Without an id the request would delete the object. */
        if (!entry->id || !s3_in_scope(&work->store->layout, work->scope, entry->key))
            continue;
        if (may_abort(work, entry->key))
            abort_upload(work, entry->key, entry->id);
        else
            work->counts->left += is_open(work->store, entry->key, entry->id);
    }
    return 0;
}

static int list_uploads(upload_sweep *work, sbk_error *error)
{
    /* MinIO takes the prefix of this listing for a whole key. */
    const s3_list_query query = {S3_LIST_UPLOADS,
                                 work->scope->kind == S3_ONE_KEY ? work->scope->prefix : NULL};
    const int result = s3_list_all(work->store->call, &query, take_page, work, error);
    const int status = work->store->call->reply.status;
    return status == 404 || status == 501 ? 0 : result;
}

static int explain_failures(const upload_sweep *work, sbk_error *error)
{
    if (work->failed)
        return sbk_fail(error, "%" PRIu64 " multipart uploads may be left open: %s", work->failed,
                        work->reason.text);
    return 0;
}

int s3_sweep_uploads(s3_store *store, const s3_scope *scope, s3_removal *counts, sbk_error *error)
{
    upload_sweep work = {store, scope, true, counts};
    /* Many logins may not list uploads, and a run aborts its own without that. */
    const bool must_list = scope->kind == S3_EVERYTHING || store->job->overwrite;
    if (list_uploads(&work, error) && (must_list || store->call->reply.status != 403))
        return sbk_fail(error, "cannot remove unfinished uploads: %s", error->text);
    return explain_failures(&work, error);
}

bool s3_bucket_has_uploads(s3_store *store)
{
    s3_removal counts = {0};
    sbk_error ignored;
    list_uploads(&(upload_sweep){store, &(s3_scope){S3_EVERYTHING, (char[]){""}}, false, &counts},
                 &ignored);
    return counts.left > 0;
}

int s3_abort_open_uploads(s3_store *store, s3_removal *counts, sbk_error *error)
{
    upload_sweep work = {store, NULL, true, counts};
    for (size_t i = 0; i < store->open_uploads.count; i++) {
        const sbk_pair *upload = &store->open_uploads.items[i];
        const s3_scope key = {S3_ONE_KEY, upload->name};
        work.scope = &key;
        if (*upload->value)
            abort_upload(&work, upload->name, upload->value);
        else
            work.failed += list_uploads(&work, &work.reason) != 0;
    }
    sbk_pairs_free(&store->open_uploads);
    store->open_uploads = (sbk_pairs){0};
    return explain_failures(&work, error);
}
