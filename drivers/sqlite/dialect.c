/* The untimed statements that are SQLite's own. */
#include "sqlite/lite.h"

#include <errno.h>

#include "base/memory.h"

static lite_file *file_of(const sbk_session *session)
{
    return &((lite_store *)session->store)->file;
}

/* SQLite keeps the text of this statement, with its comment. */
static sbk_status create(sbk_session *session, const sbk_sql_table *table)
{
    return sbk_sql_run(session, NULL,
                       "CREATE TABLE %s (sbk_key TEXT PRIMARY KEY, sbk_data BLOB /* %s */)",
                       table->quoted, table->mark);
}

static sbk_status describe(sbk_session *session, const sbk_sql_table *table, char **text)
{
    char *const query = sqlite3_mprintf(
        "SELECT sql FROM sqlite_master WHERE name = %Q COLLATE NOCASE", table->name);
    const sbk_status status = sbk_sql_ask(session, text, "%s", query);
    sqlite3_free(query);
    return status;
}

/* A file that SBK created goes with its last table, since dropping a table makes no file smaller.
 */
static sbk_status drop(sbk_session *session)
{
    const sbk_sql_store *const sql = sbk_sql_of(session);
    char *const query = sqlite3_mprintf(
        "SELECT 1 FROM pragma_application_id WHERE application_id = %d AND NOT EXISTS "
        "(SELECT 1 FROM sqlite_master WHERE tbl_name <> %Q COLLATE NOCASE "
        "AND tbl_name NOT IN (SELECT name FROM sqlite_master WHERE name = %Q AND instr(sql, %Q)))",
        LITE_APPLICATION_ID, sql->table, sql->descriptions.name, sql->descriptions.mark);
    const sbk_status removable = lite_run(session, query, NULL);
    sqlite3_free(query);
    if (removable == SBK_MISSING)
        return sbk_sql_run(session, NULL, "DROP TABLE IF EXISTS %s", sql->rows.quoted);
    if (removable == SBK_FAILED)
        return SBK_FAILED;
    session->store->backend->disconnect(session);
    const int removed = lite_file_remove(file_of(session));
    if (removed < 0)
        return sbk_session_lose(session, "remove", "cannot remove it: %s", strerror(errno));
    session->host->cleaned("files", (uint64_t)removed, 0);
    return SBK_OK;
}

/* SQLite does not record what a view uses, so any view with the table's name as a word counts. */
static sbk_status list_dependents(sbk_session *session, bool made_by_sbk, sbk_sql_reply *reply)
{
    const char *const name = sbk_sql_of(session)->rows.name;
    char *const query = sqlite3_mprintf(
        "SELECT 'a foreign key of ' || m.name, printf('EXISTS (SELECT 1 FROM \"%%w\" sbk_child "
        "WHERE sbk_child.\"%%w\" = \"%%w\".\"%%w\")', m.name, f.\"from\", f.\"table\", "
        "coalesce(f.\"to\", 'sbk_key')) FROM sqlite_master m, pragma_foreign_key_list(m.name) f "
        "WHERE m.type = 'table' AND f.\"table\" = %Q COLLATE NOCASE "
        "UNION SELECT 'the column ' || name, printf('\"%%w\" IS NOT NULL', name) "
        "FROM pragma_table_info(%Q) WHERE lower(name) NOT IN ('sbk_key', 'sbk_data') "
        "AND (%d OR (dflt_value IS NULL AND pk = 0)) "
        "UNION SELECT 'the view ' || name, '' FROM sqlite_master WHERE type = 'view' "
        "AND lower(sql || ' ') GLOB '*[^a-z0-9_]' || lower(%Q) || '[^a-z0-9_]*'",
        name, name, made_by_sbk, name);
    const sbk_status status = lite_run(session, query, reply);
    sqlite3_free(query);
    return status;
}

static sbk_status lock(sbk_session *session, sbk_lock_action action, uint32_t space,
                       uint32_t number)
{
    const sbk_status status = lite_file_lock(file_of(session), action, space, number);
    return status == SBK_FAILED ? sbk_session_fail(session, "lock", "%s", strerror(errno)) : status;
}

sbk_status lite_give_facts(sbk_session *session)
{
    char *reached = NULL;
    const sbk_status status = sbk_sql_ask(
        session, &reached,
        "SELECT CASE WHEN synchronous = 0 OR (synchronous = 1 AND journal_mode = 'wal') "
        "THEN 'the page cache' ELSE 'the disk' END || ' (journal_mode=' || journal_mode || "
        "', synchronous=' || CASE synchronous WHEN 0 THEN 'off' WHEN 1 THEN 'normal' "
        "WHEN 2 THEN 'full' ELSE 'extra' END || ')' FROM pragma_synchronous, pragma_journal_mode");
    return status == SBK_FAILED ? status : sbk_sql_acknowledged(session, status, reached);
}

const sbk_dialect lite_dialect = {
    .quote = '"',
    .max_name = 1000,
    .ignores_case = true,
    .before_hex = "x'",
    .after_hex = "'",
    .key_parameter = "?1",
    .data_parameter = "?2",
    .on_duplicate = "ON CONFLICT (sbk_key) DO UPDATE SET sbk_data = excluded.sbk_data",
    .commit = "COMMIT",
    .rollback = "ROLLBACK",
    .run = lite_run,
    .create = create,
    .describe = describe,
    .list_dependents = list_dependents,
    .drop = drop,
    .lock = lock,
};
