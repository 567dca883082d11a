#include "link.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"

#define CLOSED "the connection was closed"

static ssize_t socket_result(ssize_t moved, sbk_error *error)
{
    if (moved > 0)
        return moved;
    if (moved < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (moved == 0 || errno == EPIPE || errno == ECONNRESET)
        return sbk_fail(error, CLOSED);
    return sbk_fail_errno(error, errno, "the connection failed");
}

#ifdef HAVE_OPENSSL

#include <openssl/err.h>
#include <openssl/ssl.h>

static int tls_open(agg_link *link, const agg_key *key, bool is_server, sbk_error *error)
{
    link->session = agg_key_session(key, is_server);
    if (!link->session || !SSL_set_fd(link->session, link->fd))
        return sbk_fail(error, "OpenSSL cannot start a session");

    link->tls_wants = is_server ? POLLIN : POLLOUT;
    return 0;
}

static ssize_t tls_result(agg_link *link, int moved, sbk_error *error)
{
    const int code = moved > 0 ? SSL_ERROR_NONE : SSL_get_error(link->session, moved);
    const bool shaking_hands = link->tls_wants && !SSL_is_init_finished(link->session);
    ERR_clear_error();
    if (code == SSL_ERROR_NONE || code == SSL_ERROR_WANT_READ || code == SSL_ERROR_WANT_WRITE) {
        link->tls_wants = !shaking_hands ? 0 : code == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
        return SBK_MAX(moved, 0);
    }
    if (shaking_hands)
        return sbk_fail(error, "the TLS handshake failed: the two sides do not have the same key");
    return sbk_fail(error, CLOSED);
}

/* Takes only whole records, since poll knows nothing of bytes that OpenSSL holds back. */
static ssize_t tls_read(agg_link *link, uint8_t *into, size_t size, sbk_error *error)
{
    size_t total = 0;
    ssize_t got = 1;
    while (got > 0 && size - total >= SSL3_RT_MAX_PLAIN_LENGTH) {
        got = tls_result(link, SSL_read(link->session, into + total, SSL3_RT_MAX_PLAIN_LENGTH),
                         error);
        total += (size_t)SBK_MAX(got, 0);
    }
    return total > 0 ? (ssize_t)total : got;
}

static ssize_t tls_write(agg_link *link, const uint8_t *data, size_t size, sbk_error *error)
{
    size_t total = 0;
    ssize_t sent = 1;
    while (sent > 0 && total < size) {
        const int piece = (int)SBK_MIN(size - total, SSL3_RT_MAX_PLAIN_LENGTH);
        sent = tls_result(link, SSL_write(link->session, data + total, piece), error);
        total += (size_t)SBK_MAX(sent, 0);
    }
    return sent < 0 ? sent : (ssize_t)total;
}

#endif

int agg_link_open(agg_link *link, int fd, const agg_key *key, bool is_server, sbk_error *error)
{
    *link = (agg_link){.fd = fd};
#ifdef HAVE_OPENSSL
    if (key)
        return tls_open(link, key, is_server, error);
#endif
    (void)key, (void)is_server, (void)error;
    return 0;
}

void agg_link_close(agg_link *link)
{
#ifdef HAVE_OPENSSL
    SSL_free(link->session);
#endif
    if (link->fd >= 0)
        close(link->fd);
    *link = (agg_link){.fd = -1};
}

int agg_link_events(const agg_link *link, bool reading, bool writing)
{
    return link->tls_wants ? link->tls_wants : (reading ? POLLIN : 0) | (writing ? POLLOUT : 0);
}

ssize_t agg_link_read(agg_link *link, uint8_t *into, size_t size, sbk_error *error)
{
#ifdef HAVE_OPENSSL
    if (link->session)
        return tls_read(link, into, size, error);
#endif
    return socket_result(sbk_read_some(link->fd, into, size), error);
}

ssize_t agg_link_write(agg_link *link, const uint8_t *data, size_t size, sbk_error *error)
{
    if (size == 0)
        return 0;
#ifdef HAVE_OPENSSL
    if (link->session)
        return tls_write(link, data, size, error);
#endif
    return socket_result(write(link->fd, data, size), error);
}
