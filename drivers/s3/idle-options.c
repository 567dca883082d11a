/*
 * Refuses an option that could have no effect in this run. Those that describe the server or its
 * objects (-prefix, -checksum, -part-size and so on) may be shared by a fill and the runs after it.
 */
#include "base/memory.h"
#include "s3/store.h"

typedef struct rule {
    const char *option;
    bool asked, has_effect;
    const char *needs;
} rule;

static int apply(const rule *rules, size_t count, sbk_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].asked && !rules[i].has_effect)
            return sbk_fail(error, "-%s has no effect without %s", rules[i].option, rules[i].needs);
    return 0;
}

static bool differs(const char *text, const char *fallback)
{
    return s3_given(text) && strcmp(text, fallback) != 0;
}

static int check_engine_options(const s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    const bool *uses = job->uses;
    const bool existing = s3_store_needs_objects(store, S3_EITHER_SIDE);
    const bool reads = s3_store_needs_objects(store, S3_READ_SIDE);
    const bool numbered = job->dataset && (existing || uses[S3_PUT]);
    const rule rules[] = {
        {"dataset", job->dataset, numbered || uses[S3_LIST] || job->cleanup,
         "an operation on objects"},
        {"keys", job->keys, numbered, "an operation on a -dataset, whose keys are numbered"},
        {"access", job->access != SBK_SEQUENTIAL, numbered || existing,
         "an operation on existing objects, or on a -dataset"},
        {"once", job->once, reads, "an operation that reads objects"},
        {"recreate", job->recreate, uses[S3_PUT], "put"},
        {"cleanup", job->cleanup,
         job->dataset || uses[S3_PUT] || uses[S3_COPY] || uses[S3_BUCKET_CREATE],
         "-dataset, put, copy or bucket-create; -write-operation delete removes the objects of "
         "earlier runs"}};
    return apply(rules, SBK_COUNT_OF(rules), error);
}

static int check_sources(const s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    const sbk_job *job = store->job;
    const bool reads = s3_store_needs_objects(store, S3_READ_SIDE);
    const bool writes = s3_store_needs_objects(store, S3_WRITE_SIDE);
    const bool catalog =
        !job->dataset && (writes || (reads && options->mixed_read_source != S3_SOURCE_PUBLISHED));
    const rule rules[] = {
        {"mixed-read-source", options->mixed_read_source == S3_SOURCE_PUBLISHED,
         job->mixed && reads, "writers beside readers of objects"},
        {"mixed-read-source", options->mixed_read_source == S3_SOURCE_CATALOG, reads,
         "an operation that reads objects"},
        {"object-file", s3_given(options->object_file), catalog,
         "an operation on the objects of a catalog"},
        {"catalog-max-objects", options->catalog_max_objects != S3_DEFAULT_CATALOG_OBJECTS, catalog,
         "an operation on the objects of a catalog"},
        {"partition-by-prefix", options->partition_by_prefix, !job->dataset || job->uses[S3_COPY],
         "keys of the run's own: all clients share the folder of a -dataset"},
        {"verify-read-size", options->verify_read_size,
         job->uses[S3_GET] || job->uses[S3_RANGE_GET], "get or range-get"}};
    return apply(rules, SBK_COUNT_OF(rules), error);
}

static int check_operations(const s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    const bool *uses = store->job->uses;
    const bool ranges = uses[S3_RANGE_GET], lists = uses[S3_LIST];
    const bool moves = options->range_offset_distribution != S3_RANGE_FIXED;
    const bool uploads = uses[S3_PUT] || uses[S3_UPDATE], stores = uploads || uses[S3_COPY];
    const char *const moving = "range-get and -range-offset-distribution sequential or random";
    const rule rules[] = {
        {"range-offset", options->range_offset, ranges, "range-get"},
        {"range-length", options->range_length, ranges, "range-get"},
        {"range-offset-distribution", moves, ranges, "range-get"},
        {"range-window-length", options->range_window_length, ranges && moves, moving},
        {"range-alignment", options->range_alignment > 1, ranges && moves, moving},
        {"list-max-keys", options->list_max_keys != S3_PAGE_ENTRIES, lists, "list"},
        {"list-max-entries", options->list_max_entries != S3_PAGE_ENTRIES, lists, "list"},
        {"list-prefixes", s3_given(options->list_prefixes), lists, "list"},
        {"list-start-after", s3_given(options->list_start_after), lists, "list"},
        {"list-delimiter", s3_given(options->list_delimiter), lists, "list"},
        {"list-fetch-owner", options->list_fetch_owner, lists, "list"},
        {"list-include-user-metadata", options->list_include_user_metadata, lists, "list"},
        {"copy-prefix", differs(options->copy_prefix, S3_DEFAULT_COPY_PREFIX), uses[S3_COPY],
         "copy"},
        {"mpu-concurrent-parts", options->mpu_concurrent_parts > 1, stores, "put, update or copy"},
        {"checksum", options->checksum && stores, uploads, "put or update: a copy sends no data"},
        {"tagging-tags", s3_given(options->tagging_tags) && stores,
         options->tagging_enabled || uses[S3_TAG_SET], "-tagging-enabled true or tag-set"},
        {"bucket-targets", s3_given(options->bucket_targets),
         uses[S3_BUCKET_DELETE] || uses[S3_BUCKET_STAT], "bucket-delete or bucket-stat"},
        {"bucket-prefix", differs(options->bucket_prefix, S3_DEFAULT_BUCKET_PREFIX),
         uses[S3_BUCKET_CREATE], "bucket-create"}};
    if (uses[S3_BUCKET_CREATE] && store->job->cleanup && !options->cleanup_created_buckets)
        return sbk_fail(error, "-cleanup removes the buckets that -cleanup-created-buckets false "
                               "would keep; give one");
    return apply(rules, SBK_COUNT_OF(rules), error);
}

static int check_requests(const s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    const bool retries = options->retry_max_attempts > 1, waits = options->retry_backoff_ms;
    const bool signs = store->service.login.key;
    const rule rules[] = {
        {"retry-backoff-ms", waits, retries, "a -retry-max-attempts above 1"},
        {"retry-strategy", options->retry_strategy != S3_RETRY_FIXED, waits, "-retry-backoff-ms"},
        {"retry-max-backoff-ms", options->retry_max_backoff_ms, waits, "-retry-backoff-ms"},
        {"retry-jitter", options->retry_jitter, waits, "-retry-backoff-ms"},
        {"warmup-operation", options->warmup_operation != S3_WARM_CONNECTION,
         options->warmup_requests, "-warmup-requests"},
        {"replace", options->replace, s3_given(options->run_manifest), "-run-manifest"},
        {"session-token", s3_given(options->session_token), signs, "an access key"},
        {"sign-payload", options->sign_payload, signs, "an access key"}};
    return apply(rules, SBK_COUNT_OF(rules), error);
}

/* It may be given all the options of the run whose data it removes. */
static int check_cleanup_only(const s3_store *store, sbk_error *error)
{
    if (!store->job->dataset && !store->job->host->given("run-id"))
        return sbk_fail(error, "-cleanup only needs the -dataset or the -run-id to remove; "
                               "-write-operation delete removes the objects of any earlier run");
    const rule manifest = {"run-manifest", s3_given(store->options.run_manifest), false, "a load"};
    return apply(&manifest, 1, error);
}

int s3_refuse_idle_options(const s3_store *store, sbk_error *error)
{
    if (store->job->cleanup_only)
        return check_cleanup_only(store, error);
    return check_engine_options(store, error) || check_sources(store, error) ||
                   check_operations(store, error) || check_requests(store, error)
               ? -1
               : 0;
}
