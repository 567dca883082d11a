/*
 * RocksDB, through its C API. All workers share one open database.
 *
 * Where the library is built with assertions, as Debian's is, it aborts the process if it comes
 * back to a file that it failed to write. So its own LOG gets only the lines written at opening,
 * and a database that has failed a write is neither written to again nor closed.
 */
#include <errno.h>
#include <rocksdb/c.h>
#include <stdatomic.h>
#include <sys/statvfs.h>

#include "base/memory.h"
#include "base/units.h"
#include "common/embedded.h"
#include "common/settings.h"

#define HEADER_LEVEL 5 /* of InfoLogLevel */
#define ROOM_TO_SYNC (128 * SBK_MIB)
#define ROOM_TO_OPEN (256 * SBK_KIB)

typedef struct rocks_store {
    sbk_embedded_store embedded;
    bool wal;
    rocksdb_options_t *options;
    rocksdb_writeoptions_t *write_options;
    rocksdb_readoptions_t *read_options;
    rocksdb_t *database;
    _Atomic(char *) failure; /* of the first write that failed, or NULL */
    sbk_pairs settings;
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

/* Passes `problem` on, and keeps the first that came from a file. */
static char *noted(rocks_store *store, char *problem)
{
    if (problem && strncmp(problem, "IO error", 8) == 0) {
        char *none = NULL, *const copy = sbk_strdup(problem);
        if (!atomic_compare_exchange_strong(&store->failure, &none, copy))
            free(copy);
    }
    return problem;
}

/* NULL, or a copy to be freed. */
static char *earlier_failure(rocks_store *store)
{
    const char *const failure = atomic_load(&store->failure);
    return failure ? sbk_strdup(failure) : NULL;
}

static sbk_status put(sbk_session *session, const sbk_request *request)
{
    rocks_store *const store = store_of(session);
    rocksdb_writebatch_t *const batch = ((rocks_session *)session)->batch;
    char *problem = earlier_failure(store);
    if (!problem) {
        rocksdb_writebatch_put(batch, session->key.text, session->key.size, request->buffer,
                               (size_t)request->size);
        rocksdb_write(store->database, store->write_options, batch, &problem);
        rocksdb_writebatch_clear(batch);
    }
    return sbk_embedded_outcome(session, noted(store, problem));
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

static bool has_room(const rocks_store *store, uint64_t bytes)
{
    struct statvfs room;
    return fstatvfs(store->embedded.home.fd, &room) != 0 || room.f_blocks == 0 ||
           (uint64_t)room.f_bavail * room.f_frsize >= bytes;
}

/*
 * Syncing the log does not hold other writers up, so one of them could fail in the meantime. Where
 * that is near, an empty write does the syncing, and takes its turn among theirs.
 */
static void sync_log(rocks_session *self, char **problem)
{
    const rocks_store *const store = store_of(&self->session);
    const sbk_job *const job = self->session.store->job;
    if (job->writers < 2 || has_room(store, ROOM_TO_SYNC + job->writers * job->max_size)) {
        rocksdb_flush_wal(store->database, true, problem);
        return;
    }
    rocksdb_writeoptions_t *const synced = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(synced, true);
    rocksdb_write(store->database, synced, self->batch, problem);
    rocksdb_writeoptions_destroy(synced);
}

static sbk_status flush(sbk_session *session)
{
    rocks_store *const store = store_of(session);
    char *problem = earlier_failure(store);
    if (!problem && store->wal) {
        sync_log((rocks_session *)session, &problem);
    } else if (!problem) {
        rocksdb_flushoptions_t *const waiting = rocksdb_flushoptions_create();
        rocksdb_flush(store->database, waiting, &problem);
        rocksdb_flushoptions_destroy(waiting);
    }
    return sbk_embedded_outcome(session, noted(store, problem));
}

static const sbk_backend backend = {
    .session_size = sizeof(rocks_session),
    .max_value = SBK_GIB,
    .connect = create_batch,
    .disconnect = destroy_batch,
    .write = put,
    .read = get,
    .sync = flush,
    SBK_EMBEDDED_STEPS,
};

/* RocksDB takes the logs in these directories for its own, and deletes them. */
static char *check_log_directories(const rocks_store *self)
{
    static const char *const names[] = {"wal_dir", "db_log_dir"};
    const sbk_embedded_store *const embedded = &self->embedded;
    if (embedded->store.job->overwrite)
        return NULL;
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++) {
        const char *const path = sbk_pairs_get(&self->settings, names[i]);
        if (path && !sbk_directory_has(&embedded->home, "CURRENT") &&
            sbk_directory_inspect(path) == SBK_DIRECTORY_FOREIGN)
            return sbk_format("the %s of a new database must be empty; name another directory, or "
                              "give -overwrite true",
                              names[i]);
    }
    return NULL;
}

static char *open_database(void *store)
{
    rocks_store *const self = store;
    if (!has_room(self, ROOM_TO_OPEN))
        return sbk_strdup(strerror(ENOSPC));
    char *problem = check_log_directories(self);
    if (!problem)
        self->database = rocksdb_open(self->options, self->embedded.directory, &problem);
    return problem;
}

static char *open_read_only(void *store)
{
    rocks_store *const self = store;
    char *problem = NULL;
    self->database =
        rocksdb_open_for_read_only(self->options, self->embedded.directory, false, &problem);
    if (!problem)
        atomic_store(&self->failure, sbk_strdup(strerror(ENOSPC)));
    return problem;
}

static char *walk(void *store, const char *first, sbk_entry_visitor *visit, void *context)
{
    const rocks_store *const self = store;
    rocksdb_readoptions_t *const uncached = rocksdb_readoptions_create();
    rocksdb_readoptions_set_fill_cache(uncached, false);
    rocksdb_readoptions_set_total_order_seek(uncached, true);
    rocksdb_iterator_t *const keys = rocksdb_create_iterator(self->database, uncached);
    for (rocksdb_iter_seek(keys, first, strlen(first)); rocksdb_iter_valid(keys);
         rocksdb_iter_next(keys)) {
        size_t key_size = 0, value_size = 0;
        const char *const key = rocksdb_iter_key(keys, &key_size);
        const char *const value = rocksdb_iter_value(keys, &value_size);
        if (!visit(context, key, key_size, value, value_size))
            break;
    }
    char *problem = NULL;
    rocksdb_iter_get_error(keys, &problem);
    rocksdb_iter_destroy(keys);
    rocksdb_readoptions_destroy(uncached);
    return problem;
}

static char *remove_key(void *store, const char *key, size_t size)
{
    rocks_store *const self = store;
    char *problem = earlier_failure(self);
    rocksdb_writeoptions_set_sync(self->write_options, false);
    if (!problem)
        rocksdb_delete(self->database, self->write_options, key, size, &problem);
    return noted(self, problem);
}

static void close_database(void *store)
{
    rocks_store *const self = store;
    if (atomic_load(&self->failure))
        rocksdb_cancel_all_background_work(self->database, true);
    else
        rocksdb_close(self->database);
}

static char *destroy_database(void *store)
{
    const rocks_store *const self = store;
    /* A database that stayed open keeps its lock, which RocksDB knows by the spelling of its path.
     */
    char *const path =
        sbk_format("%s%s", self->embedded.directory, atomic_load(&self->failure) ? "/." : "");
    /* Without the settings' directories, which are not known to be SBK's unless it has used them.
     */
    rocksdb_options_t *const plain = rocksdb_options_create();
    char *problem = NULL;
    const bool has_begun = sbk_directory_has(&self->embedded.home, "CURRENT");
    rocksdb_destroy_db(has_begun ? self->options : plain, path, &problem);
    rocksdb_options_destroy(plain);
    free(path);
    return problem;
}

static const sbk_library library = {
    .open = open_database,
    .open_read_only = open_read_only,
    .walk = walk,
    .remove = remove_key,
    .close = close_database,
    .destroy = destroy_database,
};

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
    if (!self->wal && !job->writes && !job->cleanup_only)
        return sbk_embedded_refuse("-wal false", "write", error);
    rocksdb_options_set_info_log_level(self->options, HEADER_LEVEL);
    rocksdb_options_set_create_if_missing(self->options, job->writes);
    rocksdb_writeoptions_set_sync(self->write_options, self->embedded.fsync);
    rocksdb_writeoptions_disable_WAL(self->write_options, !self->wal);
    int result = sbk_settings_parse(self->embedded.settings_text, &self->settings, error);
    for (size_t i = 0; result == 0 && i < self->settings.count; i++)
        result = apply_setting(self, &self->settings.items[i], error);
    if (!self->wal || rocksdb_options_get_manual_wal_flush(self->options))
        self->embedded.acknowledged = "this process's memory";
    self->embedded.direct_reads = rocksdb_options_get_use_direct_reads(self->options);
    return result;
}

static int close_store(void *store, sbk_error *error)
{
    rocks_store *const self = store;
    const int result = sbk_embedded_close(store, error);
    free(atomic_load(&self->failure));
    sbk_pairs_free(&self->settings);
    rocksdb_readoptions_destroy(self->read_options);
    rocksdb_writeoptions_destroy(self->write_options);
    rocksdb_options_destroy(self->options);
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    rocks_store *const self = store;
    if (sbk_embedded_configure(store, &backend, &library, job, can, error) != 0)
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
        SBK_DRIVER_SIZES,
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
