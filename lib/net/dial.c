#include "net/dial.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/memory.h"

/* How long an address may stay silent while the host has others to try. */
#define ADDRESS_PATIENCE_NS (3 * SBK_SECOND)
#define LOOKUP_STACK_BYTES (512 * 1024)

/* getaddrinfo blocks, so it gets a thread, which may outlast the caller's interest. */
struct sbk_dial {
    atomic_int owners;
    atomic_bool looked_up;
    char *host, port[8];
    int lookup_status;
    struct addrinfo *addresses, *next;
    int wake[2]; /* the thread closes the writing end when it is done */
    int fd, cause;
    uint64_t attempt_ns;
};

static void release(sbk_dial *dial)
{
    if (atomic_fetch_sub(&dial->owners, 1) > 1)
        return;
    if (dial->addresses)
        freeaddrinfo(dial->addresses);
    free(dial->host);
    free(dial);
}

static void *look_up(void *argument)
{
    sbk_dial *dial = argument;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    dial->lookup_status = getaddrinfo(dial->host, dial->port, &hints, &dial->addresses);
    dial->next = dial->addresses;
    atomic_store(&dial->looked_up, true);
    close(dial->wake[1]);
    release(dial);
    return NULL;
}

/* Returns 0 or an errno value. */
static int start_lookup(sbk_dial *dial)
{
    if (sbk_pipe(dial->wake) < 0)
        return errno;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, LOOKUP_STACK_BYTES);
    const int code = pthread_create(&thread, &attributes, look_up, dial);
    pthread_attr_destroy(&attributes);
    if (code)
        close(dial->wake[1]);
    return code;
}

sbk_dial *sbk_dial_start(const char *host, uint16_t port)
{
    sbk_dial *dial = sbk_alloc(1, sizeof *dial);
    dial->host = sbk_strdup(host);
    snprintf(dial->port, sizeof dial->port, "%u", port);
    dial->fd = dial->wake[0] = -1;
    atomic_store(&dial->owners, 2);
    dial->cause = start_lookup(dial);
    if (dial->cause) {
        atomic_store(&dial->owners, 1);
        atomic_store(&dial->looked_up, true);
    }
    return dial;
}

struct pollfd sbk_dial_watch(const sbk_dial *dial)
{
    return dial->fd >= 0 ? (struct pollfd){.fd = dial->fd, .events = POLLOUT}
                         : (struct pollfd){.fd = dial->wake[0], .events = POLLIN};
}

static void abandon_address(sbk_dial *dial, int cause)
{
    if (dial->fd >= 0)
        close(dial->fd);
    dial->fd = -1;
    dial->cause = cause;
}

static void try_next_address(sbk_dial *dial)
{
    const struct addrinfo *address = dial->next;
    dial->next = address->ai_next;
    dial->attempt_ns = sbk_monotonic_ns();
    dial->fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (dial->fd < 0 || fcntl(dial->fd, F_SETFD, FD_CLOEXEC) < 0 ||
        sbk_set_nonblocking(dial->fd) < 0 ||
        setsockopt(dial->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0 ||
        (connect(dial->fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS))
        abandon_address(dial, errno);
}

/* 0 once connected, EINPROGRESS until then, or why the attempt failed. */
static int attempt_status(const sbk_dial *dial)
{
    if (poll(&(struct pollfd){.fd = dial->fd, .events = POLLOUT}, 1, 0) <= 0) {
        const bool overdue = sbk_monotonic_ns() - dial->attempt_ns > ADDRESS_PATIENCE_NS;
        return overdue && dial->next ? ETIMEDOUT : EINPROGRESS;
    }
    int cause = 0;
    socklen_t size = sizeof cause;
    return getsockopt(dial->fd, SOL_SOCKET, SO_ERROR, &cause, &size) < 0 ? errno : cause;
}

int sbk_dial_advance(sbk_dial *dial, sbk_error *error)
{
    if (!atomic_load(&dial->looked_up))
        return SBK_DIAL_PENDING;
    if (dial->lookup_status != 0)
        return sbk_fail(error, "cannot find the host: %s", gai_strerror(dial->lookup_status));
    while (dial->fd >= 0 || dial->next) {
        if (dial->fd < 0) {
            try_next_address(dial);
            continue;
        }
        const int status = attempt_status(dial), fd = dial->fd;
        if (status == EINPROGRESS)
            return SBK_DIAL_PENDING;
        if (status == 0) {
            dial->fd = -1;
            return fd;
        }
        abandon_address(dial, status);
    }
    return sbk_fail_errno(error, dial->cause, "cannot connect to port %s", dial->port);
}

void sbk_dial_free(sbk_dial *dial)
{
    if (!dial)
        return;
    abandon_address(dial, 0);
    if (dial->wake[0] >= 0)
        close(dial->wake[0]);
    release(dial);
}
