/* What the driver knows for the whole run, and the steps of setting up and tearing down. */
#ifndef S3_STORE_H
#define S3_STORE_H

#include "s3/call.h"
#include "s3/catalog.h"
#include "s3/owner.h"
#include "s3/presence.h"

typedef struct s3_worker s3_worker;

typedef struct s3_names {
    char **items;
    size_t count, capacity;
} s3_names;

typedef struct s3_store {
    s3_options options; /* first: the option table's offsets count from here */
    const sbk_job *job;
    s3_service service;
    s3_layout layout;
    s3_names list_prefixes, bucket_targets;
    sbk_buffer tag_header, tag_document;
    uint32_t parts_in_flight;
    uint64_t range_length;

    s3_session session; /* for the untimed steps */
    s3_call *call;
    s3_prover *prover;
    bool checked, made_bucket, warmup_left_objects;
    uint64_t made_bucket_ns;

    s3_catalog catalog;
    bool published;       /* readers follow this run's puts */
    uint64_t common_size; /* what objects outside a catalog are taken to hold */
    const char **endpoint_names;
    s3_worker *workers;
    uint32_t worker_count;

    /* What workers change. */
    atomic_size_t next_bucket_target;
    pthread_mutex_t lock;
    s3_presence presence; /* only where a run deletes in a dataset */
    s3_names made_buckets;
    sbk_pairs open_uploads; /* keys and their upload ids, empty where unknown */
} s3_store;

/* configure.c. s3_store_free follows either way. */
int s3_store_configure(s3_store *store, sbk_job *job, sbk_error *error);
void s3_store_free(s3_store *store);
void s3_names_add(s3_names *names, const char *name);
/* Whether the run has an operation whose flags, of those in `mask`, are `flags`. */
bool s3_store_uses(const s3_store *store, uint32_t mask, uint32_t flags);
/* Whether any operation but that one addresses existing objects. */
bool s3_store_uses_existing_beside(const s3_store *store, s3_op one);
bool s3_store_uses_bucket(const s3_store *store);
/* Whether any operation changes or removes an object that was there before. */
bool s3_store_changes_objects(const s3_store *store);
bool s3_store_warms_with_objects(const s3_store *store);

/* idle-options.c */
int s3_refuse_idle_options(const s3_store *store, sbk_error *error);

/* guard.c */
int s3_guard_keys(s3_store *store, sbk_error *error);

/* bucket.c */
int s3_store_connect(s3_store *store, sbk_error *error);
/* Checks the servers and the bucket. With `may_change` it creates, empties and versions it. */
int s3_bucket_set_up(s3_store *store, bool may_change, sbk_error *error);
/*
 * Makes the bucket again for a run that puts. Another run that made it removes it at its end, if
 * this one has yet to store anything there. Any thread may call it.
 */
int s3_bucket_restore(s3_store *store, sbk_error *error);
/* Builds the request, using `document` for its body. */
void s3_bucket_ask_create(s3_call *call, const char *bucket, sbk_buffer *document);

/* survey.c. With `may_follow`, an empty catalog makes readers follow this run's puts. */
int s3_build_catalog(s3_store *store, bool may_follow, sbk_target *target, sbk_error *error);
/* Says that no object is long enough for range-get. Returns -1. */
int s3_fail_range(const s3_store *store, sbk_error *error);

/* discover.c: finds what the run's operations will work on, and checks that it is enough. */
int s3_discover(s3_store *store, sbk_target *target, sbk_error *error);
/* Returns 1 and the size if the dataset has that object, 0 if not, or -1. */
int s3_dataset_probe(const s3_store *store, s3_call *call, uint64_t index, uint64_t *size,
                     sbk_error *error);

/* sweep.c and uploads.c. They add to the counts, and fail if they leave anything of SBK's. */
typedef struct s3_removal {
    uint64_t removed, left;
} s3_removal;

int s3_sweep_objects(s3_store *store, const s3_scope *scope, s3_removal *counts, sbk_error *error);
int s3_sweep_uploads(s3_store *store, const s3_scope *scope, s3_removal *counts, sbk_error *error);
int s3_abort_open_uploads(s3_store *store, s3_removal *counts, sbk_error *error);
bool s3_bucket_has_uploads(s3_store *store);

/* cleanup.c */
int s3_remove_everything(s3_store *store, sbk_error *error);
int s3_clean_up(s3_store *store, sbk_error *error);
/* For the end of every run, also one that never started: what it made for its own purposes. */
int s3_remove_leftovers(s3_store *store, sbk_error *error);

/* warmup.c */
int s3_warm_up(s3_store *store, sbk_error *error);

/* manifest.c */
/* Fails if writing it would replace anything but an earlier manifest. */
int s3_check_manifest(const s3_store *store, sbk_error *error);
int s3_write_manifest(const s3_store *store, sbk_error *error);

#endif
