#include "replay.h"

#include "fuzz.h"
#include "s3/http.h"

#define REPLY_START "HTTP/1.1 "
#define BODY_PIECE 100

struct http_transfer {
    const http_handlers *handlers;
    void *context;
    enum {
        IDLE,
        SENT,
        ASLEEP
    } state;
    bool head;
    http_transfer *next;
};

struct http_client {
    http_transfer *transfers;
};

static const char *next_reply, *replies_end;
static bool exhausted;

void replay_start(const char *replies, size_t size)
{
    next_reply = replies;
    replies_end = replies + size;
    exhausted = false;
}

bool replay_exhausted(void)
{
    return exhausted;
}

static const char *find(const char *at, const char *end, const char *text)
{
    const char *found = memmem(at, (size_t)(end - at), text, strlen(text));
    return found ? found : end;
}

/* Returns where the body starts. */
static const char *deliver_head(const http_transfer *transfer, const char *at, const char *end)
{
    char *digits = sbk_format("%.*s", (int)SBK_MIN(end - at, 3), at);
    const long status = strtol(digits, NULL, 10);
    free(digits);
    if (status < 200)
        return end;
    transfer->handlers->status(transfer->context, (int)status);
    for (size_t size = 3; size > 2 && at < end; at += size) {
        size = (size_t)(find(at, end - 1, "\n") + 1 - at);
        char *line = fuzz_copy(at, size);
        transfer->handlers->header(transfer->context, line, size);
        free(line);
    }
    return at;
}

static bool deliver_body(const http_transfer *transfer, const char *at, const char *end)
{
    bool wanted = true;
    for (size_t size; wanted && at < end; at += size) {
        size = (size_t)SBK_MIN(end - at, BODY_PIECE);
        char *piece = fuzz_copy(at, size);
        wanted = transfer->handlers->body(transfer->context, piece, size);
        free(piece);
    }
    return wanted;
}

static void answer(const http_transfer *transfer)
{
    http_result result = {.detail = "as replayed"};
    const char *at = find(next_reply, replies_end, REPLY_START);
    exhausted = at == replies_end;
    if (exhausted) {
        result.cause = "no reply";
    } else {
        at += strlen(REPLY_START);
        next_reply = find(at, replies_end, REPLY_START);
        at = deliver_head(transfer, at, next_reply);
        if (!transfer->head && !deliver_body(transfer, at, next_reply))
            result.cause = "cut short";
    }
    transfer->handlers->done(transfer->context, &result);
}

void http_wait(http_client *client, uint64_t timeout_ns)
{
    (void)timeout_ns;
    for (http_transfer *transfer = client->transfers; transfer; transfer = transfer->next) {
        const bool sent = transfer->state == SENT, asleep = transfer->state == ASLEEP;
        transfer->state = IDLE;
        if (sent)
            answer(transfer);
        if (asleep)
            transfer->handlers->wake(transfer->context);
    }
}

int http_start_library(sbk_error *error)
{
    (void)error;
    return 0;
}

int http_parse_origin(const char *url, bool *tls, char **host, sbk_error *error)
{
    (void)url, (void)error;
    *tls = false;
    *host = sbk_strdup("replay");
    return 0;
}

http_client *http_client_new(const http_settings *settings, sbk_error *error)
{
    (void)settings, (void)error;
    return sbk_alloc(1, sizeof(http_client));
}

void http_client_free(http_client *client)
{
    for (http_transfer *transfer = client->transfers, *next; transfer; transfer = next) {
        next = transfer->next;
        free(transfer);
    }
    free(client);
}

http_transfer *http_transfer_new(http_client *client, const http_handlers *handlers, void *context)
{
    const http_transfer transfer = {handlers, context, .next = client->transfers};
    return client->transfers = fuzz_copy(&transfer, sizeof transfer);
}

void http_start(http_transfer *transfer, const http_request *request)
{
    /* Nothing that a server said may start a line of its own in a request. */
    assert(!strpbrk(request->target, " \r\n"));
    for (const char *line = request->headers; *line; line += strlen(line) + 1)
        assert(!strpbrk(line, "\r\n"));
    transfer->head = strcmp(request->method, "HEAD") == 0;
    transfer->state = SENT;
}

void http_sleep(http_transfer *transfer, uint64_t delay_ns)
{
    (void)delay_ns;
    transfer->state = ASLEEP;
}

void http_abandon(http_transfer *transfer)
{
    transfer->state = IDLE;
}
