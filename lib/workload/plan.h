/* What the options mean: checked, completed with defaults, and shared out to this node. */
#ifndef SBK_PLAN_H
#define SBK_PLAN_H

#include <sbk/driver.h>

#include "cli/run.h"
#include "workload/schedule.h"
#include "workload/sizes.h"

#define SBK_UNLIMITED UINT64_MAX
/* Where the driver can stream them, larger payloads are made piece by piece instead of held. */
#define SBK_LARGEST_HELD (UINT64_C(4) << 20)

enum {
    SBK_WRITERS,
    SBK_READERS,
    SBK_GROUPS
};

#define SBK_EFFECT(effect) (1U << (effect))
#define SBK_EFFECTS_SHRINKING (SBK_EFFECT(SBK_REMOVES) | SBK_EFFECT(SBK_MOVES))
#define SBK_EFFECTS_ON_ITEMS (~(SBK_EFFECT(SBK_NO_EFFECT) | SBK_EFFECT(SBK_CREATES)))

/* The writers, or the readers. Under -mix all workers are in one group. */
typedef struct sbk_group_plan {
    uint32_t workers;
    sbk_cycle cycle;
    uint32_t ops[SBK_MAX_OPERATIONS]; /* the driver's operation for each choice of the cycle */
    uint32_t op_count;
    uint32_t flags;   /* of all those operations together */
    uint32_t effects; /* a bit for each of their effects */
    bool reads, writes;
    uint64_t ramp_step, ramp_ns;
} sbk_group_plan;

typedef struct sbk_plan {
    sbk_run_options options;
    sbk_job job;
    sbk_capabilities can; /* what the driver's configure answered */
    const sbk_operation *operations;
    sbk_sizes sizes;
    double theta;
    sbk_group_plan groups[SBK_GROUPS];
    sbk_pace pace;
    /* Limits for each group, or SBK_UNLIMITED. */
    /* From the start signal to the end of warm-up, and to the end of the load. */
    uint64_t measure_ns, duration_ns;
    uint64_t records, bytes;
    uint64_t max_errors;
    double max_error_percent;
} sbk_plan;

/* Completes a plan whose options are set. Failure is bad usage. */
int sbk_plan_make(sbk_plan *plan, const sbk_driver *driver, const sbk_pairs *given,
                  sbk_error *error);
/* Leaves it zeroed. */
void sbk_plan_free(sbk_plan *plan);
/* Checks the job against the driver's capabilities. Failure is bad usage. */
int sbk_plan_check(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error);

static inline uint32_t sbk_plan_effects(const sbk_plan *plan)
{
    return plan->groups[SBK_WRITERS].effects | plan->groups[SBK_READERS].effects;
}

static inline bool sbk_plan_has_items(const sbk_plan *plan)
{
    return plan->can.addressing == SBK_KEYS || plan->can.addressing == SBK_NAMES;
}

/* How many nodes share the target, and which of them this is. */
static inline uint32_t sbk_plan_nodes(const sbk_plan *plan)
{
    return plan->can.local ? 1 : plan->job.partition_count;
}

static inline uint32_t sbk_plan_node(const sbk_plan *plan)
{
    return plan->can.local ? 0 : plan->job.partition_index;
}

/* The count limit of all the nodes that share the target, or 0. */
static inline uint64_t sbk_plan_shared_records(const sbk_plan *plan)
{
    return plan->can.local ? plan->job.records : plan->job.cluster_records;
}

/* The part of a group's operations that have one of these effects. */
double sbk_plan_share(const sbk_plan *plan, const sbk_group_plan *group, uint32_t effects);
/* The room that each request of a group needs for its data. */
uint64_t sbk_plan_buffer_size(const sbk_plan *plan, const sbk_group_plan *group);
/* `worker` counts through the writers and then the readers. */
uint32_t sbk_plan_depth(const sbk_plan *plan, uint32_t worker);

/* Parts of sbk_plan_make. */
int sbk_plan_limits(sbk_plan *plan, const sbk_pairs *given, sbk_error *error);
int sbk_plan_refuse_idle(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error);
int sbk_plan_groups(sbk_plan *plan, const sbk_driver *driver, sbk_error *error);

int sbk_check_job_name(const char *name, sbk_error *error);

#endif
