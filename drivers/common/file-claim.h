/*
 * Keeps runs that use one file or device from harming each other.
 *
 * A claim is a set of record locks on an open file, so it ends with the process and reaches other
 * hosts through a file server. The locks lie far beyond any data, and so obstruct no I/O. Opening
 * takes the "gate", a lock that admits one run at a time to look at the file, claim it and make its
 * first changes.
 */
#ifndef SBK_COMMON_FILE_CLAIM_H
#define SBK_COMMON_FILE_CLAIM_H

#include <sbk/driver.h>

typedef struct sbk_claim {
    const sbk_job *job;
    const char *path;
    int fd;
    bool created;    /* by this run */
    bool lockless;   /* the file or its file system has no locks to give */
    bool among_jobs; /* the caller sets this once it is open, to share with its run's other jobs */
} sbk_claim;

/* What a job does to a file that the other jobs of its run need to know. There is room for six. */
typedef enum sbk_claim_habit {
    SBK_CLAIM_EMPTIES,
    SBK_CLAIM_STOPS_SHORT, /* it may not come to the end of its range */
    SBK_CLAIM_WRITES_DIRECT,
    SBK_CLAIM_WRITES_MAPPED,
    SBK_CLAIM_HABITS
} sbk_claim_habit;

/*
 * Opens `path`, which must outlive the claim, and waits for the gate. O_CREAT also makes the file
 * that a dangling link points to. The caller closes claim->fd unless it is -1, even after a
 * failure.
 */
int sbk_claim_open(sbk_claim *claim, const sbk_job *job, const char *path, int flags,
                   sbk_error *error);
/* Releases the gate. */
void sbk_claim_admit_others(const sbk_claim *claim);

/* Readers exclude nobody, but keep the file from being emptied or removed. */
void sbk_claim_for_reading(const sbk_claim *claim);
/*
 * Excludes all other writers, except for partitions of this job that have their own `share`, and
 * for other jobs of this run if both claims are `among_jobs`. NULL stands for the whole file.
 */
int sbk_claim_for_writing(const sbk_claim *claim, const sbk_extent *share, sbk_error *error);
bool sbk_claim_has_other_writers(const sbk_claim *claim);
bool sbk_claim_other_partition_writes(const sbk_claim *claim);
/* Fails if another run reads the file. */
int sbk_claim_check_unread(const sbk_claim *claim, sbk_error *error);

/* What the jobs of one run learn of each other. */
bool sbk_claim_has_other_jobs(const sbk_claim *claim);
bool sbk_claim_other_job_writes(const sbk_claim *claim);
/* Finds some range between two offsets that one of them writes; not always the first. */
bool sbk_claim_find_written(const sbk_claim *claim, uint64_t from, uint64_t to, sbk_extent *range);
void sbk_claim_note(const sbk_claim *claim, sbk_claim_habit habit);
bool sbk_claim_other_job_noted(const sbk_claim *claim, sbk_claim_habit habit);
/* From here on another job may remove the file. */
void sbk_claim_end_load(const sbk_claim *claim);

/* Tells the other partitions and jobs of this run that they may leave the removal to this one. */
void sbk_claim_promise_removal(const sbk_claim *claim);
/*
 * Gives up the claim, and removes a regular file unless it is in use. Symbolic links to it stay,
 * and other hard links are left empty. Returns 1 if it was removed, 0 if it was gone or another
 * partition or job will remove it, or -1.
 */
int sbk_claim_remove(sbk_claim *claim, sbk_error *error);

#endif
