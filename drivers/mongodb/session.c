/* The operations on one document. */
#include "mongodb/mongodb.h"

#include "base/units.h"

static const bson_t *key_filter(mongo_session *self)
{
    const sbk_key *const key = &self->session.key;
    bson_reinit(self->filter);
    bson_append_utf8(self->filter, "_id", -1, key->text, (int)key->size);
    return self->filter;
}

static sbk_status write_document(sbk_session *session, const sbk_request *request)
{
    mongo_session *const self = (mongo_session *)session;
    bson_error_t error;
    self->attempts = 0;
    bson_reinit(self->document);
    bson_append_binary(self->document, MONGO_DATA, -1, BSON_SUBTYPE_BINARY,
                       request->size ? request->buffer : "", (uint32_t)request->size);
    return mongo_judge(self,
                       mongoc_collection_replace_one(self->collection, key_filter(self),
                                                     self->document, self->upsert, NULL, &error),
                       &error);
}

static sbk_status deliver(sbk_session *session, sbk_request *request, const bson_t *document)
{
    bson_iter_t field;
    if (!bson_iter_init_find(&field, document, MONGO_DATA) || !BSON_ITER_HOLDS_BINARY(&field))
        return sbk_session_fail(session, "no data", "the document has no binary field " MONGO_DATA);
    const uint8_t *value = NULL;
    uint32_t size = 0;
    bson_iter_binary(&field, NULL, &size, &value);
    return sbk_session_deliver(session, request, value, size);
}

static sbk_status read_document(sbk_session *session, sbk_request *request)
{
    mongo_session *const self = (mongo_session *)session;
    mongoc_cursor_t *cursor = NULL;
    const bson_t *found = NULL;
    self->attempts = 0;
    sbk_status status =
        mongo_find_first(self, self->collection, key_filter(self), self->find_one, &cursor, &found);
    if (status == SBK_OK)
        status = deliver(session, request, found);
    mongoc_cursor_destroy(cursor);
    return status;
}

static sbk_status probe_document(sbk_session *session, uint64_t *size)
{
    mongo_session *const self = (mongo_session *)session;
    bson_t *const options = bson_copy(self->find_one);
    if (!session->wants_size)
        BCON_APPEND(options, "projection", "{", "_id", BCON_INT32(1), "}");
    mongoc_cursor_t *cursor = NULL;
    const bson_t *found = NULL;
    bson_iter_t field;
    const sbk_status status =
        mongo_find_first(self, self->collection, key_filter(self), options, &cursor, &found);
    if (status == SBK_OK && bson_iter_init_find(&field, found, MONGO_DATA) &&
        BSON_ITER_HOLDS_BINARY(&field)) {
        const uint8_t *value = NULL;
        uint32_t length = 0;
        bson_iter_binary(&field, NULL, &length, &value);
        *size = length;
    }
    mongoc_cursor_destroy(cursor);
    bson_destroy(options);
    return status;
}

/* A write that asks for the journal waits for all earlier ones, even if it changes nothing. */
static sbk_status flush_journal(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    bson_error_t error;
    bson_t *const nothing = BCON_NEW("_id", "{", "$in", "[", "]", "}");
    bson_t *const options = bson_new();
    mongoc_write_concern_t *const concern =
        mongoc_write_concern_copy(mongoc_collection_get_write_concern(self->collection));
    mongoc_write_concern_set_journal(concern, true);
    mongoc_write_concern_append(concern, options);
    self->attempts = 0;
    const bool flushed =
        mongoc_collection_delete_many(self->collection, nothing, options, NULL, &error);
    mongoc_write_concern_destroy(concern);
    bson_destroy(options);
    bson_destroy(nothing);
    return mongo_judge(self, flushed, &error);
}

const sbk_backend mongo_backend = {
    .session_size = sizeof(mongo_session),
    .max_value = 16 * SBK_MIB - SBK_KIB,
    .connect = mongo_connect,
    .disconnect = mongo_disconnect,
    .write = write_document,
    .read = read_document,
    .sync = flush_journal,
    .probe = probe_document,
    .list = mongo_list,
    .load_description = mongo_load_description,
    .save_description = mongo_save_description,
    .prepare = mongo_prepare,
    .give_facts = mongo_give_facts,
    .remove_keys = mongo_remove_keys,
    .things = "documents",
    .claim = mongo_claim,
    .release = mongo_release,
    .find_partitions = mongo_find_partitions,
    .leases = true,
    .shows_use = true,
};
