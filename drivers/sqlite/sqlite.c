/* SQLite. Each worker has its own connection to the database file. */
#include <pthread.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/memory.h"
#include "common/sql.h"
#include "common/url.h"

#define BUSY_PAUSE_NS (100 * SBK_MICROSECOND)

/*
 * SQLite admits one writer at a time and has no queue: whoever retries at the right moment wins,
 * and the rest starve. So this process's writers line up here.
 */
typedef struct turnstile {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    uint64_t issued, serving;
} turnstile;

typedef struct lite_store {
    sbk_sql_store sql;
    const char *path;
    turnstile writers;
} lite_store;

typedef struct lite_session {
    sbk_session session;
    sqlite3 *database;
    sqlite3_stmt *upsert, *select;
    bool has_turn;
    uint64_t busy_since_ns;
} lite_session;

static const sbk_option options[] = {
    {"url", SBK_TEXT, SBK_SQL_AT(url), "URL", "jdbc:sqlite:test.db",
     "The database file, which may follow jdbc:sqlite: or sqlite:.", .flags = SBK_OPT_TARGET},
    {"user", SBK_IGNORED, 0, "NAME", NULL, SBK_SQL_JDBC_ONLY},
    {"password", SBK_IGNORED, 0, "PASSWORD", NULL, SBK_SQL_JDBC_ONLY, .flags = SBK_OPT_SECRET},
    SBK_SQL_OPTIONS("Pragmas for each connection, as in journal_mode=wal,synchronous=normal."),
    {0}};

static void take_turn(lite_session *self)
{
    if (self->has_turn || self->session.store->job->writers < 2)
        return;
    turnstile *const line = &((lite_store *)self->session.store)->writers;
    pthread_mutex_lock(&line->lock);
    for (const uint64_t ticket = line->issued++; ticket != line->serving;)
        pthread_cond_wait(&line->moved, &line->lock);
    pthread_mutex_unlock(&line->lock);
    self->has_turn = true;
}

/* The turn lasts as long as a transaction is open. */
static void end_turn(lite_session *self)
{
    if (!self->has_turn || (self->database && !sqlite3_get_autocommit(self->database)))
        return;
    turnstile *const line = &((lite_store *)self->session.store)->writers;
    pthread_mutex_lock(&line->lock);
    line->serving++;
    pthread_cond_broadcast(&line->moved);
    pthread_mutex_unlock(&line->lock);
    self->has_turn = false;
}

/* SQLite's own handler sleeps up to 100 ms at a time, which would pass for latency. */
static int keep_waiting(void *context, int attempts)
{
    lite_session *const self = context;
    const uint64_t now = sbk_monotonic_ns(), stall_ns = self->session.store->job->stall_ns;
    if (attempts == 0)
        self->busy_since_ns = now;
    if ((stall_ns && now - self->busy_since_ns >= stall_ns) ||
        sbk_session_abandoned(&self->session))
        return 0;
    sbk_sleep_ns(BUSY_PAUSE_NS);
    return 1;
}

static sbk_status judge(lite_session *self, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW)
        return SBK_OK;
    if (code == SQLITE_DONE)
        return SBK_MISSING;
    return sbk_session_fail(&self->session, sqlite3_errstr(code), "%s",
                            sqlite3_errmsg(self->database));
}

static sbk_status compile(lite_session *self, const char *sql, sqlite3_stmt **statement)
{
    return judge(self, sqlite3_prepare_v2(self->database, sql, -1, statement, NULL));
}

static sbk_status run(sbk_session *session, const char *sql)
{
    lite_session *const self = (lite_session *)session;
    sqlite3_stmt *statement = NULL;
    sbk_status status = compile(self, sql, &statement);
    if (status == SBK_OK)
        status = judge(self, sqlite3_step(statement));
    sqlite3_finalize(statement);
    return status;
}

static void bind_key(const sbk_session *session, sqlite3_stmt *statement)
{
    sqlite3_bind_text(statement, 1, session->key.text, (int)session->key.size, SQLITE_STATIC);
}

static sbk_status upsert(lite_session *self, const sbk_request *request)
{
    bind_key(&self->session, self->upsert);
    int code = sqlite3_bind_blob64(self->upsert, 2, request->size ? request->buffer : "",
                                   request->size, SQLITE_STATIC);
    if (code == SQLITE_OK)
        code = sqlite3_step(self->upsert);
    const sbk_status status = judge(self, code);
    sqlite3_reset(self->upsert);
    if (status == SBK_FAILED)
        return status;
    return sqlite3_changes(self->database) == 1 ? SBK_OK : sbk_sql_stored_nothing(&self->session);
}

static sbk_status write_row(sbk_session *session, const sbk_request *request)
{
    lite_session *const self = (lite_session *)session;
    take_turn(self);
    const bool begins = sbk_sql_groups_writes(session) && sqlite3_get_autocommit(self->database);
    const sbk_status status = begins && run(session, "BEGIN IMMEDIATE") == SBK_FAILED
                                  ? SBK_FAILED
                                  : upsert(self, request);
    end_turn(self);
    return status;
}

static sbk_status read_row(sbk_session *session, sbk_request *request)
{
    lite_session *const self = (lite_session *)session;
    bind_key(session, self->select);
    const sbk_status status = judge(self, sqlite3_step(self->select));
    if (status == SBK_OK) {
        const void *const value = sqlite3_column_blob(self->select, 0);
        sbk_session_deliver(session, request, value, (size_t)sqlite3_column_bytes(self->select, 0));
    }
    sqlite3_reset(self->select);
    return status;
}

