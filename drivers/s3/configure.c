/* Checks the options against each other and the job, before any server is asked. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "s3/encode.h"
#include "s3/store.h"

#define MAX_TAGS 10
#define MAX_BUCKET_PREFIX 40
#define DEFAULT_RANGE_BYTES (4 * SBK_KIB)
#define ALL_BUFFERS_BYTES (64 * SBK_MIB)
#define LARGEST_BUFFER_BYTES SBK_MIB

bool s3_store_needs_objects(const s3_store *store, s3_side side)
{
    for (size_t op = 0; op < S3_OP_COUNT; op++)
        if (store->job->uses[op] && sbk_needs_item(s3_operations[op].effect) &&
            side & (s3_operations[op].flags & SBK_OP_WRITE ? S3_WRITE_SIDE : S3_READ_SIDE))
            return true;
    return false;
}

bool s3_store_may_follow(const s3_store *store)
{
    const sbk_job *job = store->job;
    return job->mixed && job->uses[S3_PUT] && !job->uses[S3_DELETE] &&
           store->options.mixed_read_source != S3_SOURCE_CATALOG;
}

bool s3_store_uses_bucket(const s3_store *store)
{
    const bool *uses = store->job->uses;
    const s3_options *options = &store->options;
    return uses[S3_PUT] || uses[S3_LIST] || s3_store_needs_objects(store, S3_EITHER_SIDE) ||
           (uses[S3_BUCKET_STAT] && !s3_given(options->bucket_targets)) ||
           s3_store_warms_with_objects(store);
}

bool s3_store_changes_objects(const s3_store *store)
{
    const bool *uses = store->job->uses;
    return uses[S3_UPDATE] || uses[S3_DELETE] || uses[S3_TAG_SET] || uses[S3_TAG_DELETE];
}

bool s3_store_warms_with_objects(const s3_store *store)
{
    return store->options.warmup_requests && store->options.warmup_operation != S3_WARM_CONNECTION;
}

int s3_fail_range(const s3_store *store, sbk_error *error)
{
    return sbk_fail(error, "range-get needs objects longer than -range-offset %" PRIu64,
                    store->options.range_offset);
}

void s3_names_add(s3_names *names, const char *name)
{
    names->items = sbk_grow(names->items, &names->capacity, names->count + 1, sizeof(char *));
    names->items[names->count++] = sbk_strdup(name);
}

static void split_names(s3_names *names, const char *text)
{
    char *list = sbk_strdup(text ? text : ""), *rest = list;
    for (const char *name; (name = sbk_text_next_item(&rest, ","));)
        s3_names_add(names, name);
    free(list);
}

static void free_names(s3_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
}

/* Servers differ on the finer rules; these keep a name from meaning something else in a URL. */
static int check_bucket_name(const s3_options *options, const char *option, const char *name,
                             sbk_error *error)
{
    const bool in_host = options->addressing == S3_VIRTUAL_HOST;
    const size_t length = strspn(
        name, in_host ? "abcdefghijklmnopqrstuvwxyz0123456789.-"
                      : "abcdefghijklmnopqrstuvwxyz0123456789.-_:ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (length == 0 || length > 255 || name[length] || *name == '.')
        return sbk_fail(error,
                        "-%s '%s': a bucket's name is lower-case letters, digits, '-' and "
                        "'.'%s",
                        option, name, strchr(name, '/') ? "; give a folder with -prefix" : "");
    return 0;
}

static int check_buckets(s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    const s3_names *targets = &store->bucket_targets;
    split_names(&store->bucket_targets, options->bucket_targets);
    if (check_bucket_name(options, "bucket", options->bucket, error) ||
        check_bucket_name(options, "bucket-prefix", options->bucket_prefix, error))
        return -1;
    if (strlen(options->bucket_prefix) > MAX_BUCKET_PREFIX)
        return sbk_fail(error, "-bucket-prefix takes at most %d characters", MAX_BUCKET_PREFIX);
    for (size_t i = 0; i < targets->count; i++) {
        if (check_bucket_name(options, "bucket-targets", targets->items[i], error))
            return -1;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(targets->items[earlier], targets->items[i]) == 0)
                return sbk_fail(error, "-bucket-targets names '%s' twice", targets->items[i]);
    }
    if (store->job->uses[S3_BUCKET_DELETE] && targets->count == 0)
        return sbk_fail(error, "bucket-delete needs -bucket-targets");
    return 0;
}

