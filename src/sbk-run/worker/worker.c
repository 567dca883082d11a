#include "sbk-run/worker/worker.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "sbk-run/cpus.h"
#include "sbk-run/sampler/sampler.h"
#include "sbk-run/worker/loop.h"

#define HUGE_PAGE (2U << 20)

static pthread_mutex_t gate_lock = PTHREAD_MUTEX_INITIALIZER;
static bool released;

/* On huge pages, direct I/O has few pages to pin and hands the device few pieces. */
static int allocate_buffers(sbk_worker_info *info, size_t size, sbk_error *error)
{
    const bool huge = size >= HUGE_PAGE / 8;
    const size_t padded = huge ? (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE : size;
    if (posix_memalign(&info->buffers, huge ? HUGE_PAGE : SBK_BUFFER_ALIGNMENT, padded) != 0)
        return sbk_fail(error, "out of memory for %s of buffers", sbk_show_size((double)size).text);
#if defined(SBK_LINUX) && defined(MADV_HUGEPAGE)
    if (huge && sbk_the_run.worker_count <= 64)
        madvise(info->buffers, padded, MADV_HUGEPAGE);
#endif
    memset(info->buffers, 0, size); /* so that no page fault is timed */
    info->buffers_size = size;
    return 0;
}

static int make_slots(sbk_worker *worker, sbk_error *error)
{
    const sbk_run *run = worker->run;
    const size_t each = (size_t)sbk_plan_buffer_size(&run->plan, worker->group->plan);
    if (each > 0 && allocate_buffers(&worker->info, each * worker->depth, error) != 0)
        return -1;
    for (uint32_t i = 0; i < worker->depth; i++) {
        sbk_slot *slot = &worker->slots[i];
        slot->buffer = each ? (char *)worker->info.buffers + i * each : NULL;
        slot->request =
            (sbk_request){sizeof(sbk_request),           .slot = i,        .buffer = slot->buffer,
                          .writer = worker->info.number, .max_records = 1, .records = 1};
        slot->claim.records = 1;
    }
    return 0;
}

void sbk_worker_add_pending(const sbk_worker *worker, sbk_gauges *gauges)
{
    for (const sbk_slot *slot = worker->slots; slot < worker->slots + worker->depth; slot++) {
        const uint64_t shape = sbk_gauge_get(&slot->shape);
        if (sbk_slot_is_busy(slot)) {
            gauges[shape % SBK_DIRECTIONS].pending++;
            gauges[shape % SBK_DIRECTIONS].pending_bytes += shape / SBK_DIRECTIONS;
        }
    }
}

static int open_worker(sbk_worker *worker, sbk_error *error)
{
    sbk_run *run = worker->run;
    sbk_nap_sharpen();
    /* Pinned first, so that its buffers come from the memory nearest to its CPU. */
    const size_t id = (size_t)(worker - run->workers);
    if (run->cpu_count && sbk_cpus_pin(run->cpus[id % run->cpu_count], error) != 0)
        return -1;
    if (make_slots(worker, error) != 0)
        return -1;
    worker->context = run->store;
    const sbk_driver *driver = &run->driver.hooks;
    return driver->open_worker
               ? driver->open_worker(run->store, &worker->info, &worker->context, error)
               : 0;
}

static void count_down(sbk_run *run, _Atomic uint32_t *counter)
{
    pthread_mutex_lock(&run->lock);
    --*counter;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
}

static bool wait_for_release(sbk_worker *worker)
{
    for (;;) {
        pthread_mutex_lock(&gate_lock);
        const bool open = released;
        pthread_mutex_unlock(&gate_lock);
        if (open)
            return worker->run->started;
        sbk_nap_for(&worker->nap, SBK_SECOND);
    }
}

static void work(sbk_worker *worker, uint64_t awaited_before_ns)
{
    sbk_run *run = worker->run;
    sbk_loop_run(worker);
    const uint64_t awaited_ns = sbk_cpus_awaited_ns();
    sbk_gauge_set(&worker->cpu_awaited_ns, awaited_ns - SBK_MIN(awaited_before_ns, awaited_ns));
    count_down(run, &worker->group->loading);
    sbk_loop_flush(worker);
}

static void *worker_thread(void *argument)
{
    sbk_worker *worker = argument;
    sbk_run *run = worker->run;
    const sbk_driver *driver = &run->driver.hooks;
    sbk_error error;
    const bool opened = open_worker(worker, &error) == 0;
    worker->recorder.context = worker->context;
    if (!opened)
        sbk_run_fail(run, "open", "%s", error.text);
    const uint64_t awaited_ns = sbk_cpus_awaited_ns();
    sbk_sampler_watch_worker((uint32_t)(worker - run->workers), run->worker_count);
    count_down(run, &run->opening);
    if (wait_for_release(worker))
        work(worker, awaited_ns);
    if (opened && driver->close_worker && driver->close_worker(worker->context, &error) != 0)
        sbk_run_fail(run, "close", "%s", error.text);
    count_down(run, &run->alive);
    return NULL;
}

static void init_worker(sbk_worker *worker, sbk_run *run, uint32_t id)
{
    const sbk_job *job = &run->plan.job;
    const uint32_t number = id < job->writers ? id : id - job->writers;
    worker->run = run;
    worker->group = &run->groups[id < job->writers ? SBK_WRITERS : SBK_READERS];
    worker->recorder.run = run;
    worker->sync_every = job->sync_every ? job->sync_every : SBK_UNLIMITED;
    worker->until_sync = worker->sync_every;
    worker->prepares = run->driver.hooks.identify || (worker->group->plan->flags & SBK_OP_SENDS);
    worker->info = (sbk_worker_info){
        .struct_size = sizeof(sbk_worker_info),
        .writes = worker->group->plan->writes,
        .reads = worker->group->plan->reads,
        .number = number,
        .cluster_number = number * job->partition_count + job->partition_index,
    };
    worker->depth = sbk_plan_depth(&run->plan, id);
    worker->slots = sbk_alloc_aligned(SBK_CACHE_LINE, (worker->depth + 1) * sizeof(sbk_slot));
    sbk_ring_start(&worker->recorder.ring, &run->hub, id, run->worker_count);
    sbk_nap_start(&worker->nap);
}

static int start_thread(sbk_worker *worker)
{
    sbk_run *run = worker->run;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SBK_STACK_SIZE);
    pthread_mutex_lock(&run->lock);
    const int code = pthread_create(&worker->thread, &attributes, worker_thread, worker);
    worker->has_thread = code == 0;
    run->opening += worker->has_thread;
    run->alive += worker->has_thread;
    pthread_mutex_unlock(&run->lock);
    pthread_attr_destroy(&attributes);
    return code;
}

