/* The list that -nodes gives. */
#ifndef GEM_NODES_H
#define GEM_NODES_H

#include <stdint.h>

#include <sbk/error.h>

#define GEM_MAX_NODES 10000

typedef struct gem_address {
    char *user; /* NULL if the entry names none */
    char *host;
    uint16_t port; /* 0 if the entry names none */
    char *name;    /* in reports and messages; an entry that a job repeats gets #2, #3 and so on */
    size_t first;  /* the position of the first entry with this user, host and port */
    size_t job, place; /* which job it runs, and its position among that job's nodes */
} gem_address;

typedef struct gem_nodes {
    gem_address *items;
    size_t count, capacity;
} gem_nodes;

/* Adds a job's nodes. `user` and `port`, which may be NULL and 0, serve the entries that name none.
 */
int gem_nodes_add(gem_nodes *nodes, size_t job, const char *list, const char *user, uint16_t port,
                  sbk_error *error);
void gem_nodes_free(gem_nodes *nodes);

#endif
