/* Sends a request, and tries it again. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "s3/call-private.h"
#include "s3/encode.h"

#define SCRATCH_BYTES (64 * SBK_KIB)
/* A body is digested in slices, so that the worker's other requests are served in between. */
#define DIGEST_SLICE_BYTES SBK_MIB
#define MAX_STALE_CONNECTIONS 16
#define LONGEST_BACKOFF_MS UINT64_C(86400000)
#define UNTIMED_ATTEMPTS 8
#define FIRST_CONTACT_ATTEMPTS 3

static const sbk_host *host_of(const s3_call *call)
{
    return call->session->service->host;
}

/* Sending */

static void send_attempt(s3_call *call)
{
    const char *origin = (const char *)call->origin.data;
    s3_header headers[HTTP_MAX_HEADERS];
    memcpy(headers, call->headers, call->header_count * sizeof *headers);
    s3_message message = {call->method, sbk_buffer_text(&call->target),
                          call->payload_hash[0] ? call->payload_hash : NULL, headers,
                          call->header_count};
    s3_sign(call->session->signer, &message, time(NULL), &call->lines);
    s3_reply_clear(&call->reply, 0);
    call->failed = call->parsing = false;
    call->xml_problem = NULL;
    call->attempts++;
    http_start(call->transfer,
               &(http_request){call->method, origin, message.target, (char *)call->lines.data,
                               call->body.present, call->body.data, call->body.size,
                               call->expected_size, call->session->untimed});
}

static void on_fill(void *context, uint64_t position, void *into, size_t size)
{
    const s3_call *call = context;
    if (call->body.payload) {
        host_of(call)->fill(call->body.payload, call->body.position + position, into, size);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        const uint64_t at = call->body.position + position + i;
        ((uint8_t *)into)[i] = (uint8_t)(sbk_mix(at / 8) >> at % 8 * 8);
    }
}

static void digest_piece(s3_call *call)
{
    const size_t size = (size_t)SBK_MIN(call->body.size - call->digested, SCRATCH_BYTES);
    s3_session *session = call->session;
    if (!call->body.data) {
        if (!session->scratch)
            session->scratch = sbk_alloc(SCRATCH_BYTES, 1);
        on_fill(call, call->digested, session->scratch, size);
    }
    const uint8_t *data =
        call->body.data ? (const uint8_t *)call->body.data + call->digested : session->scratch;
    s3_digest_add(&call->checksum_digest, data, size);
    s3_digest_add(&call->signed_digest, data, size);
    call->digested += size;
}

static void end_digests(s3_call *call)
{
    uint8_t value[S3_DIGEST_BYTES];
    if (call->body.checksum) {
        const size_t size = s3_digest_end(&call->checksum_digest, value);
        EVP_EncodeBlock((uint8_t *)call->checksum, value, (int)size);
        s3_call_header(call, s3_algorithm_header(call->body.checksum), call->checksum);
        if (call->body.checksum == S3_SHA256 && call->session->service->options->sign_payload)
            s3_hex(call->payload_hash, value, size);
    }
    if (call->signed_digest.algorithm)
        s3_hex(call->payload_hash, value, s3_digest_end(&call->signed_digest, value));
    call->digesting = false;
}

static void proceed(void *context)
{
    s3_call *call = context;
    if (call->digesting) {
        const uint64_t end = SBK_MIN(call->body.size, call->digested + DIGEST_SLICE_BYTES);
        while (call->digested < end)
            digest_piece(call);
        if (end < call->body.size) {
            http_sleep(call->transfer, 0);
            return;
        }
        end_digests(call);
    }
    send_attempt(call);
}

static void prepare_start(s3_call *call, s3_call_handler *done, void *owner)
{
    const bool sign_payload = call->session->service->options->sign_payload;
    call->done = done;
    call->owner = owner;
    call->digesting = call->body.checksum || sign_payload;
    if (call->digesting) {
        const bool second_digest = sign_payload && call->body.checksum != S3_SHA256;
        call->digested = 0;
        s3_digest_begin(&call->checksum_digest, call->body.checksum);
        s3_digest_begin(&call->signed_digest, second_digest ? S3_SHA256 : S3_NO_CHECKSUM);
    }
}

void s3_call_start(s3_call *call, s3_call_handler *done, void *owner)
{
    prepare_start(call, done, owner);
    proceed(call);
}

/* Retrying */

/*
 * An untimed call is not bound by the options for timed ones. It is given less patience where the
 * address may simply be wrong, and where each attempt takes a whole timeout.
 */
