/* One connection, its channels and its errors. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "rabbitmq/rabbitmq.h"

#define SYSTEM_CERTIFICATES "/etc/ssl/certs/ca-certificates.crt"
#define FAREWELL_MS 3000

static struct timeval timeval_of(uint64_t ns)
{
    const struct timespec exact = sbk_timespec(ns);
    return (struct timeval){exact.tv_sec, (suseconds_t)(exact.tv_nsec / 1000)};
}

sbk_status rabbit_check(rabbit_link *self, int code, const char *doing)
{
    if (code == AMQP_STATUS_OK)
        return SBK_OK;
    if (code == AMQP_STATUS_TIMEOUT || (code == AMQP_STATUS_SOCKET_ERROR && errno == ETIMEDOUT))
        return sbk_link_stalled(&self->link);
    return sbk_session_lose(&self->link.session, "connection", "cannot %s: %s", doing,
                            amqp_error_string2(code));
}

/* The three methods by which a server gives up all begin with a code and a text. */
static sbk_status explain_refusal(rabbit_link *self, amqp_method_t method, const char *doing)
{
    const amqp_channel_close_t *reason = method.decoded;
    char cause[16];
    snprintf(cause, sizeof cause, "AMQP %u", reason->reply_code);
    return sbk_session_lose(&self->link.session, cause, "cannot %s: %.*s", doing,
                            (int)reason->reply_text.len, (const char *)reason->reply_text.bytes);
}

static sbk_status check_given_reply(rabbit_link *self, amqp_rpc_reply_t reply, const char *doing)
{
    if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION)
        return explain_refusal(self, reply.reply, doing);
    return rabbit_check(
        self, reply.reply_type == AMQP_RESPONSE_NORMAL ? AMQP_STATUS_OK : reply.library_error,
        doing);
}

sbk_status rabbit_check_reply(rabbit_link *self, const char *doing)
{
    return check_given_reply(self, amqp_get_rpc_reply(self->connection), doing);
}

sbk_status rabbit_open_channel(rabbit_link *self, amqp_channel_t channel)
{
    amqp_channel_open(self->connection, channel);
    return rabbit_check_reply(self, "open a channel");
}

sbk_status rabbit_close_channel(rabbit_link *self, amqp_channel_t channel)
{
    return check_given_reply(
        self, amqp_channel_close(self->connection, channel, AMQP_REPLY_SUCCESS), "close a channel");
}

bool rabbit_was_refused(rabbit_link *self, amqp_channel_t channel, uint16_t code)
{
    const amqp_rpc_reply_t reply = amqp_get_rpc_reply(self->connection);
    if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION ||
        reply.reply.id != AMQP_CHANNEL_CLOSE_METHOD ||
        ((amqp_channel_close_t *)reply.reply.decoded)->reply_code != code)
        return false;
    amqp_send_method(self->connection, channel, AMQP_CHANNEL_CLOSE_OK_METHOD,
                     &(amqp_channel_close_ok_t){0});
    return true;
}

sbk_status rabbit_check_found(rabbit_link *self, const char *doing)
{
    if (!rabbit_was_refused(self, CHANNEL, AMQP_NOT_FOUND))
        return rabbit_check_reply(self, doing);
    return rabbit_open_channel(self, CHANNEL) == SBK_OK ? SBK_MISSING : SBK_FAILED;
}

sbk_status rabbit_next_frame(rabbit_link *self, amqp_frame_t *frame, uint64_t timeout_ns)
{
    amqp_maybe_release_buffers(self->connection);
    struct timeval timeout = timeval_of(timeout_ns);
    const char *doing = self->link.session.writes ? "publish" : "receive";
    const int code = amqp_simple_wait_frame_noblock(self->connection, frame, &timeout);
    if (code != AMQP_STATUS_OK)
        return code == AMQP_STATUS_TIMEOUT ? SBK_EMPTY : rabbit_check(self, code, doing);
    if (frame->frame_type != AMQP_FRAME_METHOD)
        return SBK_OK;
    switch (frame->payload.method.id) {
    case AMQP_CONNECTION_CLOSE_METHOD:
    case AMQP_CHANNEL_CLOSE_METHOD:
    case AMQP_BASIC_RETURN_METHOD:
        return explain_refusal(self, frame->payload.method, doing);
    default:
        return SBK_OK;
    }
}

