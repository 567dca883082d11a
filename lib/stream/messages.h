/*
 * The payload of each frame kind, except Operations (block.h) and the histograms of a Summary.
 * Times are nanoseconds since the start signal unless they say otherwise.
 */
#ifndef SBK_MESSAGES_H
#define SBK_MESSAGES_H

#include "base/pairs.h"
#include "stream/frame.h"
#include "stream/readings.h"

#define SBK_TICK_NS UINT64_C(100000000)

typedef enum sbk_role {
    SBK_ROLE_WRITE,
    SBK_ROLE_READ,
    SBK_ROLE_SYNC,
    SBK_ROLE_END_TO_END
} sbk_role;

/* Arrays of this length are indexed by SBK_ROLE_WRITE and SBK_ROLE_READ. */
#define SBK_DIRECTIONS 2

/* SBK_ROLE_WRITE or SBK_ROLE_READ. */
static inline size_t sbk_direction_of(sbk_role role)
{
    return role == SBK_ROLE_WRITE || role == SBK_ROLE_SYNC ? SBK_ROLE_WRITE : SBK_ROLE_READ;
}

/* A node has up to two loads. The first is that of its writers, or of a mix that writes. */
#define SBK_LOADS 2

typedef enum sbk_load_kind {
    SBK_LOAD_NONE,
    SBK_LOAD_WRITERS,
    SBK_LOAD_READERS,
    SBK_LOAD_FOLLOWERS, /* readers that wait for what the writers write */
    SBK_LOAD_MIX,
    SBK_LOAD_KINDS
} sbk_load_kind;

/* Workers that share a schedule. */
typedef struct sbk_load_frame {
    uint64_t kind; /* sbk_load_kind, or a later version's addition to it */
    uint64_t workers;
    double offered_rate, offered_bytes; /* on this node, per second; 0 if it is not paced so */
    uint64_t ramp_ns;                   /* between the steps by which its workers start, or 0 */
    uint64_t misses_allowed;            /* 1 if a miss is no failure */
} sbk_load_frame;

static inline bool sbk_load_is_paced(const sbk_load_frame *load)
{
    return load->offered_rate > 0 || load->offered_bytes > 0;
}

/* What ends a node's load of itself. */
enum {
    SBK_LIMIT_TIME_OR_COUNT = 1,
    SBK_LIMIT_ONE_PASS = 2
};

/* A node's first frame. A node is one job on one client. Its Phases, Series and the rest follow. */
typedef struct sbk_run_frame {
    const char *node_name;
    const char *class_name;  /* "file" */
    const char *title;       /* "File" */
    const char *command;     /* without secrets */
    uint64_t wall_start_ns;  /* the start signal, since the Unix epoch */
    uint64_t warmup_ns;      /* when warm-up ends: what completes earlier is left out */
    uint64_t read_only;      /* 1 under -ro */
    uint64_t depth;          /* the most operations a worker keeps in flight */
    uint64_t clock_error_ns; /* how far this node's clock may be from the cluster's */
    sbk_pairs options;       /* effective, without secrets; only for showing */
    sbk_pairs facts;         /* host, kernel, version, clock, and what the driver found */
    /* Since format 1.2, but for the offered rates. Decoding works them out for earlier nodes. */
    const char *job;   /* may be empty */
    uint64_t start_ns; /* when the load begins, with its warm-up; at most warmup_ns */
    uint64_t slowest;  /* how many of the slowest operations it names */
    uint64_t limits;   /* SBK_LIMIT_... */
    uint64_t adapted;  /* 1 if its other frames are those of an earlier format: see adapter.h */
    sbk_load_frame loads[SBK_LOADS];
    const char *steady; /* the bands of the stretch that the run is to find and total, or empty */
    uint64_t steady_ns; /* the length of that stretch */
} sbk_run_frame;

static inline bool sbk_run_frame_is_paced(const sbk_run_frame *run)
{
    return sbk_load_is_paced(&run->loads[0]) || sbk_load_is_paced(&run->loads[1]);
}

static inline uint64_t sbk_run_frame_warmup_length(const sbk_run_frame *run)
{
    return run->warmup_ns > run->start_ns ? run->warmup_ns - run->start_ns : 0;
}

/* The same for two copies of a node, even if a merge has moved one of them in time. */
uint64_t sbk_run_frame_identity(const sbk_run_frame *run);

typedef enum sbk_outcome {
    SBK_OUTCOME_OK,
    SBK_OUTCOME_ERROR,
    SBK_OUTCOME_MISS,
    SBK_OUTCOME_OVERDUE /* due but not done at the end: counts in response time only */
} sbk_outcome;

