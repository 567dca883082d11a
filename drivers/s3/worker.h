/* A worker, and the slots that hold its operations in flight. */
#ifndef S3_WORKER_H
#define S3_WORKER_H

#include "s3/list.h"
#include "s3/store.h"

typedef struct s3_upload s3_upload;

typedef struct s3_slot {
    s3_worker *worker;
    s3_call *call;
    sbk_request *request; /* NULL when idle */

    /* What the operation is on, chosen before it is timed. */
    bool exhausted; /* there was no bucket left */
    const char *bucket, *key, *version;
    uint64_t object_size;
    uint64_t range_start, range_length;

    sbk_buffer name;   /* holds a key or bucket name that is in no catalog */
    sbk_buffer source; /* of a copy, as its header */
    sbk_buffer text;   /* a header or a document for the request */
    s3_list list;
    uint64_t listed;
    s3_upload *upload;
    bool restored_bucket;
    char request_id[sizeof((s3_reply *)0)->request_id];
    uint64_t operations, bytes, failures, retries; /* for -endpoint-metrics */
} s3_slot;

struct s3_worker {
    s3_store *store;
    s3_session session;
    s3_slot *slots;
    uint32_t number; /* among the writers, or among the readers */
    uint32_t cluster_number;
    uint64_t issued[S3_OP_COUNT];
    uint64_t expected_size; /* of the next object, where no catalog says */
    uint64_t entries_listed;
    sbk_request **finished;
    uint32_t finished_count;
    char padding[64]; /* keeps the next worker out of this one's cache lines */
};

/* worker.c. s3_workers_free follows either way. */
int s3_workers_create(s3_store *store, sbk_error *error);
void s3_workers_free(s3_store *store);
/* Whether any operation was issued. */
bool s3_workers_started(const s3_store *store);
uint32_t s3_worker_reap(s3_worker *worker, sbk_request **done, uint64_t timeout_ns);
/* Abandons what is in flight, and reports the worker's counters. */
void s3_worker_stop(s3_worker *worker);
/* Ends the operation with the outcome of `call`, or with the status it has if that is NULL. */
void s3_slot_finish(s3_slot *slot, const s3_call *call);
/* Fails the operation, which has yet to be ended. */
void s3_slot_fail(s3_slot *slot, const s3_call *call);

/* choose.c */
void s3_slot_choose(s3_slot *slot, sbk_request *request);

/* operations.c */
void s3_slot_start(s3_slot *slot, sbk_request *request);
/* Starts a first put again if `call` found the bucket gone, and it could be made again. */
bool s3_slot_restart_in_new_bucket(s3_slot *slot, const s3_call *call);
/* The headers that describe a new object. */
void s3_add_object_headers(const s3_slot *slot);
/* Raises a finding if the reply does not confirm the encryption that those asked for. */
void s3_check_encryption(const s3_slot *slot, const s3_call *call);
/* Has the bucket of a bucket-create removed at the end. */
void s3_slot_note_bucket(const s3_slot *slot);
/* Ends a put, update or copy that has stored `size` bytes. */
void s3_slot_stored(s3_slot *slot, uint64_t size);

/* multipart.c */
bool s3_needs_parts(const s3_slot *slot, uint64_t size);
void s3_upload_start(s3_slot *slot, uint64_t size);
/* Leaves an unfinished upload for the store to abort. Takes NULL too, as does s3_upload_free. */
void s3_upload_abandon(s3_upload *upload);
void s3_upload_free(s3_upload *upload);

#endif
