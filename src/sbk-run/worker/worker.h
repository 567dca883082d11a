/* A thread that takes operations from its source, times the driver's calls and records them. */
#ifndef SBK_WORKER_H
#define SBK_WORKER_H

#include "sbk-run/run.h"
#include "sbk-run/source/follower.h"
#include "sbk-run/worker/pacer.h"
#include "sbk-run/worker/record.h"

typedef enum sbk_worker_state {
    SBK_WORKER_WAITING,
    SBK_WORKER_LOADING,
    SBK_WORKER_FLUSHING,
    SBK_WORKER_FINISHED
} sbk_worker_state;

struct sbk_worker {
    sbk_recorder recorder;
    sbk_source *source;
    sbk_feed *feed; /* of a writer that readers follow, or NULL */
    sbk_pacer pacer;
    sbk_slot *slots; /* `depth` of them, and one more for sync */
    uint32_t depth;
    bool prepares;                   /* its requests need sbk_request_prepare */
    uint64_t sync_every, until_sync; /* in writes; SBK_UNLIMITED without -sync */
    uint64_t stamp;                  /* tells its payloads apart */

    sbk_run *run;
    sbk_group *group;
    sbk_worker_info info;
    void *context; /* the driver's */
    uint64_t start_ns;
    pthread_t thread;
    bool has_thread;

    sbk_gauge began;          /* 1 once the ramp has reached it */
    sbk_gauge cpu_awaited_ns; /* during its load, once that has ended */
    _Alignas(SBK_CACHE_LINE) _Atomic int state;
    sbk_nap nap;
};

/* Adds the worker's operations in flight to the gauges of writes and of reads. */
void sbk_worker_add_pending(const sbk_worker *worker, sbk_gauges *gauges);

/* Starts the threads, which open their connections, count down run->opening, and wait. */
void sbk_workers_start(sbk_run *run);
/* Lets them go: to work if run->started is set, else home. */
void sbk_workers_release(sbk_run *run);
void sbk_workers_join(sbk_run *run);

#endif
