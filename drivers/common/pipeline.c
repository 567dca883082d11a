#include "common/pipeline.h"

#include <poll.h>

#include "base/memory.h"

int sbk_await_socket(int fd, int events, uint64_t timeout_ns)
{
    struct pollfd watched = {.fd = fd, .events = (short)events};
#ifdef SBK_LINUX
    const struct timespec timeout = sbk_timespec(timeout_ns);
    ppoll(&watched, 1, &timeout, NULL);
#else
    /* Rounded down: oversleeping would delay the next paced operation. */
    poll(&watched, 1, (int)(timeout_ns / SBK_MILLISECOND));
#endif
    return watched.revents;
}

static sbk_status endure_silence(sbk_pipeline *pipeline, uint64_t waited_ns)
{
    sbk_session *const session = &pipeline->session;
    const uint64_t stall_ns = session->store->job->stall_ns, now = sbk_monotonic_ns();
    if (pipeline->silent_since_ns == 0)
        pipeline->silent_since_ns = now - waited_ns;
    if (stall_ns && now - pipeline->silent_since_ns >= stall_ns)
        return sbk_session_stalled(session);
    if (sbk_session_abandoned(session))
        return sbk_session_lose(session, "cancelled", "the wait for an answer was cancelled");
    return SBK_EMPTY;
}

sbk_status sbk_pipeline_exchange(sbk_pipeline *pipeline, uint64_t timeout_ns)
{
    sbk_session *const session = &pipeline->session;
    timeout_ns = SBK_MIN(timeout_ns, SBK_PIPELINE_SLICE_NS);
    sbk_status status = pipeline->protocol->exchange(session, timeout_ns);
    if (status == SBK_EMPTY)
        status = endure_silence(pipeline, timeout_ns);
    if (status != SBK_EMPTY)
        pipeline->silent_since_ns = 0;
    if (session->store->job->wants_data)
        pipeline->heard_ns = session->host->now();
    return status;
}

static sbk_status send_request(sbk_pipeline *pipeline, const sbk_request *request)
{
    sbk_session *const session = &pipeline->session;
    /* Requests still in flight on a lost connection must fail before another replaces it. */
    if (pipeline->in_flight > 0 ? session->lost : sbk_session_revive(session) == SBK_FAILED)
        return SBK_FAILED;
    sbk_key_set(&session->key, request->index);
    return pipeline->protocol->send(session, request);
}

void sbk_pipeline_execute(void *worker, sbk_request *request)
{
    sbk_pipeline *const pipeline = worker;
    sbk_status status = send_request(pipeline, request);
    bool answered = false;
    while (status != SBK_FAILED && !answered) {
        status = sbk_pipeline_exchange(pipeline, SBK_PIPELINE_SLICE_NS);
        answered = status != SBK_FAILED && pipeline->protocol->take(worker, request, &status);
    }
    sbk_session_finish(worker, request, status);
}

void sbk_pipeline_submit(void *worker, sbk_request *request)
{
    sbk_pipeline *const pipeline = worker;
    const uint32_t depth = pipeline->session.store->job->depth;
    if (!pipeline->ring)
        pipeline->ring = sbk_alloc(depth, sizeof(sbk_request *));
    /* A failure loses the connection, which reap reports. */
    send_request(pipeline, request);
    const uint32_t at = pipeline->oldest + pipeline->in_flight++;
    pipeline->ring[at < depth ? at : at - depth] = request;
}

static uint32_t collect(sbk_pipeline *pipeline, sbk_request **done)
{
    sbk_session *const session = &pipeline->session;
    uint32_t count = 0;
    while (pipeline->in_flight > 0) {
        sbk_request *const request = pipeline->ring[pipeline->oldest];
        sbk_status status = SBK_FAILED;
        /* Replies that were read together ended together, however long each takes to examine. */
        request->completed_ns = session->lost ? 0 : pipeline->heard_ns;
        if (!session->lost && !pipeline->protocol->take(session, request, &status))
            break;
        sbk_session_finish(session, request, status);
        done[count++] = request;
        pipeline->in_flight--;
        if (++pipeline->oldest == session->store->job->depth)
            pipeline->oldest = 0;
    }
    return count;
}

uint32_t sbk_pipeline_reap(void *worker, sbk_request **done, uint64_t timeout_ns)
{
    sbk_pipeline *const pipeline = worker;
    if (pipeline->in_flight > 0 && !pipeline->session.lost)
        sbk_pipeline_exchange(pipeline, timeout_ns);
    return collect(pipeline, done);
}

int sbk_pipeline_close_worker(void *worker, sbk_error *error)
{
    free(((sbk_pipeline *)worker)->ring);
    return sbk_store_close_worker(worker, error);
}
