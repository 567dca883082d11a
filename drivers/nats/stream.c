/* Finds, guards, creates and removes the JetStream stream that stores a subject. */
#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"
#include "nats/driver.h"

#define CORE_INQUIRY_MS 5000
#define MADE_BY_SBK "Made by SBK"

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
    if (status == NATS_NO_RESPONDERS)
        return sbk_session_fail(&self->link.session, "no JetStream", "JetStream is not enabled");
    if (status == NATS_NOT_FOUND)
        return sbk_session_fail(&self->link.session, "no stream", "no stream stores the subject %s",
                                nats_store_of(self)->broker.topic);
    return nats_check(self, status, "find the stream");
}

static bool is_made_by_sbk(const jsStreamInfo *stream)
{
    return stream->Config->Description && strcmp(stream->Config->Description, MADE_BY_SBK) == 0;
}

/* Destroys the message. */
static bool is_foreign(const nats_link *self, natsMsg *message)
{
    const bool foreign = sbk_link_is_foreign(&self->link, natsMsg_GetData(message),
                                             (size_t)natsMsg_GetDataLength(message));
    natsMsg_Destroy(message);
    return foreign;
}

/* Fetching by number consumes nothing. A message that has been removed is nobody's. */
static bool is_foreign_at(const nats_link *self, const jsStreamInfo *stream, uint64_t number)
{
    natsMsg *message = NULL;
    const natsStatus status =
        js_GetMsg(&message, self->own.jetstream, stream->Config->Name, number, NULL, NULL);
    return status == NATS_OK ? is_foreign(self, message) : status != NATS_NOT_FOUND;
}

static bool has_foreign_end(const nats_link *self, const jsStreamInfo *stream)
{
    return stream->State.Msgs > 0 && (is_foreign_at(self, stream, stream->State.FirstSeq) ||
                                      is_foreign_at(self, stream, stream->State.LastSeq));
}

static natsStatus read_whole(nats_link *self, const jsStreamInfo *stream, bool *foreign)
{
    natsStatus status =
        nats_client_subscribe(&self->own, stream->Config->Name,
                              nats_subject_for_json(nats_store_of(self)), js_DeliverAll);
    for (uint64_t done = 0; status == NATS_OK && !*foreign && done < stream->State.Msgs; done++) {
        natsMsg *message = NULL;
        status = natsSubscription_NextMsg(&message, self->own.subscription, nats_stall_ms(self));
        *foreign = status == NATS_OK && is_foreign(self, message);
        self->link.session.host->progress(NULL, 0, 0);
    }
    return status;
}

/* A consumer is far quicker, but only where it sees every message and removes none. */
static sbk_status examine_all(nats_link *self, const jsStreamInfo *stream, bool *foreign)
{
    const jsStreamConfig *config = stream->Config;
    const jsStreamState *state = &stream->State;
    if (state->Msgs == 0)
        return SBK_OK;
    self->link.session.host->progress("examining the stream", 0, 0);
    if (is_made_by_sbk(stream) && config->Retention == js_LimitsPolicy && config->SubjectsLen == 1)
        return nats_check(self, read_whole(self, stream, foreign), "examine the stream");
    for (uint64_t number = state->FirstSeq; !*foreign && number <= state->LastSeq; number++) {
        *foreign = is_foreign_at(self, stream, number);
        self->link.session.host->progress(NULL, 0, 0);
    }
    return SBK_OK;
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
    stream.Description = MADE_BY_SBK;
    stream.Subjects = &subject;
    stream.SubjectsLen = 1;
    stream.Storage = store->memory ? js_MemoryStorage : js_FileStorage;
    stream.Replicas = (int64_t)store->replicas;
    stream.MaxBytes = store->max_bytes > 0 ? (int64_t)store->max_bytes : -1;
    const natsStatus status = js_AddStream(NULL, self->own.jetstream, &stream, NULL, NULL);
    free(name);
    return nats_check(self, status, "create the stream");
}

/* Deletes a stream of SBK's. Any other keeps its settings and its other subjects. */
static sbk_status clear(nats_link *self, const jsStreamInfo *stream)
{
    jsOptions subject;
    jsOptions_Init(&subject);
    subject.Stream.Purge.Subject = nats_subject_for_json(nats_store_of(self));
    const char *name = stream->Config->Name;
    return nats_check(self,
                      is_made_by_sbk(stream)
                          ? js_DeleteStream(self->own.jetstream, name, NULL, NULL)
                          : js_PurgeStream(self->own.jetstream, name, &subject, NULL),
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
    /* Under any other policy, delivering a message may remove it. */
    const bool changes = job->writes || stream->Config->Retention != js_LimitsPolicy;
    if (changes && !sbk_broker_may_overwrite(&store->broker) && has_foreign_end(self, stream))
        return sbk_broker_refuse(&self->link.session, "the stream", stream->Config->Name);
    if (!job->writes || !store->jetstream)
        return SBK_OK;
    if (job->recreate && is_made_by_sbk(stream))
        return clear(self, stream) == SBK_OK ? create(self) : SBK_FAILED;
    const char *unmet = unmet_option(store, stream->Config);
    if (unmet)
        return sbk_broker_mismatch(&self->link.session, "the stream", stream->Config->Name, unmet,
                                   is_made_by_sbk(stream) ? "give -recreate true"
                                                          : "choose another -topic");
    return job->recreate ? clear(self, stream) : SBK_OK;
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

sbk_status nats_find_own_stream(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    nats_store *store = nats_store_of(self);
    jsStreamInfo *stream = NULL;
    const natsStatus found = find_stream(self, &stream);
    if (found != NATS_OK)
        return explain_search(self, found);
    store->stream = sbk_strdup(stream->Config->Name);
    store->stream_subject = sbk_strdup(nats_subject_for_json(store));
    store->has_messages = stream->State.Msgs > 0;
    session->host->fact("stream", "%s", store->stream);
    session->host->fact("storage", "%s",
                        stream->Config->Storage == js_FileStorage ? "file" : "memory");
    session->host->fact("replicas", "%" PRId64, stream->Config->Replicas);
    jsStreamInfo_Destroy(stream);
    return SBK_OK;
}

sbk_status nats_remove(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    jsStreamInfo *stream = NULL;
    const natsStatus found =
        nats_store_of(self)->jetstream ? find_stream(self, &stream) : NATS_NOT_FOUND;
    if (found != NATS_OK)
        return found == NATS_NOT_FOUND ? SBK_OK : explain_search(self, found);
    bool foreign = false;
    sbk_status status = examine_all(self, stream, &foreign);
    if (status == SBK_OK && !foreign)
        status = clear(self, stream);
    jsStreamInfo_Destroy(stream);
    return status;
}
