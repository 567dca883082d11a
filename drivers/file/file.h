/* What the parts of the file driver share. */
#ifndef SBK_FILE_H
#define SBK_FILE_H

#include <stdatomic.h>
#include <sys/stat.h>

#include <sbk/driver.h>

enum file_operation {
    FILE_WRITE,
    FILE_READ,
    FILE_TRIM
};

/* A regular file or a device that this node uses. */
typedef struct data_file {
    char *name; /* for messages */
    char *path; /* for opening it again; NULL if it has none, and `spares` serve instead */
    int fd;     /* for setting up and tidying; workers have their own */
    int *spares;
    atomic_uint spare_count;
    mode_t mode;
    uint64_t size;      /* as found, or 0 if -recreate empties it */
    sbk_extent extent;  /* this node's range */
    uint64_t end;       /* of the ranges of all nodes */
    bool created;       /* by this run */
    bool ours;          /* it carried SBK's mark, or nothing at all */
    const char *format; /* what else it was found to hold, such as "a swap area"; or NULL */
    uint64_t settled;   /* its length once set-up was done */
    /* Set as the workers close. */
    _Atomic uint64_t written_end;
    _Atomic uint64_t shortfall; /* the most by which a writer stopped before the end of the range */
    atomic_bool ragged;         /* it may be longer than its data */
} data_file;

typedef struct file_store {
    /* Options. */
    const char *path;
    int engine_choice;
    sbk_tristate direct_choice;
    uint64_t offset, filesize;
    bool append, buffer;

    const sbk_job *job;
    const struct file_engine *engine;
    bool direct;
    bool file_each; /* -file is a directory */
    bool made_directory;
    bool opened; /* nothing was refused */
    data_file *files;
    uint32_t file_count;
} file_store;

/* Whether this run reads or trims ranges that none of its own writes is sure to have filled. */
static inline bool needs_data(const sbk_job *job)
{
    return job->uses[FILE_TRIM] || (job->reads && !job->mixed);
}

/* files.c: finds, opens and removes the files. */
int files_open(file_store *store, sbk_error *error);
/* Another descriptor for the file, with a position and flags of its own; or -1 with errno. */
int file_reopen(data_file *file, bool writes);
int files_remove(file_store *store, sbk_error *error);
int files_close(file_store *store, sbk_error *error);

/* layout.c: which bytes are used. It changes nothing. */
int layout_plan(const file_store *store, uint32_t number, sbk_error *error);
/* The range of a worker that has a file to itself, or shares one with other readers. */
sbk_extent layout_for_worker(const file_store *store, const sbk_worker_info *info);
/* Moves the start of a range past the mark, if trimming could remove it. */
void layout_spare_mark(const sbk_job *job, data_file *file);

/* guard.c: keeps writes away from other people's data. */
int guard_examine(const sbk_job *job, data_file *file, sbk_error *error);
/* Examines the file, and refuses to write to it without the right. */
int guard_check(const sbk_job *job, data_file *file, sbk_error *error);
/* The first change to a file: empties it under -recreate, and marks it. */
int guard_claim(const sbk_job *job, data_file *file, sbk_error *error);

/* contents.c: makes sure that reads meet real data. */
int contents_fill(const file_store *store, data_file *file, sbk_error *error);
/* After the load: writes what the slower writers of a mixed run left out between the others'. */
int contents_close_gaps(const file_store *store, const data_file *file, sbk_error *error);
int contents_check(const sbk_job *job, data_file *file, sbk_error *error);

/* direct.c: decides on direct I/O, and reports it. */
int direct_decide(file_store *store, sbk_error *error);

#endif
