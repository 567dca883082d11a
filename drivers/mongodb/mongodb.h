/* The MongoDB driver's own parts. */
#ifndef SBK_MONGODB_H
#define SBK_MONGODB_H

#include <mongoc/mongoc.h>

#include "common/store.h"

typedef struct mongo_store {
    sbk_store store;
    const char *url, *database, *collection, *user, *password, *settings_text;
    mongoc_uri_t *uri;
    bool made_collection; /* it was not there before this run */
} mongo_store;

/* session.c */
extern const sbk_backend mongo_backend;

#endif
