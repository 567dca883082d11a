/* The existing objects that this node works on. */
#ifndef S3_CATALOG_H
#define S3_CATALOG_H

#include <pthread.h>
#include <stdatomic.h>

#include "s3/keys.h"

typedef struct s3_object {
    size_t name_at;        /* in `names`: the key and then the version, each with its NUL */
    _Atomic uint64_t size; /* an update changes it */
} s3_object;

/* Needed only when deletes run beside other operations on the same objects. */
typedef struct s3_claims {
    pthread_mutex_t lock;
    uint32_t *live, live_count; /* the objects that no delete has claimed */
    uint32_t *users;            /* for each object, the other operations in flight */
} s3_claims;

/* A zeroed one is empty. */
typedef struct s3_catalog {
    s3_object *objects;
    size_t count, capacity;
    size_t ranged_count; /* this many at the front are long enough for range-get */
    sbk_buffer names;
    bool truncated;
    bool shared;                     /* some objects fell to other nodes */
    char *spare_key, *spare_version; /* the largest of those, while this node has none */
    uint64_t spare_size;
    s3_claims *claims;
} s3_catalog;

bool s3_falls_to_this_node(const s3_layout *layout, const char *key);
/* Adds the object if it falls to this node. Returns false once the catalog is full. */
bool s3_catalog_offer(s3_catalog *catalog, const s3_layout *layout, const char *key,
                      const char *version, uint64_t size);
/* Gives a catalog that is still empty one of the objects that fell to other nodes. */
void s3_catalog_borrow(s3_catalog *catalog);
/* Moves the objects longer than `offset` to the front, and counts them. */
void s3_catalog_find_ranged(s3_catalog *catalog, uint64_t offset);
void s3_catalog_start_claims(s3_catalog *catalog);
void s3_catalog_free(s3_catalog *catalog);

const char *s3_object_key(const s3_catalog *catalog, const s3_object *object);
const char *s3_object_version(const s3_catalog *catalog, const s3_object *object); /* or NULL */

/* The object for the engine's index, or NULL if deletes have left none. Thread-safe. */
s3_object *s3_catalog_take(s3_catalog *catalog, s3_op op, uint64_t index);
/* Follows each take, except a delete's. Returns whether a delete claimed the object meanwhile. */
bool s3_catalog_release(s3_catalog *catalog, const s3_object *object);

#endif
