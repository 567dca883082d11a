#include "common/sql.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/random.h"
#include "common/settings.h"

#define DESCRIPTIONS "sbk_datasets"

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

/* Letter case is left out, since some databases ignore it. Stored marks depend on the result. */
static uint32_t hash_name(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = sbk_mix(hash + (uint64_t)tolower((unsigned char)*name));
    return (uint32_t)(hash >> 33) | 1;
}

void sbk_sql_hex(char *into, const void *data, size_t size)
{
    *into = '\0';
    for (size_t i = 0; i < size; i++)
        snprintf(into + 2 * i, 3, "%02x", ((const unsigned char *)data)[i]);
}

static sbk_sql_table name_table(const char *name, const sbk_dialect *dialect)
{
    sbk_sql_table table = {name, quote_name(name, dialect->quote), sbk_alloc(strlen(name) + 1, 2),
                           hash_name(name)};
    sbk_sql_hex(table.hex, name, strlen(name));
    snprintf(table.mark, sizeof table.mark, "Made by SBK (%08" PRIx32 ")", table.hash);
    return table;
}

int sbk_sql_configure(sbk_sql_store *sql, const sbk_backend *backend, const sbk_dialect *dialect,
                      const sbk_job *job, sbk_capabilities *can, char *name, sbk_error *error)
{
    if (sbk_store_configure(&sql->store, backend, job, can, name, error) != 0)
        return -1;
    can->transactional = job->sync_every > 0;
    sql->dialect = dialect;
    sql->rows = name_table(sql->table, dialect);
    sql->descriptions = name_table(DESCRIPTIONS, dialect);
    sql->upsert =
        sbk_format("INSERT INTO %s (sbk_key, sbk_data) VALUES (%s, %s) %s", sql->rows.quoted,
                   dialect->key_parameter, dialect->data_parameter, dialect->on_duplicate);
    sql->select = sbk_format("SELECT sbk_data FROM %s WHERE sbk_key = %s", sql->rows.quoted,
                             dialect->key_parameter);
    /* A server would cut a longer name short, and might so reach another table. */
    if (!*sql->table || strlen(sql->table) > dialect->max_name)
        return sbk_fail(error, "-table must have from 1 to %zu bytes", dialect->max_name);
    if (strcasecmp(sql->table, DESCRIPTIONS) == 0)
        return sbk_fail(error, "-table cannot be " DESCRIPTIONS ", where SBK describes data sets");
    return sbk_settings_parse(sql->settings_text, &sql->settings, error);
}

SBK_PRINTF(3, 0)
static sbk_status run(sbk_session *session, sbk_sql_reply *reply, const char *format,
                      va_list arguments)
{
    if (session->lost)
        return SBK_FAILED;
    char *const statement = sbk_vformat(format, arguments);
    const sbk_status status = sbk_sql_of(session)->dialect->run(session, statement, reply);
    free(statement);
    return status;
}

sbk_status sbk_sql_run(sbk_session *session, sbk_sql_reply *reply, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const sbk_status status = run(session, reply, format, arguments);
    va_end(arguments);
    return status;
}

static void keep_last_column(void *context, const sbk_sql_row *row)
{
    char **const answer = context;
    const size_t last = row->columns[1].data ? 1 : 0;
    free(*answer);
    *answer = row->columns[last].data
                  ? sbk_strndup(row->columns[last].data, row->columns[last].size)
                  : sbk_strdup("");
}

sbk_status sbk_sql_ask(sbk_session *session, char **answer, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const sbk_status status =
        run(session, &(sbk_sql_reply){keep_last_column, &text}, format, arguments);
    va_end(arguments);
    if (status == SBK_OK)
        *answer = text;
    else
        free(text);
    return status;
}

sbk_status sbk_sql_find_table(sbk_session *session, const sbk_sql_table *table, bool *made_by_sbk)
{
    char *text = NULL;
    const sbk_status status = sbk_sql_of(session)->dialect->describe(session, table, &text);
    *made_by_sbk = text && strstr(text, table->mark);
    free(text);
    return status;
}

