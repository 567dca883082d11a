/* Untimed removal of objects, versions, unfinished uploads and buckets. */
#include "base/memory.h"
#include "base/text.h"
#include "s3/encode.h"
#include "s3/list.h"
#include "s3/store.h"

/* Deleting can disturb a listing, so passes are repeated until one finds nothing. */
#define MAX_PASSES 20

typedef enum scope {
    EVERYTHING,
    THIS_RUN,
    THE_DATASET,
    ONE_KEY
} scope;

typedef struct sweep {
    s3_store *store;
    scope scope;
    const char *prefix;
    sbk_buffer batch; /* the document for one DeleteObjects */
    uint64_t removed;
    char refused_key[200], refusal[64];
    bool refused;
} sweep;

static bool in_scope(const sweep *pass, const char *key)
{
    const s3_store *store = pass->store;
    if (strncmp(key, pass->prefix, strlen(pass->prefix)) != 0)
        return false;
    uint64_t run;
    const s3_key_kind kind = s3_classify_key(store->options.bucket, key, &run);
    switch (pass->scope) {
    case THIS_RUN:
        return kind == S3_RUN_KEY && run == store->job->run_id;
    case THE_DATASET:
        return kind == S3_DATASET_KEY;
    case ONE_KEY:
        return strcmp(key, pass->prefix) == 0;
    default:
        return true;
    }
}

/* What is gone already needs no removing. */
static int delete_one(s3_store *store, const char *bucket, const char *key, const char *id_name,
                      const char *id, sbk_error *error)
{
    s3_call_begin(store->call, "DELETE", bucket, key);
    s3_call_query(store->call, id_name, id);
    const int result = s3_call_run(store->call, NULL, error);
    store->job->host->progress(NULL, 0, 0);
    return store->call->reply.status == 404 ? 0 : result;
}

static void take_refusal(s3_call *call, unsigned depth, const char *name, char *text)
{
    sweep *pass = call->owner;
    if (pass->refused)
        return;
    if (depth == 3 && strcmp(name, "Key") == 0)
        sbk_text_copy(pass->refused_key, sizeof pass->refused_key, text);
    else if (depth == 3 && strcmp(name, "Code") == 0)
        sbk_text_copy(pass->refusal, sizeof pass->refusal, text);
    else if (depth == 2 && strcmp(name, "Error") == 0)
        pass->refused = strncmp(pass->refusal, "NoSuch", 6) != 0;
}

static int delete_batch(sweep *pass, sbk_error *error)
{
    static const s3_reading reading = {"DeleteResult", take_refusal};
    s3_call *call = pass->store->call;
    pass->store->job->host->progress("removing objects", pass->removed, 0);
    if (pass->batch.size == 0)
        return 0;
    sbk_buffer_append_text(&pass->batch, "</Delete>");
    s3_call_begin(call, "POST", pass->store->options.bucket, NULL);
    s3_call_query(call, "delete", "");
    s3_call_document(call, &pass->batch);
    call->reading = &reading;
    pass->batch.size = 0;
    if (s3_call_run(call, pass, error))
        return -1;
    return pass->refused ? sbk_fail(error, "cannot remove %s: %s", pass->refused_key, pass->refusal)
                         : 0;
}

static bool fits_in_xml(const char *key)
{
    while ((unsigned char)*key >= ' ')
        key++;
    return !*key;
}

static int remove_object(void *context, const s3_entry *entry, sbk_error *error)
{
    sweep *pass = context;
    if (!entry)
        return delete_batch(pass, error);
    if (!in_scope(pass, entry->key))
        return 0;
    pass->removed++;
    if (!fits_in_xml(entry->key))
        return delete_one(pass->store, pass->store->options.bucket, entry->key, "versionId",
                          entry->id, error);
    if (pass->batch.size == 0)
        sbk_buffer_append_text(&pass->batch, "<Delete><Quiet>true</Quiet>");
    sbk_buffer_append_text(&pass->batch, "<Object>");
    s3_append_element(&pass->batch, "Key", entry->key);
    if (entry->id)
        s3_append_element(&pass->batch, "VersionId", entry->id);
    sbk_buffer_append_text(&pass->batch, "</Object>");
    return 0;
}

static int remove_upload(void *context, const s3_entry *entry, sbk_error *error)
{
    const sweep *pass = context;
    /* Without an id the request would delete the object. */
    if (!entry || !entry->id || !in_scope(pass, entry->key))
        return 0;
    return delete_one(pass->store, pass->store->options.bucket, entry->key, "uploadId", entry->id,
                      error);
}