static uint64_t most_attempts(const s3_call *call)
{
    const s3_session *session = call->session;
    const uint64_t asked = session->service->options->retry_max_attempts;
    if (!session->untimed)
        return asked;
    if (strcmp(call->cause, "timeout") == 0)
        return session->replies && !host_of(call)->stopping() ? 2 : 1;
    return SBK_MAX(asked, session->replies ? UNTIMED_ATTEMPTS : FIRST_CONTACT_ATTEMPTS);
}

static uint64_t backoff_ns(s3_call *call)
{
    const s3_options *options = call->session->service->options;
    if (call->session->untimed)
        return s3_session_backoff_ns(call->session, call->attempts);
    uint64_t ms = options->retry_backoff_ms;
    if (options->retry_strategy == S3_RETRY_EXPONENTIAL)
        ms <<= SBK_MIN(call->attempts - 1, 30);
    ms = SBK_MIN(ms, options->retry_max_backoff_ms ? options->retry_max_backoff_ms
                                                   : LONGEST_BACKOFF_MS);
    const uint64_t ns = ms * SBK_MILLISECOND;
    return options->retry_jitter ? sbk_random_below(&call->session->random, ns + 1) : ns;
}

static void count_retry(s3_call *call)
{
    char counter[sizeof call->cause + 16];
    snprintf(counter, sizeof counter, "retries after %s", call->cause);
    host_of(call)->count("retries", 1);
    host_of(call)->count(counter, 1);
    call->retries++;
}

static void retry(s3_call *call)
{
    if (call->session->untimed)
        host_of(call)->count("untimed retries", 1);
    else
        count_retry(call);
    call->repeated = true;
    if (call->reading->restart)
        call->reading->restart(call);
    http_sleep(call->transfer, backoff_ns(call));
}

static void on_done(void *context, const http_result *result)
{
    s3_call *call = context;
    if (result->connections && !call->session->untimed)
        host_of(call)->count("connections", result->connections);
    const bool resend = result->stale && call->stale_connections++ < MAX_STALE_CONNECTIONS;
    if (result->resends || resend) {
        if (!call->session->untimed)
            host_of(call)->count("resent on a new connection", result->resends + resend);
        call->repeated = true;
    }
    if (resend) {
        call->attempts--;
        send_attempt(call);
        return;
    }
    call->first_byte_ns = result->first_byte_ns;
    call->completed_ns = result->completed_ns;
    call->session->replies += !result->cause;
    const bool transient = s3_call_judge(call, result);
    if (transient && call->attempts < most_attempts(call)) {
        retry(call);
        return;
    }
    /* A clean-up does not wait for a dead server once for each thing that it would remove. */
    call->session->gave_up |= transient && result->cause && call->session->grace_ns;
    call->done(call);
}

/* The life of a call */

s3_call *s3_call_new(s3_session *session, const s3_endpoint *endpoint, sbk_error *error)
{
    static const http_handlers handlers = {
        s3_call_take_status, s3_call_take_header, s3_call_take_body, on_fill, on_done, proceed};
    s3_call *call = sbk_alloc(1, sizeof *call);
    call->session = session;
    call->endpoint = endpoint;
    call->transfer = http_transfer_new(session->http, &handlers, call);
    if (call->transfer)
        return call;
    free(call);
    sbk_fail(error, "there are not enough descriptors for so many requests; check ulimit -n");
    return NULL;
}

void s3_call_abandon(s3_call *call)
{
    http_abandon(call->transfer);
}

void s3_call_free(s3_call *call)
{
    if (!call)
        return;
    s3_call_abandon(call);
    sbk_buffer_free(&call->origin);
    sbk_buffer_free(&call->target);
    sbk_buffer_free(&call->lines);
    s3_xml_free(call->xml);
    s3_digest_free(&call->checksum_digest);
    s3_digest_free(&call->signed_digest);
    free(call);
}

static void end_wait(s3_call *call)
{
    call->busy = 0;
}

int s3_call_run(s3_call *call, void *owner, sbk_error *error)
{
    call->busy = 1;
    if (call->delay_ns || call->session->gave_up) {
        prepare_start(call, end_wait, owner);
        http_sleep(call->transfer, call->delay_ns);
        call->delay_ns = 0;
    } else {
        s3_call_start(call, end_wait, owner);
    }
    if (s3_session_wait(call->session, &call->busy, error)) {
        s3_call_abandon(call);
        s3_reply_clear(&call->reply, 0);
        return -1;
    }
    return call->failed ? s3_call_error(call, error) : 0;
}

int s3_delete(s3_call *call, const char *bucket, const char *key, const char *id_name,
              const char *id, sbk_error *error)
{
    s3_call_begin(call, "DELETE", bucket, key);
    s3_call_query(call, id_name, id);
    if (s3_call_run(call, NULL, error) && call->reply.status != 404)
        return -1;
    host_of(call)->progress(NULL, 0, 0);
    return 0;
}
