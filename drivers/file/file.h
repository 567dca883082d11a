/* What the parts of the file driver share. */
#ifndef SBK_FILE_H
#define SBK_FILE_H

#include <stdatomic.h>
#include <sys/stat.h>

#include <sbk/driver.h>

#include "base/ranges.h"
#include "common/file-claim.h"

enum file_operation {
    FILE_WRITE,
    FILE_READ,
    FILE_TRIM
};

/* A regular file or a device that this node uses. */
typedef struct data_file {
    char *name;       /* for messages */
    char *path;       /* for opening it again; NULL if it has none, and `spares` serve instead */
    sbk_claim claim;  /* its descriptor is for setting up and tidying; workers have their own */
    int exclusive_fd; /* keeps a block device from being mounted; or -1 */
    int *spares;
    atomic_uint spare_count;
    mode_t mode;
    dev_t file_system;
    uint32_t target;                /* which of the paths of -file it is, or lies in */
    bool changes;                   /* the job writes it, or lays it out for its readers */
    bool empties;                   /* -recreate applies to it */
    bool in_company;                /* another job of the run has been seen to use it */
    uint64_t found_size, allocated; /* its length when it was opened, and the space that took */
    uint64_t size;      /* found_size, or 0 if -recreate empties it; a completed fill raises it */
    sbk_extent extent;  /* this node's range */
    uint64_t end;       /* of the ranges of all nodes */
    bool ours;          /* it held only SBK's data, or nothing at all */
    const char *format; /* what else it was found to hold, such as "a swap area"; or NULL */
    bool empties_share; /* -recreate empties this node's range and no more */
    bool admitted;      /* set-up has let other runs and nodes at it */
    uint64_t settled;   /* its length once set-up was done */
    uint64_t solid_end; /* up to here the range had no holes by then */
    /* Set by the workers. */
    sbk_extent *written; /* from the lowest to the highest byte of each that wrote anything */
    atomic_uint written_count;
    atomic_bool ragged; /* it may be longer than its data */
    atomic_bool refused_a_write;
} data_file;

typedef struct file_store {
    /* Options. */
    const char *path;
    int engine_choice;
    sbk_tristate direct_choice;
    uint64_t offset, filesize;
    bool append, buffer;

    const sbk_job *job;
    uint32_t depth;
    const struct file_engine *engine;
    bool direct;
    sbk_paths targets; /* what -file stands for; empty without it */
    bool has_block_device, has_character_device;
    bool file_each;         /* they are directories */
    bool has_own_names;     /* for its files there, since another job writes the usual ones */
    bool *made_directories; /* for each target */
    atomic_uint open_workers;
    bool accepted; /* nothing was refused */
    bool opened;   /* set-up came to its end */
    bool cleaned;
    data_file *files;
    uint32_t file_count;
} file_store;

/* Whether this run reads or trims ranges that none of its own writes is sure to have filled. */
static inline bool needs_data(const sbk_job *job)
{
    return job->uses[FILE_TRIM] || (job->reads && !job->mixed);
}

static inline bool draws_at_random(const sbk_job *job)
{
    return job->access == SBK_RANDOM || job->access == SBK_ZIPF;
}

/* Writers that jump about in a new file would measure the allocation of blocks, and leave holes. */
static inline bool fills_first(const file_store *store)
{
    return needs_data(store->job) || store->job->access != SBK_SEQUENTIAL;
}

/* The workers that files are dealt out to. */
static inline uint32_t dealt_workers(const sbk_job *job)
{
    return job->writers > 0 ? job->writers : job->readers;
}

/* Whether each worker has a range of its own, in one of several files. */
static inline bool deals_files(const file_store *store)
{
    return store->file_each || store->targets.count > 1;
}

/* Whether nodes divide one named file or device among them. */
static inline bool is_partitioned(const file_store *store)
{
    return store->path && !store->file_each && store->job->partition_count > 1;
}

