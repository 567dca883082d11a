/* Decides what an operation is on, outside its measured time. */
#include "base/memory.h"
#include "base/random.h"
#include "s3/encode.h"
#include "s3/worker.h"

static void choose_new_key(s3_slot *slot, const sbk_request *request)
{
    const s3_store *store = slot->worker->store;
    if (store->job->dataset)
        s3_dataset_key(&store->layout, request->index, &slot->name);
    else
        s3_run_key(&store->layout, false, request->writer, request->sequence, &slot->name);
    slot->key = sbk_buffer_text(&slot->name);
    slot->object_size = store->common_size;
}

static void choose_existing(s3_slot *slot, const sbk_request *request)
{
    s3_store *store = slot->worker->store;
    if (store->job->dataset || slot->worker->follows) {
        choose_new_key(slot, request);
        return;
    }
    slot->object = s3_catalog_take(&store->catalog, (s3_op)request->op, request->index);
    slot->exhausted = !slot->object;
    if (slot->exhausted)
        return;
    slot->key = s3_object_key(&store->catalog, slot->object);
    slot->version = s3_object_version(&store->catalog, slot->object);
    slot->object_size = atomic_load_explicit(&slot->object->size, memory_order_relaxed);
}

static void choose_range(s3_slot *slot)
{
    const s3_store *store = slot->worker->store;
    const s3_options *options = &store->options;
    uint64_t window = slot->object_size - SBK_MIN(slot->object_size, options->range_offset);
    if (options->range_window_length)
        window = SBK_MIN(window, options->range_window_length);
    const uint64_t length = store->range_length;
    const uint64_t starts = window > length ? (window - length) / options->range_alignment + 1 : 1;
    uint64_t step = 0;
    if (options->range_offset_distribution == S3_RANGE_SEQUENTIAL)
        step = slot->worker->ranges++ % starts;
    else if (options->range_offset_distribution == S3_RANGE_RANDOM)
        step = sbk_random_below(&slot->worker->session.random, starts);
    slot->range_start = options->range_offset + step * options->range_alignment;
    slot->range_length = length;
}

static void choose_copy(s3_slot *slot, const sbk_request *request)
{
    const s3_store *store = slot->worker->store;
    sbk_buffer *source = &slot->source;
    source->size = 0;
    sbk_buffer_append_text(source, "/");
    s3_append_encoded(source, slot->bucket, false);
    sbk_buffer_append_text(source, "/");
    s3_append_encoded(source, slot->key, true);
    if (slot->version) {
        sbk_buffer_append_text(source, "?versionId=");
        s3_append_encoded(source, slot->version, false);
    }
    s3_run_key(&store->layout, true, request->writer, request->sequence, &slot->name);
    slot->key = sbk_buffer_text(&slot->name);
}

/* Each worker takes its share of a list in turn, so every item is used whatever their number. */
static const char *deal(const s3_names *names, const s3_slot *slot, const sbk_request *request)
{
    const sbk_job *job = slot->worker->store->job;
    const uint64_t workers = job->readers ? job->readers : job->writers;
    const uint64_t stride = workers < names->count ? workers : 0;
    return names->items[(slot->worker->number + request->sequence * stride) % names->count];
}

static void name_new_bucket(s3_slot *slot, const sbk_request *request)
{
    const s3_store *store = slot->worker->store;
    slot->name.size = 0;
    sbk_buffer_printf(&slot->name, "%s-%s-%u-", store->options.bucket_prefix,
                      store->layout.run_name, request->writer);
    s3_append_number(&slot->name, request->sequence + 1, 36);
    slot->bucket = sbk_buffer_text(&slot->name);
}

static void claim_bucket(s3_slot *slot)
{
    s3_store *store = slot->worker->store;
    const size_t turn = atomic_fetch_add(&store->next_bucket_target, 1);
    const size_t at = turn * store->job->partition_count + store->job->partition_index;
    slot->exhausted = at >= store->bucket_targets.count;
    if (!slot->exhausted)
        slot->bucket = store->bucket_targets.items[at];
}

void s3_slot_choose(s3_slot *slot, sbk_request *request)
{
    const s3_store *store = slot->worker->store;
    const uint32_t flags = s3_operations[request->op].flags;
    slot->bucket = store->options.bucket;
    slot->key = slot->version = NULL;
    slot->object = NULL;
    slot->exhausted = false;
    if (flags & SBK_OP_EXISTING)
        choose_existing(slot, request);
    else if (request->op == S3_PUT)
        choose_new_key(slot, request);
    slot->absent = request->op == S3_DELETE && store->job->dataset &&
                   !s3_presence_take(&slot->worker->store->presence, request->index);
    if (slot->exhausted)
        return;
    if (flags & SBK_OP_SENDS || (flags & SBK_OP_RECEIVES && store->job->wants_data))
        request->identity = s3_key_identity(slot->key);

    if (request->op == S3_RANGE_GET)
        choose_range(slot);
    else if (request->op == S3_COPY)
        choose_copy(slot, request);
    else if (request->op == S3_LIST)
        slot->key = deal(&store->list_prefixes, slot, request);
    else if (request->op == S3_BUCKET_CREATE)
        name_new_bucket(slot, request);
    else if (request->op == S3_BUCKET_DELETE)
        claim_bucket(slot);
    else if (request->op == S3_BUCKET_STAT && store->bucket_targets.count)
        slot->bucket = deal(&store->bucket_targets, slot, request);
}
