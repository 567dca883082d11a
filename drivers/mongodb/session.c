/* One client and the commands it sends. A document is {_id: KEY, sbk_data: BINARY}. */
#include "mongodb/mongodb.h"

#include "base/units.h"

#define DATA "sbk_data"
#define DELETE_BATCH 20000 /* few enough to be gone well within -stall-seconds */

typedef struct mongo_session {
    sbk_session session;
    mongoc_client_t *client;
    mongoc_collection_t *collection;
    bson_t *filter, *document; /* reused by every operation */
    bson_t *upsert, *find_one; /* options */
} mongo_session;

static sbk_status judge(mongo_session *self, bool succeeded, const bson_error_t *error)
{
    if (succeeded)
        return SBK_OK;
    if (error->domain != MONGOC_ERROR_SERVER && error->domain != MONGOC_ERROR_WRITE_CONCERN)
        return sbk_session_lose(&self->session, "connection", "%s", error->message);
    char cause[32];
    snprintf(cause, sizeof cause, "error %u", (unsigned)error->code);
    return sbk_session_fail(&self->session, cause, "%s", error->message);
}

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
    bson_reinit(self->document);
    bson_append_binary(self->document, DATA, -1, BSON_SUBTYPE_BINARY,
                       request->size ? request->buffer : "", (uint32_t)request->size);
    return judge(self,
                 mongoc_collection_replace_one(self->collection, key_filter(self), self->document,
                                               self->upsert, NULL, &error),
                 &error);
}

/* Leaves a cursor to destroy, which owns *found. */
static sbk_status find_first(mongo_session *self, const bson_t *filter, const bson_t *options,
                             mongoc_cursor_t **cursor, const bson_t **found)
{
    bson_error_t error;
    *cursor = mongoc_collection_find_with_opts(self->collection, filter, options, NULL);
    if (mongoc_cursor_next(*cursor, found))
        return SBK_OK;
    return mongoc_cursor_error(*cursor, &error) ? judge(self, false, &error) : SBK_MISSING;
}

static sbk_status deliver(sbk_session *session, sbk_request *request, const bson_t *document)
{
    bson_iter_t field;
    if (!bson_iter_init_find(&field, document, DATA) || !BSON_ITER_HOLDS_BINARY(&field))
        return sbk_session_fail(session, "no data", "the document has no binary field " DATA);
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
    sbk_status status = find_first(self, key_filter(self), self->find_one, &cursor, &found);
    if (status == SBK_OK)
        status = deliver(session, request, found);
    mongoc_cursor_destroy(cursor);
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
    const bool flushed =
        mongoc_collection_delete_many(self->collection, nothing, options, NULL, &error);
    mongoc_write_concern_destroy(concern);
    bson_destroy(options);
    bson_destroy(nothing);
    return judge(self, flushed, &error);
}

/* The _id after `skip` others in that direction; one that is no short string comes back empty. */
static sbk_status find_id(mongo_session *self, const bson_t *filter, int direction, int skip,
                          sbk_key *id)
{
    bson_t *const options =
        BCON_NEW("sort", "{", "_id", BCON_INT32(direction), "}", "projection", "{", "_id",
                 BCON_INT32(1), "}", "skip", BCON_INT64(skip), "limit", BCON_INT64(1));
    mongoc_cursor_t *cursor = NULL;
    const bson_t *found = NULL;
    bson_iter_t field;
    const sbk_status status = find_first(self, filter, options, &cursor, &found);
    if (status == SBK_OK) {
        const bool is_text =
            bson_iter_init_find(&field, found, "_id") && BSON_ITER_HOLDS_UTF8(&field);
        snprintf(id->text, sizeof id->text, "%s", is_text ? bson_iter_utf8(&field, NULL) : "");
    }
    mongoc_cursor_destroy(cursor);
    bson_destroy(options);
    return status;
}

/* SBK's keys sort together, so any other _id is at an end of the index. SBK_MISSING if empty. */
static sbk_status check_collection(mongo_session *self)
{
    const mongo_store *const store = (mongo_store *)self->session.store;
    bson_reinit(self->filter);
    for (int direction = -1; direction <= 1; direction += 2) {
        sbk_key id;
        const sbk_status status = find_id(self, self->filter, direction, 0, &id);
        if (status != SBK_OK)
            return status;
        if (!store->store.job->overwrite && !sbk_key_of_any_dataset(id.text))
            return sbk_session_fail(&self->session, "foreign",
                                    "the collection '%s' holds documents that SBK did not write; "
                                    "name another with -collection, or give -overwrite true or "
                                    "-recreate true",
                                    store->collection);
    }
    return SBK_OK;
}

