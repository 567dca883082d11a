/* Waits for many sockets at once: epoll on Linux, poll elsewhere. */
#ifndef S3_POLLER_H
#define S3_POLLER_H

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

/* The caller owns a watch, and keeps it in place until the poller is freed. */
typedef struct s3_watch {
    int fd;
    int events;      /* POLLIN and POLLOUT as last set */
    size_t position; /* the poller's own */
} s3_watch;

typedef struct s3_poller s3_poller;

/* Returns NULL and sets errno on failure. */
s3_poller *s3_poller_new(void);
void s3_poller_free(s3_poller *poller);
/* No events ends the watching. Costs nothing if they are unchanged. */
void s3_poller_set(s3_poller *poller, s3_watch *watch, int events);
/* Calls `ready`, which may change any watch, with POLLIN, POLLOUT and POLLERR. May return early. */
void s3_poller_wait(s3_poller *poller, uint64_t timeout_ns,
                    void (*ready)(s3_watch *watch, int events));

#endif
