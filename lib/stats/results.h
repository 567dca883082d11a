/*
 * The statistics of one run, as outputs see them. Text is as it came in the stream: an output makes
 * it harmless for its own medium. Times count from the end of warm-up.
 */
#ifndef SBK_RESULTS_H
#define SBK_RESULTS_H

#include "base/clock.h"
#include "histogram/tally.h"
#include "stats/host-rows.h"
#include "stats/settings.h"

/* The operation of a row that sums up those of a job. */
#define SBK_OP_ALL "all"

typedef struct sbk_cause {
    const char *name;
    uint64_t count;
    sbk_histogram latency;
    uint64_t rank; /* causes stand in the order that nodes met them */
} sbk_cause;

/*
 * The work of some nodes over one period. Of a pair of these, the first has the writes and the
 * second the reads; but all the workers, rates and backlog of a mix stand in one of the two.
 */
typedef struct sbk_load {
    sbk_gauges gauges; /* issued and timeouts count within the period; the rest are at its end */
    uint64_t span_ns;  /* that of its own rows */
    uint64_t issued_ever, issued_bytes_ever;
    /* Per second, and only of the nodes that are paced. */
    double offered_rate, offered_bytes, achieved_rate, achieved_bytes;
    uint64_t max_backlog;
    /* Totals only, per second, and 0 unless ramps or stragglers set them apart from the rows. */
    double full_load_rate, full_load_bytes;
} sbk_load;

/* The nodes that give the same name to their job, or none. */
typedef struct sbk_job_results {
    sbk_run_frame run; /* of the node that is measured first, with the titles of all */
    size_t node_count;
    bool read_only, mixes[SBK_LOADS]; /* on any node */
    const sbk_load *load;             /* a pair, over the period that is being reported */
} sbk_job_results;

/* Numbers of nodes; one may stand more than once. */
typedef struct sbk_members {
    uint32_t *nodes;
    size_t count, capacity;
} sbk_members;

/* One kind of operation of one job over one period. */
typedef struct sbk_row {
    const char *job; /* empty if the job has no name */
    const char *op;
    const char *endpoint, *node, *size; /* NULL unless rows are split by it */
    uint64_t size_limit;                /* `size`, such as "4k", in bytes */
    const sbk_job_results *of_job;
    sbk_role role;
    bool paced;
    bool is_sum; /* its operation is SBK_OP_ALL */
    bool waits;  /* it has the reads of followers, whose latency is their wait for a write */
    bool absent; /* none of its nodes was measured in this window, and its span is 0 */
    uint64_t start_ns, span_ns; /* when its own nodes were measured; rates divide by the span */
    sbk_load load;              /* the workers and schedule behind it, and its direction's gauges */
    const sbk_load *sides;      /* the pair of its job, or under -by node of its job there */
    sbk_tally done;             /* successes; its response times include the overdue */
    uint64_t errors, misses, overdue;
    uint64_t allowed_misses; /* those of the misses that are no failure */
    sbk_histogram failed;    /* the latency of errors and misses */
    double failed_ns;        /* its sum, in which a batch counts once */
    sbk_cause *causes;       /* of both */
    size_t cause_count, cause_capacity;
    /* Under -minlatency or -maxlatency: the latencies in range, and the records outside it. */
    bool bounded;
    sbk_histogram in_range;
    uint64_t lower, higher;
    /* The rest is private to lib/stats. */
    struct sbk_cohort *cohort;
    sbk_members members;
    unsigned of_loads, of_paced_loads, of_directions; /* a bit for each */
    uint64_t rank;                                    /* the least number of its series */
    sbk_totals scheduled[SBK_LOADS];                  /* the successes of paced series */
    uint64_t overdue_of[SBK_LOADS];
} sbk_row;

typedef struct sbk_rows {
    sbk_row **items;
    size_t count, capacity;
} sbk_rows;

/* A window, or the measured span. */
typedef struct sbk_period {
    bool is_total;
    sbk_span_kind kind; /* of a total */
    uint64_t start_ns, span_ns;
    sbk_rows rows;  /* idle ones too; later periods may have more */
    sbk_rows by_op; /* the same, not split by endpoint, node or size */
    /* For each job: its rows of by_op if `rows` are split, and their sum if it has several. */
    sbk_rows overall;
    sbk_load load[SBK_DIRECTIONS];         /* of all jobs */
    uint64_t connections, max_connections; /* 0 unless the stream was merged */
    uint64_t cpu_ns;                       /* used by the clients */
    sbk_host_rows hosts;
} sbk_period;

