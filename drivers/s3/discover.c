/* Finds the objects that a run works on. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/portion.h"
#include "s3/list.h"
#include "s3/store.h"

#define WRITE_OR_EXISTING (SBK_OP_WRITE | SBK_OP_EXISTING)
#define DATASET_SAMPLES 16
#define YEAR_2020_MS UINT64_C(1577836800000)

typedef struct survey {
    s3_store *store;
    bool own_only;
    uint64_t seen;
} survey;

static bool changes_objects(const sbk_job *job)
{
    return job->uses[S3_UPDATE] || job->uses[S3_DELETE] || job->uses[S3_TAG_SET] ||
           job->uses[S3_TAG_DELETE];
}

static int take_entry(void *context, const s3_entry *entry, sbk_error *error)
{
    (void)error;
    survey *found = context;
    s3_store *store = found->store;
    if (!entry) {
        store->job->host->progress("listing objects", found->seen, 0);
        return 0;
    }
    uint64_t run;
    const s3_key_kind kind = s3_classify_key(store->options.bucket, entry->key, &run);
    const bool is_folder = entry->size == 0 && entry->key[strlen(entry->key) - 1] == '/';
    if (!entry->is_object || is_folder || kind == S3_WARMUP_KEY)
        return 0;
    found->seen++;
    if (found->own_only && kind == S3_FOREIGN_KEY)
        return 0;
    return !s3_catalog_offer(&store->catalog, &store->layout, entry->key, entry->id, entry->size);
}

/* Someone's "backup-logfiles-2024-12" has the layout of a key too, so each run is looked into. */

typedef struct sample {
    uint8_t data[SBK_MARK_BYTES];
    size_t size;
} sample;

static void take_sample(s3_call *call, const char *data, size_t size)
{
    sample *start = call->owner;
    const size_t taken = SBK_MIN(size, sizeof start->data - start->size);
    memcpy(start->data + start->size, data, taken);
    start->size += taken;
}

static void drop_sample(s3_call *call)
{
    ((sample *)call->owner)->size = 0;
}

/* Returns 1 if SBK wrote the object, 0 if not, or -1. */
static int is_marked(s3_store *store, const s3_object *object, uint64_t run, sbk_error *error)
{
    static const s3_reading reading = {.data = take_sample, .restart = drop_sample};
    /* A short object has only the start of a mark, or none, so its name must hold a date too. */
    const bool dated = run >= YEAR_2020_MS && run <= sbk_wall_ns() / SBK_MILLISECOND + 86400000;
    if (object->size == 0 || (object->size < SBK_MARK_BYTES && !dated))
        return dated;
    char range[32];
    snprintf(range, sizeof range, "bytes=0-%d", SBK_MARK_BYTES - 1);
    sample start = {0};
    s3_call *call = store->call;
    s3_call_begin(call, "GET", store->options.bucket, s3_object_key(&store->catalog, object));
    s3_call_query(call, "versionId", s3_object_version(&store->catalog, object));
    s3_call_header(call, "range", range);
    call->reading = &reading;
    if (s3_call_run(call, &start, error))
        return s3_reply_is_miss(&call->reply) ? 0 : -1;
    return store->job->host->is_ours(start.data, start.size);
}

/* A run's copies are judged apart from its own objects, since their sources may be anyone's. */
typedef struct verdict {
    uint64_t run;
    bool copies, own;
} verdict;

typedef struct verdicts {
    verdict *items; /* in order */
    size_t count, capacity;
} verdicts;

static int compare_verdicts(const void *one, const void *other)
{
    const verdict *a = one, *b = other;
    return a->run == b->run ? a->copies - b->copies : a->run < b->run ? -1 : 1;
}

static void add_verdict(verdicts *known, verdict added)
{
    known->items = sbk_grow(known->items, &known->capacity, known->count + 1, sizeof added);
    size_t at = known->count++;
    for (; at > 0 && compare_verdicts(&known->items[at - 1], &added) > 0; at--)
        known->items[at] = known->items[at - 1];
    known->items[at] = added;
}

static int is_own(s3_store *store, const s3_object *object, verdicts *known, sbk_error *error)
{
    const char *key = s3_object_key(&store->catalog, object);
    verdict wanted = {.copies = s3_is_copy(key)};
    if (s3_classify_key(store->options.bucket, key, &wanted.run) != S3_RUN_KEY)
        return 1;
    const verdict *found =
        known->count ? bsearch(&wanted, known->items, known->count, sizeof wanted, compare_verdicts)
                     : NULL;
    if (found)
        return found->own;
    const int marked = is_marked(store, object, wanted.run, error);
    wanted.own = marked == 1;
    /* An object that is empty or gone says nothing about the others, nor does a short stranger. */
    if (object->size >= (wanted.own ? 1 : SBK_MARK_BYTES) && !store->call->failed)
        add_verdict(known, wanted);
    return marked;
}

static int drop_lookalikes(s3_store *store, sbk_error *error)
{
    s3_catalog *catalog = &store->catalog;
    verdicts known = {0};
    size_t kept = 0;
    int own = 0;
    for (size_t i = 0; i < catalog->count && own >= 0; i++) {
        own = is_own(store, &catalog->objects[i], &known, error);
        if (own == 1)
            catalog->objects[kept++] = catalog->objects[i];
        store->job->host->progress(NULL, 0, 0);
    }
    catalog->count = kept;
    free(known.items);
    return own < 0 ? -1 : 0;
}

