/*
 * The interface between sbk-run and a storage driver; sbk-driver(7) is the guide.
 *
 * A driver is given a constant job and answers with its capabilities. The engine owns the clock,
 * pacing, depth, sizes, the set of items and the choice among them, payloads, verification and the
 * error policy. A driver only talks to its storage.
 *
 * Structures grow at their ends. Each one that the engine hands over starts with its size, which
 * SBK_HAS tests, and a driver states the sizes of its own with SBK_DRIVER_SIZES.
 */
#ifndef SBK_DRIVER_H
#define SBK_DRIVER_H

#include <stdbool.h>

#include <sbk/error.h>
#include <sbk/option.h>

#define SBK_DRIVER_ABI 2
#define SBK_MAX_OPERATIONS 32
#define SBK_BUFFER_ALIGNMENT 4096
#define SBK_MARK_BYTES 32           /* the part of a value that host->is_ours examines */
#define SBK_DESCRIPTION_BYTES 16384 /* the most that the description of a data set takes */
#define SBK_SIZE_UNKNOWN UINT64_MAX

/* Whether the engine that filled this structure knows the field. */
#define SBK_HAS(structure, field)                                                                  \
    ((const char *)(&(structure)->field + 1) <=                                                    \
     (const char *)(structure) + (structure)->struct_size)

/* The operations of a driver */

/* What an operation does to the set of items. The engine chooses the item accordingly. */
typedef enum sbk_effect {
    SBK_NO_EFFECT, /* it is not about one item: listing buckets, say */
    SBK_CREATES,   /* it stores an item, which may replace one */
    SBK_READS,     /* it uses an existing item and leaves it as it is */
    SBK_UPDATES,   /* it changes an existing item */
    SBK_REMOVES,
    SBK_MOVES, /* it removes an existing item and creates request->destination */
    SBK_SCANS  /* it reads from an existing item onward */
} sbk_effect;

enum sbk_operation_flag {
    SBK_OP_WRITE = 1 << 0,   /* done by writers; without it, by readers */
    SBK_OP_SENDS = 1 << 1,   /* needs a payload */
    SBK_OP_RECEIVES = 1 << 2 /* returns a payload */
};

/* The first write and the first read in a driver's list are its defaults. */
typedef struct sbk_operation {
    const char *name; /* in reports and in -mix */
    sbk_effect effect;
    uint32_t flags;
} sbk_operation;

static inline bool sbk_needs_item(sbk_effect effect)
{
    return effect != SBK_NO_EFFECT && effect != SBK_CREATES;
}

/* What the user asked for */

typedef enum sbk_access {
    SBK_SEQUENTIAL,
    SBK_RANDOM,
    SBK_SHUFFLE,
    SBK_ZIPF
} sbk_access;

typedef struct sbk_host sbk_host;

/* Constant from configure until close. Counts are this node's own. */
typedef struct sbk_job {
    uint32_t struct_size;
    const sbk_host *host;
    const char *class_name;    /* as selected, in lower case: one driver may have several */
    uint32_t writers, readers; /* under a -mix that writes, all are writers and may also read */
    bool writes, reads;        /* whether any such operation will be issued */
    bool uses[SBK_MAX_OPERATIONS];
    bool mixed;      /* separate writers and readers run together */
    bool wants_data; /* what is read gets examined, so it must reach the engine */
    bool verify;
    uint64_t size;               /* -size, or that of the data set */
    uint64_t min_size, max_size; /* of any operation */
    uint64_t size_granule;       /* divides every size */
    sbk_access access;
    uint64_t keys;            /* -keys, or 0 */
    bool once;                /* readers stop at the end of the data */
    uint64_t records;         /* the count limit of the writers, and again of the readers; or 0 */
    uint64_t cluster_records; /* the same, summed over all nodes */
    uint64_t bytes;           /* the same as `records`, for an absolute -bytes */
    double target_percent;    /* -bytes N%, or 0 */
    uint64_t sync_every;      /* -sync */
    bool async;               /* -async, or implied by the depth */
    uint32_t depth;           /* the operations in flight per worker that were asked for */
    uint64_t stall_ns;        /* give up on a server that is silent for this long; 0: never */
    bool overwrite, recreate, cleanup;
    /* -cleanup only: there are no workers, and configure is followed by cleanup and close. */
    bool cleanup_only;
    const char *dataset; /* letters, digits, '_', '.' and '-'; NULL if not given */
    uint64_t run_id;     /* the same on every node, and different for every run and job */
    uint64_t seed;
    uint32_t partition_index, partition_count; /* this node's place in the cluster */
    const char *name;                          /* -job, or NULL */
    uint64_t claim_id; /* as run_id, but the jobs of a run have the same, and may share a target */
} sbk_job;

/* What the driver can do for that job */

