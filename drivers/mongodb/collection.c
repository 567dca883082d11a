/*
 * The life of a collection. A document is SBK's if it has a key of the data set, a value that
 * starts with SBK's header, and no other field. A collection is SBK's if it has the mark that it
 * was given at its creation: a comment in a validator that is switched off.
 */
#include "mongodb/mongodb.h"

#include <inttypes.h>

#include "base/memory.h"

/* Few enough for a command to end well within -stall-seconds. */
#define BATCH 1000

/* The first _id in that direction; one that is no short string comes back empty. */
static sbk_status find_id(mongo_session *self, const bson_t *filter, int direction, sbk_key *id)
{
    bson_t *const options = BCON_NEW("sort", "{", "_id", BCON_INT32(direction), "}", "projection",
                                     "{", "_id", BCON_INT32(1), "}", "limit", BCON_INT64(1));
    mongoc_cursor_t *cursor = NULL;
    const bson_t *found = NULL;
    bson_iter_t field;
    const sbk_status status =
        mongo_find_first(self, self->collection, filter, options, &cursor, &found);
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
        const sbk_status status = find_id(self, self->filter, direction, &id);
        if (status != SBK_OK)
            return status;
        if (!store->store.job->overwrite && !sbk_key_of_any_dataset(id.text))
            return sbk_session_fail(&self->session, "foreign",
                                    "the collection '%s' holds documents that SBK did not write; "
                                    "name another with -collection, or give -overwrite true or "
                                    "-recreate true without -dataset",
                                    store->collection);
    }
    return SBK_OK;
}

/* A walk through the documents that sort among the data set's keys. */
typedef struct document_walk {
    mongo_session *session;
    bool lists;     /* it only reports the keys to the engine */
    bool removes;   /* if not, it ends at the first foreign document with a key of the data set */
    bool recreates; /* it removes foreign documents with such keys too, and is no clean-up */
    uint64_t others;
    sbk_key foreign; /* that key, if it has a size */
    bson_t batch;    /* the keys of SBK's documents that are yet to be removed, as an array */
    uint32_t batch_size;
    uint64_t seen;
} document_walk;

static bool holds_our_value(const sbk_host *host, const bson_t *document)
{
    bson_iter_t field;
    if (bson_count_keys(document) != 2 || !bson_iter_init_find(&field, document, MONGO_DATA) ||
        !BSON_ITER_HOLDS_BINARY(&field))
        return false;
    const uint8_t *value = NULL;
    uint32_t size = 0;
    bson_iter_binary(&field, NULL, &size, &value);
    return host->is_ours(value, SBK_MIN(size, SBK_MARK_BYTES));
}

static void visit_document(document_walk *walk, const bson_t *document)
{
    sbk_session *const session = &walk->session->session;
    bson_iter_t id;
    uint32_t size = 0;
    const char *const key =
        bson_iter_init_find(&id, document, "_id") ? bson_iter_utf8(&id, &size) : NULL;
    const bool has_our_key =
        key && size <= SBK_KEY_MAX && sbk_key_matches(&session->store->first_key, key, size);
    if (walk->lists) {
        sbk_session_found(session, key, key ? size : 0);
    } else if (!has_our_key || !(walk->recreates || holds_our_value(session->host, document))) {
        walk->others++;
        if (has_our_key && !walk->removes)
            memcpy(walk->foreign.text, key, walk->foreign.size = size);
    } else if (walk->removes) {
        char position[16];
        snprintf(position, sizeof position, "%" PRIu32, walk->batch_size++);
        bson_append_utf8(&walk->batch, position, -1, key, (int)size);
    }
}

static sbk_status remove_batch(document_walk *walk)
{
    if (walk->batch_size == 0)
        return SBK_OK;
    mongo_session *const self = walk->session;
    bson_t reply;
    bson_iter_t count;
    bson_error_t error;
    bson_t *const filter = BCON_NEW("_id", "{", "$in", BCON_ARRAY(&walk->batch), "}");
    const bool removed =
        mongoc_collection_delete_many(self->collection, filter, NULL, &reply, &error);
    if (!walk->recreates && mongo_field(&reply, "deletedCount", &count) &&
        bson_iter_as_int64(&count) > 0)
        sbk_session_removed(&self->session, (uint64_t)bson_iter_as_int64(&count));
    bson_destroy(&reply);
    bson_destroy(filter);
    bson_reinit(&walk->batch);
    walk->batch_size = 0;
    return mongo_judge(self, removed, &error);
}

