/*
 * The jobs of a command. Its options are one list, in which each pair named "job" begins that job's
 * own. Those before the first are shared: a job has each of them that it does not give itself, and
 * that the engine or its own driver knows.
 */
#ifndef SBK_PIPELINE_JOBS_H
#define SBK_PIPELINE_JOBS_H

#include "loader/loader.h"
#include "merge/roster.h"
#include "options/options.h"
#include "workload/plan.h"

typedef struct sbk_job_plan {
    sbk_roster_job roster;    /* the name is empty in a command without -job */
    sbk_pairs options;        /* those of sbk-run and the driver, and -nodes */
    sbk_loaded_driver driver; /* zeroed if no class is given */
    bool recreates;           /* known once it has been tried */
} sbk_job_plan;

/* A zeroed one is empty. */
typedef struct sbk_jobs {
    sbk_job_plan *items;
    size_t count;
} sbk_jobs;

/* Whether a word of a command line is the option -job. */
bool sbk_word_begins_job(const char *word);
/*
 * As sbk_command_parse and sbk_command_refuse_operands together, for a line with -job on it. Each
 * job's driver, if the line names one, takes the place of groups[driver_at]. Free the command even
 * if this fails.
 */
int sbk_jobs_parse(sbk_command *command, int argc, char **argv, const sbk_option_group *groups,
                   size_t driver_at, sbk_error *error);

/*
 * Gives each job its options, and appends to `rest` those that no job takes. Without -job there is
 * one job. Free the jobs even if this fails.
 */
int sbk_jobs_split(sbk_jobs *jobs, const sbk_pairs *options, sbk_pairs *rest, sbk_error *error);
/* Checks the values of every job. Named jobs are planned too, so that none starts unless all can.
 */
int sbk_jobs_check(sbk_jobs *jobs, sbk_error *error);
/*
 * Makes the plan that the job's sbk-run will, and notes whether it writes. Unless `is_placed`, a
 * listener may yet supply the number of partitions.
 */
int sbk_job_try(sbk_job_plan *job, bool is_placed, sbk_error *error);
/* Only makes that plan. Release its options and free it even if this fails. */
int sbk_job_make_plan(const sbk_job_plan *job, bool is_placed, sbk_plan *plan, sbk_error *error);
/* Puts the job's name, if it has one, before the error's text. Returns -1. */
int sbk_job_blame(const sbk_job_plan *job, sbk_error *error);
/* As sbk_options_show, knowing the options of the jobs' drivers as well as those of `groups`. */
char *sbk_jobs_show(const char *program, const sbk_jobs *jobs, const sbk_pairs *options,
                    const sbk_option_group *groups);
/* The same for only those options that some job has. */
char *sbk_jobs_show_load(const sbk_jobs *jobs, const sbk_pairs *options);
void sbk_jobs_free(sbk_jobs *jobs);

static inline bool sbk_jobs_are_named(const sbk_jobs *jobs)
{
    return jobs->count > 0 && *jobs->items->roster.name;
}

#endif
