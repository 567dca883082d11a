/* RocksDB, through its C API. All workers share one open database. */
#include <rocksdb/c.h>

#include "base/memory.h"
#include "base/units.h"
#include "common/embedded.h"
#include "common/settings.h"

typedef struct rocks_store {
    sbk_embedded_store embedded;
    bool wal;
    rocksdb_options_t *options;
    rocksdb_writeoptions_t *write_options;
    rocksdb_readoptions_t *read_options;
    rocksdb_t *database;
} rocks_store;

typedef struct rocks_session {
    sbk_session session;
    rocksdb_writebatch_t *batch; /* kept, where rocksdb_put would allocate one for each write */
} rocks_session;

static const sbk_option options[] = {
    SBK_EMBEDDED_OPTIONS("rfile", "./demo",
                         "Options as RocksDB's OPTIONS files name them, as in "
                         "compression=kNoCompression,write_buffer_size=128M."),
    {"wal", SBK_BOOL, offsetof(rocks_store, wal), NULL, "true", "Keep the write-ahead log."},
    {0}};

static rocks_store *store_of(const sbk_session *session)
{
    return (rocks_store *)session->store;
}

static sbk_status create_batch(sbk_session *session)
{
    ((rocks_session *)session)->batch = rocksdb_writebatch_create();
    return SBK_OK;
}

static void destroy_batch(sbk_session *session)
{
    rocksdb_writebatch_destroy(((rocks_session *)session)->batch);
}

static sbk_status write_batch(sbk_session *session)
{
    const rocks_store *const store = store_of(session);
    rocksdb_writebatch_t *const batch = ((rocks_session *)session)->batch;
    char *problem = NULL;
    rocksdb_write(store->database, store->write_options, batch, &problem);
    rocksdb_writebatch_clear(batch);
    return sbk_embedded_outcome(session, problem);
}

static sbk_status put(sbk_session *session, const sbk_request *request)
{
    rocksdb_writebatch_put(((rocks_session *)session)->batch, session->key.text, session->key.size,
                           request->buffer, (size_t)request->size);
    return write_batch(session);
}

static sbk_status get(sbk_session *session, sbk_request *request)
{
    const rocks_store *const store = store_of(session);
    char *problem = NULL;
    rocksdb_pinnableslice_t *const found = rocksdb_get_pinned(
        store->database, store->read_options, session->key.text, session->key.size, &problem);
    if (!found)
        return problem ? sbk_embedded_outcome(session, problem) : SBK_MISSING;
    size_t size = 0;
    const char *const value = rocksdb_pinnableslice_value(found, &size);
    sbk_session_deliver(session, request, value, size);
    rocksdb_pinnableslice_destroy(found);
    return SBK_OK;
}

static sbk_status flush(sbk_session *session)
{
    const rocks_store *const store = store_of(session);
    char *problem = NULL;
    if (store->wal) {
        rocksdb_flush_wal(store->database, true, &problem);
    } else {
        rocksdb_flushoptions_t *const waiting = rocksdb_flushoptions_create();
        rocksdb_flush(store->database, waiting, &problem);
        rocksdb_flushoptions_destroy(waiting);
    }
    return sbk_embedded_outcome(session, problem);
}

static sbk_status remove_keys(sbk_session *session)
{
    const sbk_key first = session->store->first_key, end = sbk_key_end(&first);
    rocksdb_writebatch_delete_range(((rocks_session *)session)->batch, first.text, first.size,
                                    end.text, end.size);
    return write_batch(session);
}

static const sbk_backend backend = {
    .session_size = sizeof(rocks_session),
    .max_value = SBK_GIB,
    .connect = create_batch,
    .disconnect = destroy_batch,
    .write = put,
    .read = get,
    .sync = flush,
    .remove_keys = remove_keys,
};

static char *open_database(void *store)
{
    rocks_store *const self = store;
    char *problem = NULL;
    self->database = rocksdb_open(self->options, self->embedded.directory, &problem);
    return problem;
}

static bool is_empty(void *store)
{
    const rocks_store *const self = store;
    char *problem = NULL;
    rocksdb_iterator_t *const keys = rocksdb_create_iterator(self->database, self->read_options);
    rocksdb_iter_seek_to_first(keys);
    rocksdb_iter_get_error(keys, &problem);
    const bool empty = !problem && !rocksdb_iter_valid(keys);
    rocksdb_iter_destroy(keys);
    free(problem);
    return empty;
}

static void close_database(void *store)
{
    rocksdb_close(((rocks_store *)store)->database);
}

static char *destroy_database(void *store)
{
    const rocks_store *const self = store;
    char *problem = NULL;
    rocksdb_destroy_db(self->options, self->embedded.directory, &problem);
    return problem;
}

static const sbk_library library = {open_database, is_empty, close_database, destroy_database};

/* One at a time, so that an error can name it. */
static int apply_setting(rocks_store *self, const sbk_pair *setting, sbk_error *error)
{
    char *const text = sbk_format("%s=%s", setting->name, setting->value);
    char *problem = NULL;
    rocksdb_get_options_from_string(self->options, text, self->options, &problem);
    const int result = problem ? sbk_fail(error, "the setting %s: %s", setting->name, problem) : 0;
    free(problem);
    free(text);
    return result;
}

static int set_options(rocks_store *self, const sbk_job *job, sbk_error *error)
{
    if (self->embedded.fsync && !self->wal)
        return sbk_fail(error, "-fsync true needs the log that -wal false turns off");
    rocksdb_options_set_create_if_missing(self->options, job->writes);
    rocksdb_writeoptions_set_sync(self->write_options, self->embedded.fsync);
    rocksdb_writeoptions_disable_WAL(self->write_options, !self->wal);
    sbk_pairs settings = {0};
    int result = sbk_settings_parse(self->embedded.settings_text, &settings, error);
    for (size_t i = 0; result == 0 && i < settings.count; i++)
        result = apply_setting(self, &settings.items[i], error);
    sbk_pairs_free(&settings);
    self->embedded.direct_reads = rocksdb_options_get_use_direct_reads(self->options);
    return result;
}

static int close_store(void *store, sbk_error *error)
{
    rocks_store *const self = store;
    const int result = sbk_embedded_close(store, error);
    rocksdb_readoptions_destroy(self->read_options);
    rocksdb_writeoptions_destroy(self->write_options);
    rocksdb_options_destroy(self->options);
    return result;
}

static int configure(void *store, sbk_job *job, sbk_error *error)
{
    rocks_store *const self = store;
    if (sbk_embedded_configure(store, &backend, &library, job, error) != 0)
        return -1;
    self->options = rocksdb_options_create();
    self->write_options = rocksdb_writeoptions_create();
    self->read_options = rocksdb_readoptions_create();
    if (set_options(self, job, error) == 0)
        return 0;
    close_store(store, error);
    return -1;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        .abi = SBK_DRIVER_ABI,
        .size = sizeof driver,
        .title = "RocksDB",
        .summary = "An embedded RocksDB database",
        .options = options,
        .store_size = sizeof(rocks_store),
        .configure = configure,
        SBK_EMBEDDED_HOOKS,
        .close = close_store,
    };
    return &driver;
}
