/* The names of the items that a driver has listed, numbered in the order in which they came. */
#ifndef SBK_CATALOG_H
#define SBK_CATALOG_H

#include <stdatomic.h>

#include <sbk/driver.h>

#include "base/buffer.h"

/* A zeroed one is empty. */
typedef struct sbk_catalog {
    struct sbk_catalog_entry {
        size_t name_at;        /* in `names`: the name and then the version, each with its NUL */
        _Atomic uint64_t size; /* an update changes it */
    } * entries;
    size_t count, capacity;
    sbk_buffer names;
} sbk_catalog;

void sbk_catalog_add(sbk_catalog *catalog, const sbk_item *item);
/* Gives the request the name, version and size of an entry. */
void sbk_catalog_name(const sbk_catalog *catalog, uint64_t number, sbk_request *request);
static inline void sbk_catalog_resize(sbk_catalog *catalog, uint64_t number, uint64_t size)
{
    atomic_store_explicit(&catalog->entries[number].size, size, memory_order_relaxed);
}

/* The node that a name falls to where nodes keep to shares: Java's String.hashCode, modulo. */
uint32_t sbk_catalog_node_of(const char *name, uint32_t nodes);

#endif
