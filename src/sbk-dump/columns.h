/* The vocabulary of the text form, for both directions. */
#ifndef SBK_DUMP_COLUMNS_H
#define SBK_DUMP_COLUMNS_H

/* In the order in which they are written. */
typedef enum column {
    START,
    LATENCY,
    BYTES,
    OP,
    RECORDS,
    WORKER,
    OUTCOME,
    WAIT,
    TTFB,
    CAUSE,
    ENDPOINT,
    NODE,
    ROLE,
    RUN,
    JOB,
    COLUMNS
} column;

#define REQUIRED_COLUMNS (OP + 1)
#define NO_VALUE "-"

static const char *const column_names[COLUMNS] = {
    "start_ns", "latency_ns", "bytes",    "op",   "records", "worker", "outcome", "wait_ns",
    "ttfb_ns",  "cause",      "endpoint", "node", "role",    "run",    "job"};
/* By sbk_outcome and sbk_role. */
static const char *const outcome_names[] = {"ok", "error", "miss", "overdue"};
static const char *const role_names[] = {"write", "read", "sync", "end-to-end"};

#endif
