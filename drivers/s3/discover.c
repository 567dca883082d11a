/* Finds the objects that a run works on. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/portion.h"
#include "s3/list.h"
#include "s3/store.h"

#define WRITE_OR_EXISTING (SBK_OP_WRITE | SBK_OP_EXISTING)
#define DATASET_SAMPLES 16

int s3_dataset_probe(const s3_store *store, s3_call *call, uint64_t index, uint64_t *size,
                     sbk_error *error)
{
    sbk_buffer key = {0};
    s3_dataset_key(&store->layout, index, &key);
    s3_call_begin(call, "HEAD", store->options.bucket, sbk_buffer_text(&key));
    sbk_buffer_free(&key);
    if (s3_call_run(call, NULL, error))
        return s3_reply_is_miss(&call->reply) ? 0 : -1;
    *size = call->reply.length;
    return 1;
}

static int fail_empty_dataset(const s3_store *store, sbk_error *error)
{
    return sbk_fail(error,
                    "the dataset %s/%s is empty, or lacks its first %d objects; write it first, "
                    "with -writers",
                    store->options.bucket, store->layout.dataset_folder, DATASET_SAMPLES);
}

/* Without a listing, copies and ranges rely on the objects being all of one size. */
static int measure_dataset(s3_store *store, sbk_error *error)
{
    bool measured = false;
    for (uint64_t index = 0; index < DATASET_SAMPLES; index++) {
        uint64_t size = 0;
        const int found = s3_dataset_probe(store, store->call, index, &size, error);
        if (found < 0)
            return -1;
        if (found && measured && size != store->common_size)
            return sbk_fail(error,
                            "copy and range-get need to know the sizes, which vary in this "
                            "dataset; give -prefix %s instead of -dataset",
                            store->layout.dataset_folder);
        if (found)
            store->common_size = size;
        measured |= found;
    }
    return measured ? 0 : fail_empty_dataset(store, error);
}

static bool is_all_that_writers_do(const sbk_job *job, s3_op only)
{
    for (size_t op = 0; op < S3_GET; op++)
        if (job->uses[op] != (op == only))
            return false;
    return job->readers || !job->reads;
}

static int check_dataset_deletes(s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    if (s3_presence_find(&store->presence, store->call, &store->layout, error))
        return -1;
    /* Clients that were started by hand may find that the others have deleted their shares. */
    if (job->uses[S3_PUT] || (job->partition_count > 1 && store->presence.listed))
        return 0;
    if (store->presence.listed == 0)
        return fail_empty_dataset(store, error);
    if (store->presence.listed < job->records && is_all_that_writers_do(job, S3_DELETE))
        return sbk_fail(error, "the dataset %s/%s lacks some of the %" PRIu64 " objects to delete",
                        store->options.bucket, store->layout.dataset_folder, job->records);
    return 0;
}

static int check_bucket_targets(const s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    const size_t count = store->bucket_targets.count;
    const uint64_t share = sbk_portion(count, job->partition_count, job->partition_index);
    if (job->records > share && is_all_that_writers_do(job, S3_BUCKET_DELETE))
        return sbk_fail(error, "%" PRIu64 " records need as many -bucket-targets, not %" PRIu64,
                        job->records, share);
    return 0;
}

int s3_discover(s3_store *store, sbk_target *target, sbk_error *error)
{
    const sbk_job *job = store->job;
    const int source = store->options.mixed_read_source;
    const bool reads = s3_store_uses(store, WRITE_OR_EXISTING, SBK_OP_EXISTING);
    const bool writes = s3_store_uses(store, WRITE_OR_EXISTING, WRITE_OR_EXISTING);
    const bool may_follow = reads && job->mixed && job->uses[S3_PUT] && source != S3_SOURCE_CATALOG;
    store->published = may_follow && (source == S3_SOURCE_PUBLISHED || job->dataset);
    store->common_size = job->min_size;

    if (job->dataset) {
        const bool needs_size =
            job->uses[S3_COPY] || (job->uses[S3_RANGE_GET] && !store->published);
        if (needs_size && measure_dataset(store, error))
            return -1;
        if (job->uses[S3_DELETE] && check_dataset_deletes(store, error))
            return -1;
    } else if (writes || (reads && !store->published)) {
        if (s3_build_catalog(store, may_follow && !writes, target, error))
            return -1;
    }
    if (job->uses[S3_RANGE_GET] && (job->dataset || store->published) &&
        store->common_size <= store->options.range_offset)
        return s3_fail_range(store, error);
    target->independent = !store->published;
    if (job->mixed && reads)
        job->host->fact("read source", store->published ? "published" : "catalog");
    return check_bucket_targets(store, error);
}
