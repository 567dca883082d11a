/* The timed operations. Each starts a call, whose handler goes on or ends the operation. */
#include <inttypes.h>

#include "base/memory.h"
#include "s3/encode.h"
#include "s3/worker.h"

static s3_store *store_of(const s3_slot *slot)
{
    return slot->worker->store;
}

static void finish(s3_call *call)
{
    s3_slot_finish(call->owner, call);
}

static void begin_on_object(s3_slot *slot, const char *method, const char *resource)
{
    s3_call_begin(slot->call, method, slot->bucket, slot->key);
    if (resource)
        s3_call_query(slot->call, resource, "");
    s3_call_query(slot->call, "versionId", slot->version);
}

/* Storing */

void s3_add_object_headers(const s3_slot *slot)
{
    const s3_store *store = store_of(slot);
    s3_ask_for_encryption(slot->call);
    if (store->options.tagging_enabled)
        s3_call_header(slot->call, "x-amz-tagging", (const char *)store->tag_header.data);
    /* A copy may hold anyone's content. */
    if (slot->request->op == S3_COPY || slot->request->size < SBK_MARK_BYTES)
        s3_mark_as_own(slot->call);
}

bool s3_slot_restart_in_new_bucket(s3_slot *slot, const s3_call *call)
{
    sbk_error ignored;
    if (!call->failed || slot->request->op != S3_PUT || slot->operations || slot->restored_bucket ||
        !s3_reply_lacks_bucket(&call->reply))
        return false;
    slot->restored_bucket = true;
    if (s3_bucket_restore(store_of(slot), &ignored))
        return false;
    store_of(slot)->job->host->count("retries", 1);
    store_of(slot)->job->host->count("retries after 404 NoSuchBucket", 1);
    s3_slot_start(slot, slot->request);
    return true;
}

void s3_slot_stored(s3_slot *slot, uint64_t size)
{
    if (!slot->call->failed)
        slot->request->bytes = size;
    s3_slot_finish(slot, slot->call);
}

void s3_check_encryption(const s3_slot *slot, const s3_call *call)
{
    if (store_of(slot)->options.sse_enabled && !call->failed && !call->reply.encrypted &&
        slot->operations == 0)
        store_of(slot)->job->host->finding(
            "sse-ignored", "the server did not confirm the encryption that -sse-enabled asked for");
}

static void on_put(s3_call *call)
{
    s3_slot *slot = call->owner;
    if (s3_slot_restart_in_new_bucket(slot, call))
        return;
    s3_check_encryption(slot, call);
    s3_slot_stored(slot, slot->request->size);
}

static void start_put(s3_slot *slot)
{
    static const s3_reading reading = {.needs_etag = true};
    const sbk_request *request = slot->request;
    if (s3_needs_parts(slot, request->size)) {
        s3_upload_start(slot, request->size);
        return;
    }
    s3_call_begin(slot->call, "PUT", slot->bucket, slot->key);
    s3_add_object_headers(slot);
    slot->call->body =
        (s3_body){true, request->buffer, request,
                  0,    request->size,   (s3_algorithm)store_of(slot)->options.checksum};
    slot->call->reading = &reading;
    s3_call_start(slot->call, on_put, slot);
}

static void on_copy(s3_call *call)
{
    s3_slot *slot = call->owner;
    s3_check_encryption(slot, call);
    s3_slot_stored(slot, slot->object_size);
}

/* Without these a copy takes the metadata or the tags of its source, and not those sent with it. */
static void ask_to_replace(const s3_slot *slot, const char *directive)
{
    if (!sbk_pairs_get(&store_of(slot)->service.extra_text, directive))
        s3_call_header(slot->call, directive, "REPLACE");
}

static void start_copy(s3_slot *slot)
{
    static const s3_reading reading = {"CopyObjectResult"};
    if (slot->object_size > S3_MAX_PART_BYTES) {
        s3_upload_start(slot, slot->object_size);
        return;
    }
    s3_call_begin(slot->call, "PUT", slot->bucket, slot->key);
    s3_call_header(slot->call, "x-amz-copy-source", sbk_buffer_text(&slot->source));
    ask_to_replace(slot, "x-amz-metadata-directive");
    if (store_of(slot)->options.tagging_enabled)
        ask_to_replace(slot, "x-amz-tagging-directive");
    s3_add_object_headers(slot);
    slot->call->reading = &reading;
    s3_call_start(slot->call, on_copy, slot);
}