typedef enum sbk_addressing {
    SBK_MESSAGES, /* no address: a write appends and a read takes what is next */
    SBK_BYTES,    /* request->offset places the data */
    /* Items are numbered, and request->index says which. All nodes and later runs share them. */
    SBK_KEYS,
    /*
     * Items have any names, which `list` finds, and request->name says which. For one that this run
     * creates, that is NULL and request->index is a number that no other item of the run has.
     */
    SBK_NAMES
} sbk_addressing;

/* For configure to fill. On entry `async` and `depth` are the job's, and the rest is zero. */
typedef struct sbk_capabilities {
    uint32_t struct_size;
    sbk_addressing addressing;
    const char *title;   /* replaces the driver's title, or NULL */
    bool async;          /* use submit and reap, although there is an execute */
    uint32_t depth;      /* the most operations that a worker keeps in flight */
    uint32_t read_depth; /* the same for readers, where it is lower; or 0 */
    /* Every node has a store of its own: prepare and cleanup run on each, which has all keys. */
    bool local;
    bool streams; /* large payloads may come without a buffer: see host->fill */
    bool fanout;  /* SBK_MESSAGES: every reader gets every message */
    /*
     * A write is kept only if its writer's next sync succeeds, and until then nobody else can read
     * it. If that sync fails, the engine counts every write since the one before as rolled back.
     */
    bool transactional;
    /* If above 1 and the user gave no count, the driver is configured again with that many. */
    uint32_t default_workers;
} sbk_capabilities;

/* What the driver found */

typedef struct sbk_extent {
    uint64_t offset, length;
} sbk_extent;

/* What the readers of a mixed run read. */
typedef enum sbk_read_source {
    SBK_READ_ANY,    /* this run's writes, unless an SBK_NAMES target lists some items */
    SBK_READ_STORED, /* what was there at the start */
    SBK_READ_WRITTEN /* this run's writes */
} sbk_read_source;

/* For open to fill. It starts zeroed. */
typedef struct sbk_target {
    uint32_t struct_size;
    sbk_extent extent; /* SBK_BYTES: this node's range, shared out among its workers */
    bool buffered;     /* writes are not stored until sync, so the run ends with one */
    bool own_items;    /* SBK_NAMES: what `list` finds is for this node alone */
    sbk_read_source read_source;
    const char *const *endpoints; /* names without secrets, for request->endpoint */
    uint32_t endpoint_count;
    bool skips_identify; /* this run does not need that hook, and is faster without it */
} sbk_target;

/* An item that `list` has found. */
typedef struct sbk_item {
    uint32_t struct_size; /* sizeof(sbk_item) */
    uint64_t index;       /* SBK_KEYS */
    const char *name;     /* SBK_NAMES */
    const char *version;  /* handed back with the name; may be NULL */
    uint64_t size;        /* SBK_NAMES */
    uint32_t maker; /* SBK_NAMES: 1 + the partition that created it, if its name tells; or 0 */
} sbk_item;

/* Where `list` puts what it finds. Names must come in the same order on every node. */
typedef struct sbk_listing {
    uint32_t struct_size;
    /* Returns false if the item is not for this node. Copies what it keeps. */
    bool (*add)(struct sbk_listing *listing, const sbk_item *item);
    /* Whether `add` would keep this item, for sparing a costly look at it. */
    bool (*wants)(const struct sbk_listing *listing, const sbk_item *item);
    bool optional; /* the readers can follow the writers, so finding nothing is no failure */
} sbk_listing;

/* Writers and readers are each numbered from 0. */
typedef struct sbk_worker_info {
    uint32_t struct_size;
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
    uint32_t struct_size;

    /* From the engine. */
    uint32_t op;   /* position in the driver's operations */
    uint32_t slot; /* below the depth; unique among this worker's requests in flight */
    uint64_t index, destination; /* SBK_KEYS and SBK_NAMES */
    const char *name, *version;  /* SBK_NAMES */
    uint64_t stored_size;        /* SBK_NAMES: of an existing item, or SBK_SIZE_UNKNOWN */
    uint64_t offset;             /* SBK_BYTES */
    uint64_t size;               /* bytes to write, or to read where the reader chooses */
    void *buffer;                /* `size` bytes: the payload, or room to read; see host->fill */
    uint32_t writer;      /* the `number` of this worker, or of the writer that a read follows */
    uint64_t max_records; /* the most messages that a read may return as a batch */

    /* From the driver. On entry these say: success, `size` bytes, one record, nothing else. */
    sbk_status status;
    uint32_t endpoint;
    uint64_t bytes;
    uint64_t records;
    uint64_t first_byte_ns; /* host->now at the first byte of the reply */
    uint64_t completed_ns;  /* host->now at completion, where reap returns noticeably later */

    /*
     * Which payload this is: index + 1 for SBK_KEYS, and otherwise 0, which means any. A driver may
     * set another in `identify`. For a read of part of a value it also sets `partial` and
     * `position`, there or before host->receive.
     */
    uint64_t identity;
    bool partial;
    uint64_t position;
} sbk_request;

