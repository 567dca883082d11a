/* Completes every operation at once, so that what is measured is SBK itself. */
#include <sbk/driver.h>

static int configure(void *store, sbk_job *job, sbk_error *error)
{
    (void)store;
    if (job->recreate || job->cleanup || (job->stall_ns > 0 && job->host->given("stall-seconds")))
        return sbk_fail(error, "perlbench only measures SBK, so -recreate, -cleanup and "
                               "-stall-seconds have no effect");
    return 0;
}

static void execute(void *worker, sbk_request *request)
{
    (void)worker;
    (void)request;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_operation operations[] = {{"write", SBK_OP_WRITE}, {"read", 0}, {0}};
    static const sbk_driver driver = {
        .abi = SBK_DRIVER_ABI,
        .size = sizeof driver,
        .title = "PerlBench",
        .summary = "Completes every operation at once, to measure SBK itself.",
        .operations = operations,
        .configure = configure,
        .execute = execute,
        .sync = execute,
    };
    return &driver;
}
