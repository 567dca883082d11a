/* What -recreate, -cleanup and the end of every run remove, and the account of it. */
#include <inttypes.h>

#include "s3/store.h"

/*
 * MinIO can lose a put that it acknowledges while it removes the empty bucket. So a bucket is kept
 * for this long, by when any run that started together with this one has stored something in it.
 */
#define SHORTEST_BUCKET_LIFE_NS SBK_SECOND

/* Each step is tried whatever became of those before it, and the first failure is reported. */
typedef struct account {
    s3_removal objects, uploads, buckets;
    bool failed;
    sbk_error *first, later;
} account;

static sbk_error *next_error(account *sum)
{
    return sum->failed ? &sum->later : sum->first;
}

static void remove_scope(s3_store *store, s3_scope_kind kind, account *sum)
{
    s3_scope scope = s3_scope_of(&store->layout, kind);
    sum->failed |= s3_sweep_objects(store, &scope, &sum->objects, next_error(sum)) != 0;
    if (kind != S3_THE_WARMUP && kind != S3_THIS_NODES_WARMUP)
        sum->failed |= s3_sweep_uploads(store, &scope, &sum->uploads, next_error(sum)) != 0;
    free(scope.prefix);
}

/* A login that is confined to -prefix may not list them, and can have made none. */
static void remove_copies_of_dataset(s3_store *store, account *sum)
{
    const account before = *sum;
    remove_scope(store, S3_THE_DATASETS_COPIES, sum);
    if (!store->job->uses[S3_COPY] && store->call->reply.status == 403 &&
        sum->objects.left == before.objects.left && sum->uploads.left == before.uploads.left)
        sum->failed = before.failed;
}

/* It is not counted as removed, and stays while there are objects that it would help to find. */
static void remove_description(s3_store *store, account *sum)
{
    const s3_scope scope = {S3_ONE_KEY, store->layout.description_key};
    s3_removal counts = {0};
    sbk_error ignored;
    if (sum->failed)
        return;
    /* A login that may not see it has no part in it. */
    if (s3_sweep_objects(store, &scope, &counts, sum->first)) {
        if (s3_description_load(store, NULL, &ignored) == 0)
            return;
        sum->failed = true;
    }
    sum->objects.left += counts.left;
}

static int report(const s3_store *store, const account *sum)
{
    const struct {
        const char *things;
        const s3_removal *counts;
    } rows[] = {{"objects", &sum->objects}, {"uploads", &sum->uploads}, {"buckets", &sum->buckets}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].counts->removed || rows[i].counts->left)
            store->job->host->cleaned(rows[i].things, rows[i].counts->removed,
                                      rows[i].counts->left);
    return sum->failed ? -1 : 0;
}

int s3_remove_everything(s3_store *store, sbk_error *error)
{
    account sum = {.first = error};
    remove_scope(store, S3_EVERYTHING, &sum);
    return sum.failed ? sbk_fail(error, "-recreate: %s", error->text) : 0;
}

int s3_clean_up(s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    account sum = {.first = error};
    store->session.grace_ns = S3_CLEANUP_GRACE_NS;
    sum.failed = s3_abort_open_uploads(store, &sum.uploads, error) != 0;
    const bool whole_run = job->cleanup_only && !job->dataset;
    if (job->dataset) {
        remove_scope(store, S3_THE_DATASET, &sum);
        remove_copies_of_dataset(store, &sum);
        remove_description(store, &sum);
    } else if (job->uses[S3_PUT] || whole_run) {
        remove_scope(store, S3_THE_RUN, &sum);
    }
    if (!job->dataset && (job->uses[S3_COPY] || whole_run))
        remove_scope(store, S3_THE_COPIES, &sum);
    if (whole_run)
        remove_scope(store, S3_THE_WARMUP, &sum);
    /* A clean-up that found nothing says so too. */
    job->host->cleaned("objects", 0, 0);
    return report(store, &sum);
}

static void remove_made_buckets(s3_store *store, account *sum)
{
    const s3_names *names = &store->made_buckets;
    sbk_error reason;
    for (size_t i = 0; i < names->count; i++) {
        store->job->host->progress("removing buckets", i, names->count);
        if (s3_delete(store->call, names->items[i], NULL, NULL, NULL, &reason))
            sum->buckets.left++;
        else
            sum->buckets.removed += store->call->reply.status != 404;
    }
    if (sum->buckets.left == 0)
        return;
    sbk_fail(next_error(sum), "%" PRIu64 " buckets from this run are left: %s", sum->buckets.left,
             reason.text);
    sum->failed = true;
}

/* The server refuses if another run has put anything there, but would drop its uploads. */
static void remove_own_bucket(s3_store *store, account *sum)
{
    const uint64_t age_ns = store->job->host->now() - store->made_bucket_ns;
    store->call->delay_ns = age_ns < SHORTEST_BUCKET_LIFE_NS ? SHORTEST_BUCKET_LIFE_NS - age_ns : 0;
    if (s3_bucket_has_uploads(store)) {
        sum->buckets.left++;
    } else if (s3_delete(store->call, store->options.bucket, NULL, NULL, NULL, next_error(sum))) {
        sum->buckets.left++;
        if (store->call->reply.status == 409)
            return;
        sbk_fail(next_error(sum), "the bucket that this run made is left: %s",
                 next_error(sum)->text);
        sum->failed = true;
    } else {
        sum->buckets.removed += store->call->reply.status != 404;
    }
}

int s3_remove_leftovers(s3_store *store, sbk_error *error)
{
    account sum = {.first = error};
    store->session.grace_ns = S3_CLEANUP_GRACE_NS;
    sum.failed = s3_abort_open_uploads(store, &sum.uploads, error) != 0;
    if (store->warmup_left_objects)
        remove_scope(store, S3_THIS_NODES_WARMUP, &sum);
    if (store->options.cleanup_created_buckets)
        remove_made_buckets(store, &sum);
    if (store->job->cleanup && store->made_bucket)
        remove_own_bucket(store, &sum);
    return report(store, &sum);
}