typedef struct sbk_example {
    const char *job, *op, *endpoint, *node,
        *cause; /* here and below, text may be empty but not NULL */
    char *key, *request_id, *message;
    uint64_t worker, end_ns, latency_ns, bytes;
    uint64_t wall_ns;    /* when it ended, since the Unix epoch */
    const char *held_by; /* as sbk_holder_name gives it */
} sbk_example;

typedef struct sbk_examples {
    sbk_example *items;
    size_t count, capacity;
} sbk_examples;

typedef struct sbk_counter {
    const char *name;
    uint64_t amount;
    uint64_t rank; /* counters stand in the order that nodes sent them */
} sbk_counter;

typedef struct sbk_verdict {
    const char *goal;
    const char *job, *op; /* NULL if no one row was judged */
    bool passed, measured;
    double value; /* if measured */
    char *text;   /* the figure, or why the goal cannot pass */
} sbk_verdict;

typedef struct sbk_ending {
    bool complete; /* nothing failed, and no results are missing */
    bool whole;    /* complete, and without a shortfall: the run that was asked for */
    sbk_reason reason;
    sbk_pairs failures;   /* cause and text, the first one first */
    sbk_pairs shortfalls; /* code and text; only of a complete run */
    sbk_pairs findings;   /* code and text */
    sbk_counter *counters;
    size_t counter_count;
    sbk_examples slowest, first_failed;
    sbk_verdict *verdicts;
    size_t verdict_count;
} sbk_ending;

typedef struct sbk_results {
    const sbk_settings *settings;
    /* Of the node that is measured first, with the titles of all; all empty if none started. */
    sbk_run_frame run;
    sbk_job_results **jobs; /* by name */
    size_t job_count;
    size_t node_count;       /* the jobs of one client count as one */
    bool paced, names_jobs;  /* some node that started with the first is, or does */
    uint64_t slowest;        /* the most operations that a node names as its slowest */
    uint64_t clock_error_ns; /* bounds the error of end-to-end latency between nodes */
    sbk_span span;           /* what the totals are of; its times are ready with them */
    sbk_period window;       /* the one just closed */
    /* The rest is ready at the end. */
    bool has_format_1_0; /* a node's End lacks the fields of later formats */
    sbk_period total;
    sbk_rows by_endpoint, by_node; /* totals, if an output wants_breakdown */
    sbk_device_totals devices;
    sbk_ending ending;
} sbk_results;

/* Per second; 0 over an empty span. */
static inline double sbk_per_second(double amount, uint64_t span_ns)
{
    return span_ns ? amount * 1e9 / (double)span_ns : 0;
}

static inline double sbk_row_rate(const sbk_row *row)
{
    return sbk_per_second((double)row->done.totals.records, row->span_ns);
}

static inline double sbk_row_mb_rate(const sbk_row *row)
{
    return sbk_per_second((double)row->done.totals.bytes / SBK_MIB, row->span_ns);
}

/* The latencies that percentiles are taken from. */
static inline const sbk_histogram *sbk_row_ranked(const sbk_row *row)
{
    return row->bounded ? &row->in_range : &row->done.latency;
}

/* The operations in flight at the end of a timed run may make a window too short for a rate. */
static inline bool sbk_is_sliver(const sbk_results *results, const sbk_period *period)
{
    return period->start_ns > 0 && period->span_ns < results->settings->options.interval_ns / 100;
}

/* When a time of the results was, in nanoseconds since the Unix epoch. */
static inline uint64_t sbk_results_wall_ns(const sbk_results *results, uint64_t time_ns)
{
    return results->run.wall_start_ns + results->run.warmup_ns + time_ns;
}

/* Likewise the operations that were in flight at the end of a row's job. */
static inline bool sbk_row_is_sliver(const sbk_results *results, const sbk_period *period,
                                     const sbk_row *row)
{
    return period->start_ns > 0 && row->span_ns < results->settings->options.interval_ns / 100;
}

static inline uint64_t sbk_row_attempts(const sbk_row *row)
{
    return row->done.totals.operations + row->errors + row->misses;
}

/* "read", or "db.read". The caller frees it. */
char *sbk_operation_name(const char *job, const char *op);

/* The mean number of operations in flight, by Little's law. */
double sbk_row_depth(const sbk_row *row);

#endif
