/* The MongoDB driver's own parts. */
#ifndef SBK_MONGODB_H
#define SBK_MONGODB_H

#include <mongoc/mongoc.h>

#include "common/store.h"

typedef struct mongo_store {
    sbk_store store;
    const char *url, *database, *collection, *user, *password, *settings_text;
    mongoc_uri_t *uri;
    bson_oid_t owner; /* of this node's claim */
} mongo_store;

/* A document is {_id: KEY, sbk_data: BINARY}. */
#define MONGO_DATA "sbk_data"
#define MONGO_DESCRIPTIONS "sbk-datasets"
#define MONGO_DUPLICATE_KEY 11000

typedef struct mongo_session {
    sbk_session session;
    mongoc_client_t *client;
    mongoc_collection_t *collection;
    bson_t *filter, *document; /* reused by every operation */
    bson_t *upsert, *find_one; /* options */
    unsigned attempts;         /* commands that the operation under way has sent */
    char attempt_cause[32];    /* why the latest of them failed, if it did */
} mongo_session;

static inline mongo_store *mongo_store_of(const mongo_session *self)
{
    return (mongo_store *)self->session.store;
}

/* client.c */
sbk_status mongo_connect(sbk_session *session);
void mongo_disconnect(sbk_session *session);
sbk_status mongo_judge(mongo_session *self, bool succeeded, const bson_error_t *error);
/* Leaves a cursor to destroy, which owns *found. */
sbk_status mongo_find_first(mongo_session *self, mongoc_collection_t *collection,
                            const bson_t *filter, const bson_t *options, mongoc_cursor_t **cursor,
                            const bson_t **found);
/* SBK_OK if a document matches, and SBK_MISSING if none does. Destroys the filter. */
sbk_status mongo_find_any(mongo_session *self, mongoc_collection_t *collection, bson_t *filter);
/* Runs {NAME: 1} in the database admin. The reply is to be destroyed, whatever the outcome. */
sbk_status mongo_ask(mongo_session *self, const char *name, bson_t *reply);
/* Finds a field by its dotted path. */
bool mongo_field(const bson_t *document, const char *path, bson_iter_t *field);
/* SBK_OK also if the collection is not there. */
sbk_status mongo_drop(mongo_session *self, mongoc_collection_t *collection);
/* Destroys the filter. */
sbk_status mongo_remove(mongo_session *self, mongoc_collection_t *collection, bson_t *filter);
/* SBK_MISSING if there is no such collection. */
sbk_status mongo_find_collection(mongo_session *self, const char *name, bool *made_by_sbk);
/* Creates one with SBK's mark: a comment in a validator that is switched off. */
sbk_status mongo_create_collection(mongo_session *self, const char *name);
/* Whether the latest failure was for lack of rights. */
bool mongo_is_forbidden(const sbk_session *session);

/* claim.c */
sbk_status mongo_find_partitions(sbk_session *session);
sbk_status mongo_claim(sbk_session *session);
sbk_status mongo_release(sbk_session *session);
/* SBK_OK if no other run has a claim on the collection; SBK_MISSING if one has. */
sbk_status mongo_is_unused(mongo_session *self);

/* collection.c */
sbk_status mongo_list(sbk_session *session);
sbk_status mongo_prepare(sbk_session *session);
sbk_status mongo_remove_keys(sbk_session *session);

/* description.c */
sbk_status mongo_load_description(sbk_session *session, char *text);
sbk_status mongo_save_description(sbk_session *session, const char *text);
/* Removes the description of a data set, or with NULL of all in the collection. */
sbk_status mongo_forget(mongo_session *self, const char *dataset);

/* facts.c */
sbk_status mongo_give_facts(sbk_session *session);

/* session.c */
extern const sbk_backend mongo_backend;

#endif
