/* A -dataset: which of its numbered objects exist, how large they are, and its description. */
#include "base/memory.h"
#include "s3/store.h"

#define SIZE_SAMPLES 16

static bool is_denied(const s3_store *store)
{
    return store->call->reply.status == 403;
}

int s3_dataset_probe(s3_store *store, uint64_t index, uint64_t *size, sbk_error *error)
{
    if (s3_store_reach(store, error))
        return -1;
    sbk_buffer key = {0};
    s3_dataset_key(&store->layout, index, &key);
    s3_call_begin(store->call, "HEAD", store->options.bucket, sbk_buffer_text(&key));
    sbk_buffer_free(&key);
    if (s3_call_run(store->call, NULL, error) == 0) {
        if (size)
            *size = store->call->reply.length;
        return 1;
    }
    /* A login that only puts need not have the right to read. */
    const bool may_be_blind = !s3_store_needs_objects(store, S3_EITHER_SIDE);
    return store->call->reply.status == 404 || (may_be_blind && is_denied(store)) ? 0 : -1;
}

typedef struct census {
    const s3_store *store;
    sbk_listing *listing;
    uint64_t seen;
} census;

static int add_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    (void)error;
    census *found = context;
    sbk_item item = {sizeof item};
    for (size_t i = 0; i < count; i++)
        if (s3_dataset_index(&found->store->layout, entries[i].key, &item.index))
            found->listing->add(found->listing, &item);
    found->store->job->host->progress("listing objects", found->seen += count, 0);
    return 0;
}

static int list_folder(s3_store *store, s3_list_visitor *visit, void *context, sbk_error *error)
{
    const s3_list_query query = {S3_LIST_OBJECTS, store->layout.dataset_folder};
    const int result = s3_list_all(store->call, &query, visit, context, error);
    return s3_reply_lacks_bucket(&store->call->reply) ? 0 : result;
}

int s3_dataset_list(s3_store *store, sbk_listing *listing, sbk_error *error)
{
    const int result = list_folder(store, add_page, &(census){store, listing}, error);
    return result && is_denied(store) ? 1 : result;
}

/* Sizes */

typedef struct sample {
    const s3_layout *layout;
    const sbk_host *host;
    bool whole; /* every object is looked at, and not just the first page */
    uint64_t count, smallest, largest;
} sample;

static void note_size(sample *sizes, uint64_t size)
{
    sizes->smallest = sizes->count++ ? SBK_MIN(sizes->smallest, size) : size;
    sizes->largest = SBK_MAX(sizes->largest, size);
}

static int sample_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    (void)error;
    sample *sizes = context;
    uint64_t index;
    for (size_t i = 0; i < count; i++)
        if (s3_dataset_index(sizes->layout, entries[i].key, &index))
            note_size(sizes, entries[i].size);
    sizes->host->progress("listing objects", sizes->count, 0);
    return sizes->smallest != sizes->largest || (sizes->count > 0 && !sizes->whole);
}

static int sample_stored(s3_store *store, sample *sizes, sbk_error *error)
{
    const int listed = list_folder(store, sample_page, sizes, error);
    if (listed == 0 || !is_denied(store))
        return listed;
    for (uint64_t index = 0, size = 0; index < SIZE_SAMPLES; index++) {
        const int found = s3_dataset_probe(store, index, &size, error);
        if (found < 0)
            return -1;
        if (found)
            note_size(sizes, size);
    }
    return 0;
}

int s3_dataset_measure(s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    const bool ranges_stored = job->uses[S3_RANGE_GET] && !s3_store_may_follow(store);
    /* A copy moves no bytes through the client, so only a listing can tell how many they are. */
    sample sizes = {&store->layout, job->host, job->uses[S3_COPY]};
    store->common_size = job->min_size;
    if ((job->uses[S3_COPY] || ranges_stored) && sample_stored(store, &sizes, error))
        return -1;
    if (sizes.count == 0)
        return 0;
    if (job->uses[S3_PUT] || job->uses[S3_UPDATE]) {
        note_size(&sizes, job->min_size);
        note_size(&sizes, job->max_size);
    }
    if (sizes.smallest != sizes.largest)
        return sbk_fail(error,
                        "copy and range-get need to know the sizes, which vary in this dataset or "
                        "with this run's writes; give -prefix %s instead of -dataset",
                        store->layout.dataset_folder);
    store->common_size = sizes.smallest;
    const bool too_short = sizes.smallest <= store->options.range_offset;
    return job->uses[S3_RANGE_GET] && too_short ? s3_fail_range(store, error) : 0;
}

/* The description */

static void take_text(s3_call *call, const char *data, size_t size)
{
    sbk_buffer_append(call->owner, data, size);
}

static void drop_text(s3_call *call)
{
    ((sbk_buffer *)call->owner)->size = 0;
}

int s3_description_load(s3_store *store, char *text, sbk_error *error)
{
    static const s3_reading reading = {
        .data = take_text, .restart = drop_text, .enough = SBK_DESCRIPTION_BYTES};
    if (s3_store_reach(store, error))
        return -1;
    sbk_buffer body = {0};
    s3_call_begin(store->call, "GET", store->options.bucket, store->layout.description_key);
    store->call->reading = &reading;
    const int result = s3_call_run(store->call, &body, error);
    if (result == 0 && text)
        memcpy(text, sbk_buffer_text(&body), SBK_MIN(body.size, SBK_DESCRIPTION_BYTES));
    sbk_buffer_free(&body);
    store->description_denied = is_denied(store);
    return result == 0 ? 1 : store->call->reply.status == 404 || is_denied(store) ? 0 : -1;
}

static int put_description(s3_store *store, const char *text, sbk_error *error)
{
    s3_call_begin(store->call, "PUT", store->options.bucket, store->layout.description_key);
    s3_ask_for_encryption(store->call);
    store->call->body = (s3_body){true, text, .size = strlen(text), .checksum = S3_MD5};
    const int result = s3_call_run(store->call, NULL, error);
    return is_denied(store) ? 0 : result;
}

int s3_description_save(s3_store *store, const char *text, sbk_error *error)
{
    /* What could not be read may be someone else's. */
    if (store->description_denied && !store->job->overwrite)
        return 0;
    if (put_description(store, text, error) == 0)
        return 0;
    if (!s3_reply_lacks_bucket(&store->call->reply) || s3_bucket_restore(store, error))
        return -1;
    return put_description(store, text, error);
}
