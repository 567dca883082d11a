/*
 * The descriptions of a database's data sets are documents in one side collection, which exists
 * while it has any: {_id: "COLLECTION:DATASET", sbk_describes: COLLECTION, text: TEXT}. Where that
 * collection holds other documents, or is closed to this login, no description is stored.
 */
#include "mongodb/mongodb.h"

#include "base/memory.h"

#define OF "sbk_describes"

static mongoc_collection_t *open_side(const mongo_session *self)
{
    return mongoc_client_get_collection(self->client, mongo_store_of(self)->database,
                                        MONGO_DESCRIPTIONS);
}

/* Destroys the handle, and takes a lack of rights for SBK_MISSING. */
static sbk_status close_side(const mongo_session *self, mongoc_collection_t *side,
                             sbk_status status)
{
    mongoc_collection_destroy(side);
    return status == SBK_FAILED && mongo_is_forbidden(&self->session) ? SBK_MISSING : status;
}

/* Matches the description of a data set, or with NULL of all in the collection. */
static bson_t *filter_for(const mongo_session *self, const char *dataset)
{
    const char *const collection = mongo_store_of(self)->collection;
    bson_t *const filter = BCON_NEW(OF, BCON_UTF8(collection));
    if (dataset) {
        char *const id = sbk_format("%s:%s", collection, dataset);
        BSON_APPEND_UTF8(filter, "_id", id);
        free(id);
    }
    return filter;
}

sbk_status mongo_load_description(sbk_session *session, char *text)
{
    mongo_session *const self = (mongo_session *)session;
    mongoc_collection_t *const side = open_side(self);
    bson_t *const filter = filter_for(self, session->store->job->dataset);
    mongoc_cursor_t *cursor = NULL;
    const bson_t *found = NULL;
    bson_iter_t field;
    sbk_status status = mongo_find_first(self, side, filter, self->find_one, &cursor, &found);
    if (status == SBK_OK && mongo_field(found, "text", &field) && BSON_ITER_HOLDS_UTF8(&field)) {
        const char *const stored = bson_iter_utf8(&field, NULL);
        memcpy(text, stored, strnlen(stored, SBK_DESCRIPTION_BYTES));
    }
    mongoc_cursor_destroy(cursor);
    bson_destroy(filter);
    bool made_by_sbk;
    if (status == SBK_OK)
        status = mongo_find_collection(self, mongo_store_of(self)->collection, &made_by_sbk);
    return close_side(self, side, status);
}

static sbk_status store_document(mongo_session *self, mongoc_collection_t *side, const char *text)
{
    bson_t *const filter = filter_for(self, self->session.store->job->dataset);
    bson_t *const update = BCON_NEW("$set", "{", "text", BCON_UTF8(text), "}");
    bson_error_t error;
    const bool stored =
        mongoc_collection_update_one(side, filter, update, self->upsert, NULL, &error);
    bson_destroy(update);
    bson_destroy(filter);
    const sbk_status status = mongo_judge(self, stored, &error);
    /* Another partition has just stored the first. */
    self->session.transient |= !stored && error.code == MONGO_DUPLICATE_KEY;
    return status;
}

sbk_status mongo_save_description(sbk_session *session, const char *text)
{
    mongo_session *const self = (mongo_session *)session;
    mongoc_collection_t *const side = open_side(self);
    bool made_by_sbk;
    sbk_status status = mongo_find_collection(self, MONGO_DESCRIPTIONS, &made_by_sbk);
    if (status == SBK_MISSING)
        status = mongo_create_collection(self, MONGO_DESCRIPTIONS);
    if (status == SBK_OK)
        status = mongo_find_any(self, side, BCON_NEW(OF, "{", "$exists", BCON_BOOL(false), "}"));
    if (status == SBK_MISSING)
        status = store_document(self, side, text);
    return close_side(self, side, status);
}

sbk_status mongo_forget(mongo_session *self, const char *dataset)
{
    mongoc_collection_t *const side = open_side(self);
    bool made_by_sbk;
    sbk_status status = mongo_find_collection(self, MONGO_DESCRIPTIONS, &made_by_sbk);
    if (status == SBK_OK)
        status = mongo_remove(self, side, filter_for(self, dataset));
    if (status == SBK_OK && made_by_sbk &&
        (status = mongo_find_any(self, side, bson_new())) == SBK_MISSING)
        status = mongo_drop(self, side);
    return close_side(self, side, status);
}
