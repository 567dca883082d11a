/* Drives libcurl's transfers from their sockets and timers. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "s3/http-private.h"
#include "s3/poller.h"

/*
 * libcurl searches all the connections of a multi handle for each request, so its cost grows with
 * the depth. Many small multi handles, the lanes, keep it constant.
 */
#define LANE_WIDTH 8
#define SILENCE_CHECK_NS (20 * SBK_MILLISECOND)
#define NEVER UINT64_MAX

typedef struct http_socket {
    s3_watch watch; /* first, so that a watch is its socket; the descriptor is -1 when unused */
    http_lane *lane;
    http_transfer *user; /* NULL while libcurl has no interest in it */
    bool is_connection;  /* so we shall hear of its closing, unlike a resolver's */
    size_t batch_bytes;  /* how much must arrive before it counts as readable; 0: anything */
    struct http_socket *next;
} http_socket;

struct http_lane {
    http_client *client;
    CURLM *multi;
    uint64_t due_ns;
    http_socket *sockets;
    http_transfer *transfers[LANE_WIDTH];
    size_t count;
    http_lane *next;
};

struct http_client {
    const http_settings *settings;
    s3_poller *poller;
    http_lane *lanes;
    http_transfer *waiting; /* finished or sleeping */
    uint64_t silence_check_ns;
};

static http_socket *find_socket(const http_lane *lane, int fd)
{
    http_socket *entry = lane->sockets;
    while (entry && entry->watch.fd != fd)
        entry = entry->next;
    return entry;
}

static http_socket *obtain_socket(http_lane *lane, int fd)
{
    http_socket *entry = find_socket(lane, fd);
    if (!entry)
        entry = find_socket(lane, -1);
    if (!entry) {
        entry = sbk_alloc(1, sizeof *entry);
        *entry = (http_socket){.lane = lane, .next = lane->sockets};
        lane->sockets = entry;
    }
    entry->watch.fd = fd;
    return entry;
}

/* Being woken for every packet of a large body costs as much as copying it. */
static void set_batch(http_socket *entry, size_t bytes)
{
    if (bytes == entry->batch_bytes)
        return;
    entry->batch_bytes = bytes;
#ifdef SBK_LINUX
    const int mark = bytes ? (int)bytes : 1;
    setsockopt(entry->watch.fd, SOL_SOCKET, SO_RCVLOWAT, &mark, sizeof mark);
#endif
}

static void forget_socket(http_socket *entry)
{
    s3_poller_set(entry->lane->client->poller, &entry->watch, 0);
    entry->watch.fd = -1;
    entry->user = NULL;
    entry->is_connection = false;
    entry->batch_bytes = 0;
}

static int on_connection_opened(void *lane, curl_socket_t fd, curlsocktype purpose)
{
    (void)purpose;
    obtain_socket(lane, fd)->is_connection = true;
    return CURL_SOCKOPT_OK;
}

static int on_connection_closed(void *lane, curl_socket_t fd)
{
    http_socket *entry = find_socket(lane, fd);
    if (entry)
        forget_socket(entry);
    return close(fd);
}

/* A connection stays watched between its requests, which saves two system calls on each. */
static int on_interest(CURL *easy, curl_socket_t fd, int what, void *context, void *unused)
{
    (void)unused;
    http_lane *lane = context;
    http_socket *entry = obtain_socket(lane, fd);
    if (what == CURL_POLL_REMOVE) {
        entry->user = NULL;
        set_batch(entry, 0);
        if (!entry->is_connection)
            forget_socket(entry);
        return 0;
    }
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &entry->user);
    s3_poller_set(lane->client->poller, &entry->watch,
                  (what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0));
    return 0;
}

static int on_timer(CURLM *multi, long timeout_ms, void *context)
{
    (void)multi;
    http_lane *lane = context;
    if (timeout_ms <= 0)
        lane->due_ns = timeout_ms == 0 ? 0 : NEVER;
    else
        lane->due_ns = lane->client->settings->now() + (uint64_t)timeout_ms * SBK_MILLISECOND;
    return 0;
}

