#include "sbk-run/collector.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "sbk-run/cpus.h"
#include "sbk-run/journal.h"
#include "sbk-run/sampler/sampler.h"
#include "sbk-run/timer.h"
#include "sbk-run/worker/worker.h"

/* A tick waits this long, so that what completed just before it has been published. */
#define TICK_LAG_NS (2 * SBK_MILLISECOND)
#define WRITE_SIZE (64U << 10)

/* What other threads ask for. */
typedef struct orders {
    bool begin, sweep, finish;
    unsigned phases; /* a bit for each */
    sbk_end_frame end;
} orders;

static struct {
    sbk_run *run;
    pthread_t thread;
    sbk_buffer out;
    bool begun, broken;
    _Atomic uint64_t writing_since_ns; /* 0 between writes */
    sbk_counts tally;
    uint64_t next_tick_ns;
    bool draining; /* the last phase has been sent */
    int64_t start_offset_ns;
    uint64_t start_cpu_ns;

    pthread_mutex_t lock;
    pthread_cond_t swept;
    orders orders;
    sbk_counts shown;
    uint64_t sweeps_asked, sweeps_done;
} collector = {.lock = PTHREAD_MUTEX_INITIALIZER, .swept = PTHREAD_COND_INITIALIZER};

/* A long set-up writes nothing, and so would not learn that its reader has gone. */
static int write_out(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (collector.begun || collector.out.size > 0)
        return sbk_write_all(STDOUT_FILENO, collector.out.data, collector.out.size);
    const bool gone = poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP));
    errno = EPIPE;
    return gone ? -1 : 0;
}

/* Once nobody reads, records are still taken, so that no worker waits for room. */
static void flush(void)
{
    atomic_store(&collector.writing_since_ns, sbk_monotonic_ns());
    if (!collector.broken && write_out() != 0) {
        collector.broken = true;
        sbk_run_fail(collector.run, "output", "standard output: %s", strerror(errno));
        sbk_run_cancel(collector.run);
    }
    atomic_store(&collector.writing_since_ns, 0);
    collector.out.size = 0;
}

bool sbk_collector_blocked(void)
{
    const uint64_t since_ns = atomic_load(&collector.writing_since_ns);
    return since_ns > 0 && sbk_monotonic_ns() - since_ns > SBK_TICK_NS;
}

static void send_piece(void *context, uint64_t worker, const sbk_piece *piece)
{
    (void)context;
    sbk_journal_take(&collector.out, false); /* a Series must precede its records */
    sbk_record before = piece->before;
    before.end_ns = sbk_run_stream_time(collector.run, before.end_ns);
    sbk_put_block(&collector.out, SBK_THIS_NODE, worker, &before, piece->count, piece->data,
                  piece->size);
    if (collector.out.size >= WRITE_SIZE)
        flush();
}

static void sweep(void)
{
    sbk_run *run = collector.run;
    collector.tally = (sbk_counts){0};
    for (uint32_t i = 0; i < run->worker_count; i++) {
        sbk_recorder *recorder = &run->workers[i].recorder;
        sbk_ring_drain(&recorder->ring, true, send_piece, NULL);
        sbk_meters_add_to(&recorder->meters, &collector.tally);
    }
    sbk_journal_take(&collector.out, true);
    atomic_store(&run->drift_ns, sbk_timer_offset() - collector.start_offset_ns);
}

static uint64_t backlog_of(const sbk_worker *worker, uint64_t time_ns)
{
    const sbk_plan *plan = &worker->run->plan;
    const double workers = (double)worker->group->plan->workers * plan->job.partition_count;
    const uint64_t until_ns =
        SBK_MIN(worker->run->origin_ns + time_ns, atomic_load(&worker->group->until_ns));
    return sbk_schedule_count_due(sbk_pace_interval_ns(&plan->pace, workers),
                                  sbk_gauge_get(&worker->pacer.due_ns), until_ns);
}

static void add_gauges(sbk_tick_frame *tick, const sbk_worker *worker)
{
    const bool loading = atomic_load(&worker->state) == SBK_WORKER_LOADING;
    sbk_gauges *own = &tick->gauges[worker->group - worker->run->groups];
    if (loading && worker->group->paced)
        own->backlog += backlog_of(worker, tick->time_ns);
    own->workers += loading;
    own->max_workers += sbk_gauge_get(&worker->began);
    for (size_t role = 0; role < SBK_DIRECTIONS; role++)
        tick->gauges[role].timeouts += sbk_gauge_get(&worker->recorder.timeouts[role]);
    sbk_worker_add_pending(worker, tick->gauges);
}

static void send_tick(uint64_t time_ns)
{
    const sbk_run *run = collector.run;
    sbk_tick_frame tick = {.time_ns = time_ns};
    tick.cpu_ns = sbk_cpus_used_ns() - collector.start_cpu_ns;
    for (uint32_t i = 0; i < run->worker_count; i++)
        add_gauges(&tick, &run->workers[i]);
    for (size_t role = 0; role < SBK_DIRECTIONS; role++) {
        sbk_gauges *gauges = &tick.gauges[role];
        gauges->issued = collector.tally.attempted[role] + gauges->pending;
        gauges->issued_bytes = collector.tally.succeeded[role].bytes + gauges->pending_bytes;
    }
    sbk_sampler_tick(time_ns, &collector.tally);
    sbk_journal_take(&collector.out, false);
    sbk_put_message(&collector.out, SBK_FRAME_TICK, SBK_THIS_NODE, &tick);
    sbk_put_message(&collector.out, SBK_FRAME_TICK, SBK_WHOLE_STREAM, &(sbk_tick_frame){time_ns});
}

