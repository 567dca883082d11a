/* The jobs behind one input of a conductor, as far as conducting them needs to know. */
#ifndef SBK_ROSTER_H
#define SBK_ROSTER_H

#include <stdbool.h>
#include <stdint.h>

#include <sbk/error.h>

#define SBK_MAX_JOBS 64
#define SBK_JOB_NAME_SIZE 65

typedef struct sbk_roster_job {
    char name[SBK_JOB_NAME_SIZE];  /* empty in a run without -job */
    char until[SBK_JOB_NAME_SIZE]; /* the job whose end is also this one's, or empty */
    uint64_t nodes;
    bool writes;
    bool late; /* some job empties its target, so it is set up after those that are not late */
} sbk_roster_job;

/* A zeroed one is empty. Control frames for the job at position N have the node number N + 1. */
typedef struct sbk_roster {
    sbk_roster_job jobs[SBK_MAX_JOBS];
    size_t count;
} sbk_roster;

/* A job on one node. `name` and `until` may be NULL. */
sbk_roster_job sbk_roster_job_of(const char *name, const char *until, bool writes);
/* A job as the text NAME,NODES,w|r,UNTIL, with W or R if it is late. The caller frees it. */
char *sbk_roster_job_show(const sbk_roster_job *job);
int sbk_roster_job_parse(sbk_roster_job *job, const char *text, sbk_error *error);

#endif