static void spell_tags(s3_store *store, const sbk_pairs *tags)
{
    sbk_buffer *header = &store->tag_header, *document = &store->tag_document;
    sbk_buffer_append_text(document, "<Tagging><TagSet>");
    for (size_t i = 0; i < tags->count; i++) {
        sbk_buffer_append_text(header, i ? "&" : "");
        s3_append_encoded(header, tags->items[i].name, false);
        sbk_buffer_append_text(header, "=");
        s3_append_encoded(header, tags->items[i].value, false);
        sbk_buffer_append_text(document, "<Tag>");
        s3_append_element(document, "Key", tags->items[i].name);
        s3_append_element(document, "Value", tags->items[i].value);
        sbk_buffer_append_text(document, "</Tag>");
    }
    sbk_buffer_append_text(document, "</TagSet></Tagging>");
    sbk_buffer_text(header);
}

static int read_tags(s3_store *store, sbk_error *error)
{
    sbk_pairs tags = {0};
    int result = s3_parse_pairs(&tags, "tagging-tags", store->options.tagging_tags, error);
    if (result == 0 && tags.count > MAX_TAGS)
        result = sbk_fail(error, "-tagging-tags: an object takes at most %d tags", MAX_TAGS);
    if (result == 0 && !tags.count &&
        (store->options.tagging_enabled || store->job->uses[S3_TAG_SET]))
        result = sbk_fail(error, "-tagging-enabled and tag-set need -tagging-tags NAME=VALUE,...");
    spell_tags(store, &tags);
    sbk_pairs_free(&tags);
    return result;
}

static int check_parts(s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    const uint64_t part = options->part_size;
    if (part && (part < S3_MIN_PART_BYTES || part > S3_MAX_PART_BYTES))
        return sbk_fail(error, "-part-size must be 0, or from 5 MiB to 5 GiB");
    if (options->mpu_concurrent_parts > 1 && !part)
        return sbk_fail(error, "-mpu-concurrent-parts needs -part-size");
    if (options->mpu_concurrent_parts > 1 && options->checksum)
        return sbk_fail(error, "-mpu-concurrent-parts cannot be combined with -checksum");
    store->parts_in_flight = (uint32_t)SBK_MAX(options->mpu_concurrent_parts, 1);
    const uint64_t largest = S3_MAX_PARTS * (part ? part : S3_MAX_PART_BYTES);
    const bool sends = store->job->uses[S3_PUT] || store->job->uses[S3_UPDATE];
    if (sends && store->job->max_size > largest)
        return sbk_fail(error, "an object has at most %d parts, which makes %s%s", S3_MAX_PARTS,
                        sbk_show_size((double)largest).text, part ? "; raise -part-size" : "");
    return 0;
}

static int check_reads(s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    const uint64_t size = store->job->host->given("size") ? store->job->size : DEFAULT_RANGE_BYTES;
    store->range_length = options->range_length ? options->range_length : size;
    if (store->job->uses[S3_RANGE_GET] && store->range_length == 0)
        return sbk_fail(error, "range-get needs a -range-length above 0");
    if (store->job->uses[S3_RANGE_GET] && options->range_window_length &&
        options->range_window_length < store->range_length)
        return sbk_fail(error, "-range-window-length is shorter than one range");
    if (options->list_api_version == 1 &&
        (options->list_fetch_owner || options->list_include_user_metadata))
        return sbk_fail(error, "-list-fetch-owner and -list-include-user-metadata need "
                               "-list-api-version 2");
    split_names(&store->list_prefixes, options->list_prefixes);
    if (store->list_prefixes.count == 0)
        s3_names_add(&store->list_prefixes,
                     store->job->dataset ? store->layout.dataset_folder : store->layout.own_folder);
    return 0;
}

