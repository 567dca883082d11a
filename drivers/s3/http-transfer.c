/* One request in libcurl's terms: its options, its callbacks and what its failures mean. */
#include <errno.h>
#include <limits.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "s3/http-private.h"

/* libcurl allocates its buffers for every request, so large ones would slow small objects. */
#define SMALL_BUFFER_BYTES (16 * SBK_KIB)
/* A body below this size leaves in the same packet as its headers. */
#define INLINE_BODY_BYTES (64 * SBK_KIB)
/* More than TLS can have taken from the socket without passing it on. */
#define TLS_HELD_BYTES (128 * SBK_KIB)

static size_t on_header(char *line, size_t unit, size_t size, void *context)
{
    (void)unit;
    http_transfer *transfer = context;
    if (size > 5 && memcmp(line, "HTTP/", 5) == 0) {
        long status = 0;
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
        transfer->final_reply = status >= 200;
        if (transfer->final_reply) {
            transfer->result.first_byte_ns = transfer->settings->now();
            transfer->handlers->status(transfer->context, (int)status);
        }
    } else if (transfer->final_reply) {
        transfer->handlers->header(transfer->context, line, size);
    }
    return size;
}

static size_t on_body(char *data, size_t unit, size_t size, void *context)
{
    (void)unit;
    http_transfer *transfer = context;
    transfer->received += size;
    return transfer->handlers->body(transfer->context, data, size) ? size : 0;
}

static size_t on_read(char *into, size_t unit, size_t room, void *context)
{
    http_transfer *transfer = context;
    const http_request *request = &transfer->request;
    const size_t size = (size_t)SBK_MIN(unit * room, request->body_size - transfer->sent);
    if (request->body)
        memcpy(into, (const char *)request->body + transfer->sent, size);
    else if (size)
        transfer->handlers->fill(transfer->context, transfer->sent, into, size);
    transfer->sent += size;
    return size;
}

static int on_seek(void *context, curl_off_t offset, int origin)
{
    if (origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    ((http_transfer *)context)->sent = (uint64_t)offset;
    return CURL_SEEKFUNC_OK;
}

#if CURL_AT_LEAST_VERSION(7, 80, 0)
/* libcurl quietly sends a request again when a reused connection turns out to be dead. */
static int on_attempt(void *context, char *server, char *client, int server_port, int client_port)
{
    (void)server, (void)client, (void)server_port, (void)client_port;
    ((http_transfer *)context)->attempts++;
    return CURL_PREREQFUNC_OK;
}
#endif

static void configure_trust(CURL *easy, const http_settings *settings)
{
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, settings->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, settings->insecure ? 0L : 2L);
    if (settings->cacert) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, settings->cacert);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
        return;
    }
#if CURL_AT_LEAST_VERSION(7, 84, 0)
    /* The system's bundle would be parsed for each connection; its directory is read on demand. */
    char *directory = NULL;
    if (curl_easy_getinfo(easy, CURLINFO_CAPATH, &directory) == CURLE_OK && directory)
        curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
#endif
}

static void configure(http_transfer *transfer)
{
    CURL *easy = transfer->easy;
    const http_settings *settings = transfer->settings;
    curl_easy_reset(easy);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, (long)settings->keepalive_seconds);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)sbk_timeout_ms(settings->connect_ns));
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, on_read);
    curl_easy_setopt(easy, CURLOPT_READDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_SEEKFUNCTION, on_seek);
    curl_easy_setopt(easy, CURLOPT_SEEKDATA, transfer);
#if CURL_AT_LEAST_VERSION(7, 80, 0)
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_attempt);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
#endif
    configure_trust(easy, settings);
    transfer->configured = true;
}

static long buffer_bytes(const http_transfer *transfer, uint64_t body_size)
{
    const uint64_t wanted = SBK_MIN(body_size, transfer->settings->large_buffer_bytes);
    return (long)SBK_MAX(wanted, SMALL_BUFFER_BYTES);
}

