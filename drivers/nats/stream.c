/* Finds, creates and removes the JetStream stream that stores a subject. */
#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"
#include "nats/driver.h"

#define CORE_INQUIRY_MS 5000

static natsStatus find_stream(const nats_link *self, jsStreamInfo **found)
{
    jsOptions filter;
    jsOptions_Init(&filter);
    filter.Stream.Info.SubjectsFilter = nats_subject_for_json(nats_store_of(self));
    /* A login that may not ask about streams gets no answer at all. */
    if (!nats_store_of(self)->jetstream)
        filter.Wait = SBK_MIN(nats_stall_ms(self), CORE_INQUIRY_MS);
    jsStreamNamesList *names = NULL;
    natsStatus status = js_StreamNames(&names, self->own.jetstream, &filter, NULL);
    if (status == NATS_OK)
        status = names->Count > 0
                     ? js_GetStreamInfo(found, self->own.jetstream, names->List[0], NULL, NULL)
                     : NATS_NOT_FOUND;
    jsStreamNamesList_Destroy(names);
    return status;
}

static sbk_status explain_search(nats_link *self, natsStatus status)
{
    /* Nobody answers for a moment, too, while a server starts. */
    self->link.session.transient = status == NATS_NO_RESPONDERS && nats_store_of(self)->stream;
    if (status == NATS_NO_RESPONDERS)
        return sbk_session_fail(&self->link.session, "no JetStream", "JetStream is not enabled");
    if (status == NATS_NOT_FOUND)
        return sbk_session_fail(&self->link.session, "no stream", "no stream stores the subject %s",
                                nats_store_of(self)->broker.topic);
    return nats_check(self, status, "find the stream");
}

/* A stream's name allows fewer characters than a subject, so a hash keeps the names apart. */
static sbk_status create(nats_link *self)
{
    nats_store *store = nats_store_of(self);
    const char *subject = nats_subject_for_json(store);
    char *name =
        sbk_format("sbk-%.64s-%08" PRIx32, subject, (uint32_t)sbk_hash(subject, strlen(subject)));
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = name;
    stream.Description = nats_made_by_sbk;
    stream.Subjects = &subject;
    stream.SubjectsLen = 1;
    stream.Storage = store->memory ? js_MemoryStorage : js_FileStorage;
    stream.Replicas = (int64_t)store->replicas;
    stream.MaxBytes = store->max_bytes > 0 ? (int64_t)store->max_bytes : -1;
    const natsStatus status = js_AddStream(NULL, self->own.jetstream, &stream, NULL, NULL);
    free(name);
    store->broker.created |= status == NATS_OK;
    return nats_check(self, status, "create the stream");
}

static sbk_status delete_stream(nats_link *self, const jsStreamInfo *stream)
{
    return nats_check(self, js_DeleteStream(self->own.jetstream, stream->Config->Name, NULL, NULL),
                      "delete the stream");
}

/* The stream keeps its settings, its other subjects, and what has come since it was looked at. */
static sbk_status purge_subject(nats_link *self, const jsStreamInfo *stream)
{
    if (stream->State.Msgs == 0)
        return SBK_OK;
    jsOptions scope;
    jsOptions_Init(&scope);
    scope.Stream.Purge.Subject = nats_subject_for_json(nats_store_of(self));
    scope.Stream.Purge.Sequence = stream->State.LastSeq + 1;
    return nats_check(self, js_PurgeStream(self->own.jetstream, stream->Config->Name, &scope, NULL),
                      "empty the stream");
}

/* The option that asks for another stream than the one that exists, or NULL. */
static const char *unmet_option(const nats_store *store, const jsStreamConfig *found)
{
    if (store->memory && found->Storage != js_MemoryStorage)
        return "memory";
    if (store->replicas > 1 && (int64_t)store->replicas != found->Replicas)
        return "replica";
    return store->max_bytes > 0 && (int64_t)store->max_bytes != found->MaxBytes ? "max-bytes"
                                                                                : NULL;
}

static sbk_status use_existing(nats_link *self, const jsStreamInfo *stream)
{
    const nats_store *store = nats_store_of(self);
    const sbk_job *job = store->broker.store.job;
    const bool made_by_sbk = nats_is_made_by_sbk(self, stream);
    if (nats_guard(self, stream) != SBK_OK)
        return SBK_FAILED;
    if (!job->writes || !store->jetstream)
        return SBK_OK;
    if (job->recreate && made_by_sbk)
        return delete_stream(self, stream) == SBK_OK ? create(self) : SBK_FAILED;
    const char *unmet = unmet_option(store, stream->Config);
    if (unmet)
        return sbk_broker_mismatch(&self->link.session, "the stream", stream->Config->Name, unmet,
                                   made_by_sbk ? "give -recreate true" : "choose another -topic");
    return job->recreate ? purge_subject(self, stream) : SBK_OK;
}

