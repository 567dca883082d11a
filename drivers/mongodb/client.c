/* One client, and the calls that the rest of the driver shares. */
#include "mongodb/mongodb.h"

#include "base/memory.h"

#define MARK "Made by SBK as "
#define NAMESPACE_NOT_FOUND 26

static void name_cause(char cause[static 32], const bson_error_t *error)
{
    if (error->domain == MONGOC_ERROR_SERVER || error->domain == MONGOC_ERROR_WRITE_CONCERN)
        snprintf(cause, 32, "error %u", (unsigned)error->code);
    else
        snprintf(cause, 32, "connection");
}

static bool is_transient(uint32_t code)
{
    /* Locks and conflicts, collections that come and go, elections, and servers that stop. */
    static const uint32_t codes[] = {6,   7,   24,   46,    48,    89,    91,    112,  175,
                                     189, 262, 9001, 10107, 11600, 11602, 13435, 13436};
    for (size_t i = 0; i < SBK_COUNT_OF(codes); i++)
        if (codes[i] == code)
            return true;
    return false;
}

sbk_status mongo_judge(mongo_session *self, bool succeeded, const bson_error_t *error)
{
    if (succeeded)
        return SBK_OK;
    char cause[32];
    name_cause(cause, error);
    if (strcmp(cause, "connection") == 0)
        return sbk_session_lose(&self->session, cause, "%s", error->message);
    self->session.transient = is_transient(error->code);
    return sbk_session_fail(&self->session, cause, "%s", error->message);
}

sbk_status mongo_find_first(mongo_session *self, mongoc_collection_t *collection,
                            const bson_t *filter, const bson_t *options, mongoc_cursor_t **cursor,
                            const bson_t **found)
{
    bson_error_t error;
    *cursor = mongoc_collection_find_with_opts(collection, filter, options, NULL);
    if (mongoc_cursor_next(*cursor, found))
        return SBK_OK;
    return mongoc_cursor_error(*cursor, &error) ? mongo_judge(self, false, &error) : SBK_MISSING;
}

sbk_status mongo_find_any(mongo_session *self, mongoc_collection_t *collection, bson_t *filter)
{
    mongoc_cursor_t *cursor = NULL;
    const bson_t *found = NULL;
    const sbk_status status =
        mongo_find_first(self, collection, filter, self->find_one, &cursor, &found);
    mongoc_cursor_destroy(cursor);
    bson_destroy(filter);
    return status;
}

sbk_status mongo_ask(mongo_session *self, const char *name, bson_t *reply)
{
    bson_error_t error;
    bson_t *const command = BCON_NEW(name, BCON_INT32(1));
    const bool answered = mongoc_client_command_simple(
        self->client, "admin", command, mongoc_client_get_read_prefs(self->client), reply, &error);
    bson_destroy(command);
    return mongo_judge(self, answered, &error);
}

bool mongo_field(const bson_t *document, const char *path, bson_iter_t *field)
{
    bson_iter_t top;
    return bson_iter_init(&top, document) && bson_iter_find_descendant(&top, path, field);
}

sbk_status mongo_drop(mongo_session *self, mongoc_collection_t *collection)
{
    bson_error_t error;
    const bool gone = mongoc_collection_drop(collection, &error) ||
                      (error.domain == MONGOC_ERROR_SERVER && error.code == NAMESPACE_NOT_FOUND);
    return mongo_judge(self, gone, &error);
}

sbk_status mongo_remove(mongo_session *self, mongoc_collection_t *collection, bson_t *filter)
{
    bson_error_t error;
    const bool removed = mongoc_collection_delete_many(collection, filter, NULL, NULL, &error);
    bson_destroy(filter);
    return mongo_judge(self, removed, &error);
}

sbk_status mongo_find_collection(mongo_session *self, const char *name, bool *made_by_sbk)
{
    const mongo_store *const store = mongo_store_of(self);
    mongoc_database_t *const database = mongoc_client_get_database(self->client, store->database);
    bson_t *const options = BCON_NEW("filter", "{", "name", BCON_UTF8(name), "}");
    mongoc_cursor_t *const cursor = mongoc_database_find_collections_with_opts(database, options);
    char *const mark = sbk_format(MARK "%s", name);
    const bson_t *found = NULL;
    bson_iter_t comment;
    bson_error_t error;
    const bool exists = mongoc_cursor_next(cursor, &found);
    *made_by_sbk = exists && mongo_field(found, "options.validator.$comment", &comment) &&
                   BSON_ITER_HOLDS_UTF8(&comment) &&
                   strcmp(bson_iter_utf8(&comment, NULL), mark) == 0;
    const sbk_status status = mongo_judge(self, !mongoc_cursor_error(cursor, &error), &error);
    free(mark);
    mongoc_cursor_destroy(cursor);
    bson_destroy(options);
    mongoc_database_destroy(database);
    return status == SBK_OK && !exists ? SBK_MISSING : status;
}

