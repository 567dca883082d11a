/* The first contact with the servers, and getting the bucket ready. */
#include <inttypes.h>

#include "base/portion.h"
#include "s3/encode.h"
#include "s3/store.h"

int s3_store_connect(s3_store *store, sbk_error *error)
{
    if (store->call)
        return 0;
    if (s3_session_open(&store->session, &store->service, store->job->seed, error))
        return -1;
    store->session.untimed = true;
    store->call = s3_call_new(&store->session, &store->service.endpoints[0], error);
    store->prover = s3_prover_new(store->call, &store->layout);
    return store->call ? 0 : -1;
}

/* Returns 1 if the bucket exists, 0 if not, or -1. */
static int find_bucket(s3_call *call, const char *bucket, sbk_error *error)
{
    s3_call_begin(call, "HEAD", bucket, NULL);
    if (s3_call_run(call, NULL, error) == 0)
        return 1;
    if (call->reply.status == 404)
        return 0;
    if (call->reply.status && !call->reason[0]) {
        /* The answer to a HEAD has no body to say why. */
        sbk_error reason;
        s3_call_begin(call, "GET", bucket, NULL);
        s3_call_query(call, "versioning", "");
        if (s3_call_run(call, NULL, &reason) && call->reply.status)
            *error = reason;
    }
    return -1;
}

static int check_login(s3_call *call, sbk_error *error)
{
    s3_call_begin(call, "GET", NULL, NULL);
    if (s3_call_run(call, NULL, error) == 0)
        return 0;
    /* A valid login need not have the right to list buckets. */
    const bool lacks_right = strcmp(call->reply.code, "AccessDenied") == 0 &&
                             strcmp(call->reason, call->reply.message) == 0;
    return lacks_right ? 0 : -1;
}

/* Returns what find_bucket does for the first server; 1 if the run needs no bucket. */
static int preflight(s3_store *store, sbk_error *error)
{
    const s3_service *service = &store->service;
    const bool all = store->options.endpoint_preflight == S3_PREFLIGHT_ALL;
    int found = 1;
    if (s3_store_connect(store, error))
        return -1;
    for (uint32_t i = all ? service->endpoint_count : 1; i-- > 0 && found >= 0;) {
        store->call->endpoint = &service->endpoints[i];
        if (s3_store_uses_bucket(store))
            found = find_bucket(store->call, store->options.bucket, error);
        else if (check_login(store->call, error))
            found = -1;
    }
    store->call->endpoint = &service->endpoints[0];
    store->reached = found >= 0;
    return found;
}

int s3_store_reach(s3_store *store, sbk_error *error)
{
    return store->reached || preflight(store, error) >= 0 ? 0 : -1;
}

void s3_bucket_ask_create(s3_call *call, const char *bucket, sbk_buffer *document)
{
    const char *region = call->session->service->login.region;
    s3_call_begin(call, "PUT", bucket, NULL);
    if (strcmp(region, "us-east-1") == 0)
        return;
    document->size = 0;
    sbk_buffer_append_text(document, "<CreateBucketConfiguration>");
    s3_append_element(document, "LocationConstraint", region);
    sbk_buffer_append_text(document, "</CreateBucketConfiguration>");
    s3_call_document(call, document);
}

static int create_bucket(s3_store *store, sbk_error *error)
{
    s3_call *call = store->call;
    if (store->job->host->stopping())
        return sbk_fail(error, "stopped before the run began");
    sbk_buffer document = {0};
    s3_bucket_ask_create(call, store->options.bucket, &document);
    /* If a stop did not wait for the reply, the bucket could appear after its removal. */
    store->session.grace_ns = S3_START_GRACE_NS;
    const int result = s3_call_run(call, NULL, error);
    store->session.grace_ns = 0;
    store->session.gave_up = false;
    sbk_buffer_free(&document);
    /* Another client was quicker, unless this is the answer to a second attempt. */
    const bool exists = strcmp(call->reply.code, "BucketAlreadyOwnedByYou") == 0;
    store->made_bucket |= exists ? call->repeated : call->reply.status / 100 != 4;
    store->made_bucket_ns = store->job->host->now();
    return exists ? 0 : result;
}

static int enable_versioning(s3_store *store, sbk_error *error)
{
    sbk_buffer document = {0};
    sbk_buffer_append_text(
        &document, "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>");
    s3_call_begin(store->call, "PUT", store->options.bucket, NULL);
    s3_call_query(store->call, "versioning", "");
    s3_call_document(store->call, &document);
    const int result = s3_call_run(store->call, NULL, error);
    sbk_buffer_free(&document);
    return result ? sbk_fail(error, "cannot turn versioning on: %s", error->text) : 0;
}

int s3_bucket_set_up(s3_store *store, bool may_change, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (store->checked)
        return 0;
    const int found = preflight(store, error);
    if (found < 0)
        return -1;
    const bool writes = may_change && job->writes && s3_store_uses_bucket(store);
    if (!found && !(writes && job->uses[S3_PUT]))
        return sbk_fail(error,
                        "%s has no bucket '%s'; check -bucket, or make it with a run that "
                        "puts",
                        store->service.endpoints[0].url, store->options.bucket);
    if (!found && create_bucket(store, error))
        return -1;
    if (found && writes && job->recreate && s3_remove_everything(store, error))
        return -1;
    if (found && may_change && s3_guard_keys(store, error))
        return -1;
    store->checked = true;
    if (!writes || !store->options.versioning_enabled || enable_versioning(store, error) == 0)
        return 0;
    return s3_reply_lacks_bucket(&store->call->reply) ? s3_bucket_restore(store, error) : -1;
}

int s3_bucket_restore(s3_store *store, sbk_error *error)
{
    if (!store->job->uses[S3_PUT])
        return -1;
    pthread_mutex_lock(&store->lock);
    int result = create_bucket(store, error);
    if (result == 0 && store->options.versioning_enabled)
        result = enable_versioning(store, error);
    pthread_mutex_unlock(&store->lock);
    return result;
}

int s3_check_bucket_targets(const s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    const uint64_t share =
        sbk_portion(store->bucket_targets.count, job->partition_count, job->partition_index);
    for (size_t op = 0; op < (job->readers ? S3_GET : S3_OP_COUNT); op++)
        if (job->uses[op] != (op == S3_BUCKET_DELETE))
            return 0;
    if (job->records > share)
        return sbk_fail(error, "%" PRIu64 " records need as many -bucket-targets, not %" PRIu64,
                        job->records, share);
    return 0;
}
