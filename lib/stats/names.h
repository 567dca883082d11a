/* A set of strings, each stored once and numbered from 0. A zeroed one is empty. */
#ifndef SBK_NAMES_H
#define SBK_NAMES_H

#include <stddef.h>

typedef struct sbk_names {
    char **items; /* by number; each string stays where it is */
    size_t count, capacity;
    size_t *slots; /* a hash table of numbers plus one */
    size_t slot_count;
} sbk_names;

/* A new name gets the next number. */
size_t sbk_names_number(sbk_names *names, const char *name);
/* The stored copy, so that equal strings have equal addresses. */
const char *sbk_names_keep(sbk_names *names, const char *name);
void sbk_names_free(sbk_names *names);

#endif
