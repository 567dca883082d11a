#include "common/file-claim.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "common/file-place.h"

/* The locks of a process end when it closes any descriptor of the file; those of Linux do not. */
#if defined(SBK_LINUX) && defined(F_OFD_SETLK)
#define SET_LOCK F_OFD_SETLK
#define GET_LOCK F_OFD_GETLK
#else
#define SET_LOCK F_SETLK
#define GET_LOCK F_GETLK
#endif

#define GATE_POLL_NS (2 * SBK_MILLISECOND)
#define GATE_WAIT_AFTER_STOP_NS SBK_SECOND

/*
 * Where the locks lie. RANGES has a byte for every offset in the file. The zones after it are
 * rolls, with a row for every run and in that row a byte for every job; a process holds its own,
 * shared.
 */
#define LONGEST (UINT64_C(1) << 60)
#define ROLL (UINT64_C(1) << 58)
#define ROW (UINT64_C(1) << 20)
#define GATE (4 * LONGEST - 2)
#define RANGES (4 * LONGEST) /* what each writer writes: exclusive, unless jobs share the file */
#define WRITERS (5 * LONGEST)
#define READERS (WRITERS + ROLL)
#define LOADING (READERS + ROLL)                   /* jobs whose load is not over */
#define NOTES (LOADING + ROLL)                     /* a roll for each sbk_claim_habit */
#define REMOVERS (NOTES + SBK_CLAIM_HABITS * ROLL) /* those that will remove the file */
#define PARTITIONS (REMOVERS + ROLL) /* exclusive, in the place of a job's shared range */
#define END (PARTITIONS + ROLL)

static struct flock region(int type, uint64_t from, uint64_t to)
{
    return (struct flock){.l_type = (short)type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)from,
                          .l_len = (off_t)(to - from)};
}

static bool set_lock(const sbk_claim *claim, int type, uint64_t from, uint64_t to)
{
    struct flock lock = region(type, from, to);
    return claim->lockless || from == to || fcntl(claim->fd, SET_LOCK, &lock) == 0;
}

static bool others_hold(const sbk_claim *claim, uint64_t from, uint64_t to)
{
    struct flock lock = region(F_WRLCK, from, to);
    return !claim->lockless && from < to && fcntl(claim->fd, GET_LOCK, &lock) == 0 &&
           lock.l_type != F_UNLCK;
}

/* Partitions that were started by hand share no run id, so their count has to stand for one. */
static uint64_t row_of(const sbk_job *job)
{
    const bool has_id = job->host->given("run-id") || job->partition_count == 1;
    return sbk_mix(has_id ? job->claim_id : job->partition_count) % (ROLL / ROW) * ROW;
}

static uint64_t byte_of(const sbk_job *job)
{
    return row_of(job) + (job->name ? 1 + sbk_hash(job->name, strlen(job->name)) % (ROW - 1) : 0);
}

static bool enrol(const sbk_claim *claim, uint64_t roll)
{
    return set_lock(claim, F_RDLCK, roll + byte_of(claim->job), roll + byte_of(claim->job) + 1);
}

static bool has_other_partitions(const sbk_claim *claim, uint64_t roll)
{
    return others_hold(claim, roll + byte_of(claim->job), roll + byte_of(claim->job) + 1);
}

static bool has_other_jobs(const sbk_claim *claim, uint64_t roll)
{
    const uint64_t row = roll + row_of(claim->job), own = roll + byte_of(claim->job);
    return others_hold(claim, row, own) || others_hold(claim, own + 1, row + ROW);
}

static bool has_other_runs(const sbk_claim *claim, uint64_t roll)
{
    const uint64_t row = roll + row_of(claim->job);
    return others_hold(claim, roll, row) || others_hold(claim, row + ROW, roll + ROLL);
}