static void set_method(http_transfer *transfer)
{
    CURL *easy = transfer->easy;
    const http_request *request = &transfer->request;
    if (request->has_body) {
        const bool is_inline = request->body && request->body_size < INLINE_BODY_BYTES;
        curl_easy_setopt(easy, CURLOPT_NOBODY, 0L);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, is_inline ? request->body : NULL);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE,
                         buffer_bytes(transfer, request->body_size));
        if (is_inline)
            transfer->sent = request->body_size;
    } else {
        curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
        if (strcmp(request->method, "HEAD") == 0)
            curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    }
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
}

static void set_headers(http_transfer *transfer)
{
    /* A header without a value keeps libcurl from adding its own. */
    static char no_accept[] = "Accept:", no_expect[] = "Expect:", no_type[] = "Content-Type:";
    struct curl_slist *list = transfer->headers;
    size_t count = 0;
    for (char *line = transfer->request.headers; *line; line += strlen(line) + 1)
        list[count++].data = line;
    list[count++].data = no_accept;
    if (transfer->request.has_body) {
        list[count++].data = no_expect;
        list[count++].data = no_type;
    }
    for (size_t i = 0; i < count; i++)
        list[i].next = i + 1 < count ? &list[i + 1] : NULL;
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, list);
}

bool http_transfer_prepare(http_transfer *transfer, const http_request *request)
{
    const bool fresh = !transfer->configured;
    if (fresh)
        configure(transfer);
    if (fresh || strcmp(transfer->origin, request->origin) != 0) {
        free(transfer->origin);
        transfer->origin = sbk_strdup(request->origin);
        curl_easy_setopt(transfer->easy, CURLOPT_URL, request->origin);
    }
    transfer->request = *request;
    transfer->result = (http_result){0};
    transfer->sent = transfer->received = 0;
    transfer->attempts = 0;
    transfer->final_reply = false;
    /* Given apart from the URL, the path is neither parsed nor normalised. */
    curl_easy_setopt(transfer->easy, CURLOPT_REQUEST_TARGET, request->target);
    curl_easy_setopt(transfer->easy, CURLOPT_BUFFERSIZE,
                     buffer_bytes(transfer, request->expected_size));
    set_method(transfer);
    set_headers(transfer);
    return fresh;
}

size_t http_transfer_batch_bytes(const http_transfer *transfer)
{
    const size_t batch = transfer->settings->large_buffer_bytes;
    curl_off_t length = -1;
    curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    const uint64_t needed = transfer->received + batch + TLS_HELD_BYTES;
    return transfer->received && length > 0 && (uint64_t)length >= needed ? batch : 0;
}

uint64_t http_transfer_patience_ns(const http_transfer *transfer)
{
    curl_off_t connected_us = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_PRETRANSFER_TIME_T, &connected_us);
    if (connected_us == 0 && transfer->attempts == 0)
        return transfer->settings->connect_ns;
    const bool sending = transfer->sent < transfer->request.body_size && !transfer->final_reply;
    return sending ? transfer->settings->write_ns : transfer->settings->read_ns;
}

#define TRY_HTTPS "; if this port speaks TLS, use https:// in -url"

static const struct failure {
    CURLcode code;
    bool transient;
    const char *cause, *advice;
} failures[] = {{CURLE_COULDNT_RESOLVE_HOST, true, "unknown host", ""},
                {CURLE_COULDNT_CONNECT, true, "cannot connect", ""},
                {CURLE_OPERATION_TIMEDOUT, true, "timeout", ""},
                {CURLE_PARTIAL_FILE, true, "body cut short", ""},
                {CURLE_SEND_ERROR, true, "connection lost", ""},
                {CURLE_RECV_ERROR, true, "connection lost", ""},
                {CURLE_GOT_NOTHING, true, "connection lost", ""},
                {CURLE_UNSUPPORTED_PROTOCOL, false, "not HTTP", TRY_HTTPS},
                {CURLE_WEIRD_SERVER_REPLY, false, "not HTTP", ""},
                {CURLE_SSL_CONNECT_ERROR, true, "TLS handshake failed",
                 "; if this port speaks plain HTTP, use http:// in -url"},
                {CURLE_PEER_FAILED_VERIFICATION, false, "untrusted certificate",
                 "; name its authority with -cacert, or skip the check with -insecure true"},
                {CURLE_SSL_CACERT_BADFILE, false, "bad -cacert", "; it must hold PEM certificates"},
                {CURLE_OK, false, "HTTP failure", ""}};