sbk_status mongo_create_collection(mongo_session *self, const char *name)
{
    const mongo_store *const store = mongo_store_of(self);
    char *const mark = sbk_format(MARK "%s", name);
    bson_t *const command = BCON_NEW("create", BCON_UTF8(name), "validator", "{", "$comment",
                                     BCON_UTF8(mark), "}", "validationLevel", "off");
    bson_error_t error;
    const bool made =
        mongoc_client_command_simple(self->client, store->database, command, NULL, NULL, &error);
    bson_destroy(command);
    free(mark);
    return mongo_judge(self, made, &error);
}

bool mongo_is_forbidden(const sbk_session *session)
{
    return strcmp(session->cause, "error 13") == 0;
}

/*
 * The library tells of each command as it ends, so a second within one operation is a retry. It
 * could also tell of each start, but would copy the value to do so.
 */
static void count_attempt(mongo_session *self)
{
    if (self->attempts++ == 0 || !*self->attempt_cause)
        return;
    char counter[64];
    snprintf(counter, sizeof counter, "retries after %s", self->attempt_cause);
    self->session.host->count("retries", 1);
    self->session.host->count(counter, 1);
}

static void note_failure(const mongoc_apm_command_failed_t *event)
{
    mongo_session *const self = mongoc_apm_command_failed_get_context(event);
    bson_error_t error;
    count_attempt(self);
    mongoc_apm_command_failed_get_error(event, &error);
    name_cause(self->attempt_cause, &error);
}

static void note_answer(const mongoc_apm_command_succeeded_t *event)
{
    mongo_session *const self = mongoc_apm_command_succeeded_get_context(event);
    bson_iter_t code;
    count_attempt(self);
    *self->attempt_cause = '\0';
    if (mongo_field(mongoc_apm_command_succeeded_get_reply(event), "writeConcernError.code", &code))
        snprintf(self->attempt_cause, sizeof self->attempt_cause, "error %u",
                 (unsigned)bson_iter_as_int64(&code));
}

static void watch_retries(mongo_session *self)
{
    mongoc_apm_callbacks_t *const callbacks = mongoc_apm_callbacks_new();
    mongoc_apm_set_command_failed_cb(callbacks, note_failure);
    mongoc_apm_set_command_succeeded_cb(callbacks, note_answer);
    mongoc_client_set_apm_callbacks(self->client, callbacks, self);
    mongoc_apm_callbacks_destroy(callbacks);
}

/* What decides whether data is changed must not come from a member that lags. */
static void read_from_primary(mongoc_client_t *client)
{
    mongoc_read_prefs_t *const primary = mongoc_read_prefs_new(MONGOC_READ_PRIMARY);
    mongoc_client_set_read_prefs(client, primary);
    mongoc_read_prefs_destroy(primary);
}

sbk_status mongo_connect(sbk_session *session)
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
        return mongo_judge(self, false, &error);
    mongoc_client_set_error_api(self->client, MONGOC_ERROR_API_VERSION_2);
    const bool is_worker = session->writes || session->reads;
    if (!is_worker && (store->store.job->writes || store->store.job->cleanup))
        read_from_primary(self->client);
    self->collection =
        mongoc_client_get_collection(self->client, store->database, store->collection);
    /* The library connects and logs in at the first command, which must not be a timed one. */
    bson_t *const ping = BCON_NEW("ping", BCON_INT32(1));
    const bool answered =
        mongoc_client_command_simple(self->client, store->database, ping,
                                     mongoc_client_get_read_prefs(self->client), NULL, &error);
    bson_destroy(ping);
    if (is_worker)
        watch_retries(self);
    return mongo_judge(self, answered, &error);
}

void mongo_disconnect(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    /* Forgetting its sessions keeps the client from waiting for a lost server to end them. */
    if (self->client && session->lost)
        mongoc_client_reset(self->client);
    self->attempts = 0;
    mongoc_collection_destroy(self->collection);
    mongoc_client_destroy(self->client);
    bson_destroy(self->filter);
    bson_destroy(self->document);
    bson_destroy(self->upsert);
    bson_destroy(self->find_one);
    *self = (mongo_session){.session = *session};
}
