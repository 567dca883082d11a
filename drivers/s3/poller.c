#include "s3/poller.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

/* Rounded down: a late return would make a paced run miss its schedule. */
static int whole_ms(uint64_t ns)
{
    return (int)SBK_MIN(ns / SBK_MILLISECOND, 1000);
}

#ifdef SBK_LINUX
#include <sys/epoll.h>

struct s3_poller {
    int fd;
};

s3_poller *s3_poller_new(void)
{
    const int fd = epoll_create1(EPOLL_CLOEXEC);
    if (fd < 0)
        return NULL;
    s3_poller *poller = sbk_alloc(1, sizeof *poller);
    poller->fd = fd;
    return poller;
}

void s3_poller_free(s3_poller *poller)
{
    close(poller->fd);
    free(poller);
}

void s3_poller_set(s3_poller *poller, s3_watch *watch, int events)
{
    if (events == watch->events)
        return;
    struct epoll_event event = {.data.ptr = watch};
    event.events = (events & POLLIN ? EPOLLIN : 0U) | (events & POLLOUT ? EPOLLOUT : 0U);
    const int change = !events ? EPOLL_CTL_DEL : watch->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    epoll_ctl(poller->fd, change, watch->fd, &event);
    watch->events = events;
}

void s3_poller_wait(s3_poller *poller, uint64_t timeout_ns, void (*ready)(s3_watch *, int))
{
    if (timeout_ns > 0 && timeout_ns < SBK_MILLISECOND) {
        const struct timespec timeout = sbk_timespec(timeout_ns);
        if (ppoll(&(struct pollfd){poller->fd, POLLIN}, 1, &timeout, NULL) <= 0)
            return;
    }
    struct epoll_event found[64];
    const int count = epoll_wait(poller->fd, found, SBK_COUNT_OF(found), whole_ms(timeout_ns));
    for (int i = 0; i < count; i++) {
        const uint32_t events = found[i].events;
        ready(found[i].data.ptr, (events & (EPOLLIN | EPOLLHUP) ? POLLIN : 0) |
                                     (events & EPOLLOUT ? POLLOUT : 0) |
                                     (events & EPOLLERR ? POLLERR : 0));
    }
}

#else

#define SHORT_NAP_NS (20 * SBK_MICROSECOND)

/* A watch keeps its place for good; poll skips the negative descriptor of one that is unused. */
struct s3_poller {
    struct pollfd *fds;
    s3_watch **watches;
    size_t count;
};

s3_poller *s3_poller_new(void)
{
    return sbk_alloc(1, sizeof(s3_poller));
}

void s3_poller_free(s3_poller *poller)
{
    free(poller->fds);
    free(poller->watches);
    free(poller);
}

void s3_poller_set(s3_poller *poller, s3_watch *watch, int events)
{
    if (!watch->position) {
        watch->position = ++poller->count;
        poller->fds = sbk_resize(poller->fds, poller->count, sizeof *poller->fds);
        poller->watches = sbk_resize(poller->watches, poller->count, sizeof(s3_watch *));
        poller->watches[poller->count - 1] = watch;
    }
    poller->fds[watch->position - 1] = (struct pollfd){events ? watch->fd : -1, (short)events};
    watch->events = events;
}

void s3_poller_wait(s3_poller *poller, uint64_t timeout_ns, void (*ready)(s3_watch *, int))
{
    if (poll(poller->fds, (nfds_t)poller->count, whole_ms(timeout_ns)) <= 0) {
        if (timeout_ns > 0 && timeout_ns < SBK_MILLISECOND)
            sbk_sleep_ns(SBK_MIN(timeout_ns, SHORT_NAP_NS));
        return;
    }
    for (size_t i = 0; i < poller->count; i++) {
        const int events = poller->fds[i].revents;
        if (events)
            ready(poller->watches[i], (events & POLLHUP ? POLLIN : 0) | events);
    }
}

#endif
