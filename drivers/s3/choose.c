/* Names the object that the engine chose, and picks ranges and buckets. None of this is timed. */
#include "base/memory.h"
#include "base/random.h"
#include "s3/encode.h"
#include "s3/worker.h"

static void name_object(s3_slot *slot, const sbk_request *request)
{
    const s3_store *store = slot->worker->store;
    if (store->job->dataset) {
        s3_dataset_key(&store->layout, request->index, &slot->name);
        slot->key = sbk_buffer_text(&slot->name);
        slot->object_size = store->common_size;
        return;
    }
    if (!request->name)
        s3_run_key(&store->layout, false, request->index, &slot->name);
    slot->key = request->name ? request->name : sbk_buffer_text(&slot->name);
    slot->version = request->version;
    slot->object_size = request->stored_size;
}

static void choose_range(s3_slot *slot, uint64_t sequence)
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
        step = sequence % starts;
    else if (options->range_offset_distribution == S3_RANGE_RANDOM)
        step = sbk_random_below(&slot->worker->session.random, starts);
    slot->range_start = options->range_offset + step * options->range_alignment;
    slot->range_length = length;
}

static void choose_copy(s3_slot *slot, uint64_t sequence)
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
    const uint64_t writers = (uint64_t)store->job->writers * store->job->partition_count;
    s3_run_key(&store->layout, true, sequence * writers + slot->worker->cluster_number,
               &slot->name);
    slot->key = sbk_buffer_text(&slot->name);
}

/* Each worker takes its share of a list in turn, so every item is used whatever their number. */
static const char *deal(const s3_names *names, const s3_slot *slot, uint64_t sequence)
{
    const sbk_job *job = slot->worker->store->job;
    const uint64_t workers = job->readers ? job->readers : job->writers;
    const uint64_t stride = workers < names->count ? workers : 0;
    return names->items[(slot->worker->number + sequence * stride) % names->count];
}

static void name_new_bucket(s3_slot *slot, uint64_t sequence)
{
    const s3_store *store = slot->worker->store;
    slot->name.size = 0;
    sbk_buffer_printf(&slot->name, "%s-%s-%u-", store->options.bucket_prefix,
                      store->layout.run_name, slot->worker->cluster_number);
    s3_append_number(&slot->name, sequence + 1, 36);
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
    const uint64_t sequence = slot->worker->issued[request->op]++;
    slot->bucket = store->options.bucket;
    slot->key = slot->version = NULL;
    slot->exhausted = false;
    if (s3_operations[request->op].effect != SBK_NO_EFFECT)
        name_object(slot, request);
    if (flags & SBK_OP_SENDS || (flags & SBK_OP_RECEIVES && store->job->wants_data))
        request->identity = s3_key_identity(slot->key);

    if (request->op == S3_RANGE_GET)
        choose_range(slot, sequence);
    else if (request->op == S3_COPY)
        choose_copy(slot, sequence);
    else if (request->op == S3_LIST)
        slot->key = deal(&store->list_prefixes, slot, sequence);
    else if (request->op == S3_BUCKET_CREATE)
        name_new_bucket(slot, sequence);
    else if (request->op == S3_BUCKET_DELETE)
        claim_bucket(slot);
    else if (request->op == S3_BUCKET_STAT && store->bucket_targets.count)
        slot->bucket = deal(&store->bucket_targets, slot, sequence);
}
