/* One worker's traffic with a broker. */
#include "base/clock.h"
#include "base/memory.h"
#include "common/broker.h"

#define LONGEST_WAIT (100 * SBK_MILLISECOND)
/* After this, a reader asks whether its share has run out, not to hold up the others' count. */
#define WAIT_BEFORE_END (10 * SBK_MILLISECOND)
#define LONGEST_WAIT_FOR_STORED (10 * SBK_SECOND)
#define PING_EVERY SBK_SECOND

static const sbk_broker *broker_of(const sbk_link *link)
{
    return (const sbk_broker *)link->session.store;
}

int sbk_broker_open_worker(void *store, sbk_worker_info *info, void **worker, sbk_error *error)
{
    if (sbk_store_open_worker(store, info, worker, error) != 0)
        return -1;
    sbk_link *link = *worker;
    const uint32_t depth = link->session.store->job->depth;
    link->flights = sbk_alloc(depth, sizeof *link->flights);
    link->unsent = sbk_alloc(depth, sizeof(sbk_request *));
    return 0;
}

int sbk_broker_close_worker(void *worker, sbk_error *error)
{
    sbk_link *link = worker;
    /* A server that still owes answers is not worth a polite farewell. */
    link->session.lost |= link->session.writes && link->oldest;
    if (link->session.lost)
        ((sbk_broker *)link->session.store)->worker_lost = true;
    free(link->flights);
    free(link->unsent);
    return sbk_store_close_worker(worker, error);
}

void sbk_broker_submit(void *worker, sbk_request *request)
{
    sbk_link *link = worker;
    sbk_flight *flight = &link->flights[request->slot];
    *flight = (sbk_flight){request, .older = link->newest};
    *(link->newest ? &link->newest->newer : &link->oldest) = flight;
    link->newest = flight;
    if (request->op == SBK_STORE_WRITE)
        link->unsent[link->unsent_count++] = request;
}

void sbk_link_settle(sbk_link *link, sbk_request *request, sbk_status status)
{
    const sbk_flight *flight = &link->flights[request->slot];
    *(flight->older ? &flight->older->newer : &link->oldest) = flight->newer;
    *(flight->newer ? &flight->newer->older : &link->newest) = flight->older;
    sbk_session_finish(&link->session, request, status);
    link->done[link->done_count++] = request;
}

static void settle_all(sbk_link *link, sbk_status status)
{
    while (link->oldest)
        sbk_link_settle(link, link->oldest->request, status);
}

/* How long nothing has completed. */
static uint64_t silence_ns(sbk_link *link)
{
    const uint64_t now = sbk_monotonic_ns();
    if (link->silent_since_ns == 0)
        link->silent_since_ns = now;
    return now - link->silent_since_ns;
}

sbk_status sbk_link_stalled(sbk_link *link)
{
    sbk_session *session = &link->session;
    sbk_session_stalled(session);
    if (*link->hint)
        sbk_fail(&session->error, "%s; %s", session->error.text, link->hint);
    return SBK_FAILED;
}

static void reap_writes(sbk_link *link, uint64_t timeout_ns)
{
    const sbk_transport *transport = broker_of(link)->transport;
    sbk_status status = sbk_session_revive(&link->session);
    if (status == SBK_OK && link->unsent_count > 0)
        status = transport->send(link, link->unsent, link->unsent_count);
    link->unsent_count = 0;
    if (status == SBK_OK && link->oldest)
        status = transport->await(link, link->done_count > 0 ? 0 : timeout_ns);
    const uint64_t limit = link->session.store->job->stall_ns;
    if (status == SBK_OK && link->done_count == 0 && limit > 0 && silence_ns(link) >= limit)
        status = sbk_link_stalled(link);
    if (status == SBK_FAILED) {
        link->session.lost = true;
        transport->backend.disconnect(&link->session);
        settle_all(link, SBK_FAILED);
    }
}