/* A stream also stores what core NATS publishes, so those writers look for one too. */
sbk_status nats_prepare(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    const nats_store *store = nats_store_of(self);
    if (!store->jetstream && !session->store->job->writes)
        return SBK_OK;
    jsStreamInfo *stream = NULL;
    const natsStatus found = find_stream(self, &stream);
    if (found == NATS_OK) {
        const sbk_status status = use_existing(self, stream);
        jsStreamInfo_Destroy(stream);
        return status;
    }
    if (!store->jetstream)
        return SBK_OK;
    return found == NATS_NOT_FOUND && session->store->job->writes ? create(self)
                                                                  : explain_search(self, found);
}

/* No client can ask for a server's sync_interval. */
static void give_promise(const sbk_host *host, const jsStreamConfig *config)
{
    const bool files = config->Storage == js_FileStorage;
    const char *proviso = files ? ", without fsync unless sync_interval is always" : "";
    if (config->Replicas > 1)
        host->fact("acknowledged", "%s on %" PRId64 " of %" PRId64 " replicas%s",
                   files ? "the page cache at best" : "memory", config->Replicas / 2 + 1,
                   config->Replicas, proviso);
    else
        host->fact("acknowledged", "the server's %s%s", files ? "page cache at best" : "memory",
                   proviso);
}

sbk_status nats_find_own_stream(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    nats_store *store = nats_store_of(self);
    jsStreamInfo *stream = NULL;
    const natsStatus found = find_stream(self, &stream);
    if (found != NATS_OK)
        return explain_search(self, found);
    free(store->stream);
    free(store->stream_subject);
    store->stream = sbk_strdup(stream->Config->Name);
    store->stream_subject = sbk_strdup(nats_subject_for_json(store));
    store->broker.stored = stream->State.Msgs;
    session->host->fact("stream", "%s", store->stream);
    session->host->fact("storage", "%s",
                        stream->Config->Storage == js_FileStorage ? "file" : "memory");
    session->host->fact("replicas", "%" PRId64, stream->Config->Replicas);
    if (session->store->job->writes)
        give_promise(session->host, stream->Config);
    jsStreamInfo_Destroy(stream);
    return SBK_OK;
}

sbk_status nats_count(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    jsStreamInfo *stream = NULL;
    const natsStatus found = find_stream(self, &stream);
    nats_store_of(self)->broker.stored = found == NATS_OK ? stream->State.Msgs : 0;
    jsStreamInfo_Destroy(stream);
    return found == NATS_OK || found == NATS_NOT_FOUND ? SBK_OK : explain_search(self, found);
}

static sbk_status remove_one_by_one(nats_link *self, const jsStreamInfo *stream)
{
    nats_census census = {0};
    natsStatus status = NATS_OK;
    for (uint64_t number = stream->State.FirstSeq;
         status == NATS_OK && number <= stream->State.LastSeq; number++) {
        bool own = false;
        status = nats_judge_at(self, stream, number, &census, &own);
        if (own)
            status = js_DeleteMsg(self->own.jetstream, stream->Config->Name, number, NULL, NULL);
        if (own && status == NATS_OK) {
            self->link.session.store->left--;
            sbk_session_removed(&self->link.session, 1);
        }
    }
    return nats_check(self, status, "remove a message");
}

/* The stream is looked at again, since a message may have come while it was examined. */
static sbk_status delete_if_empty(nats_link *self, const jsStreamInfo *stream, bool *deleted)
{
    if (nats_count(&self->link.session) != SBK_OK)
        return SBK_FAILED;
    *deleted = nats_store_of(self)->broker.stored == 0;
    return *deleted ? delete_stream(self, stream) : SBK_OK;
}

static sbk_status remove_own(nats_link *self, const jsStreamInfo *stream)
{
    sbk_session *session = &self->link.session;
    nats_census census = {0};
    if (nats_examine(self, stream, true, &census) != SBK_OK)
        return SBK_FAILED;
    session->store->left = census.own + census.foreign;
    if (census.own > 0 && census.foreign > 0 && remove_one_by_one(self, stream) != SBK_OK)
        return SBK_FAILED;
    if (census.own > 0 && census.foreign == 0) {
        if (purge_subject(self, stream) != SBK_OK)
            return SBK_FAILED;
        session->store->left = 0;
        sbk_session_removed(session, census.own);
    }
    bool deleted = false;
    if (nats_is_made_by_sbk(self, stream) && delete_if_empty(self, stream, &deleted) != SBK_OK)
        return SBK_FAILED;
    session->host->cleaned("streams", deleted, !deleted);
    return SBK_OK;
}

sbk_status nats_remove(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    jsStreamInfo *stream = NULL;
    const natsStatus found = find_stream(self, &stream);
    if (found != NATS_OK)
        return found == NATS_NOT_FOUND ? SBK_OK : explain_search(self, found);
    const sbk_status status = remove_own(self, stream);
    jsStreamInfo_Destroy(stream);
    return status;
}
