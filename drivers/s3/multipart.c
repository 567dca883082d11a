/* A put, update or copy in parts. Whatever happens, its upload is completed or aborted. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "s3/encode.h"
#include "s3/worker.h"

#define DEFAULT_PART_BYTES (64 * SBK_MIB)

/* Sends one part after another. The first carrier borrows the slot's call. */
typedef struct carrier {
    s3_upload *upload;
    s3_call *call;
    uint32_t part; /* from 0 */
    char range[64];
} carrier;

typedef struct receipt {
    char *etag;
    char checksum[S3_DIGEST_TEXT];
} receipt;

struct s3_upload {
    s3_slot *slot;
    bool open; /* the server may know of it */
    sbk_buffer id;
    uint64_t size, part_size;
    uint32_t part_count, next_part, in_flight;
    receipt *receipts;
    carrier *carriers;
    uint32_t carrier_count;
};

static s3_store *store_of(const s3_upload *upload)
{
    return upload->slot->worker->store;
}

static bool is_copy(const s3_upload *upload)
{
    return upload->slot->request->op == S3_COPY;
}

static s3_algorithm checksum_of(const s3_upload *upload)
{
    return is_copy(upload) ? S3_NO_CHECKSUM : (s3_algorithm)store_of(upload)->options.checksum;
}

static void begin_on_upload(s3_upload *upload, s3_call *call, const char *method, uint32_t number)
{
    s3_call_begin(call, method, upload->slot->bucket, upload->slot->key);
    if (number)
        s3_call_query_number(call, "partNumber", number);
    s3_call_query(call, "uploadId", sbk_buffer_text(&upload->id));
}

static void leave_to_store(const s3_upload *upload, const char *id)
{
    s3_store *store = store_of(upload);
    pthread_mutex_lock(&store->lock);
    sbk_pairs_add(&store->open_uploads, upload->slot->key, id);
    pthread_mutex_unlock(&store->lock);
}

static void drop_receipts(s3_upload *upload)
{
    for (uint32_t i = 0; i < upload->part_count; i++)
        free(upload->receipts[i].etag);
    free(upload->receipts);
    upload->receipts = NULL;
    upload->part_count = 0;
}

/* Aborting */

static void on_aborted(s3_call *call)
{
    s3_upload *upload = call->owner;
    if (call->failed && call->reply.status != 404)
        leave_to_store(upload, sbk_buffer_text(&upload->id));
    upload->open = false;
    s3_slot_finish(upload->slot, NULL);
}

static void abort_upload(s3_upload *upload)
{
    store_of(upload)->job->host->count("uploads aborted", 1);
    begin_on_upload(upload, upload->slot->call, "DELETE", 0);
    s3_call_start(upload->slot->call, on_aborted, upload);
}

/* Completing */

static void on_completed(s3_call *call)
{
    s3_upload *upload = call->owner;
    if (call->failed) {
        s3_slot_fail(upload->slot, call);
        abort_upload(upload);
        return;
    }
    upload->open = false;
    s3_slot_stored(upload->slot, upload->size);
}

static void complete_upload(s3_upload *upload)
{
    static const s3_reading reading = {"CompleteMultipartUploadResult"};
    s3_call *call = upload->slot->call;
    sbk_buffer *document = &upload->slot->text;
    const char *algorithm = s3_algorithm_name(checksum_of(upload));
    document->size = 0;
    sbk_buffer_append_text(document, "<CompleteMultipartUpload>");
    for (uint32_t i = 0; i < upload->part_count; i++) {
        sbk_buffer_printf(document, "<Part><PartNumber>%" PRIu32 "</PartNumber>", i + 1);
        s3_append_element(document, "ETag", upload->receipts[i].etag);
        if (algorithm)
            sbk_buffer_printf(document, "<Checksum%s>%s</Checksum%s>", algorithm,
                              upload->receipts[i].checksum, algorithm);
        sbk_buffer_append_text(document, "</Part>");
    }
    sbk_buffer_append_text(document, "</CompleteMultipartUpload>");
    begin_on_upload(upload, call, "POST", 0);
    s3_call_document(call, document);
    /* Here a server may take Content-MD5 for that of the whole object. */
    call->body.checksum = S3_NO_CHECKSUM;
    call->reading = &reading;
    s3_call_start(call, on_completed, upload);
}

/* The parts */

static void on_part(s3_call *call);

static void take_copied_etag(s3_call *call, unsigned depth, const char *name, char *text)
{
    if (depth == 2 && strcmp(name, "ETag") == 0)
        sbk_text_copy(call->reply.etag, sizeof call->reply.etag, text);
}

static void send_part(carrier *sender)
{
    static const s3_reading copied = {"CopyPartResult", take_copied_etag};
    s3_upload *upload = sender->upload;
    const sbk_request *request = upload->slot->request;
    s3_call *call = sender->call;
    sender->part = upload->next_part++;
    const uint64_t position = sender->part * upload->part_size;
    const uint64_t size = SBK_MIN(upload->part_size, upload->size - position);
    begin_on_upload(upload, call, "PUT", sender->part + 1);
    if (is_copy(upload)) {
        snprintf(sender->range, sizeof sender->range, "bytes=%" PRIu64 "-%" PRIu64, position,
                 position + size - 1);
        s3_call_header(call, "x-amz-copy-source", sbk_buffer_text(&upload->slot->source));
        s3_call_header(call, "x-amz-copy-source-range", sender->range);
        call->reading = &copied;
    } else {
        call->body = (s3_body){true, NULL, request, position, size, checksum_of(upload)};
    }
    upload->in_flight++;
    s3_call_start(call, on_part, sender);
}