static sbk_status drop_collection(mongo_session *self)
{
    bson_error_t error;
    return judge(self, mongoc_collection_drop(self->collection, &error), &error);
}

/* Made here, since making it is slow and would otherwise be part of the first write. */
static sbk_status create_collection(mongo_session *self, bool recreate)
{
    mongo_store *const store = (mongo_store *)self->session.store;
    mongoc_database_t *const database = mongoc_client_get_database(self->client, store->database);
    bson_error_t error = {0};
    const bool exists = mongoc_database_has_collection(database, store->collection, &error);
    sbk_status status =
        exists && recreate ? drop_collection(self) : judge(self, !error.code, &error);
    if (status == SBK_OK && (!exists || recreate)) {
        mongoc_collection_t *const made =
            mongoc_database_create_collection(database, store->collection, NULL, &error);
        store->made_collection = made != NULL;
        status = judge(self, made, &error);
        mongoc_collection_destroy(made);
    }
    mongoc_database_destroy(database);
    return status;
}

static sbk_status prepare(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    const sbk_job *const job = session->store->job;
    if (job->writes && job->recreate)
        return create_collection(self, true);
    const sbk_status status = check_collection(self);
    return status == SBK_MISSING && job->writes ? create_collection(self, false) : status;
}

static bson_t *range_filter(const sbk_key *first, const sbk_key *end)
{
    return BCON_NEW("_id", "{", "$gte", BCON_UTF8(first->text), "$lt", BCON_UTF8(end->text), "}");
}

/* SBK_MISSING once the last batch is gone. */
static sbk_status remove_batch(mongo_session *self)
{
    const sbk_key *const first = &self->session.store->first_key;
    sbk_key end = sbk_key_end(first);
    bson_t *const all = range_filter(first, &end);
    const sbk_status more = find_id(self, all, 1, DELETE_BATCH, &end);
    bson_destroy(all);
    if (more == SBK_FAILED)
        return more;
    bson_error_t error;
    bson_t *const batch = range_filter(first, &end);
    const bool removed = mongoc_collection_delete_many(self->collection, batch, NULL, NULL, &error);
    bson_destroy(batch);
    return removed ? more : judge(self, false, &error);
}

static sbk_status remove_keys(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    sbk_status status = SBK_OK;
    for (uint64_t done = 0; status == SBK_OK; done += DELETE_BATCH) {
        session->host->progress("removing documents", done, 0);
        status = remove_batch(self);
    }
    if (status == SBK_FAILED || !((mongo_store *)session->store)->made_collection)
        return status;
    sbk_key id;
    bson_reinit(self->filter);
    status = find_id(self, self->filter, 1, 0, &id);
    return status == SBK_MISSING ? drop_collection(self) : status;
}

static sbk_status open_client(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    const mongo_store *const store = (mongo_store *)session->store;
    bson_error_t error;
    self->filter = bson_new();
    self->document = bson_new();
    self->upsert = BCON_NEW("upsert", BCON_BOOL(true));
    self->find_one = BCON_NEW("limit", BCON_INT64(1), "singleBatch", BCON_BOOL(true));
    self->client = mongoc_client_new_from_uri_with_error(store->uri, &error);
    if (!self->client)
        return judge(self, false, &error);
    mongoc_client_set_error_api(self->client, MONGOC_ERROR_API_VERSION_2);
    self->collection =
        mongoc_client_get_collection(self->client, store->database, store->collection);
    /* The library connects and logs in at the first command, which must not be a timed one. */
    bson_t *const ping = BCON_NEW("ping", BCON_INT32(1));
    const bool answered =
        mongoc_client_command_simple(self->client, store->database, ping,
                                     mongoc_client_get_read_prefs(self->client), NULL, &error);
    bson_destroy(ping);
    return judge(self, answered, &error);
}

static void close_client(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    /* Forgetting its sessions keeps the client from waiting for a lost server to end them. */
    if (self->client && session->lost)
        mongoc_client_reset(self->client);
    mongoc_collection_destroy(self->collection);
    mongoc_client_destroy(self->client);
    bson_destroy(self->filter);
    bson_destroy(self->document);
    bson_destroy(self->upsert);
    bson_destroy(self->find_one);
    *self = (mongo_session){.session = *session};
}

const sbk_backend mongo_backend = {
    .session_size = sizeof(mongo_session),
    .max_value = 16 * SBK_MIB - SBK_KIB,
    .connect = open_client,
    .disconnect = close_client,
    .write = write_document,
    .read = read_document,
    .sync = flush_journal,
    .prepare = prepare,
    .remove_keys = remove_keys,
};
