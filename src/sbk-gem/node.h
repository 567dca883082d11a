/* One client, and what it says on stderr. */
#ifndef GEM_NODE_H
#define GEM_NODE_H

#include "base/pairs.h"
#include "link.h"
#include "merge/merger.h"

typedef enum gem_stage {
    GEM_QUEUED,    /* for its turn to log in */
    GEM_LOOKING,   /* for the bundle */
    GEM_WANTING,   /* the bundle, and awaiting its turn to get it */
    GEM_RECEIVING, /* the bundle */
    GEM_INSTALLED, /* and waiting for that shell to end */
    GEM_BRIEFING,  /* sbk-run is taking its options and files */
    GEM_UP,
    GEM_FAILED
} gem_stage;

typedef struct gem_node {
    const gem_address *address;
    gem_link *link; /* NULL before the login, and after a failure */
    gem_haste haste;
    gem_stage stage;
    sbk_input *input; /* set once all nodes are up */

    /* For the launch. */
    uint64_t progress_ns, retry_ns;
    const sbk_buffer *cargo; /* shared bytes that are being sent, or NULL */
    size_t cargo_queued, unsent;
    unsigned refusals, copies_seen;
    bool logging_in, damaged;
} gem_node;

/* Takes the next whole line off a buffer. Returns NULL if there is none; the caller frees it. */
char *gem_take_line(sbk_buffer *text);
/* Prints the lines that have come, after the node's name. `all` includes an unfinished one. */
void gem_node_show_errors(gem_node *node, const sbk_pairs *secrets, bool all);
/* Why its shell has ended, in one line: its last words, or else the link's. The caller frees it. */
char *gem_node_last_words(gem_node *node, const sbk_pairs *secrets);

#endif
