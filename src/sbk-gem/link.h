/*
 * The way to one host: a remote `sh` with its three standard streams, over either transport. No
 * call blocks. The only command ever sent is "sh", so no login shell or wrapper can misquote it.
 */
#ifndef GEM_LINK_H
#define GEM_LINK_H

#include <poll.h>

#include "base/buffer.h"
#include "cli/gem.h"
#include "nodes.h"

#define GEM_LINK_FDS 3
#define GEM_READ_SIZE 65536
#define GEM_TICK_NS UINT64_C(100000000)

typedef enum gem_link_state {
    GEM_LINK_IDLE, /* no shell runs: none was started yet, or the last one has ended */
    GEM_LINK_BUSY,
    GEM_LINK_BROKEN
} gem_link_state;

/* When a link wants its next turn. Every link also gets one at least each GEM_TICK_NS. */
typedef enum gem_haste {
    GEM_WHEN_READY, /* when a watched descriptor is */
    GEM_SOON,
    GEM_AT_ONCE
} gem_haste;

typedef struct gem_transport gem_transport;

/* A transport's own structure begins with this one. */
typedef struct gem_link {
    const gem_transport *transport;
    const gem_address *address;
    const sbk_gem_options *options;
    gem_link_state state;
    sbk_buffer input;          /* for the shell; the transport drops what it has sent */
    bool input_ends;           /* send end of file after it */
    sbk_buffer output, errors; /* from the shell; the caller drops what it has used */
    bool paused;               /* leave the output unread for now */
    const char *awaited;       /* what a silent host owes, as in "no answer to the login" */
    bool turned_away;          /* the server hung up before it spoke, as a busy sshd does */
    sbk_error ending;          /* how the last shell ended, or why the link broke */
} gem_link;

struct gem_transport {
    size_t link_size;
    /* Checks the options, before the first link. May be NULL. */
    int (*set_up)(const sbk_gem_options *options, sbk_error *error);
    /* Starts a shell on an idle link, logging in first if need be. */
    void (*start)(gem_link *link);
    /* Sets those of the GEM_LINK_FDS entries that it waits for. */
    void (*watch)(const gem_link *link, struct pollfd *fds);
    /* Does a bounded part of what can be done now on a busy link. */
    gem_haste (*advance)(gem_link *link);
    void (*close)(gem_link *link);
};

extern const gem_transport gem_rsh_transport, gem_ssh_transport;

gem_link *gem_link_create(const gem_transport *transport, const gem_address *address,
                          const sbk_gem_options *options);
/* Starts a shell on an idle link and queues `script` for it. */
void gem_link_run(gem_link *link, const char *script);
void gem_link_destroy(gem_link *link);

#endif
