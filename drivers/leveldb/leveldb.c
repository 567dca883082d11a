/* LevelDB, through its C API. All workers share one open database. */
#include <inttypes.h>
#include <leveldb/c.h>

#include "base/memory.h"
#include "base/units.h"
#include "common/embedded.h"
#include "common/settings.h"

typedef struct level_store {
    sbk_embedded_store embedded;
    uint64_t cache_bytes;
    leveldb_options_t *options;
    leveldb_cache_t *cache;
    leveldb_filterpolicy_t *filter; /* or NULL */
    leveldb_writeoptions_t *write_options, *sync_options;
    leveldb_readoptions_t *read_options;
    leveldb_t *database;
} level_store;

static const sbk_option options[] = {
    SBK_EMBEDDED_OPTIONS("lfile", "./leveldb",
                         "Fields of LevelDB's Options, as in write_buffer_size=64M."),
    {"cache", SBK_SIZE, offsetof(level_store, cache_bytes), "BYTES", NULL,
     "The size of the block cache; that of one record unless given.", .min = 1,
     .max = (double)(SIZE_MAX / 2)},
    {0}};

static level_store *store_of(const sbk_session *session)
{
    return (level_store *)session->store;
}

static sbk_status put(sbk_session *session, const sbk_request *request)
{
    const level_store *const store = store_of(session);
    char *problem = NULL;
    leveldb_put(store->database, store->write_options, session->key.text, session->key.size,
                request->buffer, (size_t)request->size, &problem);
    return sbk_embedded_outcome(session, problem);
}

static sbk_status get(sbk_session *session, sbk_request *request)
{
    const level_store *const store = store_of(session);
    char *problem = NULL;
    size_t size = 0;
    char *const value = leveldb_get(store->database, store->read_options, session->key.text,
                                    session->key.size, &size, &problem);
    if (!value)
        return problem ? sbk_embedded_outcome(session, problem) : SBK_MISSING;
    sbk_session_deliver(session, request, value, size);
    leveldb_free(value);
    return SBK_OK;
}

/* LevelDB syncs its log only as part of a write, which may be an empty one. */
static sbk_status flush(sbk_session *session)
{
    const level_store *const store = store_of(session);
    char *problem = NULL;
    leveldb_writebatch_t *const nothing = leveldb_writebatch_create();
    leveldb_write(store->database, store->sync_options, nothing, &problem);
    leveldb_writebatch_destroy(nothing);
    return sbk_embedded_outcome(session, problem);
}

static const sbk_backend backend = {
    .session_size = sizeof(sbk_session),
    .max_value = SBK_GIB,
    .write = put,
    .read = get,
    .sync = flush,
    SBK_EMBEDDED_STEPS,
};

static char *open_database(void *store)
{
    level_store *const self = store;
    char *problem = NULL;
    self->database = leveldb_open(self->options, self->embedded.directory, &problem);
    return problem;
}

static char *walk(void *store, const char *first, sbk_entry_visitor *visit, void *context)
{
    const level_store *const self = store;
    leveldb_readoptions_t *const uncached = leveldb_readoptions_create();
    leveldb_readoptions_set_fill_cache(uncached, false);
    leveldb_iterator_t *const keys = leveldb_create_iterator(self->database, uncached);
    for (leveldb_iter_seek(keys, first, strlen(first)); leveldb_iter_valid(keys);
         leveldb_iter_next(keys)) {
        size_t key_size = 0, value_size = 0;
        const char *const key = leveldb_iter_key(keys, &key_size);
        const char *const value = leveldb_iter_value(keys, &value_size);
        if (!visit(context, key, key_size, value, value_size))
            break;
    }
    char *problem = NULL;
    leveldb_iter_get_error(keys, &problem);
    leveldb_iter_destroy(keys);
    leveldb_readoptions_destroy(uncached);
    return problem;
}

static char *remove_key(void *store, const char *key, size_t size)
{
    const level_store *const self = store;
    char *problem = NULL;
    leveldb_writeoptions_set_sync(self->write_options, false);
    leveldb_delete(self->database, self->write_options, key, size, &problem);
    return problem;
}

static void close_database(void *store)
{
    leveldb_close(((level_store *)store)->database);
}

static char *destroy_database(void *store)
{
    const level_store *const self = store;
    char *problem = NULL;
    leveldb_destroy_db(self->options, self->embedded.directory, &problem);
    return problem;
}

static const sbk_library library = {
    .open = open_database,
    .walk = walk,
    .remove = remove_key,
    .close = close_database,
    .destroy = destroy_database,
};

