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

typedef struct sbk_cause {
    const char *name;
    uint64_t count;
    sbk_histogram latency;
} sbk_cause;

/* One kind of operation over one period. */
typedef struct sbk_row {
    const char *job; /* empty if the job has no name */
    const char *op;
    const char *endpoint, *node; /* NULL unless rows are split by it */
    sbk_role role;
    size_t schedule; /* the load whose offered rate it serves, if it is paced */
    bool paced, misses_allowed;
    uint64_t start_ns, span_ns; /* rates divide by the span */
    sbk_tally done;             /* successes; its response times include the overdue */
    uint64_t errors, misses, overdue;
    sbk_histogram failed; /* the latency of errors and misses */
    double failed_ns;     /* its sum, in which a batch counts once */
    sbk_cause *causes;    /* of both */
    size_t cause_count, cause_capacity;
    /* Under -minlatency or -maxlatency: the latencies in range, and the records outside it. */
    bool bounded;
    sbk_histogram in_range;
    uint64_t lower, higher;
} sbk_row;

/* The writers or the readers of all nodes over one period. */
typedef struct sbk_load {
    sbk_gauges gauges; /* issued and timeouts count within the period; the rest are at its end */
    uint64_t span_ns;  /* that of its own rows */
    uint64_t issued_ever, issued_bytes_ever;
    double offered_rate, offered_bytes; /* per second, or 0; under -mix all is the writers' */
    uint64_t max_backlog;
    /* Totals only, per second, and 0 unless ramps or stragglers set them apart from the rows. */
    double full_load_rate, full_load_bytes;
} sbk_load;

typedef struct sbk_rows {
    sbk_row **items;
    size_t count, capacity;
} sbk_rows;

/* A window, or the measured span. */
typedef struct sbk_period {
    bool is_total;
    uint64_t start_ns, span_ns;
    sbk_rows rows;  /* idle ones too; later periods may have more */
    sbk_rows by_op; /* the same, not split by endpoint or node */
    sbk_load load[SBK_DIRECTIONS];
    uint64_t connections, max_connections; /* 0 unless the stream was merged */
    uint64_t cpu_ns;                       /* used by the clients */
    sbk_host_rows hosts;
} sbk_period;

typedef struct sbk_example {
    const char *op, *endpoint, *node, *cause; /* here and below, text may be empty but not NULL */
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
} sbk_counter;

typedef struct sbk_verdict {
    const char *goal;
    const char *op; /* NULL if no one row was judged */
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
    sbk_run_frame run; /* of the first node; all empty if none started */
    size_t node_count;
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

/* Successful operations and bytes per second, to set beside what a load was offered. */
void sbk_period_achieved(const sbk_period *period, size_t schedule, double *rate, double *bytes);

/* The mean number of operations in flight, by Little's law. */
double sbk_row_depth(const sbk_row *row);

#endif
