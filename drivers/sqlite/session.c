/* One connection to the database file. */
#include "sqlite/lite.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/memory.h"

#define BUSY_PAUSE_NS (100 * SBK_MICROSECOND)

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
    /* Another run's clean-up has removed the file since it was opened. */
    self->session.lost |= sqlite3_extended_errcode(self->database) == SQLITE_READONLY_DBMOVED;
    self->session.transient = code == SQLITE_BUSY;
    return sbk_session_fail(&self->session, sqlite3_errstr(code), "%s",
                            sqlite3_errmsg(self->database));
}

static sbk_status compile(lite_session *self, const char *sql, sqlite3_stmt **statement)
{
    return judge(self, sqlite3_prepare_v2(self->database, sql, -1, statement, NULL));
}

static void hand_over(sqlite3_stmt *statement, const sbk_sql_reply *reply)
{
    sbk_sql_row row = {0};
    for (int i = 0; i < SBK_MIN(sqlite3_column_count(statement), 2); i++) {
        if (sqlite3_column_type(statement, i) == SQLITE_NULL)
            continue;
        const char *const data = sqlite3_column_blob(statement, i);
        row.columns[i].data = data ? data : "";
        row.columns[i].size = (size_t)sqlite3_column_bytes(statement, i);
    }
    reply->visit(reply->context, &row);
}

sbk_status lite_run(sbk_session *session, const char *sql, sbk_sql_reply *reply)
{
    lite_session *const self = (lite_session *)session;
    if (!self->database)
        return SBK_OK; /* the claim's session, which has no connection to keep alive */
    sqlite3_stmt *statement = NULL;
    bool has_rows = false;
    sbk_status status = compile(self, sql, &statement);
    while (status == SBK_OK && (status = judge(self, sqlite3_step(statement))) == SBK_OK) {
        has_rows = true;
        if (reply && reply->visit)
            hand_over(statement, reply);
    }
    sqlite3_finalize(statement);
    if (reply)
        reply->changed = (uint64_t)sqlite3_changes(self->database);
    return status == SBK_MISSING && has_rows ? SBK_OK : status;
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
    const sbk_status status = begins && lite_run(session, "BEGIN IMMEDIATE", NULL) == SBK_FAILED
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
    if (sqlite3_get_autocommit(self->database) && lite_run(session, "BEGIN", NULL) == SBK_FAILED)
        return SBK_FAILED;
    const sbk_status status = sbk_sql_commit(session);
    if (!sqlite3_get_autocommit(self->database))
        sqlite3_exec(self->database, "ROLLBACK", NULL, NULL, NULL);
    session->lost = false; /* that was as good as a new connection */
    end_turn(self);
    return status;
}

static sbk_status apply_pragma(sbk_session *session, const sbk_pair *setting)
{
    const char *const name = setting->name;
    char *const pragma = sqlite3_mprintf("PRAGMA \"%w\" = %Q", name, setting->value);
    sbk_status status = lite_run(session, pragma, NULL);
    sqlite3_free(pragma);
    /* SQLite keeps quiet where the file does not allow one of these to change. */
    if (status == SBK_FAILED ||
        (strcasecmp(name, "journal_mode") != 0 && strcasecmp(name, "page_size") != 0))
        return status;
    char *value = NULL;
    status = sbk_sql_ask(session, &value, "PRAGMA %s", name);
    if (status == SBK_OK && strcasecmp(value, setting->value) != 0)
        status = sbk_session_fail(session, "setting",
                                  "SQLite keeps this file's %s at %s; leave the setting out, or "
                                  "name a new file",
                                  name, value);
    free(value);
    return status;
}

/* Applies either locking_mode or all the other settings. */
static sbk_status apply_pragmas(sbk_session *session, bool of_locking)
{
    const sbk_sql_store *const sql = sbk_sql_of(session);
    /* Some pragmas change the file, which a look at it before prepare must not. */
    if (session == sql->store.survey && !sql->opened)
        return SBK_OK;
    for (size_t i = 0; i < sql->settings.count; i++) {
        const sbk_pair *const setting = &sql->settings.items[i];
        if ((strcasecmp(setting->name, "locking_mode") == 0) == of_locking &&
            apply_pragma(session, setting) == SBK_FAILED)
            return SBK_FAILED;
    }
    return SBK_OK;
}

static sbk_status set_up_connection(lite_session *self, bool is_new)
{
    sbk_session *const session = &self->session;
    const char *const file = sqlite3_db_filename(self->database, "main");
    struct stat facts;
    if (!file || !*file)
        return sbk_session_fail(session, "path", "workers cannot share a database without a file");
    /* SQLite takes a device, or a file of one byte, for an empty database and overwrites it. */
    if (stat(file, &facts) == 0 && (!S_ISREG(facts.st_mode) || facts.st_size == 1))
        return sbk_session_fail(session, "path", "file is not a database");
    sqlite3_busy_handler(self->database, keep_waiting, self);
    if (apply_pragmas(session, false) == SBK_FAILED)
        return SBK_FAILED;
    /* This comes after the settings, some of which must precede the first write. */
    return is_new ? sbk_sql_run(session, NULL, "PRAGMA application_id = %d", LITE_APPLICATION_ID)
                  : SBK_OK;
}

static sbk_status open_database(sbk_session *session)
{
    lite_session *const self = (lite_session *)session;
    const lite_store *const store = (lite_store *)session->store;
    const bool creates = session->store->job->writes && lite_file_is_absent(&store->file);
    if (!creates && lite_file_is_absent(&store->file))
        return sbk_session_fail(session, "path", "there is no such database");
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
    if (judge(self, sqlite3_open_v2(store->address, &self->database, flags, NULL)) == SBK_FAILED)
        return SBK_FAILED;
    if (set_up_connection(self, creates) == SBK_FAILED) {
        struct stat facts;
        if (creates && stat(store->file.path, &facts) == 0 && facts.st_size == 0)
            lite_file_remove(&store->file);
        return SBK_FAILED;
    }
    if (session->writes && compile(self, store->sql.upsert, &self->upsert) == SBK_FAILED)
        return SBK_FAILED;
    if (!session->writes && !session->reads)
        return SBK_OK;
    if (compile(self, store->sql.select, &self->select) == SBK_FAILED)
        return SBK_FAILED;
    /* This comes last, so that a worker holds no lock while the data set is being described. */
    return apply_pragmas(session, true);
}

static void close_database(sbk_session *session)
{
    lite_session *const self = (lite_session *)session;
    sqlite3_finalize(self->upsert);
    sqlite3_finalize(self->select);
    sqlite3_close(self->database);
    self->database = NULL;
    self->upsert = self->select = NULL;
    end_turn(self);
}

/* The locks are on the file. An idle connection could hold the writers up, so none is kept. */
static sbk_status claim(sbk_session *session)
{
    close_database(session);
    return sbk_sql_claim(session);
}

const sbk_backend lite_backend = {
    .session_size = sizeof(lite_session),
    .max_value = 900 << 20,
    .connect = open_database,
    .disconnect = close_database,
    .write = write_row,
    .read = read_row,
    .sync = commit,
    .give_facts = lite_give_facts,
    .claim = claim,
    SBK_SQL_STEPS,
};