/* LevelDB would quietly move a number into its range. */
static int check_range(const char *name, uint64_t number, sbk_error *error)
{
    static const struct {
        const char *name;
        uint64_t least, most;
    } ranges[] = {{"write_buffer_size", 64 * SBK_KIB, SBK_GIB},
                  {"max_file_size", SBK_MIB, SBK_GIB},
                  {"block_size", SBK_KIB, 4 * SBK_MIB},
                  {"block_restart_interval", 1, INT32_MAX},
                  {"max_open_files", 74, 50000}};
    for (size_t i = 0; i < SBK_COUNT_OF(ranges); i++)
        if (strcmp(name, ranges[i].name) == 0 &&
            (number < ranges[i].least || number > ranges[i].most))
            return sbk_fail(error, "the setting %s must be from %" PRIu64 " to %" PRIu64, name,
                            ranges[i].least, ranges[i].most);
    return 0;
}

static void set_filter(level_store *self, int bits)
{
    if (self->filter)
        leveldb_filterpolicy_destroy(self->filter);
    self->filter = bits ? leveldb_filterpolicy_create_bloom(bits) : NULL;
    leveldb_options_set_filter_policy(self->options, self->filter);
}

static int apply_setting(level_store *self, const sbk_pair *setting, sbk_error *error)
{
    const char *const name = setting->name;
    bool on = false;
    uint64_t number = 0;
    /* What a failure leaves in the options is never used. */
    const int bad_flag = sbk_setting_flag(setting, &on, error);
    if (strcmp(name, "compression") == 0) {
        leveldb_options_set_compression(self->options,
                                        on ? leveldb_snappy_compression : leveldb_no_compression);
        return bad_flag;
    }
    if (strcmp(name, "paranoid_checks") == 0) {
        leveldb_options_set_paranoid_checks(self->options, on);
        return bad_flag;
    }
    const bool is_filter = strcmp(name, "bloom_bits") == 0;
    const int bad_number = sbk_setting_size(setting, is_filter ? 64 : INT32_MAX, &number, error);
    if (is_filter)
        set_filter(self, (int)number);
    else if (strcmp(name, "write_buffer_size") == 0)
        leveldb_options_set_write_buffer_size(self->options, (size_t)number);
    else if (strcmp(name, "max_file_size") == 0)
        leveldb_options_set_max_file_size(self->options, (size_t)number);
    else if (strcmp(name, "block_size") == 0)
        leveldb_options_set_block_size(self->options, (size_t)number);
    else if (strcmp(name, "block_restart_interval") == 0)
        leveldb_options_set_block_restart_interval(self->options, (int)SBK_MAX(number, 1));
    else if (strcmp(name, "max_open_files") == 0)
        leveldb_options_set_max_open_files(self->options, (int)number);
    else
        return sbk_fail(error, "there is no setting %s; sbk-leveldb(7) lists them", name);
    return bad_number ? bad_number : check_range(name, number, error);
}

static int set_options(level_store *self, const sbk_job *job, sbk_error *error)
{
    if (self->cache_bytes && !job->reads && !job->cleanup_only)
        return sbk_embedded_refuse("-cache", "read", error);
    leveldb_options_set_create_if_missing(self->options, job->writes);
    leveldb_options_set_cache(self->options, self->cache);
    leveldb_writeoptions_set_sync(self->write_options, self->embedded.fsync);
    leveldb_writeoptions_set_sync(self->sync_options, true);
    sbk_pairs settings = {0};
    int result = sbk_settings_parse(self->embedded.settings_text, &settings, error);
    for (size_t i = 0; result == 0 && i < settings.count; i++)
        result = apply_setting(self, &settings.items[i], error);
    sbk_pairs_free(&settings);
    return result;
}

static int close_store(void *store, sbk_error *error)
{
    level_store *const self = store;
    const int result = sbk_embedded_close(store, error);
    set_filter(self, 0);
    leveldb_readoptions_destroy(self->read_options);
    leveldb_writeoptions_destroy(self->sync_options);
    leveldb_writeoptions_destroy(self->write_options);
    leveldb_cache_destroy(self->cache);
    leveldb_options_destroy(self->options);
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    level_store *const self = store;
    if (sbk_embedded_configure(store, &backend, &library, job, can, error) != 0)
        return -1;
    self->options = leveldb_options_create();
    self->cache =
        leveldb_cache_create_lru((size_t)(self->cache_bytes ? self->cache_bytes : job->size));
    self->write_options = leveldb_writeoptions_create();
    self->sync_options = leveldb_writeoptions_create();
    self->read_options = leveldb_readoptions_create();
    if (set_options(self, job, error) == 0)
        return 0;
    close_store(store, error);
    return -1;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "LevelDB",
        .summary = "An embedded LevelDB database",
        .options = options,
        .store_size = sizeof(level_store),
        .configure = configure,
        SBK_EMBEDDED_HOOKS,
        .close = close_store,
    };
    return &driver;
}