static amqp_socket_t *new_tls_socket(rabbit_link *self)
{
    const sbk_broker *broker = &rabbit_store_of(self)->broker;
    amqp_socket_t *tls = amqp_ssl_socket_new(self->connection);
    if (!tls)
        return NULL;
    amqp_ssl_socket_set_verify_peer(tls, !broker->insecure);
    amqp_ssl_socket_set_verify_hostname(tls, !broker->insecure);
    const char *trusted = broker->cacert ? broker->cacert : SYSTEM_CERTIFICATES;
    if ((!broker->insecure && amqp_ssl_socket_set_cacert(tls, trusted) != AMQP_STATUS_OK) ||
        (broker->cert && amqp_ssl_socket_set_key(tls, broker->cert, broker->key) != AMQP_STATUS_OK))
        return NULL;
    return tls;
}

static const char *first_of(const char *option, const char *in_url, const char *fallback)
{
    return option ? option : in_url && *in_url ? in_url : fallback;
}

sbk_status rabbit_connect(rabbit_link *self)
{
    const rabbit_store *store = rabbit_store_of(self);
    self->connection = amqp_new_connection();
    amqp_socket_t *wire =
        store->broker.tls ? new_tls_socket(self) : amqp_tcp_socket_new(self->connection);
    if (!wire)
        return sbk_session_lose(&self->link.session, "tls",
                                "cannot load the certificates: check -cacert, -cert and -key");
    const int stall_ms = sbk_store_stall(&store->broker.store, SBK_MILLISECOND);
    struct timeval stall = timeval_of((uint64_t)stall_ms * SBK_MILLISECOND);
    amqp_set_handshake_timeout(self->connection, &stall);
    amqp_set_rpc_timeout(self->connection, &stall);
    if (rabbit_check(self, amqp_socket_open_noblock(wire, store->url.host, store->url.port, &stall),
                     "connect") != SBK_OK)
        return SBK_FAILED;
#if defined(SBK_LINUX) && defined(TCP_USER_TIMEOUT)
    /* The library has no timeout for sending to a server that has stopped reading. */
    setsockopt(amqp_get_sockfd(self->connection), IPPROTO_TCP, TCP_USER_TIMEOUT, &stall_ms,
               sizeof stall_ms);
#endif
    /* No heartbeats: a paced worker may sleep for longer than any interval. */
    const amqp_rpc_reply_t reply = amqp_login(
        self->connection, first_of(store->vhost, store->url.path, "/"), 0, (int)store->frame_max, 0,
        AMQP_SASL_METHOD_PLAIN, first_of(store->broker.user, store->url.user, "guest"),
        first_of(store->broker.password, store->url.password, "guest"));
    return check_given_reply(self, reply, "log in") == SBK_OK ? rabbit_open_channel(self, CHANNEL)
                                                              : SBK_FAILED;
}

void rabbit_hurry(rabbit_link *self)
{
    const int stall_ms = sbk_store_stall(self->link.session.store, SBK_MILLISECOND);
    struct timeval limit = timeval_of((uint64_t)SBK_MIN(stall_ms, FAREWELL_MS) * SBK_MILLISECOND);
    amqp_set_rpc_timeout(self->connection, &limit);
}

/* Closing the channel first makes sure that the server has applied the last acknowledgements. */
void rabbit_disconnect(rabbit_link *self)
{
    if (!self->connection)
        return;
    rabbit_hurry(self);
    if (!self->link.session.lost &&
        amqp_channel_close(self->connection, CHANNEL, AMQP_REPLY_SUCCESS).reply_type ==
            AMQP_RESPONSE_NORMAL)
        amqp_connection_close(self->connection, AMQP_REPLY_SUCCESS);
    amqp_destroy_connection(self->connection);
    self->connection = NULL;
    self->claiming = false;
}

void rabbit_hold_output(rabbit_link *self, bool hold)
{
#if defined(SBK_LINUX) && defined(TCP_CORK)
    if (hold != self->holding)
        setsockopt(amqp_get_sockfd(self->connection), IPPROTO_TCP, TCP_CORK, &(int){hold},
                   sizeof(int));
#endif
    self->holding = hold;
}
