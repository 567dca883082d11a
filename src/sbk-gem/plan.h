/* What is to be run, and where: the command line, checked and made ready to send. */
#ifndef GEM_PLAN_H
#define GEM_PLAN_H

#include "bundle.h"
#include "link.h"
#include "pipeline/jobs.h"
#include "stream/control.h"

/* What the nodes of one job are sent. */
typedef struct gem_job {
    char *script;
    sbk_buffer briefing; /* the frames that they all get */
    uint64_t first_partition, partition_count;
} gem_job;

typedef struct gem_plan {
    sbk_command command;
    sbk_gem_options options;
    sbk_control parent; /* its fd is -1 without -control-fd */
    bool withdrawn;     /* the parent said Stop before Go */
    sbk_jobs jobs;      /* with the options for sbk-run */
    gem_job *sent;      /* for each of the jobs */
    gem_nodes nodes;    /* those of each job in turn */
    const gem_transport *transport;
    sbk_pairs secrets;
    uint64_t run_id;
    gem_bundle bundle; /* empty under -remote-path */
} gem_plan;

/* Returns 1 if the command line was only a question, now answered. Failure is bad usage. */
int gem_plan_read(gem_plan *plan, int argc, char **argv, sbk_error *error);
/* Gathers the bundle and writes the scripts. */
int gem_plan_prepare(gem_plan *plan, sbk_error *error);
void gem_plan_free(gem_plan *plan);

#endif
