/* Reads a reply, and decides whether it is a success. A status of 200 alone does not show that. */
#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "s3/call-private.h"

/* An error page in the place of an object shows what it is well within this many bytes. */
#define EXAMINED_BYTES (64 * SBK_KIB)

static bool is_success(const s3_reply *reply)
{
    return reply->status >= 200 && reply->status < 300;
}

static bool has_root(const s3_call *call, const char *name)
{
    return call->parsing && strcasecmp(s3_xml_root(call->xml), name) == 0;
}

static void on_element(void *context, unsigned depth, const char *name, char *text)
{
    s3_call *call = context;
    if (has_root(call, "Error"))
        s3_reply_take_error(&call->reply, name, text);
    else if (call->reading->element && is_success(&call->reply))
        call->reading->element(call, depth, name, text);
}

static void start_parsing(s3_call *call)
{
    if (call->xml)
        s3_xml_reset(call->xml);
    else
        call->xml = s3_xml_new(on_element, call);
    call->parsing = true;
}

void s3_call_take_status(void *context, int status)
{
    s3_call *call = context;
    s3_reply_clear(&call->reply, status);
    call->parsing = false;
    if (call->reading->root && is_success(&call->reply))
        start_parsing(call);
}

void s3_call_take_header(void *context, const char *line, size_t size)
{
    s3_reply_take_header(&((s3_call *)context)->reply, line, size);
}

/* Parses a body from its first byte that is not padding. */
static void examine(s3_call *call, const char *data, size_t size)
{
    s3_reply *reply = &call->reply;
    size_t start = 0;
    while (!reply->opening[0] && start < size && isspace((unsigned char)data[start]))
        start++;
    if (!reply->opening[0])
        snprintf(reply->opening, sizeof reply->opening, "%.*s", (int)(size - start), data + start);
    if (!call->parsing && start < size)
        start_parsing(call);
    if (call->parsing)
        call->xml_problem = s3_xml_feed(call->xml, data, size, false);
}

static bool has_enough(const s3_call *call)
{
    return call->reading->enough && call->reply.received > call->reading->enough;
}

bool s3_call_take_body(void *context, const char *data, size_t size)
{
    s3_call *call = context;
    s3_reply *reply = &call->reply;
    reply->received += size;
    if (call->reading->data && is_success(reply)) {
        /* An object may itself be a web page or an <Error>, but then it comes with an ETag. */
        if (!reply->etag[0] && !call->xml_problem && reply->received - size < EXAMINED_BYTES)
            examine(call, data, size);
        call->reading->data(call, data, size);
        return !has_enough(call);
    }
    examine(call, data, size);
    if (call->reading->root && is_success(reply))
        return !call->xml_problem;
    /* A body that nobody wants is read, within reason, so that the connection can be used again. */
    return reply->received <= SBK_MIB;
}

void s3_call_fail(s3_call *call, const char *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->reason, sizeof call->reason, format, arguments);
    va_end(arguments);
    sbk_text_copy(call->cause, sizeof call->cause, cause);
    call->failed = true;
}

int s3_call_error(const s3_call *call, sbk_error *error)
{
    const char *target = (const char *)call->target.data;
    const char *id = call->reply.request_id;
    const int shown = (int)SBK_MIN(strcspn(target, "?"), 200);
    sbk_fail(error, "%s %s%.*s: %s", call->method, (const char *)call->origin.data, shown, target,
             call->cause);
    if (call->reason[0])
        sbk_fail(error, "%s: %s", error->text, call->reason);
    if (call->attempts > 1)
        sbk_fail(error, "%s (after %u attempts)", error->text, call->attempts);
    if (*id)
        sbk_fail(error, "%s (request id %s)", error->text, id);
    return -1;
}

static void fail_by_reply(s3_call *call)
{
    s3_reply *reply = &call->reply;
    call->failed = true;
    snprintf(call->cause, sizeof call->cause, "%d%s%s", reply->status, reply->code[0] ? " " : "",
             reply->code);
    s3_reply_explain(reply, call->session->service, call->reason, sizeof call->reason);
}

static void check_document(s3_call *call)
{
    const char *problem = s3_xml_feed(call->xml, "", 0, true);
    if (problem)
        s3_call_fail(call, "bad reply", "not the XML of S3: %s", problem);
    else if (call->reading->root && strcmp(s3_xml_root(call->xml), call->reading->root) != 0)
        s3_call_fail(call, "bad reply", "<%s> came instead of <%s>", s3_xml_root(call->xml),
                     call->reading->root);
}

/* Some servers call an empty reply text/html, so the type counts only with a length. */
static bool is_web_page(const s3_call *call)
{
    const s3_reply *reply = &call->reply;
    const bool has_length = reply->received || (reply->length && reply->length != S3_UNKNOWN_SIZE);
    return (reply->type == S3_HTML && has_length) || has_root(call, "html") ||
           strncasecmp(reply->opening, "<!DOCTYPE html", 14) == 0;
}

/* For a reply that has no document to say that it is a success, nor an ETag. */
static void check_unconfirmed(s3_call *call)
{
    if (is_web_page(call))
        s3_call_fail(call, "bad reply", "a web page came instead of the answer of S3");
    else if (call->reading->needs_etag)
        s3_call_fail(call, "bad reply", "it has no ETag to confirm that the data is stored");
    else if (call->parsing && !call->reading->data)
        check_document(call);
}

bool s3_call_judge(s3_call *call, const http_result *result)
{
    s3_reply *reply = &call->reply;
    if (reply->status && (!is_success(reply) || has_root(call, "Error"))) {
        fail_by_reply(call);
        return s3_reply_is_transient(reply);
    }
    if (call->reading->root && call->xml_problem) {
        s3_call_fail(call, "bad reply", "not the XML of S3: %s", call->xml_problem);
    } else if (!call->reading->root && !call->reading->data && reply->received > SBK_MIB) {
        s3_call_fail(call, "bad reply", "it goes on for more than 1 MiB");
    } else if (result->cause && !has_enough(call)) {
        s3_call_fail(call, result->cause, "%s", result->detail);
        return result->transient;
    } else if (!reply->status) {
        s3_call_fail(call, "bad reply", "it has no final status");
    } else if (call->reading->root) {
        check_document(call);
    } else if (!reply->etag[0]) {
        check_unconfirmed(call);
    }
    return false;
}
