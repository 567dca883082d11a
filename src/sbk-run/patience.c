#include "sbk-run/patience.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "sbk-run/collector.h"
#include "sbk-run/progress.h"

#define LOOK_NS (50 * SBK_MILLISECOND)
/* A longer gap between two looks means that this process was stopped, not the storage. */
#define LONGEST_GAP_NS (250 * SBK_MILLISECOND)

static bool consumer_is_slow(sbk_hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    const bool slow = hub->stalled > 0;
    pthread_mutex_unlock(&hub->lock);
    return slow || sbk_collector_blocked();
}

void sbk_quiet_update(sbk_quiet *quiet, sbk_run *run, bool transfers)
{
    const uint64_t now_ns = sbk_monotonic_ns(), completed = sbk_collector_tally(false).completed;
    const bool moved = atomic_exchange(&run->progressed, false) && transfers;
    if (moved || completed != quiet->completed || !quiet->looked_ns || consumer_is_slow(&run->hub))
        quiet->for_ns = 0;
    else
        quiet->for_ns += SBK_MIN(now_ns - quiet->looked_ns, LONGEST_GAP_NS);
    quiet->looked_ns = now_ns;
    quiet->completed = completed;
}

static bool reaches_zero(sbk_run *run, const _Atomic uint32_t *count)
{
    pthread_mutex_lock(&run->lock);
    if (*count > 0)
        sbk_cond_wait_ns(&run->changed, &run->lock, LOOK_NS);
    const bool zero = *count == 0;
    pthread_mutex_unlock(&run->lock);
    return zero;
}

bool sbk_await_zero(sbk_run *run, const _Atomic uint32_t *count, sbk_stage stage, const char *what)
{
    const sbk_run_options *options = &run->plan.options;
    sbk_quiet quiet = {0};
    bool reached;
    while (!(reached = reaches_zero(run, count))) {
        /* A store that would not finish its operations is unlikely to finish anything else. */
        const bool brief =
            stage == SBK_SETUP || atomic_load(&run->cancelled) || atomic_load(&run->hurried);
        const uint64_t bound_ns = brief ? options->drain_ns : options->teardown_ns;
        if (stage == SBK_SETUP && !atomic_load(&run->stopping))
            quiet = (sbk_quiet){0};
        sbk_quiet_update(&quiet, run, stage != SBK_SETUP);
        sbk_progress_show();
        if (quiet.for_ns > bound_ns) {
            run->abandoned = true;
            sbk_run_fail(run, "stuck", "gave up on %s after %s without progress", what,
                         sbk_show_duration((double)bound_ns).text);
            break;
        }
    }
    sbk_progress_end();
    return reached;
}

/* Static, since an abandoned thread may still use it. */
static struct {
    sbk_driver_step *step;
    const char *what;
    _Atomic uint32_t running;
    int result;
} call;

static void *step_thread(void *argument)
{
    sbk_run *run = argument;
    sbk_error error;
    call.result = call.step(run, &error);
    if (call.result != 0)
        sbk_run_fail(run, call.what, "%s", error.text);
    pthread_mutex_lock(&run->lock);
    call.running = 0;
    pthread_cond_broadcast(&run->changed);
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

bool sbk_await_step(sbk_run *run, sbk_driver_step *step, sbk_stage stage, const char *what)
{
    call.step = step;
    call.what = what;
    call.running = 1;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SBK_STACK_SIZE);
    pthread_t thread;
    const int code = pthread_create(&thread, &attributes, step_thread, run);
    pthread_attr_destroy(&attributes);
    if (code != 0 && stage == SBK_TEARDOWN) {
        step_thread(run); /* better without a deadline than not at all */
        return call.result == 0;
    }
    if (code != 0) {
        sbk_run_fail(run, "threads", "cannot start a thread: %s", strerror(code));
        return false;
    }
    if (!sbk_await_zero(run, &call.running, stage, what))
        return false;
    pthread_join(thread, NULL);
    return call.result == 0;
}
