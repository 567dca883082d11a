#include "endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/aggregate.h"
#include "net/address.h"

#define LOOPBACK_NETWORK 127
#define BACKLOG 4096

int agg_endpoint_parse(agg_endpoint *endpoint, const char *text, bool listening, sbk_error *error)
{
    char *copy = sbk_strdup(text), *rest = sbk_text_trim(copy);
    const bool is_port = *rest && !rest[strspn(rest, "0123456789")];
    const char *port_text = is_port ? rest : sbk_address_cut_port(&rest);
    const char *host = is_port ? "127.0.0.1" : rest;
    uint64_t port = 0;
    int result = 0;
    if (!*host || strlen(host) >= sizeof endpoint->host || strpbrk(host, "/[]* "))
        result = sbk_fail(error, "'%s' has no host name or address%s", text,
                          listening ? "; 0.0.0.0 stands for all of this host's" : "");
    else if (!sbk_parse_count(port_text ? port_text : SBK_AGGREGATE_PORT, &port) ||
             port > UINT16_MAX || (port == 0 && !listening))
        result = sbk_fail(error, "the port of '%s' is not a number from 1 to 65535", text);
    sbk_text_copy(endpoint->host, sizeof endpoint->host, host);
    endpoint->port = (uint16_t)port;
    free(copy);
    return result;
}

agg_endpoint_text agg_endpoint_show(const agg_endpoint *endpoint)
{
    agg_endpoint_text shown;
    snprintf(shown.text, sizeof shown.text, strchr(endpoint->host, ':') ? "[%s]:%u" : "%s:%u",
             endpoint->host, endpoint->port);
    return shown;
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

static in_port_t *port_of(struct sockaddr *address)
{
    return address->sa_family == AF_INET6 ? &((struct sockaddr_in6 *)address)->sin6_port
                                          : &((struct sockaddr_in *)address)->sin_port;
}

/* Returns 0 or an errno value. */
static int listen_on(agg_sockets *sockets, const struct addrinfo *address, uint16_t *port)
{
    const int fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (fd < 0)
        return errno;
    socklen_t size = address->ai_addrlen;
    *port_of(address->ai_addr) = htons(*port);
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) < 0 || sbk_set_nonblocking(fd) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, address->ai_addr, size) < 0 || listen(fd, BACKLOG) < 0 ||
        getsockname(fd, address->ai_addr, &size) < 0) {
        const int code = errno;
        close(fd);
        return code;
    }
    *port = ntohs(*port_of(address->ai_addr));
    sockets->fds[sockets->count++] = fd;
    return 0;
}

static int listen_on_all(agg_sockets *sockets, const struct addrinfo *addresses,
                         agg_endpoint *endpoint, sbk_error *error)
{
    int code = 0;
    /* A name may have addresses that this host lacks, or the same one twice. */
    for (const struct addrinfo *each = addresses;
         each && sockets->count < AGG_MAX_SOCKETS && (sockets->count > 0 || code != EADDRINUSE);
         each = each->ai_next)
        code = listen_on(sockets, each, &endpoint->port);
    if (sockets->count > 0)
        return SBK_EXIT_OK;
    sbk_fail_errno(error, code, "cannot listen on %s", agg_endpoint_show(endpoint).text);
    return SBK_EXIT_FAILED;
}

int agg_sockets_open(agg_sockets *sockets, agg_endpoint *endpoint, bool has_key, sbk_error *error)
{
    struct addrinfo *addresses;
    const int code = getaddrinfo(endpoint->host, NULL,
                                 &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code != 0) {
        sbk_fail(error, "cannot listen on %s: %s", endpoint->host, gai_strerror(code));
        return SBK_EXIT_FAILED;
    }
    bool allowed = true;
    for (const struct addrinfo *each = addresses; each; each = each->ai_next)
        allowed &= has_key || is_loopback(each->ai_addr);
    if (!allowed)
        sbk_fail(error,
                 "other hosts can reach %s, so listening there needs -keyfile FILE; "
                 "'openssl rand -hex 32 >FILE' makes a key",
                 endpoint->host);
    const int status =
        allowed ? listen_on_all(sockets, addresses, endpoint, error) : SBK_EXIT_USAGE;
    freeaddrinfo(addresses);
    return status;
}

int agg_sockets_accept(int listening_fd, agg_endpoint *peer)
{
    struct sockaddr_storage storage;
    memset(&storage, 0, sizeof storage);
    struct sockaddr *address = (struct sockaddr *)&storage;
    socklen_t size = sizeof storage;
    const int fd = accept(listening_fd, address, &size);
    if (fd < 0)
        return -1;
    sbk_set_nonblocking(fd);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    *peer = (agg_endpoint){"unknown", ntohs(*port_of(address))};
    getnameinfo(address, size, peer->host, sizeof peer->host, NULL, 0, NI_NUMERICHOST);
    return fd;
}

void agg_sockets_close(agg_sockets *sockets)
{
    while (sockets->count > 0)
        close(sockets->fds[--sockets->count]);
}
