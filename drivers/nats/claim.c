/*
 * The claim on a subject. A run subscribes to a private subject for each thing that it does, and
 * answers whoever asks there. It then asks at those that conflict with its role. As it subscribes
 * first, at least one of two runs that start together finds the other.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "nats/driver.h"

#define ANSWER "SBK"
/* Only waited out where something other than SBK subscribes with a wildcard. */
#define ANSWER_MS 1000

enum {
    USES = 1 << 0,
    WRITES = 1 << 1,
    READS_OWN = 1 << 2,
    REMOVES = 1 << 3
};

static const struct {
    unsigned does, conflicts;
} roles[] = {[SBK_ROLE_READ] = {USES, REMOVES},
             [SBK_ROLE_WRITE] = {USES | WRITES, READS_OWN | REMOVES},
             [SBK_ROLE_BOTH] = {USES | WRITES | READS_OWN, WRITES | REMOVES},
             [SBK_ROLE_REMOVE] = {USES | REMOVES, USES}};

static char *subject_of(const nats_link *self, unsigned activity)
{
    const nats_store *store = nats_store_of(self);
    char *place = sbk_format("%s %s", store->domain ? store->domain : "", store->broker.topic);
    char *subject =
        sbk_format("_INBOX.sbk.%016" PRIx64 ".%u", sbk_hash(place, strlen(place)), activity);
    free(place);
    return subject;
}

static void answer(natsConnection *connection, natsSubscription *subscription, natsMsg *question,
                   void *context)
{
    (void)subscription, (void)context;
    if (natsMsg_GetReply(question))
        natsConnection_PublishString(connection, natsMsg_GetReply(question), ANSWER);
    natsMsg_Destroy(question);
}

void nats_release(nats_link *self)
{
    for (size_t i = 0; i < SBK_COUNT_OF(self->claims); i++) {
        natsSubscription_Destroy(self->claims[i]);
        self->claims[i] = NULL;
    }
}

static natsStatus await_answer(natsSubscription *answers, bool *present)
{
    const uint64_t deadline = sbk_monotonic_ns() + ANSWER_MS * SBK_MILLISECOND;
    natsStatus status = NATS_OK;
    for (uint64_t now; status == NATS_OK && !*present && (now = sbk_monotonic_ns()) < deadline;) {
        natsMsg *reply = NULL;
        status = natsSubscription_NextMsg(&reply, answers, sbk_timeout_ms(deadline - now));
        *present = status == NATS_OK && natsMsg_GetDataLength(reply) > 0 &&
                   strcmp(natsMsg_GetData(reply), ANSWER) == 0;
        natsMsg_Destroy(reply);
    }
    return status == NATS_NO_RESPONDERS || status == NATS_TIMEOUT ? NATS_OK : status;
}

/* The connection does not get its own messages, so the server says at once if nobody listens. */
static natsStatus ask(nats_link *self, unsigned activity, bool *present)
{
    natsConnection *connection = self->own.connection;
    char *subject = subject_of(self, activity);
    char *inbox = sbk_format("%s.%" PRIu64, subject, sbk_random_id());
    natsSubscription *answers = NULL;
    natsStatus status = natsConnection_SubscribeSync(&answers, connection, inbox);
    if (status == NATS_OK)
        status = natsConnection_PublishRequest(connection, subject, inbox, NULL, 0);
    if (status == NATS_OK)
        status = natsConnection_FlushTimeout(connection, nats_stall_ms(self));
    const char *complaint = NULL;
    if (status == NATS_OK &&
        natsConnection_GetLastError(connection, &complaint) == NATS_NOT_PERMITTED)
        status = NATS_NOT_PERMITTED;
    if (status == NATS_OK)
        status = await_answer(answers, present);
    natsSubscription_Destroy(answers);
    free(inbox);
    free(subject);
    return status;
}

sbk_status nats_claim(sbk_link *link, sbk_role role)
{
    nats_link *self = (nats_link *)link;
    nats_release(self);
    natsStatus status = NATS_OK;
    for (unsigned i = 0; i < SBK_COUNT_OF(self->claims) && status == NATS_OK; i++) {
        if (!(roles[role].does & 1U << i))
            continue;
        char *subject = subject_of(self, i);
        status =
            natsConnection_Subscribe(&self->claims[i], self->own.connection, subject, answer, NULL);
        free(subject);
    }
    bool present = false;
    for (unsigned i = 0; i < SBK_COUNT_OF(self->claims) && status == NATS_OK && !present; i++)
        if (roles[role].conflicts & 1U << i)
            status = ask(self, i, &present);
    if (status == NATS_NOT_PERMITTED) {
        link->session.host->finding("unclaimed",
                                    "this login may not use _INBOX.sbk.>, so another run on the "
                                    "same subject would go unnoticed");
        return SBK_OK;
    }
    if (status != NATS_OK || !present)
        return nats_check(self, status, "claim the subject");
    nats_release(self);
    return SBK_EMPTY;
}
