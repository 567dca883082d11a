/* Completes every operation at once, so that what is measured is SBK itself. */
#include <sbk/driver.h>

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    (void)store;
    if (job->recreate || job->cleanup || (job->stall_ns > 0 && job->host->given("stall-seconds")))
        return sbk_fail(error, "perlbench only measures SBK, so -recreate, -cleanup and "
                               "-stall-seconds have no effect");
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

static void execute(void *worker, sbk_request *request)
{
    (void)worker;
    (void)request;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_operation operations[] = {
        {"write", SBK_CREATES, SBK_OP_WRITE}, {"read", SBK_READS}, {0}};
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "PerlBench",
        .summary = "Completes every operation at once, to measure SBK itself.",
        .operations = operations,
        .configure = configure,
        .probe = probe,
        .execute = execute,
        .sync = execute,
    };
    return &driver;
}