static void on_part(s3_call *call)
{
    carrier *sender = call->owner;
    s3_upload *upload = sender->upload;
    sbk_request *request = upload->slot->request;
    const sbk_host *host = store_of(upload)->job->host;
    upload->in_flight--;
    host->progress(NULL, 0, 0);
    if (call != upload->slot->call) {
        upload->slot->retries += call->retries;
        call->retries = 0;
    }
    if (!call->failed && !call->reply.etag[0])
        s3_call_fail(call, "bad reply", "a part got no ETag");
    if (!is_copy(upload))
        s3_check_encryption(upload->slot, call);
    if (!call->failed) {
        receipt *proof = &upload->receipts[sender->part];
        proof->etag = sbk_strdup(call->reply.etag);
        sbk_text_copy(proof->checksum, sizeof proof->checksum, call->checksum);
    } else if (request->status == SBK_OK) {
        s3_slot_fail(upload->slot, call);
    }

    /* Whoever stops a run does not want to wait for the rest of a terabyte. */
    const bool more = upload->next_part < upload->part_count;
    if (request->status == SBK_OK && more && host->stopping())
        request->status = SBK_END;
    /* A part still in flight could outlive an abort, so it is awaited. */
    if (request->status == SBK_OK && more)
        send_part(sender);
    else if (upload->in_flight == 0 && request->status == SBK_OK)
        complete_upload(upload);
    else if (upload->in_flight == 0)
        abort_upload(upload);
}

/* Creating */

static void take_id(s3_call *call, unsigned depth, const char *name, char *text)
{
    s3_upload *upload = call->owner;
    if (depth == 2 && strcmp(name, "UploadId") == 0) {
        upload->id.size = 0;
        sbk_buffer_append_text(&upload->id, text);
    }
}

static void on_created(s3_call *call)
{
    s3_upload *upload = call->owner;
    if (s3_slot_restart_in_new_bucket(upload->slot, call))
        return;
    if (!call->failed && upload->id.size == 0)
        s3_call_fail(call, "bad reply", "it names no UploadId");
    /* An attempt whose reply was lost may have opened an upload that only a listing can find. */
    if (call->repeated || (call->failed && call->reply.status / 100 != 4))
        leave_to_store(upload, "");
    if (call->failed) {
        upload->open = false;
        s3_slot_finish(upload->slot, call);
        return;
    }
    for (uint32_t i = 0; i < upload->carrier_count && i < upload->part_count; i++)
        send_part(&upload->carriers[i]);
}

/* Short of descriptors, it makes do with fewer parts in flight and says so. */
static s3_upload *create_upload(s3_slot *slot)
{
    const s3_store *store = slot->worker->store;
    s3_upload *upload = sbk_alloc(1, sizeof *upload);
    upload->slot = slot;
    upload->carriers = sbk_alloc(store->parts_in_flight, sizeof(carrier));
    upload->carriers[upload->carrier_count++] = (carrier){upload, slot->call};
    while (upload->carrier_count < store->parts_in_flight) {
        sbk_error error;
        s3_call *call = s3_call_new(&slot->worker->session, slot->call->endpoint, &error);
        if (!call) {
            store->job->host->finding("client-bound", "%s", error.text);
            break;
        }
        upload->carriers[upload->carrier_count++] = (carrier){upload, call};
    }
    return upload;
}

bool s3_needs_parts(const s3_slot *slot, uint64_t size)
{
    const uint64_t part_size = slot->worker->store->options.part_size;
    return size > (part_size ? part_size : S3_MAX_PART_BYTES);
}

void s3_upload_start(s3_slot *slot, uint64_t size)
{
    static const s3_reading reading = {"InitiateMultipartUploadResult", take_id};
    if (!slot->upload)
        slot->upload = create_upload(slot);
    s3_upload *upload = slot->upload;
    const uint64_t asked = slot->worker->store->options.part_size;
    drop_receipts(upload);
    upload->size = size;
    upload->part_size = SBK_MAX(asked ? asked : DEFAULT_PART_BYTES, (size - 1) / S3_MAX_PARTS + 1);
    upload->part_count = (uint32_t)((size - 1) / upload->part_size + 1);
    upload->receipts = sbk_alloc(upload->part_count, sizeof(receipt));
    upload->next_part = 0;
    upload->id.size = 0;
    upload->open = true;

    s3_call_begin(slot->call, "POST", slot->bucket, slot->key);
    s3_call_query(slot->call, "uploads", "");
    s3_add_object_headers(slot);
    if (checksum_of(upload))
        s3_call_header(slot->call, "x-amz-checksum-algorithm",
                       s3_algorithm_name(checksum_of(upload)));
    slot->call->reading = &reading;
    s3_call_start(slot->call, on_created, upload);
}

void s3_upload_abandon(s3_upload *upload)
{
    if (!upload || !upload->open)
        return;
    for (uint32_t i = 0; i < upload->carrier_count; i++)
        s3_call_abandon(upload->carriers[i].call);
    leave_to_store(upload, upload->next_part ? sbk_buffer_text(&upload->id) : "");
    upload->open = false;
}

void s3_upload_free(s3_upload *upload)
{
    if (!upload)
        return;
    for (uint32_t i = 1; i < upload->carrier_count; i++)
        s3_call_free(upload->carriers[i].call);
    drop_receipts(upload);
    sbk_buffer_free(&upload->id);
    free(upload->carriers);
    free(upload);
}