/* targets.c: the paths that -file names. Failure is bad usage. */
int targets_find(file_store *store, sbk_error *error);
int targets_check_workers(const file_store *store, sbk_error *error);

/* sharing.c: files that other jobs of the run use too. */
bool sharing_is_written_by_job(const sbk_job *job, const char *path);
/* For readers that would find too little: fills the ranges that other jobs are about to write. */
int sharing_lay_out(const file_store *store, data_file *file, sbk_error *error);
/* Where appending starts: after the file's data, and after all that other jobs are to write. */
int sharing_find_end(const data_file *file, uint64_t *end, sbk_error *error);
bool sharing_has_company(data_file *file);
void sharing_end_load(file_store *store);

/* files.c: finds, opens and claims the files. */
int files_open(file_store *store, sbk_error *error);
/* The path of a file in a directory, by the number of its writer in the cluster. */
char *files_name(const file_store *store, const char *directory, uint64_t number);
/* Whether a directory entry is named as the files of a job with names of its own are. */
bool files_is_of_job(const char *entry, uint64_t *number);
/* Another descriptor for the file, with a position and flags of its own; or -1 with errno. */
int file_reopen(data_file *file, bool writes);
int files_close(file_store *store, sbk_error *error);

/* setup.c: the steps between opening the files and starting the workers. */
int setup_check(file_store *store, sbk_error *error);
int setup_prepare(const file_store *store, data_file *file, sbk_error *error);

/* layout.c: which bytes are used. It changes nothing. */
int layout_plan(const file_store *store, sbk_error *error);
/* `reserves` says that the engine takes the space of the whole range, however little it writes. */
int layout_check_room(const file_store *store, bool reserves, sbk_error *error);
/* The range of a worker that has a file to itself, or shares one of several with others. */
sbk_extent layout_for_worker(const file_store *store, const sbk_worker_info *info);
/* Moves the start of a range past the mark, if trimming could remove it. */
void layout_spare_mark(const sbk_job *job, data_file *file);

/* guard.c: keeps writes away from other people's data. */
int guard_examine(const sbk_job *job, data_file *file, sbk_error *error);
/* Examines the file, and refuses to write to it without the right. */
int guard_check(const sbk_job *job, data_file *file, sbk_error *error);
/* Once the range is known: refuses a -recreate that would empty what another run is using. */
int guard_check_recreate(const file_store *store, data_file *file, sbk_error *error);
/* Likewise: refuses records that would leave a file's own data and SBK's impossible to tell apart.
 */
int guard_check_tiny_records(const sbk_job *job, const data_file *file, sbk_error *error);
/* The first change to a file: empties it under -recreate, and marks it. */
int guard_mark(const file_store *store, data_file *file, sbk_error *error);

/* proof.c: whether a file that starts with SBK's mark also holds what SBK did not write. */
bool proof_finds_foreign_data(const sbk_host *host, const data_file *file);

/* contents.c: makes sure that reads meet real data. */
/* Writes a range, untimed. If it is `stoppable`, it returns early, with 0, once the run is stopped.
 */
int contents_write(const file_store *store, const data_file *file, sbk_extent range, bool stoppable,
                   sbk_error *error);
/* Writes a range if any of it is missing. */
int contents_fill(const file_store *store, data_file *file, sbk_extent range, sbk_error *error);
int contents_check(const sbk_job *job, data_file *file, sbk_error *error);

/* gaps.c: after the load, leaves the file without holes and ending where its data ends. */
int gaps_tidy(const file_store *store, data_file *file, sbk_error *error);

/* cleanup.c: removes files. */
/* Whether -cleanup applies to a file that this run opened. */
bool cleanup_removes(const file_store *store, const data_file *file);
int cleanup_files(file_store *store, sbk_error *error);
int cleanup_at_close(file_store *store, sbk_error *error);

/* direct.c: decides on direct I/O, and reports it. */
int direct_decide(file_store *store, sbk_error *error);

#endif