static sbk_status take_walk(document_walk *walk, const sbk_key *end)
{
    mongo_session *const self = walk->session;
    sbk_session *const session = &self->session;
    bson_t *const filter = BCON_NEW("_id", "{", "$gte", BCON_UTF8(session->store->first_key.text),
                                    "$lt", BCON_UTF8(end->text), "}");
    bson_t *const options = BCON_NEW("batchSize", BCON_INT32(BATCH));
    if (walk->lists)
        BCON_APPEND(options, "projection", "{", "_id", BCON_INT32(1), "}");
    mongoc_cursor_t *const cursor =
        mongoc_collection_find_with_opts(self->collection, filter, options, NULL);
    bson_init(&walk->batch);
    sbk_status status = SBK_OK;
    for (const bson_t *found;
         status == SBK_OK && walk->foreign.size == 0 && mongoc_cursor_next(cursor, &found);) {
        visit_document(walk, found);
        sbk_session_progress(session, "checking documents", ++walk->seen);
        if (sbk_session_abandoned(session))
            status = sbk_session_fail(session, "cancelled", "the check was cancelled");
        else if (walk->batch_size == BATCH)
            status = remove_batch(walk);
    }
    bson_error_t error;
    if (status == SBK_OK)
        status = mongoc_cursor_error(cursor, &error) ? mongo_judge(self, false, &error)
                                                     : remove_batch(walk);
    mongoc_cursor_destroy(cursor);
    bson_destroy(&walk->batch);
    bson_destroy(options);
    bson_destroy(filter);
    return status;
}

static sbk_status check_documents(mongo_session *self)
{
    const sbk_key end = sbk_store_end_of_writes(self->session.store);
    document_walk walk = {.session = self};
    if (take_walk(&walk, &end) == SBK_FAILED)
        return SBK_FAILED;
    return walk.foreign.size
               ? sbk_session_foreign(&self->session, walk.foreign.text, walk.foreign.size)
               : SBK_OK;
}

sbk_status mongo_list(sbk_session *session)
{
    const sbk_key end = sbk_key_end(&session->store->first_key);
    return take_walk(&(document_walk){.session = (mongo_session *)session, .lists = true}, &end);
}

static sbk_status drop_unless_used(mongo_session *self)
{
    bool made_by_sbk;
    sbk_status status = mongo_find_collection(self, mongo_store_of(self)->collection, &made_by_sbk);
    if (status != SBK_OK)
        return status;
    status = mongo_is_unused(self);
    if (status == SBK_MISSING)
        return sbk_session_refuse_recreate(&self->session, "collection");
    return status == SBK_FAILED ? status : mongo_drop(self, self->collection);
}

static sbk_status empty_dataset(mongo_session *self)
{
    const sbk_store *const store = self->session.store;
    const sbk_key end = sbk_key_end(&store->first_key);
    document_walk walk = {.session = self, .removes = true, .recreates = true};
    return take_walk(&walk, &end) == SBK_FAILED ? SBK_FAILED
                                                : mongo_forget(self, store->job->dataset);
}

sbk_status mongo_prepare(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    const sbk_job *const job = session->store->job;
    if (sbk_store_recreates_all(session->store) && drop_unless_used(self) == SBK_FAILED)
        return SBK_FAILED;
    sbk_status status = check_collection(self);
    if (status == SBK_FAILED || !job->writes)
        return status;
    if (job->recreate && job->dataset && empty_dataset(self) == SBK_FAILED)
        return SBK_FAILED;
    if (status == SBK_OK)
        return job->overwrite ? SBK_OK : check_documents(self);
    bool made_by_sbk;
    status = mongo_find_collection(self, mongo_store_of(self)->collection, &made_by_sbk);
    if (status != SBK_MISSING)
        return status;
    /* Descriptions outlast a collection that was dropped. */
    if (mongo_forget(self, NULL) == SBK_FAILED)
        return SBK_FAILED;
    /* Made here, since making it is slow and would otherwise be part of the first write. */
    status = mongo_create_collection(self, mongo_store_of(self)->collection);
    session->store->created |= status == SBK_OK;
    return status;
}

sbk_status mongo_remove_keys(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    const sbk_key end = sbk_key_end(&session->store->first_key);
    document_walk walk = {.session = self, .removes = true};
    if (session->store->job->dataset &&
        mongo_forget(self, session->store->job->dataset) == SBK_FAILED)
        return SBK_FAILED;
    if (take_walk(&walk, &end) == SBK_FAILED)
        return SBK_FAILED;
    session->store->left = walk.others;
    bool made_by_sbk;
    sbk_status status = mongo_find_collection(self, mongo_store_of(self)->collection, &made_by_sbk);
    if (status != SBK_OK)
        return status;
    /* Of runs that end together, the last to give up its claim finds the collection unused. */
    sbk_store_release(session->store);
    status = made_by_sbk ? mongo_is_unused(self) : SBK_MISSING;
    if (status == SBK_OK) {
        status = mongo_find_any(self, self->collection, bson_new());
        if (status != SBK_FAILED)
            status = status == SBK_MISSING ? mongo_drop(self, self->collection) : SBK_MISSING;
    }
    if (status == SBK_OK && mongo_forget(self, NULL) == SBK_FAILED)
        return SBK_FAILED;
    if (status != SBK_FAILED)
        session->host->cleaned("collections", status == SBK_OK, status != SBK_OK);
    return status;
}