static int check_sources(const s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    const sbk_job *job = store->job;
    const bool may_follow = s3_store_may_follow(store);
    if (job->dataset && s3_given(options->object_file))
        return sbk_fail(error, "-dataset and -object-file both name the objects; give one");
    if (options->mixed_read_source == S3_SOURCE_PUBLISHED && job->mixed && !may_follow)
        return sbk_fail(error,
                        "-mixed-read-source published needs writers that put, and do not delete");
    const bool reads_old = s3_store_needs_objects(store, S3_READ_SIDE) &&
                           (!may_follow || s3_given(options->object_file));
    if (job->recreate && job->writes && (reads_old || s3_store_needs_objects(store, S3_WRITE_SIDE)))
        return sbk_fail(error, "-recreate would remove the objects that this run needs");
    return 0;
}

static int limit_depth(s3_store *store, const char *option, uint64_t limit, uint64_t workers,
                       sbk_error *error)
{
    const uint64_t least = workers * store->parts_in_flight;
    if (limit && limit < least)
        return sbk_fail(error, "-%s is below the %" PRIu64 " requests that the workers need",
                        option, least);
    if (limit)
        store->depth = (uint32_t)SBK_MIN(store->depth, limit / least);
    return 0;
}

static int size_connections(s3_store *store, sbk_error *error)
{
    const sbk_job *job = store->job;
    const s3_options *options = &store->options;
    const uint64_t workers = SBK_MAX((uint64_t)job->writers + job->readers, 1);
    const uint32_t hosts = store->service.endpoint_count;
    if (limit_depth(store, "http-max-requests", options->http_max_requests, workers, error) ||
        limit_depth(store, "http-max-requests-per-host", options->http_max_requests_per_host,
                    (workers + hosts - 1) / hosts, error))
        return -1;
    const uint64_t requests = workers * SBK_MAX(store->depth, 1) * store->parts_in_flight;
    store->service.http.large_buffer_bytes =
        (size_t)SBK_MIN(ALL_BUFFERS_BYTES / requests, LARGEST_BUFFER_BYTES);
    return 0;
}

/* One line beyond what all nodes can use shows that the catalog is cut short. */
static int open_object_file(s3_store *store, sbk_error *error)
{
    const s3_options *options = &store->options;
    if (!s3_given(options->object_file))
        return 0;
    store->object_file = (s3_object_file){
        options->object_file, options->partition_by_prefix ? store->layout.own_folder : "",
        options->catalog_max_objects * store->job->partition_count + 1};
    return s3_object_file_open(&store->object_file, error);
}

int s3_store_configure(s3_store *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    const s3_options *options = &store->options;
    store->job = job;
    store->depth = can->depth;
    pthread_mutex_init(&store->lock, NULL);
    if (s3_service_configure(&store->service, options, job, error) || check_buckets(store, error) ||
        s3_layout_configure(&store->layout, options, job, error) || read_tags(store, error) ||
        check_parts(store, error) || check_reads(store, error) || check_sources(store, error) ||
        s3_refuse_idle_options(store, error) || s3_check_manifest(store, error) ||
        size_connections(store, error) || open_object_file(store, error))
        return -1;
    can->addressing = job->dataset ? SBK_KEYS : SBK_NAMES;
    can->depth = store->depth;
    can->streams = true;
    return 0;
}

void s3_store_free(s3_store *store)
{
    s3_prover_free(store->prover);
    s3_call_free(store->call);
    s3_session_close(&store->session);
    s3_object_file_close(&store->object_file);
    s3_layout_free(&store->layout);
    s3_service_free(&store->service);
    free_names(&store->list_prefixes);
    free_names(&store->bucket_targets);
    free_names(&store->made_buckets);
    sbk_buffer_free(&store->tag_header);
    sbk_buffer_free(&store->tag_document);
    sbk_pairs_free(&store->open_uploads);
    free(store->endpoint_names);
    pthread_mutex_destroy(&store->lock);
}