static bool is_writable(const sbk_claim *claim)
{
    return (fcntl(claim->fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Whoever holds the gate may be filling the file, and its progress then counts as this run's. */
static void note_growth(const sbk_claim *claim, off_t *size)
{
    const off_t now = lseek(claim->fd, 0, SEEK_END);
    if (now != *size)
        claim->job->host->progress("waiting for another run to set up the file", 0, 0);
    *size = now;
}

static int take_gate(sbk_claim *claim, sbk_error *error)
{
    const sbk_host *host = claim->job->host;
    const bool writable = is_writable(claim);
    off_t size = 0;
    for (uint64_t waited = 0; !set_lock(claim, writable ? F_WRLCK : F_RDLCK, GATE, GATE + 1);
         waited += GATE_POLL_NS) {
        const bool busy = errno == EAGAIN || errno == EACCES || errno == EINTR;
        const bool foreign = busy && others_hold(claim, GATE - 1, GATE);
        if (foreign && writable)
            return sbk_fail(error, "%s is in use: another program has locked it", claim->path);
        if (!busy && writable)
            host->finding("no-locks", "%s cannot be locked (%s), so another run may write it too",
                          claim->path, strerror(errno));
        claim->lockless = foreign || !busy;
        if (host->stopping() && waited >= GATE_WAIT_AFTER_STOP_NS)
            return sbk_fail(error, "%s is in use: another run is setting it up", claim->path);
        note_growth(claim, &size);
        sbk_sleep_ns(GATE_POLL_NS);
    }
    return 0;
}

/* Whether the path still leads to the open file, whose status it gives. */
static bool is_in_place(const sbk_claim *claim, struct stat *status)
{
    struct stat named;
    return fstat(claim->fd, status) == 0 && stat(claim->path, &named) == 0 &&
           named.st_dev == status->st_dev && named.st_ino == status->st_ino;
}

static int open_or_create(sbk_claim *claim, int flags, sbk_error *error)
{
    claim->created = false;
    claim->fd = sbk_place_open(claim->path, flags & ~O_CREAT);
    if (claim->fd < 0 && errno == ENOENT && (flags & O_CREAT)) {
        claim->fd = sbk_place_create(claim->path, flags);
        claim->created = claim->fd >= 0;
        if (claim->fd < 0 && errno == EEXIST)
            claim->fd = sbk_place_open(claim->path, flags & ~O_CREAT);
    }
    return claim->fd < 0 ? sbk_fail_errno(error, errno, "cannot open %s", claim->path) : 0;
}

int sbk_claim_open(sbk_claim *claim, const sbk_job *job, const char *path, int flags,
                   sbk_error *error)
{
    *claim = (sbk_claim){job, path, .fd = -1};
    if ((flags & O_CREAT) && sbk_place_check(path, error) != 0)
        return -1;
    /* The run that held the gate before may have removed the file, or written to the new one. */
    for (;;) {
        struct stat status;
        if (open_or_create(claim, flags, error) != 0)
            return -1;
        claim->lockless = fstat(claim->fd, &status) == 0 && S_ISCHR(status.st_mode);
        if (take_gate(claim, error) != 0)
            return -1;
        if (is_in_place(claim, &status) || job->host->stopping()) {
            claim->created &= status.st_size == 0;
            return 0;
        }
        close(claim->fd);
    }
}

void sbk_claim_admit_others(const sbk_claim *claim)
{
    set_lock(claim, F_UNLCK, GATE, GATE + 1);
}

void sbk_claim_for_reading(const sbk_claim *claim)
{
    enrol(claim, READERS);
    if (claim->among_jobs)
        enrol(claim, LOADING);
}

static bool take_range(const sbk_claim *claim, uint64_t from, uint64_t to)
{
    const sbk_job *job = claim->job;
    if (!claim->among_jobs)
        return !has_other_jobs(claim, WRITERS) &&
               set_lock(claim, F_WRLCK, RANGES + from, RANGES + to);
    const uint64_t own = PARTITIONS + sbk_mix(sbk_mix(byte_of(job)) + job->partition_index) % ROLL;
    return set_lock(claim, F_WRLCK, own, own + 1) &&
           set_lock(claim, F_RDLCK, RANGES + from, RANGES + to) && enrol(claim, LOADING);
}

int sbk_claim_for_writing(const sbk_claim *claim, const sbk_extent *share, sbk_error *error)
{
    const uint64_t from = share ? SBK_MIN(share->offset, LONGEST) : 0;
    const uint64_t to = share ? SBK_MIN(share->offset + share->length, LONGEST) : LONGEST;
    if (!has_other_runs(claim, WRITERS) && take_range(claim, from, to) && enrol(claim, WRITERS))
        return 0;
    return sbk_fail(error, "%s is in use: another %s is writing it", claim->path,
                    has_other_jobs(claim, WRITERS)    ? "job"
                    : claim->job->partition_count > 1 ? "run or node"
                                                      : "run");
}

bool sbk_claim_has_other_writers(const sbk_claim *claim)
{
    return others_hold(claim, WRITERS, WRITERS + ROLL);
}

bool sbk_claim_other_partition_writes(const sbk_claim *claim)
{
    return has_other_partitions(claim, WRITERS);
}

bool sbk_claim_other_job_writes(const sbk_claim *claim)
{
    return has_other_jobs(claim, WRITERS);
}

bool sbk_claim_has_other_jobs(const sbk_claim *claim)
{
    return has_other_jobs(claim, WRITERS) || has_other_jobs(claim, READERS);
}

bool sbk_claim_find_written(const sbk_claim *claim, uint64_t from, uint64_t to, sbk_extent *range)
{
    to = SBK_MIN(to, LONGEST);
    struct flock lock = region(F_WRLCK, RANGES + from, RANGES + to);
    if (claim->lockless || from >= to || fcntl(claim->fd, GET_LOCK, &lock) != 0 ||
        lock.l_type != F_RDLCK || (uint64_t)lock.l_start < RANGES)
        return false;
    const uint64_t start = (uint64_t)lock.l_start - RANGES, end = start + (uint64_t)lock.l_len;
    *range = (sbk_extent){SBK_MAX(from, start), SBK_MIN(to, end) - SBK_MAX(from, start)};
    return end > from && end < LONGEST;
}

void sbk_claim_end_load(const sbk_claim *claim)
{
    set_lock(claim, F_UNLCK, LOADING, LOADING + ROLL);
}

int sbk_claim_check_unread(const sbk_claim *claim, sbk_error *error)
{
    if (others_hold(claim, READERS, READERS + ROLL))
        return sbk_fail(error, "%s is in use: another run is reading it, so it cannot be emptied",
                        claim->path);
    return 0;
}

void sbk_claim_note(const sbk_claim *claim, sbk_claim_habit habit)
{
    if (claim->among_jobs)
        enrol(claim, NOTES + habit * ROLL);
}

bool sbk_claim_other_job_noted(const sbk_claim *claim, sbk_claim_habit habit)
{
    return has_other_jobs(claim, NOTES + habit * ROLL);
}

void sbk_claim_promise_removal(const sbk_claim *claim)
{
    if (claim->job->partition_count > 1 || claim->among_jobs)
        enrol(claim, REMOVERS);
}

static bool is_used(const sbk_claim *claim, uint64_t roll)
{
    return has_other_runs(claim, roll) || has_other_partitions(claim, roll) ||
           has_other_jobs(claim, claim->among_jobs ? LOADING : roll);
}

static int remove_unless_used(const sbk_claim *claim, sbk_error *error)
{
    struct stat status;
    if (!is_in_place(claim, &status) || !S_ISREG(status.st_mode) ||
        has_other_partitions(claim, REMOVERS) || has_other_jobs(claim, REMOVERS))
        return 0;
    if (is_used(claim, READERS) || is_used(claim, WRITERS))
        return sbk_fail(error, "cannot remove %s: another run is using it", claim->path);
    char *file = realpath(claim->path, NULL);
    const bool removed = file && (status.st_nlink == 1 || truncate(file, 0) == 0) &&
                         (unlink(file) == 0 || errno == ENOENT);
    const int code = errno;
    free(file);
    return removed ? 1 : sbk_fail_errno(error, code, "cannot remove %s", claim->path);
}

/* Each partition lets go before it looks for others, so the last one finds nobody. */
int sbk_claim_remove(sbk_claim *claim, sbk_error *error)
{
    if (take_gate(claim, error) != 0)
        return -1;
    set_lock(claim, F_UNLCK, RANGES, END);
    const int result = remove_unless_used(claim, error);
    sbk_claim_admit_others(claim);
    return result;
}
