/* What the user can ask of the S3 driver. */
#ifndef S3_OPTIONS_H
#define S3_OPTIONS_H

#include <sbk/driver.h>

#include "base/units.h"

#define S3_MAX_KEY_BYTES 1024
#define S3_MIN_PART_BYTES (5 * SBK_MIB)
#define S3_MAX_PART_BYTES (5 * SBK_GIB) /* also the most that one PUT or copy takes */
#define S3_MAX_PARTS 10000
#define S3_PAGE_ENTRIES 1000
#define S3_DEFAULT_CATALOG_OBJECTS 1000000
#define S3_DEFAULT_COPY_PREFIX "sbk-copy"
#define S3_DEFAULT_BUCKET_PREFIX "sbk-benchmark"

/* In the order of s3_operations. */
typedef enum s3_op {
    S3_PUT,
    S3_UPDATE,
    S3_COPY,
    S3_DELETE,
    S3_TAG_SET,
    S3_TAG_DELETE,
    S3_BUCKET_CREATE,
    S3_BUCKET_DELETE,
    S3_GET,
    S3_RANGE_GET,
    S3_STAT,
    S3_TAG_GET,
    S3_LIST,
    S3_BUCKET_STAT,
    S3_BUCKET_LIST,
    S3_OP_COUNT
} s3_op;

/* The values of the choices, each in the order of its table entry. */
enum {
    S3_PATH_STYLE,
    S3_VIRTUAL_HOST
};
enum {
    S3_SOURCE_AUTO,
    S3_SOURCE_CATALOG,
    S3_SOURCE_PUBLISHED
};
enum {
    S3_KEYS_SEQUENTIAL,
    S3_KEYS_HASHED,
    S3_KEYS_RANDOM
};
enum {
    S3_RANGE_FIXED,
    S3_RANGE_SEQUENTIAL,
    S3_RANGE_RANDOM
};
enum {
    S3_RETRY_FIXED,
    S3_RETRY_EXPONENTIAL
};
enum {
    S3_WARM_CONNECTION,
    S3_WARM_PUT,
    S3_WARM_GET,
    S3_WARM_PUT_GET
};
enum {
    S3_PREFLIGHT_PRIMARY,
    S3_PREFLIGHT_ALL
};

typedef struct s3_options {
    const char *url, *bucket, *region, *key, *secret, *session_token, *profile, *cacert;
    const char *extra_headers, *run_manifest;
    int addressing, auth_version, endpoint_preflight;
    bool insecure, sign_payload, endpoint_metrics, replace;

    const char *prefix, *copy_prefix, *object_file;
    int key_distribution, mixed_read_source;
    bool fs_access, partition_by_prefix;
    uint64_t catalog_max_objects;

    uint64_t range_offset, range_length, range_window_length, range_alignment;
    int range_offset_distribution;

    const char *list_prefixes, *list_start_after, *list_delimiter;
    uint64_t list_max_keys, list_max_entries, list_api_version;
    bool list_fetch_owner, list_include_user_metadata;

    uint64_t part_size, mpu_concurrent_parts;
    int checksum;
    const char *tagging_tags;
    bool tagging_enabled, versioning_enabled, sse_enabled, verify_read_size;

    const char *bucket_targets, *bucket_prefix;
    bool cleanup_created_buckets;

    uint64_t retry_max_attempts, retry_backoff_ms, retry_max_backoff_ms;
    int retry_strategy;
    bool retry_jitter;

    uint64_t warmup_requests;
    int warmup_operation;

    uint64_t connect_timeout_ms, read_timeout_ms, write_timeout_ms;
    uint64_t http_max_requests, http_max_requests_per_host, http_keepalive_seconds;
} s3_options;

extern const sbk_operation s3_operations[];
extern const sbk_option s3_option_table[];

/* Whether the option has a value: Java SBK's files write an absent one as the empty text. */
static inline bool s3_given(const char *text)
{
    return text && *text;
}

#endif