static void send_phases(unsigned phases, uint64_t time_ns)
{
    sbk_phase_frame frame = {.time_ns = time_ns};
    for (size_t role = 0; role < SBK_DIRECTIONS; role++) {
        frame.records[role] = collector.tally.succeeded[role].records;
        frame.bytes[role] = collector.tally.succeeded[role].bytes;
    }
    for (; phases >> frame.phase; frame.phase++)
        if (phases >> frame.phase & 1)
            sbk_put_message(&collector.out, SBK_FRAME_PHASE, SBK_THIS_NODE, &frame);
}

static uint64_t stream_now(void)
{
    return sbk_run_stream_time(collector.run, sbk_now());
}

static void collect(sbk_ring *filled, const orders *given)
{
    for (sbk_ring *ring; (ring = sbk_hub_next(&filled));)
        sbk_ring_drain(ring, false, send_piece, NULL);
    /* Read before the sweep, which then takes everything that completed earlier. */
    const uint64_t now_ns = stream_now();
    const bool tick_due = now_ns >= collector.next_tick_ns + TICK_LAG_NS;
    /* However late the supervisor is, the report must hear of the end before the tick at it. */
    const bool time_is_up = now_ns >= collector.run->plan.duration_ns;
    const unsigned phases =
        collector.draining ? 0 : given->phases | (unsigned)time_is_up << SBK_PHASE_DRAIN;
    collector.draining |= phases >> SBK_PHASE_DRAIN;
    if (tick_due || phases || given->sweep || given->finish)
        sweep();
    send_phases(phases, now_ns);
    if (given->finish) {
        send_tick(now_ns);
    } else if (tick_due) {
        const uint64_t missed = (now_ns - TICK_LAG_NS - collector.next_tick_ns) / SBK_TICK_NS;
        send_tick(collector.next_tick_ns + missed * SBK_TICK_NS);
        collector.next_tick_ns += (missed + 1) * SBK_TICK_NS;
    }
}

static uint64_t time_to_tick(void)
{
    if (!collector.begun)
        return SBK_TICK_NS;
    const uint64_t now_ns = stream_now(), due_ns = collector.next_tick_ns + TICK_LAG_NS;
    return due_ns > now_ns ? due_ns - now_ns : 0;
}

static void *collector_thread(void *unused)
{
    for (orders given = {0}; !given.finish; flush()) {
        sbk_ring *filled = sbk_hub_wait(&collector.run->hub, time_to_tick());
        pthread_mutex_lock(&collector.lock);
        given = collector.orders;
        collector.orders = (orders){0};
        const uint64_t sweeps_asked = collector.sweeps_asked;
        pthread_mutex_unlock(&collector.lock);

        collector.begun |= given.begin;
        sbk_journal_take(&collector.out, false);
        if (collector.begun)
            collect(filled, &given);
        if (given.finish) {
            given.end.time_ns = collector.begun ? stream_now() : 0;
            given.end.totals = collector.tally.all;
            sbk_journal_end(&collector.out, &given.end);
        }

        pthread_mutex_lock(&collector.lock);
        collector.shown = collector.tally;
        collector.sweeps_done = sweeps_asked;
        pthread_cond_broadcast(&collector.swept);
        pthread_mutex_unlock(&collector.lock);
    }
    return unused;
}

int sbk_collector_start(sbk_run *run, sbk_error *error)
{
    collector.run = run;
    sbk_pipe_enlarge(STDOUT_FILENO);
    sbk_put_preamble(&collector.out);
    flush();
    const int code = pthread_create(&collector.thread, NULL, collector_thread, NULL);
    return code == 0 ? 0 : sbk_fail_errno(error, code, "cannot start a thread");
}

static void unlock_and_call(void)
{
    pthread_mutex_unlock(&collector.lock);
    sbk_hub_call(&collector.run->hub);
}

void sbk_collector_begin(void)
{
    pthread_mutex_lock(&collector.lock);
    collector.start_offset_ns = sbk_timer_offset();
    collector.start_cpu_ns = sbk_cpus_used_ns();
    /* Windows count from the end of warm-up, and ticks must fall on their edges. */
    collector.next_tick_ns = (collector.run->plan.measure_ns + SBK_TICK_NS - 1) % SBK_TICK_NS + 1;
    collector.orders.begin = true;
    unlock_and_call();
}

void sbk_collector_phase(sbk_phase phase)
{
    pthread_mutex_lock(&collector.lock);
    collector.orders.phases |= 1U << phase;
    unlock_and_call();
}

sbk_counts sbk_collector_tally(bool current)
{
    pthread_mutex_lock(&collector.lock);
    if (current) {
        collector.orders.sweep = true;
        collector.sweeps_asked++;
        sbk_hub_call(&collector.run->hub);
        while (collector.sweeps_done < collector.sweeps_asked)
            pthread_cond_wait(&collector.swept, &collector.lock);
    }
    const sbk_counts tally = collector.shown;
    pthread_mutex_unlock(&collector.lock);
    return tally;
}

void sbk_collector_finish(const sbk_end_frame *end)
{
    pthread_mutex_lock(&collector.lock);
    collector.orders.finish = true;
    collector.orders.end = *end;
    unlock_and_call();
    pthread_join(collector.thread, NULL);
}