/* Fetching */

static void take_data(s3_call *call, const char *data, size_t size)
{
    const s3_slot *slot = call->owner;
    const sbk_job *job = store_of(slot)->job;
    if (job->wants_data)
        job->host->receive(slot->request, data, size, false);
    else if (call->reply.received > size)
        job->host->progress(NULL, 0, 0);
}

static void drop_data(s3_call *call)
{
    const s3_slot *slot = call->owner;
    if (store_of(slot)->job->wants_data)
        store_of(slot)->job->host->receive(slot->request, NULL, 0, false);
}

/* An object outside the catalog, or one that may have been updated, has any size of this run. */
static bool is_right_size(const s3_slot *slot, uint64_t size)
{
    const sbk_job *job = store_of(slot)->job;
    if (size == slot->object_size)
        return true;
    return (!slot->request->name || job->uses[S3_UPDATE]) && size >= job->min_size &&
           size <= job->max_size;
}

static void check_size(s3_slot *slot, uint64_t size)
{
    if (store_of(slot)->options.verify_read_size && !is_right_size(slot, size))
        s3_call_fail(slot->call, "wrong size", "the object has %" PRIu64 " bytes, not %" PRIu64,
                     size, slot->object_size);
}

static void check_range(s3_slot *slot)
{
    const s3_reply *reply = &slot->call->reply;
    uint64_t expected = slot->range_length;
    if (reply->object_size > slot->range_start)
        expected = SBK_MIN(expected, reply->object_size - slot->range_start);
    if (reply->status != 206)
        s3_call_fail(slot->call, "range ignored", "the status is %d, not 206", reply->status);
    else if (reply->range_start != slot->range_start || reply->received != expected)
        s3_call_fail(slot->call, "wrong range",
                     "the reply is not the %" PRIu64 " bytes at offset %" PRIu64, expected,
                     slot->range_start);
    else if (reply->object_size != S3_UNKNOWN_SIZE)
        check_size(slot, reply->object_size);
}

static void on_get(s3_call *call)
{
    s3_slot *slot = call->owner;
    sbk_request *request = slot->request;
    const sbk_job *job = store_of(slot)->job;
    if (!call->failed && request->op == S3_RANGE_GET) {
        check_range(slot);
    } else if (!call->failed && call->reply.status != 200) {
        s3_call_fail(call, "bad reply", "the status is %d, not 200", call->reply.status);
    } else if (!call->failed) {
        check_size(slot, call->reply.received);
        slot->worker->expected_size = call->reply.received;
    }
    if (!call->failed) {
        request->bytes = call->reply.received;
        if (job->wants_data)
            job->host->receive(request, "", 0, true);
    }
    s3_slot_finish(slot, call);
}

static void start_get(s3_slot *slot)
{
    static const s3_reading reading = {.data = take_data, .restart = drop_data};
    s3_call *call = slot->call;
    begin_on_object(slot, "GET", NULL);
    call->reading = &reading;
    call->expected_size = slot->request->name ? slot->object_size : slot->worker->expected_size;
    if (slot->request->op == S3_RANGE_GET) {
        slot->request->partial = true;
        slot->request->position = slot->range_start;
        slot->text.size = 0;
        sbk_buffer_append_text(&slot->text, "bytes=");
        s3_append_number(&slot->text, slot->range_start, 10);
        sbk_buffer_append_text(&slot->text, "-");
        s3_append_number(&slot->text, slot->range_start + slot->range_length - 1, 10);
        s3_call_header(call, "range", sbk_buffer_text(&slot->text));
        call->expected_size = slot->range_length;
    }
    s3_call_start(call, on_get, slot);
}

/* Listing */

static void on_list_page(s3_call *call);

static void ask_for_page(s3_slot *slot)
{
    const s3_options *options = &store_of(slot)->options;
    const uint64_t wanted = options->list_max_entries - slot->listed;
    s3_list_page(&slot->list, slot->call, SBK_MIN(wanted, options->list_max_keys), on_list_page,
                 slot);
}

static void on_list_page(s3_call *call)
{
    const s3_list *list = call->owner;
    s3_slot *slot = list->owner;
    slot->listed += list->count;
    if (!slot->request->first_byte_ns)
        slot->request->first_byte_ns = call->first_byte_ns;
    store_of(slot)->job->host->progress(NULL, 0, 0);
    if (list->more && slot->listed < store_of(slot)->options.list_max_entries) {
        ask_for_page(slot);
        return;
    }
    if (!call->failed)
        slot->worker->entries_listed += slot->listed;
    s3_slot_finish(slot, call);
}

