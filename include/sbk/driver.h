/*
 * The interface between sbk-run and a storage driver; sbk-driver(7) is the guide.
 *
 * The engine owns the clock, pacing, depth, sizes, the choice of key or offset, payloads,
 * verification and the error policy. A driver only talks to its storage. Structures grow at the
 * end, so a driver built against an earlier header keeps loading.
 */
#ifndef SBK_DRIVER_H
#define SBK_DRIVER_H

#include <stdbool.h>

#include <sbk/error.h>
#include <sbk/option.h>

#define SBK_DRIVER_ABI 1
#define SBK_MAX_OPERATIONS 32
#define SBK_BUFFER_ALIGNMENT 4096
#define SBK_MARK_BYTES 32 /* the part of a value that host->is_ours examines */

/* What a driver can do */

enum sbk_operation_flag {
    SBK_OP_WRITE = 1 << 0,    /* done by writers; without it, by readers */
    SBK_OP_SENDS = 1 << 1,    /* needs a payload */
    SBK_OP_RECEIVES = 1 << 2, /* returns a payload */
    SBK_OP_EXISTING = 1 << 3, /* addresses an item that is already stored */
    SBK_OP_CONSUMES = 1 << 4  /* with SBK_OP_EXISTING: each item can be used only once */
};

/* The first write and the first read in a driver's list are its defaults. */
typedef struct sbk_operation {
    const char *name; /* in reports and in -mix */
    uint32_t flags;
} sbk_operation;

/* What the user asked for */

typedef enum sbk_access {
    SBK_SEQUENTIAL,
    SBK_RANDOM,
    SBK_SHUFFLE,
    SBK_ZIPF
} sbk_access;

typedef struct sbk_host sbk_host;

/* Counts are this node's own. Valid from configure until the process ends. */
typedef struct sbk_job {
    const sbk_host *host;
    const char *class_name;    /* as selected, in lower case: one driver may have several */
    uint32_t writers, readers; /* under a -mix that writes, all are writers and may also read */
    bool writes, reads;        /* whether any such operation will be issued */
    bool uses[SBK_MAX_OPERATIONS];
    bool mixed;      /* separate writers and readers run together */
    bool wants_data; /* what is read gets examined, so it must reach the engine */
    bool verify;
    uint64_t size;               /* -size */
    uint64_t min_size, max_size; /* of any operation */
    uint64_t size_granule;       /* divides every size */
    sbk_access access;
    bool once;           /* readers stop at the end of the data */
    uint64_t records;    /* the count limit of the writers, and again of the readers; 0: none */
    uint64_t bytes;      /* the same for an absolute -bytes */
    uint64_t sync_every; /* -sync */
    bool async;          /* -async, or implied by the depth; configure may set it */
    uint32_t depth;      /* operations in flight per worker; configure may change it */
    uint64_t stall_ns;   /* give up on a server that is silent for this long; 0: never */
    bool overwrite, recreate, cleanup;
    const char *dataset; /* letters, digits, '_', '.' and '-'; NULL if not given */
    uint64_t run_id;     /* the same on every node, and different for every run */
    uint64_t seed;
    uint32_t partition_index, partition_count; /* this node's place in the cluster */
    uint64_t cluster_records;                  /* `records`, summed over all nodes */
    /*
     * For configure to set where every node has a store of its own: prepare and cleanup then run
     * on each, and each has all keys to itself.
     */
    bool local;
    uint32_t read_depth;   /* for configure to set, where readers should keep fewer in flight */
    double target_percent; /* -bytes N%, or 0: the limit follows from the size of the target */
    /* -cleanup only: there are no workers, and configure is followed by cleanup and close. */
    bool cleanup_only;
    uint64_t keys; /* -keys, or 0 */
} sbk_job;

/* What the driver found */

typedef enum sbk_addressing {
    SBK_MESSAGES, /* no address: a write appends and a read takes what is next */
    SBK_KEYS,     /* request->index names the item */
    SBK_BYTES     /* request->offset places the item */
} sbk_addressing;

typedef struct sbk_extent {
    uint64_t offset, length;
} sbk_extent;