static int sweep_uploads(sweep *pass, sbk_error *error)
{
    /* MinIO takes the prefix of this listing for a whole key. */
    const s3_list_query query = {S3_LIST_UPLOADS, pass->scope == ONE_KEY ? pass->prefix : NULL};
    const int result = s3_list_all(pass->store->call, &query, remove_upload, pass, error);
    const int status = pass->store->call->reply.status;
    /* Many logins may not list uploads, and a run aborts its own without that. */
    if (result == 0 || status == 501 || (status == 403 && pass->scope == THIS_RUN))
        return 0;
    return sbk_fail(error, "cannot remove unfinished uploads: %s", error->text);
}

static void take_versioning(s3_call *call, unsigned depth, const char *name, char *text)
{
    if (depth == 2 && strcmp(name, "Status") == 0 && *text)
        *(s3_list_kind *)call->owner = S3_LIST_VERSIONS;
}

/* A server or a login that cannot tell is taken to have no versions, unless the user said so. */
static int choose_listing(s3_store *store, s3_list_kind *kind, sbk_error *error)
{
    static const s3_reading reading = {"VersioningConfiguration", take_versioning};
    *kind = store->options.versioning_enabled ? S3_LIST_VERSIONS : S3_LIST_OBJECTS;
    s3_call_begin(store->call, "GET", store->options.bucket, NULL);
    s3_call_query(store->call, "versioning", "");
    store->call->reading = &reading;
    const int result = s3_call_run(store->call, kind, error);
    const int status = store->call->reply.status;
    return status == 403 || status == 405 || status == 501 ? 0 : result;
}

static int remove_matching(s3_store *store, scope wanted, const char *prefix, sbk_error *error)
{
    sweep pass = {store, wanted, prefix};
    s3_list_query query = {.prefix = *prefix ? prefix : NULL};
    int result = choose_listing(store, &query.kind, error);
    for (int passes = 1; result == 0; passes++) {
        const uint64_t before = pass.removed;
        result = s3_list_all(store->call, &query, remove_object, &pass, error);
        if (pass.removed == before)
            break;
        if (result == 0 && passes == MAX_PASSES)
            result = sbk_fail(error, "objects keep appearing in %s/%s as they are removed",
                              store->options.bucket, prefix);
    }
    sbk_buffer_free(&pass.batch);
    return result ? -1 : sweep_uploads(&pass, error);
}

int s3_remove_everything(s3_store *store, sbk_error *error)
{
    return remove_matching(store, EVERYTHING, "", error);
}

static int remove_run(s3_store *store, bool copies, sbk_error *error)
{
    char *prefix = s3_run_prefix(&store->layout, copies);
    const int result = remove_matching(store, THIS_RUN, prefix, error);
    free(prefix);
    return result;
}

int s3_remove_own_objects(s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (job->dataset && remove_matching(store, THE_DATASET, store->layout.dataset_folder, error))
        return strcmp(store->call->reply.code, "NoSuchBucket") == 0 ? 0 : -1;
    if (!job->dataset && job->uses[S3_PUT] && remove_run(store, false, error))
        return -1;
    if (job->uses[S3_COPY] && remove_run(store, true, error))
        return -1;
    return 0;
}

int s3_remove_own_bucket(s3_store *store, sbk_error *error)
{
    /* The server refuses if someone else has put anything there meanwhile. */
    if (store->made_bucket && delete_one(store, store->options.bucket, NULL, NULL, NULL, error))
        return store->call->reply.status == 409 ? 0 : -1;
    return 0;
}

int s3_remove_open_uploads(s3_store *store, sbk_error *error)
{
    for (size_t i = 0; i < store->open_uploads.count; i++) {
        const char *key = store->open_uploads.items[i].name;
        const char *id = store->open_uploads.items[i].value;
        const int result =
            *id ? delete_one(store, store->options.bucket, key, "uploadId", id, error)
                : sweep_uploads(&(sweep){store, ONE_KEY, key}, error);
        if (result && store->call->reply.status != 404)
            return sbk_fail(error, "%zu multipart uploads may be left open: %s",
                            store->open_uploads.count - i, error->text);
    }
    return 0;
}

int s3_remove_made_buckets(s3_store *store, sbk_error *error)
{
    const s3_names *buckets = &store->made_buckets;
    int result = 0;
    for (size_t i = 0; i < buckets->count; i++) {
        store->job->host->progress("removing buckets", i, buckets->count);
        sbk_error reason;
        if (delete_one(store, buckets->items[i], NULL, NULL, NULL, &reason) == 0)
            continue;
        result = sbk_fail(error, "buckets from this run are left: %s", reason.text);
        if (!store->call->reply.status)
            break;
    }
    return result;
}
