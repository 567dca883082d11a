/*
 * The descriptions of a database's data sets are rows of one side table, which exists while it has
 * any. A row's key is a hash of the name of the data set's table, a colon, and the data set's name.
 * Where that table is someone else's, or closed to this login, data sets have no descriptions.
 */
#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"
#include "common/sql-locks.h"

/* `dataset` may be a pattern for LIKE. */
static sbk_key key_of(const sbk_session *session, const char *dataset)
{
    const sbk_sql_store *const sql = sbk_sql_of(session);
    uint64_t hash = 0;
    for (const unsigned char *at = (const unsigned char *)sql->rows.name; *at; at++)
        hash = sbk_mix(hash + (uint64_t)(sql->dialect->ignores_case ? tolower(*at) : *at));
    sbk_key key = {0};
    snprintf(key.text, sizeof key.text, "%016" PRIx64 ":%s", hash, dataset);
    return key;
}

/* SBK_OK if the side table is SBK's, SBK_MISSING if it is absent, and SBK_EMPTY if it is foreign.
 */
static sbk_status find_side_table(sbk_session *session)
{
    bool made_by_sbk;
    const sbk_status status =
        sbk_sql_find_table(session, &sbk_sql_of(session)->descriptions, &made_by_sbk);
    return status == SBK_OK && !made_by_sbk ? SBK_EMPTY : status;
}

sbk_status sbk_sql_load_description(sbk_session *session, char *text)
{
    const sbk_sql_store *const sql = sbk_sql_of(session);
    char *found = NULL;
    bool made_by_sbk;
    sbk_status status = find_side_table(session);
    if (status == SBK_OK)
        status = sbk_sql_find_table(session, &sql->rows, &made_by_sbk);
    if (status == SBK_OK)
        status =
            sbk_sql_ask(session, &found, "SELECT sbk_data FROM %s WHERE sbk_key = '%s'",
                        sql->descriptions.quoted, key_of(session, sql->store.job->dataset).text);
    if (status == SBK_OK)
        memcpy(text, found, strnlen(found, SBK_DESCRIPTION_BYTES));
    free(found);
    return sbk_sql_unless_refused(session, status);
}

/* session->context is the description in hexadecimal. */
static sbk_status store_row(sbk_session *session)
{
    const sbk_sql_store *const sql = sbk_sql_of(session);
    const sbk_dialect *const dialect = sql->dialect;
    sbk_status status = find_side_table(session);
    if (status == SBK_MISSING)
        status = dialect->create(session, &sql->descriptions);
    if (status != SBK_FAILED && status != SBK_EMPTY)
        status = sbk_sql_run(
            session, NULL, "INSERT INTO %s (sbk_key, sbk_data) VALUES ('%s', %s%s%s) %s",
            sql->descriptions.quoted, key_of(session, sql->store.job->dataset).text,
            dialect->before_hex, (const char *)session->context, dialect->after_hex,
            dialect->on_duplicate);
    return sbk_sql_unless_refused(session, status);
}

sbk_status sbk_sql_save_description(sbk_session *session, const char *text)
{
    void *const outer = session->context;
    char *const hex = sbk_alloc(strlen(text) + 1, 2);
    sbk_sql_hex(hex, text, strlen(text));
    session->context = hex;
    const sbk_status status = sbk_sql_exclusively(session, store_row);
    session->context = outer;
    free(hex);
    return status;
}

static sbk_status forget(sbk_session *session, const char *comparison, const char *dataset)
{
    const char *const table = sbk_sql_of(session)->descriptions.quoted;
    sbk_status status = find_side_table(session);
    if (status != SBK_OK)
        return sbk_sql_unless_refused(session, status);
    status = sbk_sql_run(session, NULL, "DELETE FROM %s WHERE sbk_key %s '%s'", table, comparison,
                         key_of(session, dataset).text);
    if (status != SBK_FAILED)
        status = sbk_sql_run(session, NULL, "SELECT 1 FROM %s LIMIT 1", table);
    if (status == SBK_MISSING)
        status = sbk_sql_run(session, NULL, "DROP TABLE %s", table);
    return sbk_sql_unless_refused(session, status);
}

sbk_status sbk_sql_forget_dataset(sbk_session *session)
{
    return forget(session, "=", session->store->job->dataset);
}

sbk_status sbk_sql_forget_table(sbk_session *session)
{
    return forget(session, "LIKE", "%");
}
