/* Finds out whose the messages of a stream are, without consuming any. */
#include "nats/driver.h"

const char nats_made_by_sbk[] = "Made by SBK";

static bool has_other_subjects(const nats_link *self, const jsStreamConfig *config)
{
    return config->SubjectsLen != 1 || config->SourcesLen > 0 ||
           strcmp(config->Subjects[0], nats_store_of(self)->broker.topic) != 0;
}

bool nats_is_made_by_sbk(const nats_link *self, const jsStreamInfo *stream)
{
    const jsStreamConfig *config = stream->Config;
    return config->Description && strcmp(config->Description, nats_made_by_sbk) == 0 &&
           !has_other_subjects(self, config);
}

/* Counts the message, destroys it, and says whether it is SBK's under this run's subject. */
static bool judge(nats_link *self, natsMsg *message, nats_census *census)
{
    const bool foreign = sbk_link_is_foreign(&self->link, natsMsg_GetData(message),
                                             (size_t)natsMsg_GetDataLength(message));
    const bool here = strcmp(natsMsg_GetSubject(message), nats_store_of(self)->broker.topic) == 0;
    natsMsg_Destroy(message);
    census->own += here && !foreign;
    census->foreign += here && foreign;
    census->foreign_elsewhere += !here && foreign;
    sbk_session_progress(&self->link.session, NULL, 0);
    return here && !foreign;
}

natsStatus nats_judge_at(nats_link *self, const jsStreamInfo *stream, uint64_t number,
                         nats_census *census, bool *own)
{
    natsMsg *message = NULL;
    const natsStatus status =
        js_GetMsg(&message, self->own.jetstream, stream->Config->Name, number, NULL, NULL);
    *own = status == NATS_OK && judge(self, message, census);
    if (status != NATS_NOT_FOUND)
        return status;
    sbk_session_progress(&self->link.session, NULL, 0);
    return NATS_OK;
}

static bool goes_on(const nats_link *self, const nats_census *census, bool whole)
{
    return !sbk_session_abandoned(&self->link.session) &&
           (whole || census->foreign + census->foreign_elsewhere == 0);
}

static natsStatus read_in_order(nats_link *self, const jsStreamInfo *stream, bool whole,
                                nats_census *census)
{
    natsStatus status =
        nats_client_subscribe(&self->own, stream->Config->Name,
                              nats_subject_for_json(nats_store_of(self)), js_DeliverAll);
    for (uint64_t done = 0;
         status == NATS_OK && done < stream->State.Msgs && goes_on(self, census, whole);) {
        natsMsg *message = NULL;
        status = natsSubscription_NextMsg(&message, self->own.subscription, NATS_LOOK_MS);
        if (status == NATS_OK) {
            judge(self, message, census);
            done++;
        } else if (status == NATS_TIMEOUT && !sbk_session_overdue(&self->link.session)) {
            status = NATS_OK;
        }
    }
    if (status == NATS_OK)
        natsSubscription_Unsubscribe(self->own.subscription);
    natsSubscription_Destroy(self->own.subscription);
    self->own.subscription = NULL;
    return status;
}

static sbk_status conclude(nats_link *self, natsStatus status)
{
    if (status == NATS_OK && sbk_session_abandoned(&self->link.session))
        return sbk_session_fail(&self->link.session, "interrupted", "interrupted");
    return nats_check(self, status, "examine the stream");
}

/* A consumer is far quicker, but only where it sees every message and removes none. */
sbk_status nats_examine(nats_link *self, const jsStreamInfo *stream, bool whole,
                        nats_census *census)
{
    const jsStreamConfig *config = stream->Config;
    const jsStreamState *state = &stream->State;
    if (state->Msgs == 0)
        return SBK_OK;
    sbk_session_progress(&self->link.session, "examining the stream", 0);
    if (nats_is_made_by_sbk(self, stream) && config->Retention == js_LimitsPolicy &&
        config->MaxAge == 0)
        return conclude(self, read_in_order(self, stream, whole, census));
    natsStatus status = NATS_OK;
    bool own = false;
    for (uint64_t number = state->FirstSeq;
         status == NATS_OK && number <= state->LastSeq && goes_on(self, census, whole); number++)
        status = nats_judge_at(self, stream, number, census, &own);
    return conclude(self, status);
}

static sbk_status examine_ends(nats_link *self, const jsStreamInfo *stream, nats_census *census)
{
    bool own = false;
    natsStatus status = NATS_OK;
    if (stream->State.Msgs > 0)
        status = nats_judge_at(self, stream, stream->State.FirstSeq, census, &own);
    if (stream->State.Msgs > 1 && status == NATS_OK)
        status = nats_judge_at(self, stream, stream->State.LastSeq, census, &own);
    return conclude(self, status);
}

sbk_status nats_guard(nats_link *self, const jsStreamInfo *stream)
{
    sbk_session *session = &self->link.session;
    const sbk_job *job = session->store->job;
    const jsStreamConfig *config = stream->Config;
    const bool limited = job->writes && config->Discard == js_DiscardOld &&
                         (config->MaxMsgs > 0 || config->MaxBytes > 0);
    /* -recreate gives leave for the subject, but not for the rest of a stream. */
    if (limited && has_other_subjects(self, config) && !job->overwrite)
        return sbk_session_fail(session, "foreign data",
                                "the stream %s has a limit, so writes would push out the messages "
                                "of its other subjects: choose another -topic, or allow that with "
                                "-overwrite true",
                                config->Name);
    /* Under any other policy than limits, delivering a message may remove it. */
    const bool removes = limited || (job->writes && config->MaxMsgsPerSubject > 0) ||
                         (job->reads && config->Retention != js_LimitsPolicy);
    if (sbk_broker_may_overwrite(&nats_store_of(self)->broker) || !(removes || job->writes))
        return SBK_OK;
    nats_census census = {0};
    if ((removes ? nats_examine(self, stream, false, &census)
                 : examine_ends(self, stream, &census)) != SBK_OK)
        return SBK_FAILED;
    return census.foreign + census.foreign_elsewhere > 0
               ? sbk_broker_refuse(session, "the stream", config->Name)
               : SBK_OK;
}
