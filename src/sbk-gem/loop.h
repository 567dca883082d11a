/* The one place where sbk-gem waits. */
#ifndef GEM_LOOP_H
#define GEM_LOOP_H

#include "node.h"

typedef struct gem_loop {
    gem_node *nodes;
    size_t count;
    struct pollfd *fds;
    gem_node **owners;
    uint64_t ticked_ns;
} gem_loop;

#define GEM_OWN_FDS 3

void gem_loop_init(gem_loop *loop, gem_node *nodes, size_t count);
/*
 * Waits for a link, for one of the caller's own descriptors (those below 0 are skipped) or until
 * `due_ns`, and then gives each link that wants it a turn.
 */
void gem_loop_turn(gem_loop *loop, const struct pollfd own[GEM_OWN_FDS], uint64_t due_ns);
void gem_loop_free(gem_loop *loop);

#endif
