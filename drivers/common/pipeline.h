/* Many requests in flight on one connection whose server answers in order. */
#ifndef SBK_COMMON_PIPELINE_H
#define SBK_COMMON_PIPELINE_H

#include "base/clock.h"
#include "common/store.h"

/* The longest single wait, and so how soon a stall or a cancellation is noticed. */
#define SBK_PIPELINE_SLICE_NS (40 * SBK_MILLISECOND)

typedef struct sbk_protocol {
    /* Queues the command for session->key. Failure must lose the connection. */
    sbk_status (*send)(sbk_session *session, const sbk_request *request);
    /* Sends what is queued and reads what arrives in that time: SBK_EMPTY if nothing moved. */
    sbk_status (*exchange)(sbk_session *session, uint64_t timeout_ns);
    /* False until the reply to this request, the oldest, has been read. */
    bool (*take)(sbk_session *session, sbk_request *request, sbk_status *status);
} sbk_protocol;

/* Starts the session of a driver that pipelines. Its connect sets `protocol`. */
typedef struct sbk_pipeline {
    sbk_session session;
    const sbk_protocol *protocol;
    sbk_request **ring; /* job->depth entries */
    uint32_t oldest, in_flight;
    uint64_t silent_since_ns; /* 0 while the server answers */
    uint64_t heard_ns;        /* host->now at the latest read, if job->wants_data */
} sbk_pipeline;

/* One exchange, which fails once the server has stalled or the wait is abandoned. */
sbk_status sbk_pipeline_exchange(sbk_pipeline *pipeline, uint64_t timeout_ns);

/* Waits for poll() events on a socket, and returns those that came. */
int sbk_await_socket(int fd, int events, uint64_t timeout_ns);

/* The hooks of sbk_driver. */
void sbk_pipeline_execute(void *worker, sbk_request *request);
void sbk_pipeline_submit(void *worker, sbk_request *request);
uint32_t sbk_pipeline_reap(void *worker, sbk_request **done, uint64_t timeout_ns);
int sbk_pipeline_close_worker(void *worker, sbk_error *error);

#define SBK_PIPELINE_WORKER_HOOKS                                                                  \
    .open_worker = sbk_store_open_worker, .execute = sbk_pipeline_execute,                         \
    .submit = sbk_pipeline_submit, .reap = sbk_pipeline_reap

#endif
