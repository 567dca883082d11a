#include "sbk-run/timer.h"

#include "cli/run.h"

#define CALIBRATION_NS (2 * SBK_MILLISECOND)

sbk_timer sbk_the_timer;

typedef struct reading {
    uint64_t value, monotonic_ns;
} reading;

/* Reads two clocks at the same instant: the tightest of several tries was not interrupted. */
static reading read_together(sbk_timer timer)
{
    reading best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < 8; i++) {
        const uint64_t before = sbk_timer_after(timer);
        const uint64_t monotonic_ns = sbk_monotonic_ns();
        const uint64_t width = sbk_timer_after(timer) - before;
        if (width < tightest) {
            tightest = width;
            best = (reading){before + width / 2, monotonic_ns};
        }
    }
    return best;
}

#ifdef SBK_TIMER_TSC
/* The kernel uses the counter only while it runs evenly, and in step on every CPU. */
static bool kernel_trusts_counter(void)
{
    char name[16] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return false;
    const bool trusted = fgets(name, sizeof name, file) && strcmp(name, "tsc\n") == 0;
    fclose(file);
    return trusted;
}

static uint64_t counter_scale(void)
{
    if (!kernel_trusts_counter())
        return 0;
    const sbk_timer raw = {UINT64_MAX};
    const reading first = read_together(raw);
    sbk_sleep_ns(CALIBRATION_NS);
    const reading last = read_together(raw);
    const double ns_per_count =
        (double)(last.monotonic_ns - first.monotonic_ns) / (double)(last.value - first.value);
    return ns_per_count < 1 ? (uint64_t)(ns_per_count * 0x1p64) : 0;
}
#else
static uint64_t counter_scale(void)
{
    return 0;
}
#endif

int sbk_timer_start(int choice, sbk_error *error)
{
    if (choice != SBK_CLOCK_MONOTONIC)
        sbk_the_timer.scale = counter_scale();
    if (choice == SBK_CLOCK_TSC && !sbk_the_timer.scale)
        return sbk_fail(error, "-clock tsc: this system has no counter that its kernel trusts");
    return 0;
}

const char *sbk_timer_name(void)
{
    return sbk_the_timer.scale ? "tsc" : "monotonic";
}

double sbk_timer_cost_ns(void)
{
    enum {
        ROUNDS = 5,
        PAIRS = 200
    };
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t start = sbk_now();
        uint64_t end = start;
        for (int i = 0; i < PAIRS; i++) {
            sbk_timer_before(sbk_the_timer);
            end = sbk_now();
        }
        if (end - start < least)
            least = end - start;
    }
    return (double)least / PAIRS;
}

int64_t sbk_timer_offset(void)
{
    if (!sbk_the_timer.scale)
        return 0;
    const reading now = read_together(sbk_the_timer);
    return (int64_t)(now.monotonic_ns - now.value);
}
