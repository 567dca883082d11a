/* What is to be run, and where: the command line, checked and made ready to send. */
#ifndef GEM_JOB_H
#define GEM_JOB_H

#include "bundle.h"
#include "link.h"
#include "loader/loader.h"
#include "options/options.h"
#include "stream/control.h"

typedef struct gem_job {
    sbk_command command;
    sbk_gem_options options;
    sbk_control parent; /* its fd is -1 without -control-fd */
    bool withdrawn;     /* the parent said Stop before Go */
    sbk_loaded_driver driver;
    gem_nodes nodes;
    const gem_transport *transport;
    sbk_pairs forwarded; /* the options of sbk-run and the driver */
    sbk_pairs secrets;
    uint64_t run_id, first_partition, partition_count;
    sbk_buffer briefing; /* the frames that all nodes get */
    gem_bundle bundle;   /* empty under -remote-path */
    char *script;
} gem_job;

/* Returns 1 if the command line was only a question, now answered. Failure is bad usage. */
int gem_job_read(gem_job *job, int argc, char **argv, sbk_error *error);
/* Gathers the bundle and writes the script. */
int gem_job_prepare(gem_job *job, sbk_error *error);
void gem_job_free(gem_job *job);

#endif
