/* Untimed requests on the connections that the run will use. */
#include "base/memory.h"
#include "base/portion.h"
#include "base/text.h"
#include "s3/worker.h"

#define LARGEST_OBJECT_BYTES (4 * SBK_MIB)

typedef struct warmup {
    s3_store *store;
    uint32_t busy;
    bool failed, lacks_bucket;
    sbk_error error; /* the first, so that a failed removal cannot hide its cause */
} warmup;

/* One slot's share. */
typedef struct warmer {
    warmup *all;
    s3_call *call;
    char *key;
    uint64_t left;
    bool stored; /* its object exists */
    char version[sizeof((s3_reply *)0)->version];
} warmer;

static void start_round(warmer *share);

static void note_failure(const warmer *share)
{
    /* A request that failed or went twice may have left an object, or a version of one. */
    if (share->call->failed || share->call->repeated)
        share->all->store->warmup_left_objects = s3_store_warms_with_objects(share->all->store);
    if (share->call->failed && !share->all->failed) {
        share->all->failed = true;
        share->all->lacks_bucket = share->call->reply.status == 404;
        s3_call_error(share->call, &share->all->error);
    }
}

static bool goes_on(const warmer *share)
{
    return share->left && !share->all->failed && !share->all->store->job->host->stopping();
}

static void begin(const warmer *share, const char *method)
{
    s3_call_begin(share->call, method, share->all->store->options.bucket, share->key);
}

static void on_round_done(s3_call *call)
{
    note_failure(call->owner);
    start_round(call->owner);
}

static void remove_object(warmer *share)
{
    share->stored = false;
    begin(share, "DELETE");
    s3_call_query(share->call, "versionId", share->version[0] ? share->version : NULL);
    s3_call_start(share->call, on_round_done, share);
}

static void ignore_data(s3_call *call, const char *data, size_t size)
{
    (void)call, (void)data, (void)size;
}

static void get_object(warmer *share)
{
    static const s3_reading reading = {.data = ignore_data};
    begin(share, "GET");
    share->call->reading = &reading;
    s3_call_start(share->call, on_round_done, share);
}

static void on_put(s3_call *call)
{
    warmer *share = call->owner;
    note_failure(share);
    share->stored = !call->failed;
    sbk_text_copy(share->version, sizeof share->version, call->reply.version);
    if (call->failed || share->all->store->options.warmup_operation == S3_WARM_PUT)
        start_round(share);
    else
        get_object(share);
}

static void put_object(warmer *share)
{
    static const s3_reading reading = {.needs_etag = true};
    const s3_store *store = share->all->store;
    begin(share, "PUT");
    s3_mark_as_own(share->call);
    share->call->reading = &reading;
    if (store->options.sse_enabled)
        s3_call_header(share->call, "x-amz-server-side-encryption", "AES256");
    share->call->body = (s3_body){true, .size = SBK_MIN(store->job->size, LARGEST_OBJECT_BYTES)};
    s3_call_start(share->call, on_put, share);
}

static void touch_server(warmer *share)
{
    const s3_store *store = share->all->store;
    const bool has_bucket = s3_store_uses_bucket(store);
    s3_call_begin(share->call, has_bucket ? "HEAD" : "GET",
                  has_bucket ? store->options.bucket : NULL, NULL);
    s3_call_start(share->call, on_round_done, share);
}

static void start_round(warmer *share)
{
    const int kind = share->all->store->options.warmup_operation;
    const bool more = goes_on(share);
    share->all->store->job->host->progress(NULL, 0, 0);
    if (share->stored && (!more || kind != S3_WARM_GET)) {
        remove_object(share);
        return;
    }
    if (!more) {
        share->all->busy--;
        return;
    }
    share->left--;
    if (kind == S3_WARM_CONNECTION)
        touch_server(share);
    else if (share->stored)
        get_object(share);
    else
        put_object(share);
}

static void warm_worker(warmup *all, uint32_t position)
{
    s3_store *store = all->store;
    const sbk_job *job = store->job;
    s3_worker *worker = &store->workers[position];
    const uint64_t slots = (uint64_t)store->worker_count * store->depth;
    const uint64_t requests = store->options.warmup_requests;
    warmer *shares = sbk_alloc(store->depth, sizeof *shares);
    /* A stop ends the rounds, but not the wait for the removal of their objects. */
    worker->session.untimed = true;
    worker->session.grace_ns = s3_store_warms_with_objects(store) ? S3_START_GRACE_NS : 0;
    all->busy = store->depth;
    for (uint32_t i = 0; i < store->depth; i++) {
        const uint64_t turn = (uint64_t)i * store->worker_count + position;
        char *key = sbk_format("%s" S3_WARMUP_NAME "%s-%u-%u-%u", store->layout.folder,
                               store->layout.run_name, job->partition_index, position, i);
        shares[i] = (warmer){all, worker->slots[i].call, key, sbk_portion(requests, slots, turn)};
        start_round(&shares[i]);
    }
    sbk_error reason;
    if (s3_session_wait(&worker->session, &all->busy, all->failed ? &reason : &all->error)) {
        all->failed = true;
        store->warmup_left_objects = s3_store_warms_with_objects(store);
    }
    worker->session.untimed = worker->session.gave_up = false;
    worker->session.grace_ns = 0;
    for (uint32_t i = 0; i < store->depth; i++) {
        s3_call_abandon(shares[i].call);
        free(shares[i].key);
    }
    free(shares);
}

static warmup warm_workers(s3_store *store)
{
    warmup all = {store};
    for (uint32_t i = 0; i < store->worker_count && i < store->options.warmup_requests; i++)
        warm_worker(&all, i);
    return all;
}

int s3_warm_up(s3_store *store, sbk_error *error)
{
    warmup all = warm_workers(store);
    if (all.lacks_bucket && s3_bucket_restore(store, error) == 0)
        all = warm_workers(store);
    return all.failed ? sbk_fail(error, "warm-up: %s", all.error.text) : 0;
}
