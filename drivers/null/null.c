/* No storage at all, but a service time of the user's choice. The example for driver authors. */
#include <sbk/driver.h>

#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
/* A sleep overshoots, so the end of a delay is spent watching the clock. */
#define SPIN_NS (150 * MICROSECOND)
#define LONGEST_SLEEP_NS (50 * MILLISECOND)

enum {
    WRITE,
    READ
};

typedef struct store {
    uint64_t loops, timeout_ms;
    double delay_us;
    const sbk_host *host;
} store;

static const sbk_operation operations[] = {
    [WRITE] = {"write", SBK_CREATES, SBK_OP_WRITE}, [READ] = {"read", SBK_READS}, {0}};

static const sbk_option options[] = {
    {"delay-us", SBK_NUMBER, offsetof(store, delay_us), "N", NULL,
     "Every write and read succeeds after this many microseconds.", .max = 1e12},
    {"n", SBK_COUNT, offsetof(store, loops), "N", "0",
     "Without a delay, a write spins this many loops. With 0 it never completes."},
    {"timeout", SBK_COUNT, offsetof(store, timeout_ms), "MS", "2147483647",
     "When such a write times out, and when a read without a delay returns empty.", .max = 1e12},
    {0}};

static int configure(void *state, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    store *null = state;
    null->host = job->host;
    if (null->loops > 0 && null->delay_us > 0)
        return sbk_fail(error, "-n and -delay-us exclude each other");
    if (null->loops > 0 && !job->writes)
        return sbk_fail(error, "-n has no effect: it delays writes, and this run has none");
    if (job->host->given("timeout") && (null->delay_us > 0 || (null->loops > 0 && !job->reads)))
        return sbk_fail(error, "-timeout has no effect: every operation of this run completes");
    if (job->recreate || job->cleanup || (job->stall_ns > 0 && job->host->given("stall-seconds")))
        return sbk_fail(error, "the null driver has no storage to -recreate, -cleanup or wait "
                               "-stall-seconds for");
    if (job->keys > 0 || job->access != SBK_SEQUENTIAL)
        can->addressing = SBK_KEYS;
    return 0;
}

/* Without -keys there are a million items to choose from. */
static int probe(void *state, uint64_t index, uint64_t *size, sbk_error *error)
{
    (void)state;
    (void)size;
    (void)error;
    return index < 1000000;
}

/* Returns false if the engine gave up first. */
static bool pass_time(const sbk_host *host, uint64_t duration_ns)
{
    const uint64_t until = host->now() + duration_ns;
    for (uint64_t now; (now = host->now()) < until;) {
        if (host->cancelled())
            return false;
        if (until - now <= SPIN_NS)
            continue;
        const uint64_t ns = until - now - SPIN_NS;
        const long sleep_ns = (long)(ns < LONGEST_SLEEP_NS ? ns : LONGEST_SLEEP_NS);
        nanosleep(&(struct timespec){.tv_nsec = sleep_ns}, NULL);
    }
    return true;
}

/* The request arrives describing a success, so only departures from that need to be set. */
static void execute(void *worker, sbk_request *request)
{
    const store *null = worker;
    if (null->delay_us > 0) {
        if (!pass_time(null->host, (uint64_t)(null->delay_us * (double)MICROSECOND)))
            null->host->fail(request, "cancelled", "cancelled during the delay");
    } else if (request->op == WRITE && null->loops > 0) {
        for (volatile uint64_t i = 0; i < null->loops; i++)
            continue;
    } else {
        pass_time(null->host, null->timeout_ms * MILLISECOND);
        request->status = request->op == WRITE ? SBK_TIMEOUT : SBK_EMPTY;
    }
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "Null",
        .summary = "No storage: operations take a known time, or never complete.",
        .operations = operations,
        .options = options,
        .store_size = sizeof(store),
        .configure = configure,
        .probe = probe,
        .execute = execute,
    };
    return &driver;
}