static void explain(http_transfer *transfer, CURLcode code)
{
    const struct failure *failure = failures;
    while (failure->code != code && failure->code != CURLE_OK)
        failure++;
    long system_code = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &system_code);

    char reason[CURL_ERROR_SIZE];
    if (code == CURLE_OPERATION_TIMEDOUT && !transfer->detail[0])
        snprintf(reason, sizeof reason, "the server %s %s",
                 transfer->request.bounded ? "did not finish its reply in" : "was silent for",
                 sbk_show_duration((double)http_transfer_patience_ns(transfer)).text);
    else if (code == CURLE_COULDNT_CONNECT)
        /* libcurl records no errno when it cannot even make the socket. */
        snprintf(reason, sizeof reason, "%s",
                 system_code ? strerror((int)system_code) : "no socket; check ulimit -n");
    else
        snprintf(reason, sizeof reason, "%.*s", CURL_ERROR_SIZE - 1,
                 transfer->detail[0] ? transfer->detail : curl_easy_strerror(code));

    /* Many TLS servers answer plain text by hanging up. */
    const bool maybe_tls = (code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR) &&
                           transfer->result.connections && !transfer->result.resends &&
                           !transfer->final_reply && strncmp(transfer->origin, "http:", 5) == 0;
    snprintf(transfer->detail, sizeof transfer->detail, "%s%s", reason,
             maybe_tls ? TRY_HTTPS : failure->advice);
    transfer->result.cause = failure->cause;
    transfer->result.detail = transfer->detail;
    transfer->result.transient = failure->transient;
}

void http_transfer_conclude(http_transfer *transfer, CURLcode code)
{
    http_result *result = &transfer->result;
    result->completed_ns = transfer->settings->now();
    long connections = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_NUM_CONNECTS, &connections);
    result->connections = (uint32_t)connections;
    result->resends = transfer->attempts ? transfer->attempts - 1 : 0;
    /* libcurl resends by itself only if it finds this out while it is not sending the body. */
    result->stale = code == CURLE_SEND_ERROR && connections == 0 && !transfer->final_reply;
    if (code != CURLE_OK)
        explain(transfer, code);
    /* Only a reset clears libcurl's count of resends, which fails a handle's sixth. */
    if (connections || result->resends || code != CURLE_OK)
        transfer->configured = false;
}

static bool has_part(CURLU *url, CURLUPart part, const char *harmless)
{
    char *text = NULL;
    const bool has = curl_url_get(url, part, &text, 0) == CURLUE_OK && strcmp(text, harmless) != 0;
    curl_free(text);
    return has;
}

static int check_origin(CURLU *url, const char *text, sbk_error *error)
{
    /* No message repeats the URL, since whatever is wrong with it may be a secret. */
    if (strchr(text, '@'))
        return sbk_fail(error, "a URL cannot hold a login; use -key and -secret");
    if (curl_url_set(url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK)
        return sbk_fail(error, "it is not a URL like http://host:9000");
    if (has_part(url, CURLUPART_SCHEME, "http") && has_part(url, CURLUPART_SCHEME, "https"))
        return sbk_fail(error, "it is neither http:// nor https://");
    if (has_part(url, CURLUPART_PATH, "/") || has_part(url, CURLUPART_QUERY, "") ||
        has_part(url, CURLUPART_FRAGMENT, ""))
        return sbk_fail(error, "a URL must end after the host and port; use -bucket and -prefix");
    return 0;
}

int http_parse_origin(const char *text, bool *tls, char **host, sbk_error *error)
{
    char *whole = sbk_format("%s%s", strstr(text, "://") ? "" : "http://", text);
    CURLU *url = curl_url();
    const int result = check_origin(url, whole, error);
    if (result == 0) {
        char *name = NULL, *port = NULL;
        curl_url_get(url, CURLUPART_HOST, &name, 0);
        curl_url_get(url, CURLUPART_PORT, &port, CURLU_NO_DEFAULT_PORT);
        *tls = has_part(url, CURLUPART_SCHEME, "http");
        *host = port ? sbk_format("%s:%s", name, port) : sbk_strdup(name);
        curl_free(name);
        curl_free(port);
    }
    curl_url_cleanup(url);
    free(whole);
    return result;
}