sbk_status sbk_sql_unless_refused(const sbk_session *session, sbk_status status)
{
    return status == SBK_FAILED && !session->lost && !session->transient ? SBK_MISSING : status;
}

sbk_status sbk_sql_probe(sbk_session *session, uint64_t *size)
{
    const sbk_sql_store *const sql = sbk_sql_of(session);
    char *length = NULL;
    const sbk_status status =
        sbk_sql_ask(session, &length, "SELECT %s FROM %s WHERE sbk_key = '%s'",
                    session->wants_size ? "CAST(length(sbk_data) AS CHAR(20))" : "''",
                    sql->rows.quoted, session->key.text);
    if (length && *length)
        *size = strtoull(length, NULL, 10);
    free(length);
    /* If the table is absent or of no use, prepare will create it or say what is wrong. */
    return sql->opened ? status : sbk_sql_unless_refused(session, status);
}

sbk_status sbk_sql_acknowledged(sbk_session *session, sbk_status status, char *reached)
{
    if (session->lost)
        return SBK_FAILED;
    session->host->fact("acknowledged", "%s%s",
                        status == SBK_OK ? reached : "the server, which does not tell its settings",
                        session->store->job->sync_every > 0 ? ", at the next sync" : "");
    free(reached);
    return SBK_OK;
}

sbk_status sbk_sql_stored_nothing(sbk_session *session)
{
    return sbk_session_fail(session, "ignored", "the INSERT stored no row: a trigger discards it");
}

/* The server may have committed before the connection broke. */
static sbk_status settle_lost_commit(sbk_session *session)
{
    sbk_step *const find_commit = sbk_sql_of(session)->dialect->find_commit;
    const sbk_session before = *session;
    sbk_status found = SBK_EMPTY;
    if (find_commit && strcmp(session->cause, "timeout") != 0 && !sbk_session_abandoned(session) &&
        sbk_session_revive(session) == SBK_OK)
        found = find_commit(session);
    if (found == SBK_OK)
        return SBK_OK;
    if (found != SBK_MISSING)
        session->host->finding("commit-unknown",
                               "%s: a commit got no answer; its writes count as failed, but the "
                               "server may have kept them",
                               session->store->name);
    return sbk_session_fail(session, before.cause, "%s", before.error.text);
}

sbk_status sbk_sql_commit(sbk_session *session)
{
    const sbk_dialect *const dialect = sbk_sql_of(session)->dialect;
    /* Some failures undo the whole transaction, so no group that had one may pass as stored. */
    if (session->failed_since_sync) {
        session->lost |= dialect->run(session, dialect->rollback, NULL) == SBK_FAILED;
        return sbk_session_fail(session, "rolled back",
                                "the writes since the last commit were undone after a failure");
    }
    if (dialect->run(session, dialect->commit, NULL) != SBK_FAILED)
        return SBK_OK;
    if (session->lost)
        return settle_lost_commit(session);
    /*
     * A refused commit may leave its transaction open, or leave none open for the next group. A
     * new connection starts from a known state.
     */
    session->lost = true;
    return SBK_FAILED;
}

int sbk_sql_open(void *store, sbk_target *target, sbk_error *error)
{
    ((sbk_sql_store *)store)->opened = true;
    target->buffered = ((sbk_store *)store)->job->sync_every > 0;
    return sbk_store_open(store, target, error);
}

int sbk_sql_close(void *store, sbk_error *error)
{
    sbk_sql_store *const sql = store;
    const int result = sbk_store_undo(store, error);
    sbk_store_close(store, error);
    sbk_pairs_free(&sql->settings);
    free(sql->rows.hex);
    free(sql->rows.quoted);
    free(sql->descriptions.hex);
    free(sql->descriptions.quoted);
    free(sql->upsert);
    free(sql->select);
    return result;
}
