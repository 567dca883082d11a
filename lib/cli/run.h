/* The options of sbk-run, which the launcher and sbk-gem route to it. */
#ifndef SBK_CLI_RUN_H
#define SBK_CLI_RUN_H

#include <stdbool.h>

#include <sbk/option.h>

#define SBK_MAX_WORKERS 16384
#define SBK_LONGEST_JOB 63 /* of its name */

enum {
    SBK_ARRIVAL_UNIFORM,
    SBK_ARRIVAL_POISSON
};

enum {
    SBK_CLOCK_AUTO,
    SBK_CLOCK_TSC,
    SBK_CLOCK_MONOTONIC
};

enum {
    SBK_CLEANUP_NO,
    SBK_CLEANUP_AFTER,
    SBK_CLEANUP_ONLY
};

typedef struct sbk_run_options {
    const char *class_name;
    uint64_t writers, readers, size, records, total_records, seconds_ns, warmup_ns, sync;
    const char *bytes;
    double rate, throughput, total_rate, total_throughput;
    int arrival;
    bool async;
    uint64_t async_depth, async_max_inflight, async_max_memory_mb;
    const char *mix, *write_mix, *read_mix, *write_operation, *read_operation;
    uint64_t wstep, rstep, wsec_ns, rsec_ns;
    bool read_only, once;
    const char *size_distribution, *access, *dataset;
    uint64_t keys, partition_count, partition_index;
    uint64_t compressibility, seed;
    bool dedupable, verify;
    const char *max_errors;
    bool allow_misses;
    uint64_t idle_timeout_ns, drain_ns, teardown_ns, stall_ns;
    bool overwrite, recreate;
    int cleanup;
    uint64_t slowest;
    const char *cpus, *node_name, *job, *until, *run_name;
    uint64_t start_delay_ns;
    bool own_keys;
    int clock;
    uint64_t run_id, control_fd;
    const char *until_steady;
    uint64_t until_steady_ns;
} sbk_run_options;

extern const sbk_option sbk_run_option_table[];

#endif