/* Each outcome and cause of an operation is a series of its own. */
typedef struct sbk_series_frame {
    uint64_t id;      /* a node's series count up from 0 */
    uint64_t role;    /* sbk_role */
    uint64_t outcome; /* sbk_outcome */
    uint64_t paced;   /* 1 if its records have a response time: wait plus latency */
    const char *op, *endpoint, *cause; /* the last two may be empty */
    uint64_t load;                     /* which of the node's; since format 1.2 */
} sbk_series_frame;

/* Stands for the operations of one series that completed in one second after warm-up. */
typedef struct sbk_summary_frame {
    uint64_t series;
    uint64_t start_ns; /* of that second */
    uint64_t last_ns;  /* the last completion */
    uint64_t operations, records, bytes;
    sbk_cursor histograms; /* latency, response time, time to first byte */
} sbk_summary_frame;

/* Workers and backlog are those of a load; the rest are those of a direction. */
typedef struct sbk_gauges {
    uint64_t workers, max_workers;   /* running now; started so far */
    uint64_t issued, issued_bytes;   /* since the start */
    uint64_t pending, pending_bytes; /* in flight now */
    uint64_t timeouts;               /* since the start: writes given up on, empty reads */
    uint64_t backlog;                /* due and not yet issued */
} sbk_gauges;

/*
 * All that completed before time_ns has been sent. A node's ticks carry its gauges; windows close
 * on the ticks of SBK_WHOLE_STREAM, which carry the connections.
 */
typedef struct sbk_tick_frame {
    uint64_t time_ns;
    uint64_t connections, max_connections;
    uint64_t cpu_ns; /* used by the node's sbk-run since the start */
    sbk_gauges gauges[SBK_DIRECTIONS];
} sbk_tick_frame;

typedef enum sbk_phase {
    SBK_PHASE_WARMUP,
    SBK_PHASE_MEASURE,
    SBK_PHASE_FULL_LOAD, /* past warm-up, with every worker running */
    SBK_PHASE_DRAIN      /* the first worker has stopped issuing */
} sbk_phase;

typedef struct sbk_phase_frame {
    uint64_t phase; /* sbk_phase */
    uint64_t time_ns;
    /* The node's successes so far, which give the rate between two phases. */
    uint64_t records[SBK_DIRECTIONS], bytes[SBK_DIRECTIONS];
} sbk_phase_frame;

/* Added up over frames and nodes. */
typedef struct sbk_counter_frame {
    const char *name;
    uint64_t amount;
} sbk_counter_frame;

/* A message may be written on one node and read on another, so only the sums tell of a loss. */
#define SBK_COUNTER_EXPECTED "messages-expected"
#define SBK_COUNTER_ARRIVED "messages-arrived"

/* What a node's host did in the time before time_ns. Each frame carries on from the last. */
typedef struct sbk_host_frame {
    uint64_t time_ns, span_ns;
    uint64_t machine;    /* the same for all nodes under one kernel */
    uint64_t rank;       /* of nodes that read the same counters, the lowest speaks for them */
    sbk_cursor readings; /* see readings.h */
} sbk_host_frame;

/* What an operation spent at least half of its latency waiting for. */
typedef enum sbk_holder {
    SBK_HELD_UNKNOWN,
    SBK_HELD_BY_CLIENT,
    SBK_HELD_BY_KERNEL,
    SBK_HELD_BY_DEVICE
} sbk_holder;

/* One of the slowest operations or, by its series, one of the first to fail. */
typedef struct sbk_exemplar_frame {
    uint64_t series, worker;
    uint64_t end_ns, latency_ns, bytes;
    const char *key, *request_id, *message; /* each may be empty */
    uint64_t held_by; /* since format 1.2: sbk_holder, or a later version's addition to it */
} sbk_exemplar_frame;

typedef struct sbk_finding_frame {
    const char *code, *text;
} sbk_finding_frame;

/* In rising order of precedence: a merged stream ends for the highest reason among its nodes. */
typedef enum sbk_reason {
    SBK_REASON_END_OF_DATA,
    SBK_REASON_RECORDS,
    SBK_REASON_SECONDS,
    SBK_REASON_STEADY,
    SBK_REASON_STOP,
    SBK_REASON_IDLE_TIMEOUT,
    SBK_REASON_TRUNCATED,
    SBK_REASON_ERROR
} sbk_reason;

const char *sbk_reason_name(uint64_t reason);

/* How a node's load fell short of the one that was asked for. */
typedef enum sbk_shortfall {
    SBK_SHORTFALL_UNDECLARED, /* format 1.0, or a node that had no load */
    SBK_SHORTFALL_NONE,
    SBK_SHORTFALL_STOPPED, /* before its time, its count or the end of its data */
    SBK_SHORTFALL_RAN_DRY, /* a worker had no more data before its time or count */
    SBK_SHORTFALL_UNSTEADY /* it was to go on until steady, and ended otherwise */
} sbk_shortfall;

