/* What the driver knows for the whole run, and the steps of setting up and tearing down. */
#ifndef S3_STORE_H
#define S3_STORE_H

#include <pthread.h>
#include <stdatomic.h>

#include "s3/object-file.h"
#include "s3/owner.h"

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
    s3_object_file object_file;
    uint32_t depth, parts_in_flight;
    uint64_t range_length;

    s3_session session; /* for the untimed steps */
    s3_call *call;
    s3_prover *prover;
    bool reached, checked, made_bucket, warmup_left_objects, description_denied;
    uint64_t made_bucket_ns;

    uint64_t catalog_objects;
    uint64_t unproved_from; /* the first index of the dataset that guard.c left unproved; or 0 */
    uint64_t common_size;   /* what the objects of a dataset are taken to hold */
    const char **endpoint_names;
    s3_worker *workers;
    uint32_t worker_count;

    /* What workers change. */
    atomic_size_t next_bucket_target;
    pthread_mutex_t lock;
    s3_names made_buckets;
    sbk_pairs open_uploads; /* keys and their upload ids, empty where unknown */
} s3_store;

typedef enum s3_side {
    S3_READ_SIDE = 1,
    S3_WRITE_SIDE,
    S3_EITHER_SIDE
} s3_side;

/* configure.c. s3_store_free follows either way. */
int s3_store_configure(s3_store *store, const sbk_job *job, sbk_capabilities *can,
                       sbk_error *error);
void s3_store_free(s3_store *store);
void s3_names_add(s3_names *names, const char *name);
/* Whether an operation of that side works on existing objects. */
bool s3_store_needs_objects(const s3_store *store, s3_side side);
/* Whether the engine may have the readers follow this run's puts. */
bool s3_store_may_follow(const s3_store *store);
bool s3_store_uses_bucket(const s3_store *store);
/* Whether any operation changes or removes an object that was there before. */
bool s3_store_changes_objects(const s3_store *store);
bool s3_store_warms_with_objects(const s3_store *store);
/* Says that no object is long enough for range-get. Returns -1. */
int s3_fail_range(const s3_store *store, sbk_error *error);

/* idle-options.c */
int s3_refuse_idle_options(const s3_store *store, sbk_error *error);

/* guard.c */
int s3_guard_keys(s3_store *store, sbk_error *error);

/* bucket.c */
int s3_store_connect(s3_store *store, sbk_error *error);
/* Checks that the servers answer and accept the login, unless that is known. Changes nothing. */
int s3_store_reach(s3_store *store, sbk_error *error);
/* Checks the servers and the bucket. With `may_change` it creates, empties and versions it. */
int s3_bucket_set_up(s3_store *store, bool may_change, sbk_error *error);
/*
 * Makes the bucket again for a run that puts. Another run that made it removes it at its end, if
 * this one has yet to store anything there. Any thread may call it.
 */
int s3_bucket_restore(s3_store *store, sbk_error *error);
/* Builds the request, using `document` for its body. */
void s3_bucket_ask_create(s3_call *call, const char *bucket, sbk_buffer *document);
/* Fails if a run that only deletes buckets would run out of them. */
int s3_check_bucket_targets(const s3_store *store, sbk_error *error);

/* survey.c: the `list` hook without a -dataset. */
int s3_catalog_list(s3_store *store, sbk_listing *listing, sbk_error *error);

/* dataset.c: the hooks for a -dataset. s3_description_load also takes a NULL text. */
int s3_dataset_probe(s3_store *store, uint64_t index, uint64_t *size, sbk_error *error);
int s3_dataset_list(s3_store *store, sbk_listing *listing, sbk_error *error);
int s3_description_load(s3_store *store, char *text, sbk_error *error);
int s3_description_save(s3_store *store, const char *text, sbk_error *error);
/* Sets common_size. Copies and ranges rely on the objects being all of one size. */
int s3_dataset_measure(s3_store *store, sbk_error *error);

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
