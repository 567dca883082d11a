/* Puts a request together. */
#include "s3/call.h"
#include "s3/encode.h"

static void set_origin(s3_call *call, const char *virtual_bucket)
{
    sbk_buffer *origin = &call->origin;
    origin->size = 0;
    sbk_buffer_append_text(origin, call->endpoint->tls ? "https://" : "http://");
    const size_t host_at = origin->size;
    if (virtual_bucket) {
        sbk_buffer_append_text(origin, virtual_bucket);
        sbk_buffer_append(origin, ".", 1);
    }
    sbk_buffer_append_text(origin, call->endpoint->host);
    s3_call_header(call, "host", sbk_buffer_text(origin) + host_at);
}

static void set_path(s3_call *call, const char *bucket, const char *key)
{
    sbk_buffer *target = &call->target;
    target->size = 0;
    sbk_buffer_append(target, "/", 1);
    if (bucket)
        s3_append_encoded(target, bucket, false);
    if (bucket && key)
        sbk_buffer_append(target, "/", 1);
    if (key)
        s3_append_encoded(target, key, true);
    call->has_query = false;
}

void s3_call_begin(s3_call *call, const char *method, const char *bucket, const char *key)
{
    static const s3_reading no_reading;
    const s3_service *service = call->session->service;
    const bool in_host = service->options->addressing == S3_VIRTUAL_HOST;
    call->method = method;
    /* PUT and POST state a length even when they have nothing to send. */
    call->body = (s3_body){.present = method[0] == 'P', .data = ""};
    call->reading = &no_reading;
    call->expected_size = 0;
    call->attempts = call->stale_connections = 0;
    call->repeated = false;
    call->checksum[0] = call->payload_hash[0] = '\0';
    call->header_count = 0;
    set_origin(call, in_host ? bucket : NULL);
    set_path(call, in_host ? NULL : bucket, key);
    for (size_t i = 0; i < service->extra_text.count; i++)
        call->headers[call->header_count++] = service->extra[i];
}

void s3_call_query(s3_call *call, const char *name, const char *value)
{
    if (!value)
        return;
    sbk_buffer_append(&call->target, call->has_query ? "&" : "?", 1);
    sbk_buffer_append_text(&call->target, name);
    sbk_buffer_append(&call->target, "=", 1);
    s3_append_encoded(&call->target, value, false);
    call->has_query = true;
}

void s3_call_query_number(s3_call *call, const char *name, uint64_t value)
{
    s3_call_query(call, name, "");
    s3_append_number(&call->target, value, 10);
}

void s3_call_header(s3_call *call, const char *name, const char *value)
{
    call->headers[call->header_count++] = (s3_header){name, value};
}

void s3_call_document(s3_call *call, const sbk_buffer *document)
{
    call->body = (s3_body){true, document->data, .size = document->size, .checksum = S3_MD5};
    if (!sbk_pairs_get(&call->session->service->extra_text, "content-type"))
        s3_call_header(call, "content-type", "application/xml");
}

void s3_ask_for_encryption(s3_call *call)
{
    if (call->session->service->options->sse_enabled)
        s3_call_header(call, "x-amz-server-side-encryption", "AES256");
}