typedef struct sbk_totals {
    uint64_t operations, records, bytes;
} sbk_totals;

/*
 * A node's last frame; that of SBK_WHOLE_STREAM closes the stream and has no totals. A node that
 * could not start sends it without a Run.
 */
typedef struct sbk_end_frame {
    uint64_t reason;   /* sbk_reason */
    uint64_t complete; /* 0 if the run failed or results are missing */
    uint64_t time_ns;
    uint64_t flushed_ns; /* when the closing flush of buffered writes ended, or 0 */
    sbk_totals totals;   /* over all of the node's series, warm-up too, modulo 2^64 */
    sbk_pairs failures;  /* cause and text, the first one first */
    /* Since format 1.1, and only of nodes. */
    uint64_t shortfall;  /* sbk_shortfall, or a later version's addition to it */
    uint64_t stopped_ns; /* when the load was told to end, or else ended by itself */
} sbk_end_frame;

/* The cause of a node that was given bad options. */
#define SBK_CAUSE_USAGE "usage"

/* Control. Later options replace earlier ones, and those of the command line, by name. */
typedef struct sbk_options_frame {
    sbk_pairs options;
} sbk_options_frame;

/* The next piece of the input file that `option` names. */
typedef struct sbk_file_frame {
    const char *option;
    sbk_cursor data;
} sbk_file_frame;

/*
 * One node is sent PREPARE; then all are sent OPEN, and Go once all are Ready. The node that
 * prepared answers LOAD unasked if it has something to clean up, and then waits for CLEANUP, which
 * is due when all other nodes have ended. A Go before any step makes a node do them all alone.
 * A node whose target is not the one that was prepared prepares and cleans up for itself.
 * Before LOAD, a node of a named job answers FINISH and waits for it, until no job is under load.
 */
typedef enum sbk_step {
    SBK_STEP_PREPARE,
    SBK_STEP_OPEN,
    SBK_STEP_LOAD,
    SBK_STEP_CLEANUP,
    SBK_STEP_FINISH,
    SBK_STEPS
} sbk_step;

typedef struct sbk_prepare_frame {
    uint64_t step;   /* sbk_step */
    uint64_t target; /* with OPEN: the one that has been prepared, or 0 */
} sbk_prepare_frame;

/* The step is done. A node that fails a step sends its End instead. */
typedef struct sbk_ready_frame {
    uint64_t step;   /* sbk_step */
    uint64_t target; /* with PREPARE: the same number for all nodes that this one has acted for */
    uint64_t cleans; /* with PREPARE: 1 if other nodes leave their clean-up to this one */
} sbk_ready_frame;

typedef struct sbk_go_frame {
    uint64_t start_wall_ns;  /* on the cluster's clock; 0: on arrival */
    int64_t clock_offset_ns; /* the receiver's wall clock minus the cluster's */
    uint64_t clock_error_ns;
} sbk_go_frame;

typedef struct sbk_ping_frame {
    uint64_t token;
    uint64_t patience_ns; /* stop if no control frame follows within this time; 0: wait for ever */
} sbk_ping_frame;

typedef struct sbk_pong_frame {
    uint64_t token;
    uint64_t wall_ns; /* the sender's own wall clock */
} sbk_pong_frame;

typedef struct sbk_stop_frame {
    uint64_t reason; /* SBK_REASON_STOP, SBK_REASON_STEADY, or under -until SBK_REASON_SECONDS */
} sbk_stop_frame;

/* A decoded frame. Strings and cursors point into the frame; pairs are its own. */
typedef struct sbk_message {
    uint8_t type;
    uint32_t node;
    union {
        sbk_run_frame run;
        sbk_series_frame series;
        sbk_summary_frame summary;
        sbk_tick_frame tick;
        sbk_phase_frame phase;
        sbk_counter_frame counter;
        sbk_exemplar_frame exemplar;
        sbk_finding_frame finding;
        sbk_end_frame end;
        sbk_host_frame host;
        sbk_options_frame options;
        sbk_file_frame file;
        sbk_prepare_frame prepare;
        sbk_ready_frame ready;
        sbk_go_frame go;
        sbk_ping_frame ping;
        sbk_pong_frame pong;
        sbk_stop_frame stop;
    };
} sbk_message;

/* Appends a frame. `body` is the structure of that type; a NULL string is sent as an empty one. */
void sbk_put_message(sbk_buffer *out, sbk_frame_type type, uint32_t node, const void *body);
/*
 * Checks that enumerations, times and numbers are in range. Operations, the preamble and unknown
 * types yield only `type` and `node`. On success, release it with sbk_message_free.
 */
int sbk_message_decode(sbk_message *message, const sbk_frame *frame, sbk_error *error);
void sbk_message_free(sbk_message *message);

#endif
