/*
 * The names of objects.
 *
 *   a run's:      [prefix/][partition-N/][xx/yy/]BUCKET-RUN-WRITER[-pN]-NUMBER
 *   its copies':  the same with copy-prefix for prefix, and ".copy" at the end
 *   a dataset's:  [prefix/]sbk-dataset.NAME/[xx/yy/]INDEX
 *   its description: [prefix/]sbk-description.NAME
 *   its copies':  a run's, in copy-prefix/[prefix/]sbk-copies.NAME/
 *   the warm-up's: [prefix/]sbk-warmup.RUN-PARTITION-WORKER-SLOT
 */
#ifndef S3_KEYS_H
#define S3_KEYS_H

#include "base/buffer.h"
#include "s3/options.h"

#define S3_WARMUP_NAME "sbk-warmup."

/* Each folder is empty or ends with a slash. */
typedef struct s3_layout {
    const s3_options *options;
    const sbk_job *job;
    char *folder, *copy_folder;
    char *own_folder; /* where this node looks for objects: `folder`, or its partition's in that */
    char *dataset_folder, *description_key; /* NULL without -dataset */
    char *run_name;                         /* RUN */
    char *stem;                             /* BUCKET-RUN- */
    bool hashed;
    bool unique_run; /* RUN is too long for anyone else to have come upon it */
} s3_layout;

int s3_layout_configure(s3_layout *layout, const s3_options *options, const sbk_job *job,
                        sbk_error *error);
void s3_layout_free(s3_layout *layout);

/* Each replaces the contents of `key`. The writers of all nodes take a run's indexes in turn. */
void s3_run_key(const s3_layout *layout, bool copy, uint64_t index, sbk_buffer *key);
void s3_dataset_key(const s3_layout *layout, uint64_t index, sbk_buffer *key);

/* The reverse. Returns false for any key that s3_dataset_key does not make. */
bool s3_dataset_index(const s3_layout *layout, const char *key, uint64_t *index);

/* A set of names. Those of a run are the names of all its nodes. */
typedef enum s3_scope_kind {
    S3_EVERYTHING, /* under -prefix */
    S3_THE_DATASET,
    S3_THE_DATASETS_COPIES, /* whichever run made them */
    S3_THE_RUN,
    S3_THE_COPIES,
    S3_THE_WARMUP,
    S3_THIS_NODES_WARMUP,
    S3_ONE_KEY
} s3_scope_kind;

typedef struct s3_scope {
    s3_scope_kind kind;
    char *prefix; /* of all its keys */
} s3_scope;

/* For any kind but S3_ONE_KEY. The caller frees the prefix. */
s3_scope s3_scope_of(const s3_layout *layout, s3_scope_kind kind);
bool s3_in_scope(const s3_layout *layout, const s3_scope *scope, const char *key);
bool s3_key_is_of_this_run(const s3_layout *layout, const char *key);
/* Whether the key holds this run's id, and nobody else could have known that. */
bool s3_key_proves_itself(const s3_layout *layout, const char *key);

typedef enum s3_key_kind {
    S3_FOREIGN_KEY,
    S3_RUN_KEY,
    S3_DATASET_KEY,
    S3_WARMUP_KEY
} s3_key_kind;

/* Goes by the name alone. For S3_RUN_KEY and S3_WARMUP_KEY it sets `run`. */
s3_key_kind s3_classify_key(const char *bucket, const char *key, uint64_t *run);
bool s3_is_copy(const char *key);
bool s3_is_description(const char *key);
/* For item->maker: 1 + the N of a run's key that has -pN, and otherwise 0. */
uint32_t s3_key_maker(const char *bucket, const char *key);
/* For request->identity: a copy holds the payload of some other key. */
uint64_t s3_key_identity(const char *key);

#endif
