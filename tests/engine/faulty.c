/* A driver with faults to order, for what no real store does on cue. */
#include <sbk/driver.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    WRITE,
    READ
};

typedef struct store {
    uint64_t delay_ns, freeze_at_ns, freeze_ns, fail_every, miss_every, hang_after, lose_every;
    bool fail_close, hang_open, hang_close;
    const sbk_job *job;
    _Atomic uint64_t first_ns, calls, sent, queued;
} store;

typedef struct worker {
    store *store;
    uint32_t count;
    sbk_request *flying[];
} worker;

#define AT(field) offsetof(store, field)

static const sbk_option options[] = {
    {"delay", SBK_SECONDS, AT(delay_ns), "SECONDS", NULL, "The service time."},
    {"freeze-at", SBK_SECONDS, AT(freeze_at_ns), "SECONDS", NULL, "When a freeze begins."},
    {"freeze", SBK_SECONDS, AT(freeze_ns), "SECONDS", NULL, "How long it lasts."},
    {"fail-every", SBK_COUNT, AT(fail_every), "N", NULL, "Every Nth call fails."},
    {"miss-every", SBK_COUNT, AT(miss_every), "N", NULL, "Every Nth call misses."},
    {"hang-after", SBK_COUNT, AT(hang_after), "N", NULL, "No later call returns."},
    {"lose-every", SBK_COUNT, AT(lose_every), "N", NULL, "Every Nth message never arrives."},
    {"fail-close", SBK_BOOL, AT(fail_close), NULL, NULL, "Closing fails."},
    {"hang-open", SBK_BOOL, AT(hang_open), NULL, NULL, "Opening never returns."},
    {"hang-close", SBK_BOOL, AT(hang_close), NULL, NULL, "Closing never returns."},
    {0}};

static void hang_if(bool wanted)
{
    if (wanted)
        for (;;)
            pause();
}

static void sleep_ns(uint64_t ns)
{
    if (ns > 0)
        nanosleep(&(struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)}, NULL);
}

static int configure(void *state, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    (void)can;
    (void)error;
    ((store *)state)->job = job;
    return 0;
}

static int open_worker(void *state, sbk_worker_info *info, void **opened, sbk_error *error)
{
    (void)info;
    store *faults = state;
    hang_if(faults->hang_open);
    worker *own = calloc(1, sizeof *own + faults->job->depth * sizeof(sbk_request *));
    if (!own)
        return sbk_fail(error, "out of memory");
    own->store = faults;
    *opened = own;
    return 0;
}

static void wait_out_freeze(store *faults)
{
    const uint64_t now = faults->job->host->now();
    uint64_t first = 0;
    if (atomic_compare_exchange_strong(&faults->first_ns, &first, now))
        first = now;
    const uint64_t from = first + faults->freeze_at_ns, until = from + faults->freeze_ns;
    if (now >= from && now < until)
        sleep_ns(until - now);
}

static void pass_message(store *faults, sbk_request *request)
{
    if (request->op == WRITE) {
        faults->queued += !faults->lose_every || ++faults->sent % faults->lose_every != 0;
        return;
    }
    uint64_t queued = faults->queued;
    if (queued == 0 || !atomic_compare_exchange_strong(&faults->queued, &queued, queued - 1)) {
        sleep_ns(1000000);
        request->status = SBK_EMPTY;
    }
}

static void finish(store *faults, sbk_request *request)
{
    const uint64_t call = ++faults->calls;
    hang_if(faults->hang_after && call > faults->hang_after);
    wait_out_freeze(faults);
    if (faults->fail_every && call % faults->fail_every == 0)
        faults->job->host->fail(request, "EIO", "call %ju failed on cue", (uintmax_t)call);
    else if (faults->miss_every && call % faults->miss_every == 0)
        request->status = SBK_MISSING;
    else if (faults->job->mixed || faults->lose_every)
        pass_message(faults, request);
}

static void execute(void *state, sbk_request *request)
{
    store *faults = ((worker *)state)->store;
    finish(faults, request);
    if (request->status == SBK_OK)
        sleep_ns(faults->delay_ns);
}

static void submit(void *state, sbk_request *request)
{
    worker *own = state;
    own->flying[own->count++] = request;
}

/* Everything in flight takes one service time together, and comes back in reverse. */
static uint32_t reap(void *state, sbk_request **done, uint64_t timeout_ns)
{
    (void)timeout_ns;
    worker *own = state;
    const uint32_t count = own->count;
    sleep_ns(own->store->delay_ns);
    for (uint32_t i = 0; i < count; i++) {
        done[i] = own->flying[--own->count];
        finish(own->store, done[i]);
    }
    return count;
}

static void sync_writes(void *state, sbk_request *request)
{
    const worker *own = state;
    if (own->count > 0)
        own->store->job->host->fail(request, "busy", "sync with writes in flight");
}

static int close_worker(void *state, sbk_error *error)
{
    (void)error;
    free(state);
    return 0;
}

static int close_store(void *state, sbk_error *error)
{
    const store *faults = state;
    hang_if(faults->hang_close);
    return faults->fail_close ? sbk_fail(error, "closing failed on cue") : 0;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_operation operations[] = {{"write", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
                                               {"read", SBK_READS, SBK_OP_RECEIVES},
                                               {0}};
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "Faulty",
        .operations = operations,
        .options = options,
        .store_size = sizeof(store),
        .configure = configure,
        .open_worker = open_worker,
        .execute = execute,
        .submit = submit,
        .reap = reap,
        .sync = sync_writes,
        .close_worker = close_worker,
        .close = close_store,
    };
    return &driver;
}
