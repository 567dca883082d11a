/*
 * Which objects of a dataset exist. S3 answers the delete of a missing key with success, so only
 * this can tell a delete from a miss. Any thread may add and take.
 */
#ifndef S3_PRESENCE_H
#define S3_PRESENCE_H

#include <stdatomic.h>

#include "s3/call.h"
#include "s3/keys.h"

/* A zeroed one keeps track of nothing. */
typedef struct s3_presence {
    _Atomic uint32_t *bits;
    uint64_t capacity, listed;
} s3_presence;

/* Lists the dataset. s3_presence_free follows either way. */
int s3_presence_find(s3_presence *presence, s3_call *call, const s3_layout *layout,
                     sbk_error *error);
void s3_presence_free(s3_presence *presence);
void s3_presence_add(s3_presence *presence, uint64_t index);
/* Returns whether the object was there. */
bool s3_presence_take(s3_presence *presence, uint64_t index);

#endif
