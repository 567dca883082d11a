/* A thread that issues operations. */
#ifndef SBK_WORKER_H
#define SBK_WORKER_H

#include "nap.h"
#include "picker.h"
#include "run.h"
#include "slot.h"
#include "timer.h"

/* A number that one thread changes and others only look at, so that it needs no locked step. */
typedef _Atomic uint64_t sbk_gauge;

static inline uint64_t sbk_gauge_get(const sbk_gauge *gauge)
{
    return atomic_load_explicit(gauge, memory_order_relaxed);
}

static inline void sbk_gauge_set(sbk_gauge *gauge, uint64_t value)
{
    atomic_store_explicit(gauge, value, memory_order_relaxed);
}

static inline void sbk_gauge_add(sbk_gauge *gauge, uint64_t amount)
{
    sbk_gauge_set(gauge, sbk_gauge_get(gauge) + amount);
}

typedef enum sbk_worker_state {
    SBK_WORKER_WAITING,
    SBK_WORKER_LOADING,
    SBK_WORKER_FLUSHING,
    SBK_WORKER_FINISHED
} sbk_worker_state;

/* Who may touch a paced worker's schedule and ring. */
typedef enum sbk_custody {
    SBK_IN_ENGINE,
    SBK_IN_DRIVER,
    SBK_ABANDONED /* the supervisor has taken over from a call that never returned */
} sbk_custody;

/* A reader's view of one writer: every `step`-th of its writes, starting with `next`. */
typedef struct sbk_lane {
    sbk_worker *writer;
    sbk_picker picker; /* a copy of the writer's */
    uint64_t next, step;
} sbk_lane;

struct sbk_worker {
    sbk_ring ring;
    sbk_run *run;
    sbk_group *group;
    uint32_t id; /* counts through the writers and then the readers */
    sbk_worker_info info;
    void *context; /* the driver's */
    pthread_t thread;
    bool has_thread;

    sbk_slot *slots;
    uint32_t depth;
    sbk_picker *pickers; /* one for each choice of the group's cycle */
    uint32_t cycle_position;
    sbk_schedule schedule;
    bool pooled;             /* the count limit is the group's */
    uint64_t records, bytes; /* left of its own limits */
    uint64_t stamp;          /* tells its payloads apart */
    uint64_t slow_ns;        /* a latency above this may be among the slowest */
    uint64_t unsynced;       /* writes since the last sync */
    sbk_buffer uncommitted;  /* their records, where only a sync keeps them */
    uint64_t start_ns;
    uint64_t checked_ns; /* the completion last compared with the deadline */
    uint64_t late_ns;    /* how far behind schedule it was when last seen */
    uint64_t issued, overdue;
    bool ran_dry;   /* it ended for lack of data */
    bool exhausted; /* of items that can be used only once */
    sbk_lane *lanes;
    uint32_t lane_count, lane_turn;

    sbk_gauge pending[SBK_DIRECTIONS], pending_bytes[SBK_DIRECTIONS], timeouts[SBK_DIRECTIONS];
    sbk_gauge began;          /* 1 once the ramp has reached it */
    sbk_gauge due_ns;         /* of its next operation, if paced */
    sbk_gauge messages;       /* of a mixed run: sent by a writer, or arrived at a reader */
    sbk_gauge cpu_awaited_ns; /* during its load, once that has ended */
    _Atomic int custody;

    _Alignas(SBK_CACHE_LINE) _Atomic int state;
    _Atomic uint64_t readable; /* how many of its first writes readers may follow */
    _Atomic bool awaited;      /* a reader sleeps until `readable` grows */
    sbk_nap nap;
    pthread_mutex_t context_lock; /* keeps cancel away from a context that is being closed */
    bool cancellable;
};

static inline uint64_t sbk_worker_deadline(const sbk_worker *worker)
{
    return atomic_load_explicit(&worker->group->deadline_ns, memory_order_relaxed);
}

static inline bool sbk_worker_cancelled(const sbk_worker *worker)
{
    return atomic_load_explicit(&worker->run->cancelled, memory_order_relaxed);
}

static inline sbk_role sbk_role_of(uint32_t operation_flags)
{
    return operation_flags & SBK_OP_WRITE ? SBK_ROLE_WRITE : SBK_ROLE_READ;
}

/* Starts the threads, which open their connections, count down run->opening, and wait. */
void sbk_workers_start(sbk_run *run);
/* Lets them go: to work if run->started is set, else home. */
void sbk_workers_release(sbk_run *run);
void sbk_workers_join(sbk_run *run);
void sbk_worker_cancel(sbk_worker *worker);

#endif