static void enter_waiting(http_transfer *transfer, http_state state, uint64_t due_ns)
{
    http_client *client = transfer->lane->client;
    transfer->state = state;
    transfer->due_ns = due_ns;
    transfer->next_waiting = client->waiting;
    client->waiting = transfer;
}

static void finish(http_transfer *transfer, CURLcode code)
{
    http_transfer_conclude(transfer, code);
    curl_multi_remove_handle(transfer->lane->multi, transfer->easy);
    enter_waiting(transfer, HTTP_FINISHED, 0);
}

static void drive(http_lane *lane, curl_socket_t fd, int events)
{
    int count;
    curl_multi_socket_action(lane->multi, fd, events, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(lane->multi, &count));) {
        http_transfer *transfer;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        finish(transfer, message->data.result);
    }
}

static void on_ready(s3_watch *watch, int events)
{
    http_socket *entry = (http_socket *)watch;
    if (!entry->user) {
        /* The server closed an idle connection. libcurl finds that out when it next wants one. */
        s3_poller_set(entry->lane->client->poller, watch, 0);
        return;
    }
    entry->user->heard = true;
    drive(entry->lane, watch->fd,
          (events & (POLLIN | POLLERR) ? CURL_CSELECT_IN : 0) |
              (events & POLLOUT ? CURL_CSELECT_OUT : 0));
    if (entry->user)
        set_batch(entry, http_transfer_batch_bytes(entry->user));
}

static void run_timers(http_lane *lane)
{
    drive(lane, CURL_SOCKET_TIMEOUT, 0);
    /* By libcurl's clock it may have been too early, and then it does not name the time again. */
    long timeout_ms = -1;
    curl_multi_timeout(lane->multi, &timeout_ms);
    on_timer(lane->multi, timeout_ms, lane);
}

static void end_silent_transfers(const http_lane *lane, uint64_t now)
{
    /* A slow server is not a silent one. */
    for (http_socket *entry = lane->sockets; entry; entry = entry->next)
        if (entry->user && !entry->user->heard)
            set_batch(entry, 0);
    for (size_t i = 0; i < lane->count; i++) {
        http_transfer *transfer = lane->transfers[i];
        if (transfer->state != HTTP_RUNNING)
            continue;
        if (transfer->heard && !(transfer->request.bounded && transfer->heard_ns))
            transfer->heard_ns = now;
        transfer->heard = false;
        const uint64_t patience_ns = http_transfer_patience_ns(transfer);
        if (patience_ns && now - transfer->heard_ns >= patience_ns)
            finish(transfer, CURLE_OPERATION_TIMEDOUT);
    }
}

/* Handlers change the list, so each search starts again; finished transfers are at its front. */
static http_transfer *take_due(http_client *client, uint64_t now)
{
    for (http_transfer **link = &client->waiting; *link; link = &(*link)->next_waiting) {
        http_transfer *transfer = *link;
        if (transfer->due_ns < now) {
            *link = transfer->next_waiting;
            return transfer;
        }
    }
    return NULL;
}

static uint64_t next_due_ns(const http_client *client)
{
    uint64_t due_ns = client->silence_check_ns;
    for (const http_lane *lane = client->lanes; lane; lane = lane->next)
        due_ns = SBK_MIN(due_ns, lane->due_ns);
    for (const http_transfer *each = client->waiting; each && due_ns; each = each->next_waiting)
        due_ns = SBK_MIN(due_ns, each->due_ns);
    return due_ns;
}

void http_wait(http_client *client, uint64_t timeout_ns)
{
    const uint64_t due_ns = next_due_ns(client);
    uint64_t now = client->settings->now();
    s3_poller_wait(client->poller, due_ns > now ? SBK_MIN(timeout_ns, due_ns - now) : 0, on_ready);

    now = client->settings->now();
    const bool check_silence = now >= client->silence_check_ns;
    if (check_silence)
        client->silence_check_ns = now + SILENCE_CHECK_NS;
    for (http_lane *lane = client->lanes; lane; lane = lane->next) {
        if (lane->due_ns <= now)
            run_timers(lane);
        if (check_silence)
            end_silent_transfers(lane, now);
    }
    for (http_transfer *transfer; (transfer = take_due(client, now));) {
        const bool slept = transfer->state == HTTP_SLEEPING;
        transfer->state = HTTP_IDLE;
        if (slept)
            transfer->handlers->wake(transfer->context);
        else
            transfer->handlers->done(transfer->context, &transfer->result);
    }
}

