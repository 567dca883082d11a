#include "place.h"

#include "base/memory.h"
#include "merge/conductor.h"
#include "merge/counts.h"

typedef struct scheduler {
    const char *rank, *ranks; /* its variables */
} scheduler;

/*
 * The innermost first: mpirun may run inside a Slurm job, and either inside a pod. A batch script
 * has SLURM_PROCID too, but only the tasks of srun have a step.
 */
static const scheduler schedulers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
                                       {"JOB_COMPLETION_INDEX", NULL}};

static int read_variable(const char *name, uint64_t max, uint64_t *value, sbk_error *error)
{
    const char *text = name ? getenv(name) : NULL;
    if (text && (!sbk_parse_count(text, value) || *value > max))
        return sbk_fail(error, "%s is '%s', which is not a number up to %" PRIu64, name, text, max);
    return 0;
}

static int ask_scheduler(agg_place *place, sbk_error *error)
{
    for (size_t i = 0; i < SBK_COUNT_OF(schedulers); i++) {
        const scheduler *each = &schedulers[i];
        if (!getenv(each->rank) || (each->ranks && !getenv(each->ranks)))
            continue;
        if (read_variable(each->rank, SBK_MAX_NODES - 1, &place->rank, error) != 0)
            return -1;
        return read_variable(each->ranks, SBK_MAX_NODES, &place->ranks, error);
    }
    return 0;
}

int agg_place_find(agg_place *place, const sbk_aggregate_options *options, sbk_error *error)
{
    *place = (agg_place){SBK_NO_RANK, 0, options->rank != SBK_NO_RANK, options->ranks > 0};
    if (options->connect && sbk_aggregate_has_children(options) && ask_scheduler(place, error) != 0)
        return -1;
    if (place->rank_given)
        place->rank = options->rank;
    if (place->ranks_given)
        place->ranks = options->ranks;
    return 0;
}

int agg_place_settle(const agg_place *place, sbk_pairs *offered, sbk_error *error)
{
    /* A scheduler's ranks count the clients of all jobs. */
    const bool ranks_fit = place->rank_given || !sbk_pairs_get(offered, SBK_PLACES_PARTIAL);
    if ((place->rank == SBK_NO_RANK || !ranks_fit) && !place->ranks_given)
        return 0;
    uint64_t index = sbk_counts_get(offered, "partition-index", 0);
    uint64_t count = sbk_counts_get(offered, "partition-count", 0);
    /* A listener with more clients than this job has tasks serves several, whose ranks clash. */
    const bool covers_all = place->ranks_given || place->ranks >= count;
    if (place->rank != SBK_NO_RANK && (place->rank_given || covers_all))
        index = place->rank;
    if (covers_all)
        count = place->ranks;
    if (count == 0)
        return sbk_fail(error,
                        "this client has rank %" PRIu64 ", but of how many is unknown: give "
                        "it -partition-count, or the listener -clients",
                        index);
    if (index >= count)
        return sbk_fail(
            error, "this client has rank %" PRIu64 ", but there are only %" PRIu64 " partitions",
            index, count);
    sbk_counts_add(offered, "partition-index", index);
    sbk_counts_add(offered, "partition-count", count);
    return 0;
}
