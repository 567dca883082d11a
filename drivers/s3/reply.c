#include "s3/reply.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

void s3_reply_clear(s3_reply *reply, int status)
{
    reply->status = status;
    reply->received = 0;
    reply->length = reply->range_start = reply->object_size = S3_UNKNOWN_SIZE;
    reply->type = S3_OTHER_TYPE;
    reply->encrypted = reply->marked = false;
    reply->request_id[0] = reply->etag[0] = reply->version[0] = reply->region[0] = '\0';
    reply->code[0] = reply->message[0] = reply->opening[0] = '\0';
}

/* Copies the value if the line is that header's. `name` ends with the colon. */
static inline bool take(const char *line, size_t size, const char *name, char *into, size_t room)
{
    size_t start = strlen(name);
    if (size < start || line[start - 1] != ':' || strncasecmp(line, name, start) != 0)
        return false;
    while (size > start && (unsigned char)line[size - 1] <= ' ')
        size--;
    while (start < size && (unsigned char)line[start] <= ' ')
        start++;
    const size_t length = SBK_MIN(size - start, room - 1);
    memcpy(into, line + start, length);
    into[length] = '\0';
    return true;
}

static uint64_t number_after(const char *text, char mark)
{
    const char *at = strchr(text, mark);
    return at && isdigit((unsigned char)at[1]) ? strtoull(at + 1, NULL, 10) : S3_UNKNOWN_SIZE;
}

void s3_reply_take_header(s3_reply *reply, const char *line, size_t size)
{
    char value[80];
    if (take(line, size, "content-length:", value, sizeof value)) {
        reply->length = strtoull(value, NULL, 10);
    } else if (take(line, size, "content-range:", value, sizeof value)) {
        reply->range_start = number_after(value, ' ');
        reply->object_size = number_after(value, '/');
    } else if (take(line, size, "x-amz-server-side-encryption:", value, sizeof value)) {
        reply->encrypted = true;
    } else if (take(line, size, S3_MARK_HEADER ":", value, sizeof value)) {
        reply->marked = strcmp(value, S3_MARK_VALUE) == 0;
    } else if (take(line, size, "content-type:", value, sizeof value)) {
        reply->type = strstr(value, "/html")  ? S3_HTML
                      : strstr(value, "/xml") ? S3_XML
                                              : S3_OTHER_TYPE;
    } else {
        take(line, size, "etag:", reply->etag, sizeof reply->etag);
        take(line, size, "x-amz-request-id:", reply->request_id, sizeof reply->request_id);
        take(line, size, "x-amz-version-id:", reply->version, sizeof reply->version);
        take(line, size, "x-amz-bucket-region:", reply->region, sizeof reply->region);
    }
}

void s3_reply_take_error(s3_reply *reply, const char *name, const char *text)
{
    if (strcmp(name, "Code") == 0) {
        sbk_text_copy(reply->code, sizeof reply->code, text);
    } else if (strcmp(name, "Message") == 0) {
        sbk_text_copy(reply->message, sizeof reply->message, text);
    } else if (strcmp(name, "Region") == 0) {
        sbk_text_copy(reply->region, sizeof reply->region, text);
    } else if (strcmp(name, "RequestId") == 0 && !reply->request_id[0]) {
        sbk_text_copy(reply->request_id, sizeof reply->request_id, text);
    }
}

static bool has_code(const s3_reply *reply, const char *code)
{
    return strcmp(reply->code, code) == 0;
}

bool s3_code_is_transient(const char *code)
{
    static const char *const codes[] = {"RequestTimeout", "InternalError", "ServiceUnavailable",
                                        "OperationAborted"};
    for (size_t i = 0; i < SBK_COUNT_OF(codes); i++)
        if (strcmp(code, codes[i]) == 0)
            return true;
    /* MinIO also says SlowDownRead and SlowDownWrite. */
    return strncmp(code, "SlowDown", 8) == 0;
}

bool s3_reply_is_transient(const s3_reply *reply)
{
    /* The codes are for errors that come as a 400 or 409, or inside a 200. */
    return reply->status == 429 || (reply->status >= 500 && reply->status != 501) ||
           s3_code_is_transient(reply->code);
}

bool s3_reply_lacks_bucket(const s3_reply *reply)
{
    return has_code(reply, "NoSuchBucket");
}

bool s3_reply_is_miss(const s3_reply *reply)
{
    return reply->status == 404 &&
           (!reply->code[0] || has_code(reply, "NoSuchKey") || has_code(reply, "NoSuchVersion"));
}

static const char *known_cause(const s3_reply *reply, const s3_service *service)
{
    if (reply->status == 400 && !reply->code[0] && strstr(reply->opening, "HTTPS"))
        return "this port speaks TLS; use https:// in -url";
    if (has_code(reply, "SignatureDoesNotMatch") || strstr(reply->message, "Invalid signature"))
        return "the secret key is wrong for this access key";
    if (has_code(reply, "InvalidAccessKeyId"))
        return "the server does not know this access key";
    if (has_code(reply, "RequestTimeTooSkewed") || strstr(reply->message, "Date is too old"))
        return "this host's clock is too far from the server's; set the time";
    if (has_code(reply, "ExpiredToken"))
        return "the session token has expired";
    if (has_code(reply, "NoSuchBucket"))
        return "there is no such bucket; check -bucket";
    if (reply->status == 403 && !service->login.key)
        return "no credentials were found; set SBK_S3_ACCESS_KEY and SBK_S3_SECRET_KEY";
    return NULL;
}

void s3_reply_explain(const s3_reply *reply, const s3_service *service, char *into, size_t size)
{
    const bool redirected = reply->status == 301 || reply->status == 307;
    const bool elsewhere = reply->region[0] && strcmp(reply->region, service->login.region) != 0;
    const char *cause = known_cause(reply, service);
    if (elsewhere && (redirected || has_code(reply, "AuthorizationHeaderMalformed")))
        snprintf(into, size, "the region is wrong; use -region %s%s", reply->region,
                 redirected ? " and that region's -url" : "");
    else
        sbk_text_copy(into, size, cause ? cause : reply->message);
}
