/* The S3 driver: its hooks, in the order of a run. */
#include "base/memory.h"
#include "base/text.h"
#include "s3/credentials.h"
#include "s3/worker.h"

static int export_options(void *state, sbk_option_setter *set, void *context, sbk_error *error)
{
    return s3_export_credentials(&((s3_store *)state)->options, set, context, error);
}

static const char *title_of(const char *class_name)
{
    static const char *const titles[][2] = {
        {"minio", "MinIO"}, {"cephs3", "CephS3"}, {"seaweeds3", "SeaweedS3"}};
    for (size_t i = 0; i < SBK_COUNT_OF(titles); i++)
        if (strcmp(class_name, titles[i][0]) == 0)
            return titles[i][1];
    return NULL;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    can->title = title_of(job->class_name);
    if (s3_store_configure(store, job, can, error) == 0)
        return 0;
    s3_store_free(store);
    return -1;
}

static int probe(void *store, uint64_t index, uint64_t *size, sbk_error *error)
{
    return s3_dataset_probe(store, index, size, error);
}

static int load_description(void *store, char *text, sbk_error *error)
{
    return s3_description_load(store, text, error);
}

static int prepare(void *store, sbk_error *error)
{
    return s3_bucket_set_up(store, true, error);
}

/* Whether range-get can come upon an object that this run has stored, whatever a catalog holds. */
static bool ranges_own_writes(const s3_store *store)
{
    const sbk_job *job = store->job;
    const bool keeps_apart = job->mixed && !job->dataset && !job->uses[S3_DELETE] &&
                             store->options.mixed_read_source != S3_SOURCE_PUBLISHED;
    return job->uses[S3_RANGE_GET] && (job->uses[S3_UPDATE] || (job->uses[S3_PUT] && !keeps_apart));
}

static int open_store(void *state, sbk_target *target, sbk_error *error)
{
    static const sbk_read_source sources[] = {[S3_SOURCE_AUTO] = SBK_READ_ANY,
                                              [S3_SOURCE_CATALOG] = SBK_READ_STORED,
                                              [S3_SOURCE_PUBLISHED] = SBK_READ_WRITTEN};
    s3_store *store = state;
    const sbk_job *job = store->job;
    const s3_service *service = &store->service;
    store->endpoint_names = sbk_alloc(service->endpoint_count, sizeof(char *));
    for (uint32_t i = 0; i < service->endpoint_count; i++)
        store->endpoint_names[i] = service->endpoints[i].url;
    target->endpoints = store->endpoint_names;
    target->endpoint_count = service->endpoint_count;
    target->own_items = store->options.partition_by_prefix && !job->dataset;
    target->read_source = sources[store->options.mixed_read_source];
    if (ranges_own_writes(store) && job->min_size <= store->options.range_offset)
        return s3_fail_range(store, error);
    if (s3_bucket_set_up(store, false, error) || s3_workers_create(store, error) ||
        s3_warm_up(store, error))
        return -1;
    if (job->writes)
        job->host->fact("acknowledged", "the server's store; S3 cannot be asked if that is disk");
    if (job->dataset && s3_dataset_measure(store, error))
        return -1;
    return s3_check_bucket_targets(store, error);
}

static int list(void *state, sbk_listing *listing, sbk_error *error)
{
    s3_store *store = state;
    return store->job->dataset ? s3_dataset_list(store, listing, error)
                               : s3_catalog_list(store, listing, error);
}

static int save_description(void *store, const char *text, sbk_error *error)
{
    return s3_description_save(store, text, error);
}

static int open_worker(void *state, sbk_worker_info *info, void **result, sbk_error *error)
{
    (void)error;
    s3_store *store = state;
    const bool is_reader = store->job->readers && !info->writes;
    s3_worker *worker = &store->workers[info->number + (is_reader ? store->job->writers : 0)];
    worker->number = info->number;
    worker->cluster_number = info->cluster_number;
    *result = worker;
    return 0;
}

static void identify(void *worker, sbk_request *request)
{
    s3_slot_choose(&((s3_worker *)worker)->slots[request->slot], request);
}

static void submit(void *worker, sbk_request *request)
{
    s3_slot_start(&((s3_worker *)worker)->slots[request->slot], request);
}

static uint32_t reap(void *worker, sbk_request **done, uint64_t timeout_ns)
{
    return s3_worker_reap(worker, done, timeout_ns);
}

static void describe(void *worker, const sbk_request *request, sbk_label *label)
{
    const s3_slot *slot = &((s3_worker *)worker)->slots[request->slot];
    const char *name = s3_given(slot->key) ? slot->key : slot->bucket;
    sbk_text_copy(label->key, sizeof label->key, name ? name : "");
    sbk_text_copy(label->request_id, sizeof label->request_id, slot->request_id);
}

static int close_worker(void *worker, sbk_error *error)
{
    (void)error;
    s3_worker_stop(worker);
    return 0;
}

static int cleanup(void *state, sbk_error *error)
{
    s3_store *store = state;
    if (!store->checked && !store->job->cleanup_only)
        return 0;
    return s3_store_connect(store, error) ? -1 : s3_clean_up(store, error);
}

static int close_store(void *state, sbk_error *error)
{
    s3_store *store = state;
    /* A run that never started leaves an earlier manifest as it was. */
    int result = s3_workers_started(store) ? s3_write_manifest(store, error) : 0;
    s3_workers_free(store);
    sbk_error later;
    if (store->call && s3_remove_leftovers(store, result ? &later : error))
        result = -1;
    s3_store_free(store);
    return result;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "S3",
        .summary = "Object storage that speaks S3: MinIO, Ceph, SeaweedFS, ECS, Amazon",
        .operations = s3_operations,
        .options = s3_option_table,
        .store_size = sizeof(s3_store),
        .export_options = export_options,
        .configure = configure,
        .probe = probe,
        .load_description = load_description,
        .prepare = prepare,
        .open = open_store,
        .list = list,
        .save_description = save_description,
        .open_worker = open_worker,
        .identify = identify,
        .submit = submit,
        .reap = reap,
        .describe = describe,
        .close_worker = close_worker,
        .cleanup = cleanup,
        .close = close_store};
    return &driver;
}
