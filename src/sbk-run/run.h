/* The state of a run that its threads share, and the ways to end it. */
#ifndef SBK_RUN_H
#define SBK_RUN_H

#include "loader/loader.h"
#include "sbk-run/worker/meters.h"
#include "sbk-run/worker/ring.h"
#include "sbk-run/worker/slot.h"

/* Client libraries need more than musl's default, and thousands of the usual 8 MiB do not fit. */
#define SBK_STACK_SIZE (1U << 20)

typedef struct sbk_worker sbk_worker;

typedef struct sbk_group {
    /* Read by every operation, and changed a few times in a run. No operation starts later. */
    _Alignas(SBK_CACHE_LINE) _Atomic uint64_t deadline_ns;
    _Atomic uint64_t until_ns; /* the same, but it is not set to 0 once it has passed */
    const sbk_group_plan *plan;
    sbk_worker *workers;
    _Atomic uint32_t loading; /* changed under the run's lock: workers that have not finished */

    /* Settled before the start. */
    bool paced;
    sbk_limits limits;
    sbk_kind kinds[SBK_MAX_OPERATIONS];

    /* Written by workers, but only in the modes that need them. */
    _Alignas(SBK_CACHE_LINE) _Atomic uint64_t turn; /* see sbk_space */
    sbk_pool pool;
} sbk_group;

typedef struct sbk_run {
    sbk_pairs given;    /* the options */
    sbk_pairs settings; /* the same, and the defaults that the data set supplies */
    bool sizes_given;
    sbk_pairs secrets;
    sbk_loaded_driver driver;
    void *store;
    bool configured; /* the driver must be closed */
    bool conducted;  /* a controller has all nodes open before any starts */
    sbk_plan plan;
    uint32_t *cpus; /* -cpus */
    size_t cpu_count;
    sbk_target target;
    sbk_description description;
    sbk_items items;
    sbk_live *live; /* NULL unless the job changes the items that it uses */

    /* Settled before the start. */
    bool follows;         /* the readers read what the writers write */
    uint32_t followed_op; /* which of the writers' operations that is */
    bool end_to_end;
    uint64_t read_block;         /* the unit in which reads of varying sizes are told apart, or 0 */
    _Atomic uint32_t *ok_series; /* by operation and endpoint: the number plus 1, or 0 */
    sbk_worker *workers;
    uint32_t worker_count;
    uint64_t origin_ns, measure_ns; /* on the timer: the start signal, and the end of warm-up */
    uint64_t cluster_start_ns, clock_error_ns;

    sbk_group groups[SBK_GROUPS];
    _Atomic int64_t drift_ns; /* of CLOCK_MONOTONIC from the timer since the start */
    _Atomic bool stopping, cancelled;
    _Atomic bool hurried;    /* told to stop when only the teardown was left */
    _Atomic bool progressed; /* a driver has shown a sign of life since the supervisor looked */
    _Alignas(SBK_CACHE_LINE) _Atomic uint64_t failures;
    sbk_hub hub;
    _Alignas(SBK_CACHE_LINE) sbk_distinct read; /* the items or blocks that have been read */

    pthread_mutex_t lock;
    pthread_cond_t changed; /* the main thread waits here */
    bool started, loaded;   /* the load has begun; and has ended */
    sbk_reason reason;
    sbk_shortfall shortfall;
    uint64_t stopped_ns; /* when the load was told to end; else, once loaded, when it did */
    sbk_counts tally;    /* once loaded */
    _Atomic uint32_t opening, alive; /* workers */
    uint64_t flushed_ns;
    bool abandoned; /* a thread is stuck in the driver, whose state is therefore left alone */
} sbk_run;

/* There is one run in a process; the driver's callbacks have no other way to find it. */
extern sbk_run sbk_the_run;

void sbk_run_init(sbk_run *run);
/* Lets no further operation start. Of several reasons, the highest stands. */
void sbk_run_stop(sbk_run *run, sbk_reason reason);
SBK_PRINTF(3, 4) void sbk_run_fail(sbk_run *run, const char *cause, const char *format, ...);
/* Gives up on the operations in flight. */
void sbk_run_cancel(sbk_run *run);
void sbk_run_set_deadline(sbk_group *group, uint64_t deadline_ns);

static inline bool sbk_run_is_cancelled(const sbk_run *run)
{
    return atomic_load_explicit(&run->cancelled, memory_order_relaxed);
}

/* Looks first, so that workers do not fight over the cache line. */
static inline void sbk_run_note_progress(sbk_run *run)
{
    if (!atomic_load_explicit(&run->progressed, memory_order_relaxed))
        atomic_store_explicit(&run->progressed, true, memory_order_relaxed);
}

/* The writers, or the readers if there are none. */
static inline const sbk_group *sbk_run_first_group(const sbk_run *run)
{
    return &run->groups[run->plan.job.writers ? SBK_WRITERS : SBK_READERS];
}

/* A reading of the timer as the stream's time, and as the cluster's wall clock. */
uint64_t sbk_run_stream_time(const sbk_run *run, uint64_t timer_ns);
uint64_t sbk_run_cluster_time(const sbk_run *run, uint64_t timer_ns);

#endif