static int list_catalog(s3_store *store, survey *found, sbk_error *error)
{
    char *prefix = sbk_format("%s%s", store->layout.folder, store->layout.partition_folder);
    const s3_list_query query = {store->options.versioning_enabled ? S3_LIST_VERSIONS
                                                                   : S3_LIST_OBJECTS,
                                 *prefix ? prefix : NULL};
    const int result = s3_list_all(store->call, &query, take_entry, found, error);
    free(prefix);
    return result == 0 && found->own_only ? drop_lookalikes(store, error) : result;
}

static int explain_empty(const s3_store *store, const survey *found, sbk_error *error)
{
    const s3_layout *layout = &store->layout;
    const char *share = store->job->partition_count > 1 ? " for this partition" : "";
    if (s3_given(store->options.object_file))
        return sbk_fail(error, "-object-file lists no object");
    if (found->seen && found->own_only)
        return sbk_fail(error,
                        "none of the objects in %s/%s%s%s was written by SBK; to change "
                        "them anyway give -overwrite true, or list them in -object-file",
                        store->options.bucket, layout->folder, layout->partition_folder, share);
    return sbk_fail(error, "%s/%s%s holds no object%s; write some first, with -writers",
                    store->options.bucket, layout->folder, layout->partition_folder, share);
}

static int fail_range(const s3_store *store, sbk_error *error)
{
    return sbk_fail(error, "range-get needs objects longer than -range-offset %" PRIu64,
                    store->options.range_offset);
}

static int finish_catalog(s3_store *store, sbk_target *target, sbk_error *error)
{
    const sbk_job *job = store->job;
    s3_catalog *catalog = &store->catalog;
    const bool reads =
        !store->published && s3_store_uses(store, WRITE_OR_EXISTING, SBK_OP_EXISTING);
    const bool contended =
        job->uses[S3_DELETE] && (reads || job->uses[S3_UPDATE] || job->uses[S3_COPY] ||
                                 job->uses[S3_TAG_SET] || job->uses[S3_TAG_DELETE]);
    if (catalog->truncated)
        job->host->finding("catalog-truncated",
                           "only the first %" PRIu64 " objects were used; -catalog-max-objects "
                           "raises the limit",
                           store->options.catalog_max_objects);
    if (job->uses[S3_RANGE_GET] && reads && catalog->count) {
        s3_catalog_find_ranged(catalog, store->options.range_offset);
        if (catalog->ranged_count == 0)
            return fail_range(store, error);
        if (contended || !s3_store_uses_existing_beside(store, S3_RANGE_GET))
            catalog->count = catalog->ranged_count;
    }
    if (contended)
        s3_catalog_start_claims(catalog);
    job->host->fact("catalog objects", "%zu", catalog->count);
    target->listed = true;
    target->listed_keys = catalog->count;
    return 0;
}

/* A few objects hash unevenly, and an idle node would fall short of the records or the rate. */
static void settle_empty_share(s3_store *store)
{
    const sbk_job *job = store->job;
    if (job->once)
        return;
    if (!changes_objects(job) && !store->options.partition_by_prefix)
        s3_catalog_borrow(&store->catalog);
    else
        job->host->finding("targets-exhausted", "no object fell to this partition, so it was idle");
}

static int build_catalog(s3_store *store, bool may_follow, sbk_target *target, sbk_error *error)
{
    const bool from_file = s3_given(store->options.object_file);
    survey found = {store, changes_objects(store->job) && !store->job->overwrite};
    if (!from_file && list_catalog(store, &found, error))
        return -1;
    if (store->catalog.count == 0 && store->catalog.shared)
        settle_empty_share(store);
    if (store->catalog.count || store->catalog.shared)
        return finish_catalog(store, target, error);
    if (!may_follow || from_file)
        return explain_empty(store, &found, error);
    store->published = true;
    return 0;
}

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

/* S3 deletes a missing key with success, so no miss would show that -keys names too many. */
static int check_dataset_deletes(s3_store *store, sbk_error *error)
{
    const uint64_t wanted = store->job->cluster_records;
    uint64_t size;
    int found = 0;
    for (uint64_t index = 0; index < DATASET_SAMPLES && found == 0; index++)
        found = s3_dataset_probe(store, store->call, index, &size, error);
    if (found == 0)
        return fail_empty_dataset(store, error);
    if (found > 0 && wanted && is_all_that_writers_do(store->job, S3_DELETE))
        found = s3_dataset_probe(store, store->call, wanted - 1, &size, error);
    if (found == 0)
        return sbk_fail(error, "the dataset %s/%s lacks some of the %" PRIu64 " objects to delete",
                        store->options.bucket, store->layout.dataset_folder, wanted);
    return found < 0 ? -1 : 0;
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
        if (job->uses[S3_DELETE] && !job->uses[S3_PUT] && check_dataset_deletes(store, error))
            return -1;
    } else if (writes || (reads && !store->published)) {
        if (build_catalog(store, may_follow && !writes, target, error))
            return -1;
    }
    if (job->uses[S3_RANGE_GET] && (job->dataset || store->published) &&
        store->common_size <= store->options.range_offset)
        return fail_range(store, error);
    target->independent = !store->published;
    if (job->mixed && reads)
        job->host->fact("read source", store->published ? "published" : "catalog");
    return check_bucket_targets(store, error);
}