void sbk_link_deliver(sbk_link *link, sbk_request *request, const void *data, size_t size)
{
    request->bytes += size;
    request->records++;
    if (link->session.store->job->wants_data) {
        request->completed_ns = link->session.host->now();
        link->session.host->receive(request, data, size, true);
    }
}

/* The first message is waited for; those that arrived with it join the batch. */
static sbk_status read_batch(sbk_link *link, sbk_request *request, uint64_t timeout_ns)
{
    const sbk_transport *transport = broker_of(link)->transport;
    if (link->failure_owed) {
        link->failure_owed = false;
        return SBK_FAILED;
    }
    request->bytes = request->records = 0;
    sbk_status status = sbk_session_revive(&link->session);
    while (status == SBK_OK && request->records < request->max_records)
        status = transport->take(link, request, request->records == 0 ? timeout_ns : 0);
    if (request->records == 0)
        return status;

    if (status != SBK_FAILED && transport->acknowledge) {
        request->completed_ns =
            request->completed_ns ? request->completed_ns : link->session.host->now();
        status = transport->acknowledge(link);
    }
    link->failure_owed = status == SBK_FAILED;
    return SBK_OK;
}

/* A frozen server looks like an empty topic until it is asked something. */
static sbk_status explain_silence(sbk_link *link)
{
    const sbk_broker *broker = broker_of(link);
    const sbk_status status = broker->readers_end ? broker->transport->drained(link) : SBK_EMPTY;
    const uint64_t now = sbk_monotonic_ns();
    if (link->pinged_ns == 0)
        link->pinged_ns = now;
    if (status != SBK_EMPTY || now - link->pinged_ns < PING_EVERY)
        return status;
    link->pinged_ns = now;
    return broker->transport->backend.sync(&link->session) == SBK_FAILED ? SBK_FAILED : SBK_EMPTY;
}

/*
 * Stored messages are sure to come, so the wait for them is latency. Only a reader that the server
 * passes over must in the end leave its part of the count to the others.
 */
static bool keeps_waiting(sbk_link *link)
{
    if (!broker_of(link)->readers_end)
        return false;
    link->waited_ns += silence_ns(link);
    link->silent_since_ns = 0;
    return link->waited_ns < LONGEST_WAIT_FOR_STORED;
}

static void reap_reads(sbk_link *link, uint64_t timeout_ns)
{
    const uint64_t longest = broker_of(link)->readers_end ? WAIT_BEFORE_END : LONGEST_WAIT;
    const uint64_t waited = silence_ns(link), patience = longest - SBK_MIN(waited, longest);
    sbk_status status = SBK_OK;
    while (status == SBK_OK && link->oldest) {
        sbk_request *request = link->oldest->request;
        status =
            read_batch(link, request, link->done_count > 0 ? 0 : SBK_MIN(timeout_ns, patience));
        if (status != SBK_EMPTY)
            sbk_link_settle(link, request, status);
    }
    if (link->done_count > 0) {
        link->pinged_ns = 0;
    } else if (silence_ns(link) >= longest) {
        status = explain_silence(link);
        if (status == SBK_FAILED)
            sbk_link_settle(link, link->oldest->request, status);
        else if (status != SBK_EMPTY || !keeps_waiting(link))
            settle_all(link, status);
    }
}

uint32_t sbk_broker_reap(void *worker, sbk_request **done, uint64_t timeout_ns)
{
    sbk_link *link = worker;
    if (!link->oldest)
        return 0;
    link->done = done;
    link->done_count = 0;
    if (link->session.writes)
        reap_writes(link, SBK_MIN(timeout_ns, LONGEST_WAIT));
    else
        reap_reads(link, timeout_ns);
    if (link->done_count > 0)
        link->silent_since_ns = link->waited_ns = 0;
    return link->done_count;
}

/* Every write has been acknowledged by now, so all that is left is a round trip. */
void sbk_broker_sync(void *worker, sbk_request *request)
{
    sbk_session *session = worker;
    const sbk_status status = sbk_session_revive(session);
    sbk_session_finish(session, request,
                       status == SBK_OK ? session->store->backend->sync(session) : status);
}
