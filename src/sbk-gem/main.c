/* sbk-gem: runs sbk-run on many hosts together, and writes their merged stream. */
#include "base/diag.h"
#include "base/io.h"
#include "cluster.h"
#include "keeper.h"
#include "pipeline/filter.h"

static int run(gem_plan *plan, int argc, char **argv)
{
    sbk_error error;
    const int reading = gem_plan_read(plan, argc, argv, &error);
    if (reading != 0)
        return reading < 0 ? sbk_report(&error, SBK_EXIT_USAGE) : SBK_EXIT_OK;
    if (sbk_filter_start(&error) < 0)
        return sbk_report(&error, SBK_EXIT_FAILED);
    sbk_raise_file_limit();
    const int status = gem_plan_prepare(plan, &error) < 0 ? sbk_report(&error, SBK_EXIT_FAILED)
                                                          : gem_cluster_run(plan);
    return sbk_filter_finish(status);
}

int main(int argc, char **argv)
{
    sbk_program_start("sbk-gem");
    sbk_home_start(argv[0]);
    if (argc > 1 && strcmp(argv[1], GEM_KEEPER_OPTION) == 0)
        return gem_keeper_main(argc - 2, argv + 2);

    gem_plan plan = {0};
    const int status = run(&plan, argc, argv);
    gem_plan_free(&plan);
    return sbk_program_finish(status);
}