static sbk_status commit(sbk_session *session)
{
    lite_session *const self = (lite_session *)session;
    /* No transaction is open before the first write, or after a failure has undone it. */
    if (sqlite3_get_autocommit(self->database) && run(session, "BEGIN") == SBK_FAILED)
        return SBK_FAILED;
    const sbk_status status = sbk_sql_commit(session);
    if (!sqlite3_get_autocommit(self->database))
        sqlite3_exec(self->database, "ROLLBACK", NULL, NULL, NULL);
    end_turn(self);
    return status;
}

/* SQLite ignores a pragma that it does not know. */
static sbk_status apply_pragma(sbk_session *session, const sbk_pair *setting)
{
    char *const lookup =
        sqlite3_mprintf("SELECT 1 FROM pragma_pragma_list WHERE name = lower(%Q)", setting->name);
    char *const pragma = sqlite3_mprintf("PRAGMA \"%w\" = %Q", setting->name, setting->value);
    sbk_status status = run(session, lookup);
    if (status == SBK_MISSING)
        status = sbk_session_fail(session, "setting", "SQLite has no pragma %s", setting->name);
    else if (status == SBK_OK)
        status = run(session, pragma);
    sqlite3_free(lookup);
    sqlite3_free(pragma);
    return status;
}

static sbk_status open_database(sbk_session *session)
{
    lite_session *const self = (lite_session *)session;
    const lite_store *const store = (lite_store *)session->store;
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI |
                      (session->store->job->writes ? SQLITE_OPEN_CREATE : 0);
    if (judge(self, sqlite3_open_v2(store->path, &self->database, flags, NULL)) == SBK_FAILED)
        return SBK_FAILED;
    const char *const file = sqlite3_db_filename(self->database, "main");
    struct stat facts;
    if (!file || !*file)
        return sbk_session_fail(session, "path", "workers cannot share a database without a file");
    /* SQLite takes a device, or a file of one byte, for an empty database and overwrites it. */
    if (stat(file, &facts) == 0 && (!S_ISREG(facts.st_mode) || facts.st_size == 1))
        return sbk_session_fail(session, "path", "file is not a database");
    sqlite3_busy_handler(self->database, keep_waiting, self);
    for (size_t i = 0; i < store->sql.settings.count; i++)
        if (apply_pragma(session, &store->sql.settings.items[i]) == SBK_FAILED)
            return SBK_FAILED;
    if (session->writes && compile(self, store->sql.upsert, &self->upsert) == SBK_FAILED)
        return SBK_FAILED;
    return session->writes || session->reads ? compile(self, store->sql.select, &self->select)
                                             : SBK_OK;
}

static void close_database(sbk_session *session)
{
    lite_session *const self = (lite_session *)session;
    sqlite3_finalize(self->upsert);
    sqlite3_finalize(self->select);
    sqlite3_close(self->database);
    self->database = NULL;
    end_turn(self);
}

static const sbk_backend backend = {
    .session_size = sizeof(lite_session),
    .max_value = 900 << 20,
    .connect = open_database,
    .disconnect = close_database,
    .write = write_row,
    .read = read_row,
    .sync = commit,
    .prepare = sbk_sql_prepare,
    .remove_keys = sbk_sql_remove_keys,
};

static const sbk_dialect dialect = {
    .quote = '"',
    .max_name = 1000,
    .key_type = "TEXT",
    .data_type = "BLOB",
    .key_parameter = "?1",
    .data_parameter = "?2",
    .on_duplicate = "ON CONFLICT (sbk_key) DO UPDATE SET sbk_data = excluded.sbk_data",
    .commit = "COMMIT",
    .rollback = "ROLLBACK",
    .run = run,
};

static int configure(void *store, sbk_job *job, sbk_error *error)
{
    lite_store *const self = store;
    self->writers = (turnstile){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0};
    job->local = true;
    self->path = sbk_url_without_jdbc(self->sql.url);
    if (strncmp(self->path, "sqlite:", 7) == 0)
        self->path += 7;
    else if (self->path != self->sql.url)
        return sbk_fail(error, "-url must be a file, or jdbc:sqlite: and a file");
    /* The statistics take a lock that all workers would share, at each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (sbk_sql_configure(store, &backend, &dialect, job, sbk_strdup(self->path), error) == 0)
        return 0;
    sbk_sql_close(store, error);
    return -1;
}

static int open_store(void *store, sbk_target *target, sbk_error *error)
{
    const lite_store *const self = store;
    const sbk_job *const job = self->sql.store.job;
    if (job->reads)
        job->host->finding("page-cache", "%s is read through the page cache", self->path);
    return sbk_sql_open(store, target, error);
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        .abi = SBK_DRIVER_ABI,
        .size = sizeof driver,
        .title = "SQLite",
        .summary = "A table in an SQLite file",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(lite_store),
        .configure = configure,
        .prepare = sbk_store_prepare,
        .open = open_store,
        SBK_STORE_WORKER_HOOKS,
        .sync = sbk_store_sync,
        .cleanup = sbk_store_cleanup,
        .close = sbk_sql_close,
    };
    return &driver;
}