static const char *or_null(const char *text)
{
    return s3_given(text) ? text : NULL;
}

static void start_list(s3_slot *slot)
{
    const s3_options *options = &store_of(slot)->options;
    s3_list_begin(&slot->list,
                  &(s3_list_query){S3_LIST_OBJECTS, or_null(slot->key),
                                   or_null(options->list_start_after),
                                   or_null(options->list_delimiter), options->list_fetch_owner,
                                   options->list_include_user_metadata});
    slot->listed = 0;
    ask_for_page(slot);
}

/* Buckets */

void s3_slot_note_bucket(const s3_slot *slot)
{
    s3_store *store = store_of(slot);
    pthread_mutex_lock(&store->lock);
    s3_names_add(&store->made_buckets, slot->bucket);
    pthread_mutex_unlock(&store->lock);
}

static void on_bucket_create(s3_call *call)
{
    if (call->repeated && strcmp(call->reply.code, "BucketAlreadyOwnedByYou") == 0)
        call->failed = false;
    /* Only a refusal is proof that there is no new bucket. */
    if (!call->failed || call->reply.status / 100 != 4)
        s3_slot_note_bucket(call->owner);
    finish(call);
}

static void start_bucket_create(s3_slot *slot)
{
    s3_bucket_ask_create(slot->call, slot->bucket, &slot->text);
    s3_call_start(slot->call, on_bucket_create, slot);
}

/* The answer to a HEAD has no body, so only its type can show that it stands for an <Error>. */
static void on_stat(s3_call *call)
{
    if (!call->failed && !call->reply.etag[0] && call->reply.type != S3_OTHER_TYPE)
        s3_call_fail(call, "bad reply", "it describes a document without an ETag, not an object");
    finish(call);
}

/* The operations that are one request and no more. */
static void start_simple(s3_slot *slot)
{
    static const struct simple {
        const char *method, *resource;
        s3_reading reading;
    } simple[S3_OP_COUNT] = {[S3_DELETE] = {"DELETE"},
                             [S3_TAG_SET] = {"PUT", "tagging"},
                             [S3_TAG_DELETE] = {"DELETE", "tagging"},
                             [S3_BUCKET_DELETE] = {"DELETE"},
                             [S3_STAT] = {"HEAD"},
                             [S3_TAG_GET] = {"GET", "tagging", {"Tagging"}},
                             [S3_BUCKET_STAT] = {"HEAD"},
                             [S3_BUCKET_LIST] = {"GET", NULL, {"ListAllMyBucketsResult"}}};
    const uint32_t op = slot->request->op;
    if (op == S3_BUCKET_LIST)
        slot->bucket = NULL;
    begin_on_object(slot, simple[op].method, simple[op].resource);
    slot->call->reading = &simple[op].reading;
    if (op == S3_TAG_SET)
        s3_call_document(slot->call, &store_of(slot)->tag_document);
    s3_call_start(slot->call, op == S3_STAT ? on_stat : finish, slot);
}

/* The proofs rest on the order in which the engine takes objects, so that is checked here. */
static bool is_unproved(const s3_store *store, const sbk_request *request)
{
    const sbk_effect effect = s3_operations[request->op].effect;
    return store->unproved_from && request->index >= store->unproved_from &&
           (effect == SBK_UPDATES || effect == SBK_REMOVES);
}

void s3_slot_start(s3_slot *slot, sbk_request *request)
{
    static void (*const starters[S3_OP_COUNT])(s3_slot *) = {
        [S3_PUT] = start_put,  [S3_UPDATE] = start_put,    [S3_COPY] = start_copy,
        [S3_GET] = start_get,  [S3_RANGE_GET] = start_get, [S3_BUCKET_CREATE] = start_bucket_create,
        [S3_LIST] = start_list};
    slot->request = request;
    slot->request_id[0] = '\0';
    request->bytes = 0;
    if (slot->exhausted) {
        request->status = SBK_END;
        s3_slot_finish(slot, NULL);
    } else if (is_unproved(store_of(slot), request)) {
        store_of(slot)->job->host->fail(request, "unproved",
                                        "%s was not proved to be SBK's before the run", slot->key);
        s3_slot_finish(slot, NULL);
    } else if (starters[request->op]) {
        starters[request->op](slot);
    } else {
        start_simple(slot);
    }
}
