/* What the driver knows for the whole run, and the steps of setting up and tearing down. */
#ifndef S3_STORE_H
#define S3_STORE_H

#include "s3/call.h"
#include "s3/catalog.h"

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
    bool checked, made_bucket;

    s3_catalog catalog;
    bool published;       /* readers follow this run's puts */
    uint64_t common_size; /* what objects outside a catalog are taken to hold */
    const char **endpoint_names;
    s3_worker *workers;
    uint32_t worker_count;

    /* What workers change. */
    atomic_size_t next_bucket_target;
    pthread_mutex_t lock;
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

/* bucket.c */
int s3_store_connect(s3_store *store, sbk_error *error);
/* Checks the servers and the bucket. With `may_change` it creates, empties and versions it. */
int s3_bucket_set_up(s3_store *store, bool may_change, sbk_error *error);
/* Builds the request, using `document` for its body. */
void s3_bucket_ask_create(s3_call *call, const char *bucket, sbk_buffer *document);

/* discover.c: finds what the run's operations will work on, and checks that it is enough. */
int s3_discover(s3_store *store, sbk_target *target, sbk_error *error);
/* Returns 1 and the size if the dataset has that object, 0 if not, or -1. */
int s3_dataset_probe(const s3_store *store, s3_call *call, uint64_t index, uint64_t *size,
                     sbk_error *error);

/* remove.c */
int s3_remove_everything(s3_store *store, sbk_error *error);
int s3_remove_own_objects(s3_store *store, sbk_error *error);
/* Only if this run made it, and it is empty. */
int s3_remove_own_bucket(s3_store *store, sbk_error *error);
int s3_remove_open_uploads(s3_store *store, sbk_error *error);
int s3_remove_made_buckets(s3_store *store, sbk_error *error);

/* warmup.c */
int s3_warm_up(s3_store *store, sbk_error *error);

/* manifest.c */
/* Fails if writing it would replace anything but an earlier manifest. */
int s3_check_manifest(const s3_store *store, sbk_error *error);
int s3_write_manifest(const s3_store *store, sbk_error *error);

#endif