/* What the engine offers. Every function may be called from any thread. */

struct sbk_host {
    uint32_t struct_size;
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
     * sets request->bytes and request->records. NULL data forgets all pieces, before a retry.
     */
    void (*receive)(sbk_request *request, const void *data, size_t size, bool last);
    /* Makes the payload that belongs at `offset` of a file, for marks and untimed filling. */
    void (*make_payload)(uint64_t offset, void *into, size_t size);
    /* Whether a value, file or description that starts with these bytes was written by SBK. */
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
     * Reports what a clean-up did to `things`, a plural such as "objects": how many it removed, and
     * how many it found and left. Amounts add up over calls.
     */
    void (*cleaned)(const char *things, uint64_t removed, uint64_t left);
    /* Whether the user gave this option, whatever its value. */
    bool (*given)(const char *option);
};

/* What names an operation in errors and in the list of the slowest. It starts zeroed. */
typedef struct sbk_label {
    uint32_t struct_size;
    char key[256];
    char request_id[96];
} sbk_label;

typedef void sbk_option_setter(void *context, const char *name, const char *value);

/*
 * Hooks that return int give 0, or -1 with `error` set. Unused ones are NULL. `store` is
 * store_size zeroed bytes, into which the options have been parsed.
 */
typedef struct sbk_driver {
    /* SBK_DRIVER_SIZES sets these four. */
    uint32_t abi, struct_size, operation_size, option_size;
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
    /*
     * Checks the options against the job, touching no storage. Failure is bad usage. If the data
     * set turns out to supply options, the driver is closed and configured again, in a new store.
     */
    int (*configure)(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error);

    /*
     * SBK_KEYS. These two may come before prepare, so they must change nothing, and take a table or
     * bucket that is absent for an empty one. Both return 1 if the thing exists, 0 if not, or -1.
     * `size` may be NULL. `text` has room for SBK_DESCRIPTION_BYTES and is zeroed.
     */
    int (*probe)(void *store, uint64_t index, uint64_t *size, sbk_error *error);
    int (*load_description)(void *store, char *text, sbk_error *error);

    /* Once per cluster, before any node opens: creates or recreates what the run needs. */
    int (*prepare)(void *store, sbk_error *error);
    int (*open)(void *store, sbk_target *target, sbk_error *error);
    /*
     * After open: finds every item that the job may use. SBK_NAMES needs it. For SBK_KEYS it is
     * used where there may be gaps, and may return 1 to have the engine probe instead.
     */
    int (*list)(void *store, sbk_listing *listing, sbk_error *error);
    /* After open: keeps this text with the -dataset, apart from its items, until cleanup. */
    int (*save_description)(void *store, const char *text, sbk_error *error);
    /*
     * Runs in the worker's own thread, as do all hooks that take `worker`. No
     * operation starts until every worker is open. Without this hook `worker` is the store.
     */
    int (*open_worker)(void *store, sbk_worker_info *info, void **worker, sbk_error *error);
    /* Untimed, before the payload is made and the request is issued: sets request->identity. */
    void (*identify)(void *worker, sbk_request *request);

    /* Does one operation and returns when it is complete. */
    void (*execute)(void *worker, sbk_request *request);
    /*
     * For many in flight; used when can->async is set or execute is NULL. submit may merely queue:
     * reap always follows. reap sends what is queued, waits up to timeout_ns (which may be 0) for
     * a first completion, and returns how many requests it put in `done`, which has room for
     * can->depth. Every submitted request comes back through reap, failed ones too.
     */
    void (*submit)(void *worker, sbk_request *request);
    uint32_t (*reap)(void *worker, sbk_request **done, uint64_t timeout_ns);
    /* Makes this worker's completed writes durable. None is in flight. */
    void (*sync)(void *worker, sbk_request *request);
    /* Called for a few completed requests, before their slot is reused. */
    void (*describe)(void *worker, const sbk_request *request, sbk_label *label);

    /* Abandons whatever is still in flight; no buffer may be touched afterwards. */
    int (*close_worker)(void *worker, sbk_error *error);
    /* Once per cluster under -cleanup, after all load and before close: removes SBK's data. */
    int (*cleanup)(void *store, sbk_error *error);
    /* Follows every successful configure, even if prepare or open failed or never ran. */
    int (*close)(void *store, sbk_error *error);
} sbk_driver;

#define SBK_DRIVER_SIZES                                                                           \
    .abi = SBK_DRIVER_ABI, .struct_size = sizeof(sbk_driver),                                      \
    .operation_size = sizeof(sbk_operation), .option_size = sizeof(sbk_option)

/* The one symbol that a driver module exports. */
const sbk_driver *sbk_driver_entry(void);

#endif