/* Zeroed, then filled by open. */
typedef struct sbk_target {
    sbk_addressing addressing;
    const char *title; /* replaces the driver's title, or NULL */
    sbk_extent extent; /* SBK_BYTES: this node's range, shared out among its workers */
    /*
     * SBK_KEYS: items 0 to listed_keys - 1 exist and are this node's alone, as in a catalog.
     * Without `listed`, all nodes share one key space, whose size the engine finds with probe.
     */
    bool listed;
    uint64_t listed_keys;
    bool independent; /* in a mixed run readers use what was there, and do not follow writers */
    bool fanout;      /* SBK_MESSAGES: every reader gets every message */
    bool buffered;    /* writes are not stored until sync, so the run ends with one */
    bool streams;     /* large payloads may come without a buffer: see host->fill */
    const char *const *endpoints; /* names without secrets, for request->endpoint */
    uint32_t endpoint_count;
    /*
     * A write is kept only if its writer's next sync succeeds, and until then nobody else can read
     * it. If that sync fails, the engine counts every write since the one before as rolled back.
     */
    bool transactional;
} sbk_target;

/* Writers and readers are each numbered from 0. */
typedef struct sbk_worker_info {
    bool writes, reads;
    uint32_t number;         /* on this node */
    uint32_t cluster_number; /* number * partition_count + partition_index */
    void *buffers;           /* holds the buffer of every request, for registering; may be NULL */
    size_t buffers_size;
    sbk_extent extent; /* SBK_BYTES: open_worker may set a range for this worker alone */
} sbk_worker_info;

/* One operation */

typedef enum sbk_status {
    SBK_OK,
    SBK_FAILED,  /* set through host->fail */
    SBK_MISSING, /* the item is not there */
    SBK_EMPTY,   /* no data yet, after waiting at most 100 ms; the engine asks again */
    SBK_END,     /* no data is left, or no target, for this worker */
    SBK_TIMEOUT  /* a write that was given up on: counted as a timeout event only */
} sbk_status;

typedef struct sbk_request {
    /* From the engine. */
    uint32_t op;          /* position in the driver's operations */
    uint32_t slot;        /* below job->depth; unique among this worker's requests in flight */
    uint64_t index;       /* SBK_KEYS */
    uint64_t offset;      /* SBK_BYTES */
    uint64_t size;        /* bytes to write, or to read where the reader chooses */
    void *buffer;         /* `size` bytes: the payload, or room to read into; see host->fill */
    uint32_t writer;      /* cluster_number of this worker, or of the writer that a read follows */
    uint64_t sequence;    /* how many operations of this kind that worker issued earlier */
    uint64_t max_records; /* the most messages that a read may return as a batch */

    /* From the driver. On entry these say: success, `size` bytes, one record, nothing else. */
    sbk_status status;
    uint32_t endpoint;
    uint64_t bytes;
    uint64_t records;
    uint64_t first_byte_ns; /* host->now at the first byte of the reply */
    uint64_t completed_ns;  /* host->now at completion, where reap returns noticeably later */

    /*
     * Which payload this is. The engine presets the identity to index + 1 for SBK_KEYS and to 0,
     * "any", for SBK_MESSAGES. A driver whose keys are not a function of the index sets it in
     * `identify`. A read of part of a value sets `partial` and `position` before host->receive.
     */
    uint64_t identity;
    bool partial;
    uint64_t position;
} sbk_request;

/* What the engine offers. Every function may be called from any thread. */

struct sbk_host {
    /* The measurement clock, in nanoseconds. */
    uint64_t (*now)(void);
    /* Fails a request. `cause` is a short label to count by, such as "ENOSPC" or "503 SlowDown". */
    SBK_PRINTF(3, 4) void (*fail)(sbk_request *request, const char *cause, const char *format, ...);
    /*
     * Copies part of a write's payload, in any order and as often as needed. It works for every
     * write, and is the only way when a target that `streams` is given a NULL buffer.
     */
    void (*fill)(const sbk_request *request, uint64_t position, void *into, size_t size);
    /*
     * Hands over data that was not read into request->buffer: the next piece of a value, `last`
     * ending it. A batch is several values. Needed only when job->wants_data. The driver still
     * sets request->bytes and request->records.
     */
    void (*receive)(sbk_request *request, const void *data, size_t size, bool last);
    /* Forgets what was received for this request, before it is tried again. */
    void (*discard)(sbk_request *request);
    /* Makes the payload that belongs at `offset` of a file, for marks and untimed filling. */
    void (*make_payload)(uint64_t offset, void *into, size_t size);
    /* Whether a value or file that starts with these bytes was written by SBK. */
    bool (*is_ours)(const void *data, size_t size);
    /* Adds to a named counter, such as "retries". Takes a lock: not for every operation. */
    void (*count)(const char *name, uint64_t amount);
    /* Records a fact about the target, such as "engine". For prepare and open. */
    SBK_PRINTF(2, 3) void (*fact)(const char *name, const char *format, ...);
    /* Raises a finding, once per code. */
    SBK_PRINTF(2, 3) void (*finding)(const char *code, const char *format, ...);
    /*
     * Shows how far a long step has come (`total` may be 0), and proves that it is not stuck. With
     * a NULL step it does only the latter, cheaply: for transfers that outlast -cleanup-seconds.
     */
    void (*progress)(const char *step, uint64_t done, uint64_t total);
    /* True once the user or a failure has ended the run: set-up should return at once. */
    bool (*stopping)(void);
    /* True once operations in flight are no longer awaited: waits should end at once. */
    bool (*cancelled)(void);
    /* Calls `visit` for each effective option of the engine and the driver, secrets hidden. */
    void (*each_option)(void (*visit)(void *context, const char *name, const char *value),
                        void *context);
    /*
     * Fails if the engine would refuse this target after open, for its `addressing` or `streams`.
     * For an open that changes data to call first.
     */
    int (*check_target)(const sbk_target *target, sbk_error *error);
    /*
     * Reports what a clean-up did to `things`, a plural such as "objects": how many it removed, and
     * how many it found and left. Amounts add up over calls.
     */
    void (*cleaned)(const char *things, uint64_t removed, uint64_t left);
    /* Whether the user gave this option, whatever its value. */
    bool (*given)(const char *option);
};

