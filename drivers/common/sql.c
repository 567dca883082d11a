#include "common/sql.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "common/settings.h"

/* Few enough rows for a statement to end well within -stall-seconds. */
#define DELETE_BATCH 2000

static char *quote_name(const char *name, char quote)
{
    sbk_buffer quoted = {0};
    sbk_buffer_append(&quoted, &quote, 1);
    for (; *name; name++) {
        if (*name == quote)
            sbk_buffer_append(&quoted, &quote, 1);
        sbk_buffer_append(&quoted, name, 1);
    }
    sbk_buffer_append(&quoted, &quote, 1);
    return sbk_buffer_text(&quoted);
}

int sbk_sql_configure(sbk_sql_store *sql, const sbk_backend *backend, const sbk_dialect *dialect,
                      const sbk_job *job, char *name, sbk_error *error)
{
    if (sbk_store_configure(&sql->store, backend, job, name, error) != 0)
        return -1;
    sql->dialect = dialect;
    sql->quoted_table = quote_name(sql->table, dialect->quote);
    sql->upsert =
        sbk_format("INSERT INTO %s (sbk_key, sbk_data) VALUES (%s, %s) %s", sql->quoted_table,
                   dialect->key_parameter, dialect->data_parameter, dialect->on_duplicate);
    sql->select = sbk_format("SELECT sbk_data FROM %s WHERE sbk_key = %s", sql->quoted_table,
                             dialect->key_parameter);
    /* A server would cut a longer name short, and might so reach another table. */
    if (!*sql->table || strlen(sql->table) > dialect->max_name)
        return sbk_fail(error, "-table must have from 1 to %zu bytes", dialect->max_name);
    return sbk_settings_parse(sql->settings_text, &sql->settings, error);
}

static const sbk_sql_store *sql_of(const sbk_session *session)
{
    return (const sbk_sql_store *)session->store;
}

SBK_PRINTF(2, 3) static sbk_status run(sbk_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const statement = sbk_vformat(format, arguments);
    va_end(arguments);
    const sbk_status status =
        session->lost ? SBK_FAILED : sql_of(session)->dialect->run(session, statement);
    free(statement);
    return status;
}

sbk_status sbk_sql_prepare(sbk_session *session)
{
    const sbk_sql_store *const sql = sql_of(session);
    const sbk_job *const job = sql->store.job;
    const char *const table = sql->quoted_table;
    if (job->writes && job->recreate &&
        run(session, "DROP TABLE IF EXISTS %s", table) == SBK_FAILED)
        return SBK_FAILED;
    /* Looking first spares a user of an existing table the right to create one. */
    if (run(session, "SELECT 1 FROM %s WHERE 1 = 0", table) == SBK_FAILED) {
        if (!job->writes ||
            run(session, "CREATE TABLE IF NOT EXISTS %s (sbk_key %s PRIMARY KEY, sbk_data %s)",
                table, sql->dialect->key_type, sql->dialect->data_type) == SBK_FAILED ||
            run(session, "SELECT 1 FROM %s WHERE 1 = 0", table) == SBK_FAILED)
            return SBK_FAILED;
    }
    if (run(session, "SELECT sbk_key, sbk_data FROM %s WHERE 1 = 0", table) != SBK_FAILED)
        return SBK_OK;
    if (session->lost)
        return SBK_FAILED;
    return sbk_session_fail(session, "foreign",
                            "the table %s was not made by SBK; name another with -table, or "
                            "replace it by writing with -recreate true",
                            table);
}

sbk_status sbk_sql_stored_nothing(sbk_session *session)
{
    return sbk_session_fail(session, "ignored", "the INSERT stored no row: a trigger discards it");
}

sbk_status sbk_sql_commit(sbk_session *session)
{
    const sbk_dialect *const dialect = sql_of(session)->dialect;
    /* Some failures undo the whole transaction, so no group that had one may pass as stored. */
    if (dialect->run(session, session->failed_since_sync ? dialect->rollback : dialect->commit) ==
        SBK_FAILED)
        return SBK_FAILED;
    if (session->failed_since_sync)
        return sbk_session_fail(session, "rolled back",
                                "the writes since the last commit were undone after a failure");
    return SBK_OK;
}

static sbk_status delete_rows(sbk_session *session, const char *condition)
{
    const char *const table = sql_of(session)->quoted_table;
    for (uint64_t done = 0;; done += DELETE_BATCH) {
        session->host->progress("removing rows", done, 0);
        sbk_status status = run(session, "SELECT 1 FROM %s WHERE %s LIMIT 1", table, condition);
        if (status != SBK_OK)
            return status;
        if (sql_of(session)->dialect->limits_delete)
            status =
                run(session, "DELETE FROM %s WHERE %s LIMIT %d", table, condition, DELETE_BATCH);
        else
            status = run(session,
                         "DELETE FROM %s WHERE sbk_key IN (SELECT sbk_key FROM %s WHERE %s "
                         "ORDER BY sbk_key LIMIT %d)",
                         table, table, condition, DELETE_BATCH);
        if (status == SBK_FAILED)
            return status;
    }
}

/* Keys hold no character that needs an escape. */
sbk_status sbk_sql_remove_keys(sbk_session *session)
{
    const char *const table = sql_of(session)->quoted_table;
    const sbk_key first = session->store->first_key, end = sbk_key_end(&first);
    const sbk_status others =
        run(session, "SELECT 1 FROM %s WHERE sbk_key < '%s' OR sbk_key >= '%s' LIMIT 1", table,
            first.text, end.text);
    if (others != SBK_OK)
        return others == SBK_MISSING ? run(session, "DROP TABLE %s", table) : others;
    char *const ours = sbk_format("sbk_key >= '%s' AND sbk_key < '%s'", first.text, end.text);
    const sbk_status status = delete_rows(session, ours);
    free(ours);
    return status;
}

int sbk_sql_open(void *store, sbk_target *target, sbk_error *error)
{
    target->buffered = target->transactional = ((sbk_store *)store)->job->sync_every > 0;
    return sbk_store_open(store, target, error);
}

int sbk_sql_close(void *store, sbk_error *error)
{
    sbk_sql_store *const sql = store;
    sbk_pairs_free(&sql->settings);
    free(sql->quoted_table);
    free(sql->upsert);
    free(sql->select);
    return sbk_store_close(store, error);
}
