/* Publishing: to JetStream until it acknowledges, or to core NATS until it answers a ping. */
#include <stdatomic.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "nats/driver.h"

typedef struct answer {
    natsMsg *message;
    uint64_t time_ns;
    natsStatus status;
    char *complaint; /* NULL for success */
} answer;

/*
 * Carries acknowledgements from the library's thread to the worker's. That thread may outlive the
 * connection, so a mailbox lasts until the driver closes.
 */
typedef struct nats_mailbox {
    struct nats_mailbox *next;
    const sbk_host *host;
    pthread_mutex_t lock;
    pthread_cond_t filled;
    answer *answers;
    size_t count, capacity;
} nats_mailbox;

static void post_answer(jsCtx *jetstream, natsMsg *message, jsPubAck *success, jsPubAckErr *failure,
                        void *context)
{
    (void)jetstream, (void)success;
    nats_mailbox *mailbox = context;
    answer posted = {message, mailbox->host->now()};
    if (failure) {
        posted.status = failure->Err;
        posted.complaint = sbk_strdup(failure->ErrText ? failure->ErrText : "refused");
    }
    pthread_mutex_lock(&mailbox->lock);
    mailbox->answers = sbk_grow(mailbox->answers, &mailbox->capacity, mailbox->count + 1,
                                sizeof *mailbox->answers);
    mailbox->answers[mailbox->count++] = posted;
    pthread_mutex_unlock(&mailbox->lock);
    pthread_cond_signal(&mailbox->filled);
}

static void empty_mailbox(nats_mailbox *mailbox)
{
    for (size_t i = 0; i < mailbox->count; i++) {
        natsMsg_Destroy(mailbox->answers[i].message);
        free(mailbox->answers[i].complaint);
    }
    mailbox->count = 0;
}

void nats_free_mailboxes(nats_store *store)
{
    for (nats_mailbox *mailbox; (mailbox = store->mailboxes);) {
        store->mailboxes = mailbox->next;
        empty_mailbox(mailbox);
        free(mailbox->answers);
        free(mailbox);
    }
}

sbk_status nats_open_publisher(nats_link *self)
{
    nats_store *store = nats_store_of(self);
    if (!self->mailbox) {
        self->mailbox = sbk_alloc(1, sizeof *self->mailbox);
        self->mailbox->host = self->link.session.host;
        pthread_mutex_init(&self->mailbox->lock, NULL);
        sbk_cond_init(&self->mailbox->filled);
        self->mailbox->next = atomic_exchange(&store->mailboxes, self->mailbox);
    }
    return nats_client_open(self, &self->own, post_answer, self->mailbox);
}

/* The server reports a message that it will not pass on, but not which one. */
static sbk_status check_connection(nats_link *self)
{
    natsConnection *connection = self->client->connection;
    const char *text = NULL;
    const natsStatus status = natsConnection_GetLastError(connection, &text);
    if (status == NATS_NOT_PERMITTED)
        return sbk_session_lose(&self->link.session, "not permitted", "%s", text);
    if (natsConnection_IsClosed(connection))
        return sbk_session_lose(&self->link.session, "connection", "the connection was closed");
    return SBK_OK;
}

sbk_status nats_ping(sbk_session *session)
{
    nats_link *self = (nats_link *)session;
    const natsStatus status =
        natsConnection_FlushTimeout(self->client->connection, nats_stall_ms(self));
    return status == NATS_OK ? check_connection(self)
                             : nats_check(self, status, "reach the server");
}

static natsStatus publish(nats_link *self, const sbk_request *request)
{
    const nats_store *store = nats_store_of(self);
    if (!store->jetstream)
        return natsConnection_Publish(self->own.connection, store->broker.topic, request->buffer,
                                      (int)request->size);
    natsMsg *message = NULL;
    natsStatus status =
        natsMsg_Create(&message, store->broker.topic, NULL, request->buffer, (int)request->size);
    self->link.flights[request->slot].tag = (uintptr_t)message;
    if (status == NATS_OK)
        status = js_PublishMsgAsync(self->own.jetstream, &message, NULL);
    natsMsg_Destroy(message); /* NULL once the library has taken it */
    return status;
}

sbk_status nats_send(sbk_link *link, sbk_request *const *requests, uint32_t count)
{
    nats_link *self = (nats_link *)link;
    for (uint32_t i = 0; i < count && !link->session.lost; i++)
        if (nats_check(self, publish(self, requests[i]), "publish") != SBK_OK)
            sbk_link_settle(link, requests[i], SBK_FAILED);
    return link->session.lost ? SBK_FAILED : SBK_OK;
}

/* Answers come nearly in order, so the search is short. One for a lost connection finds nothing. */
static void settle(sbk_link *link, const answer *given)
{
    sbk_flight *flight = link->oldest;
    while (flight && flight->tag != (uintptr_t)given->message)
        flight = flight->newer;
    if (!flight)
        return;
    flight->request->completed_ns = given->time_ns;
    const char *cause = given->status == NATS_ERR ? "refused" : natsStatus_GetText(given->status);
    sbk_link_settle(link, flight->request,
                    given->complaint ? sbk_session_fail(&link->session, cause, "cannot publish: %s",
                                                        given->complaint)
                                     : SBK_OK);
}

sbk_status nats_await(sbk_link *link, uint64_t timeout_ns)
{
    nats_link *self = (nats_link *)link;
    if (!nats_store_of(self)->jetstream) {
        const sbk_status status = nats_ping(&link->session);
        while (status == SBK_OK && link->oldest)
            sbk_link_settle(link, link->oldest->request, SBK_OK);
        return status;
    }
    nats_mailbox *mailbox = self->mailbox;
    pthread_mutex_lock(&mailbox->lock);
    if (mailbox->count == 0 && timeout_ns > 0)
        sbk_cond_wait_ns(&mailbox->filled, &mailbox->lock, timeout_ns);
    const size_t count = mailbox->count;
    for (size_t i = 0; i < count; i++)
        settle(link, &mailbox->answers[i]);
    empty_mailbox(mailbox);
    pthread_mutex_unlock(&mailbox->lock);
    return count > 0 ? SBK_OK : check_connection(self);
}