/* What names an operation in errors and in the list of the slowest. Zeroed on entry. */
typedef struct sbk_description {
    char key[256];
    char request_id[96];
} sbk_description;

typedef void sbk_option_setter(void *context, const char *name, const char *value);

/*
 * Hooks that return int give 0, or -1 with `error` set. Unused ones are NULL. `store` is
 * store_size zeroed bytes, into which the options have been parsed.
 */
typedef struct sbk_driver {
    uint32_t abi;                    /* SBK_DRIVER_ABI */
    uint32_t size;                   /* sizeof(sbk_driver) */
    const char *title;               /* in reports: "File" */
    const char *summary;             /* one line for -help */
    const sbk_operation *operations; /* ends with a NULL name */
    const sbk_option *options;
    size_t store_size;

    /*
     * Turns what the environment and the user's own files supply (credentials, say) into options,
     * so that a controller can hand them to remote nodes. A NULL value withdraws an option.
     */
    int (*export_options)(void *store, sbk_option_setter *set, void *context, sbk_error *error);
    /* Checks the options against the job, touching no storage. Failure is bad usage. */
    int (*configure)(void *store, sbk_job *job, sbk_error *error);
    /* Once per cluster, before any node opens: creates or recreates what the run needs. */
    int (*prepare)(void *store, sbk_error *error);
    int (*open)(void *store, sbk_target *target, sbk_error *error);
    /*
     * Runs in the worker's own thread, as do all hooks that take `worker`, except cancel. No
     * operation starts until every worker is open. Without this hook `worker` is the store.
     */
    int (*open_worker)(void *store, sbk_worker_info *info, void **worker, sbk_error *error);
    /* SBK_KEYS, untimed: returns 1 if the item exists, 0 if not, or -1. */
    int (*probe)(void *worker, uint64_t index, sbk_error *error);
    /* Untimed, before the payload is made and the request is issued: sets request->identity. */
    void (*identify)(void *worker, sbk_request *request);

    /* Does one operation and returns when it is complete. */
    void (*execute)(void *worker, sbk_request *request);
    /*
     * For many in flight; used when job->async is set or execute is NULL. submit may merely queue:
     * reap always follows. reap sends what is queued, waits up to timeout_ns (which may be 0) for
     * a first completion, and returns how many requests it put in `done`, which has room for
     * job->depth. Every submitted request comes back through reap, failed ones too.
     */
    void (*submit)(void *worker, sbk_request *request);
    uint32_t (*reap)(void *worker, sbk_request **done, uint64_t timeout_ns);
    /* Makes this worker's completed writes durable. None is in flight. */
    void (*sync)(void *worker, sbk_request *request);
    /* Called for a few completed requests, before their slot is reused. */
    void (*describe)(void *worker, const sbk_request *request, sbk_description *description);
    /* From another thread, when a blocked call is no longer awaited: makes it return. */
    void (*cancel)(void *worker);

    /* Abandons whatever is still in flight; no buffer may be touched afterwards. */
    int (*close_worker)(void *worker, sbk_error *error);
    /* Once per cluster under -cleanup, after all load and before close: removes SBK's data. */
    int (*cleanup)(void *store, sbk_error *error);
    /* Follows every successful configure, even if prepare or open failed or never ran. */
    int (*close)(void *store, sbk_error *error);
} sbk_driver;

/* The one symbol that a driver module exports. */
const sbk_driver *sbk_driver_entry(void);

#endif
