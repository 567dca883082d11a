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

/* The writers, or the readers. Under -mix all workers are in one group. */
typedef struct sbk_group_plan {
    uint32_t workers;
    sbk_cycle cycle;
    uint32_t ops[SBK_MAX_OPERATIONS]; /* the driver's operation for each choice of the cycle */
    uint32_t op_count;
    uint32_t flags; /* of all those operations together */
    bool reads, writes;
    uint64_t ramp_step, ramp_ns;
} sbk_group_plan;

typedef struct sbk_plan {
    sbk_run_options options;
    sbk_job job;
    sbk_sizes sizes;
    double theta;
    sbk_group_plan groups[SBK_GROUPS];
    sbk_pace pace;
    /* Limits for each group, or SBK_UNLIMITED. */
    uint64_t duration_ns; /* warm-up included */
    uint64_t records, bytes;
    bool weighs_reads; /* a read counts toward `bytes` with what it brings, not with -size */
    uint64_t max_errors;
    double max_error_percent;
} sbk_plan;

/* Completes a plan whose options are set. Failure is bad usage. */
int sbk_plan_make(sbk_plan *plan, const sbk_driver *driver, const sbk_pairs *given,
                  sbk_error *error);
/* Checks what the driver's configure made of the job. */
int sbk_plan_check_depth(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error);
/* Refuses buffers beyond -async-max-memory-mb or the machine's memory. */
int sbk_plan_check_memory(const sbk_plan *plan, bool streams, sbk_error *error);

/* The room that each request of a group needs for its data. */
uint64_t sbk_plan_buffer_size(const sbk_plan *plan, const sbk_group_plan *group, bool streams);
/* `worker` counts through the writers and then the readers. */
uint32_t sbk_plan_depth(const sbk_plan *plan, uint32_t worker);

/* Parts of sbk_plan_make. */
int sbk_plan_limits(sbk_plan *plan, const sbk_pairs *given, sbk_error *error);
int sbk_plan_effects(const sbk_plan *plan, const sbk_driver *driver, sbk_error *error);
int sbk_plan_groups(sbk_plan *plan, const sbk_driver *driver, sbk_error *error);

#endif
