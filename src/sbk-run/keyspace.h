/* Finds how many keys an earlier run left, without listing them. */
#ifndef SBK_KEYSPACE_H
#define SBK_KEYSPACE_H

#include <stdbool.h>
#include <stdint.h>

#include <sbk/error.h>

typedef struct sbk_prober {
    int (*probe)(void *worker, uint64_t index, sbk_error *error);
    void *worker;
} sbk_prober;

typedef struct sbk_keyspace {
    uint64_t count; /* keys 0 to count - 1 can be read */
    uint64_t top;   /* more than `count` if keys with gaps between them follow */
} sbk_keyspace;

/*
 * `expected` is how many keys the run means to read, or 0. If the last of those exists, gaps below
 * it are lost data, which the run must meet rather than steer around.
 */
int sbk_keyspace_find(const sbk_prober *prober, uint64_t expected, sbk_keyspace *found,
                      sbk_error *error);

#endif