void http_start(http_transfer *transfer, const http_request *request)
{
    http_lane *lane = transfer->lane;
    if (http_transfer_prepare(transfer, request)) {
        curl_easy_setopt(transfer->easy, CURLOPT_PRIVATE, transfer);
        curl_easy_setopt(transfer->easy, CURLOPT_SOCKOPTFUNCTION, on_connection_opened);
        curl_easy_setopt(transfer->easy, CURLOPT_SOCKOPTDATA, lane);
        curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETFUNCTION, on_connection_closed);
        curl_easy_setopt(transfer->easy, CURLOPT_CLOSESOCKETDATA, lane);
    }
    transfer->state = HTTP_RUNNING;
    transfer->heard = true;
    transfer->heard_ns = 0;
    if (curl_multi_add_handle(lane->multi, transfer->easy) == CURLM_OK)
        drive(lane, CURL_SOCKET_TIMEOUT, 0);
    else
        finish(transfer, CURLE_OUT_OF_MEMORY);
}

void http_sleep(http_transfer *transfer, uint64_t delay_ns)
{
    enter_waiting(transfer, HTTP_SLEEPING, transfer->settings->now() + delay_ns);
}

void http_abandon(http_transfer *transfer)
{
    if (transfer->state == HTTP_RUNNING) {
        curl_multi_remove_handle(transfer->lane->multi, transfer->easy);
    } else if (transfer->state != HTTP_IDLE) {
        http_transfer **link = &transfer->lane->client->waiting;
        while (*link != transfer)
            link = &(*link)->next_waiting;
        *link = transfer->next_waiting;
    }
    transfer->state = HTTP_IDLE;
}

static http_lane *add_lane(http_client *client)
{
    CURLM *multi = curl_multi_init();
    if (!multi)
        return NULL;
    http_lane *lane = sbk_alloc(1, sizeof *lane);
    *lane = (http_lane){client, multi, NEVER, .next = client->lanes};
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_interest);
    curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, lane);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(multi, CURLMOPT_TIMERDATA, lane);
    curl_multi_setopt(multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
    /* Left to itself libcurl would close connections during a lull. */
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 2L * LANE_WIDTH);
    return client->lanes = lane;
}

http_transfer *http_transfer_new(http_client *client, const http_handlers *handlers, void *context)
{
    http_lane *lane = client->lanes;
    if (!lane || lane->count == LANE_WIDTH)
        lane = add_lane(client);
    CURL *easy = lane ? curl_easy_init() : NULL;
    if (!easy)
        return NULL;
    http_transfer *transfer = sbk_alloc(1, sizeof *transfer);
    *transfer = (http_transfer){client->settings, handlers, context, lane, .easy = easy};
    return lane->transfers[lane->count++] = transfer;
}

int http_start_library(sbk_error *error)
{
    const CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    return code ? sbk_fail(error, "cannot start libcurl: %s", curl_easy_strerror(code)) : 0;
}

http_client *http_client_new(const http_settings *settings, sbk_error *error)
{
    s3_poller *poller = s3_poller_new();
    if (!poller) {
        sbk_fail_errno(error, errno, "cannot wait for connections");
        return NULL;
    }
    http_client *client = sbk_alloc(1, sizeof *client);
    *client = (http_client){settings, poller};
    return client;
}

static void free_lane(http_lane *lane)
{
    for (size_t i = 0; i < lane->count; i++) {
        http_abandon(lane->transfers[i]);
        curl_easy_cleanup(lane->transfers[i]->easy);
        free(lane->transfers[i]->origin);
        free(lane->transfers[i]);
    }
    curl_multi_cleanup(lane->multi);
    for (http_socket *next; lane->sockets; lane->sockets = next) {
        next = lane->sockets->next;
        free(lane->sockets);
    }
    free(lane);
}

void http_client_free(http_client *client)
{
    for (http_lane *next; client->lanes; client->lanes = next) {
        next = client->lanes->next;
        free_lane(client->lanes);
    }
    s3_poller_free(client->poller);
    free(client);
}