void sbk_workers_start(sbk_run *run)
{
    const sbk_job *job = &run->plan.job;
    run->worker_count = job->writers + job->readers;
    run->workers = sbk_alloc_aligned(SBK_CACHE_LINE, run->worker_count * sizeof *run->workers);
    run->groups[SBK_WRITERS].workers = run->workers;
    run->groups[SBK_READERS].workers = run->workers + job->writers;
    const sbk_pace *pace = &run->plan.pace;
    sbk_nap_expect(run->worker_count,
                   pace->per_second > 0 ? sbk_pace_interval_ns(pace, job->partition_count) : 0);
    for (uint32_t id = 0; id < run->worker_count; id++)
        init_worker(&run->workers[id], run, id);
    for (uint32_t id = 0; id < run->worker_count && !atomic_load(&run->stopping); id++) {
        const int code = start_thread(&run->workers[id]);
        if (code != 0)
            sbk_run_fail(run, "threads", "cannot start the thread of worker %u of %u: %s",
                         (unsigned)id + 1, (unsigned)run->worker_count, strerror(code));
    }
}

void sbk_workers_release(sbk_run *run)
{
    pthread_mutex_lock(&gate_lock);
    released = true;
    pthread_mutex_unlock(&gate_lock);
    for (uint32_t i = 0; i < run->worker_count; i++)
        sbk_nap_wake(&run->workers[i].nap);
}

void sbk_workers_join(sbk_run *run)
{
    for (uint32_t i = 0; i < run->worker_count; i++)
        if (run->workers[i].has_thread)
            pthread_join(run->workers[i].thread, NULL);
}
