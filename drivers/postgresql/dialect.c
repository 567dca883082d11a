/* The untimed statements that are PostgreSQL's own. */
#include "postgresql/postgresql.h"

#include <inttypes.h>

#include "base/memory.h"

/* The table's oid, or NULL. The argument is its name in hexadecimal. */
#define TABLE_OID "to_regclass(quote_ident(convert_from(decode('%s', 'hex'), 'UTF8')))"

/* Names an advisory lock. Tables of one name in different schemas get different locks. */
#define LOCK "(hashtext('sbk' || coalesce(current_schema(), '')) # %" PRIu32 ", %" PRIu32 ")"

static sbk_status create(sbk_session *session, const sbk_sql_table *table)
{
    if (pg_run(session, "BEGIN", NULL) == SBK_FAILED ||
        sbk_sql_run(session, NULL,
                    "CREATE TABLE %s (sbk_key text COLLATE \"C\" PRIMARY KEY, sbk_data bytea)",
                    table->quoted) == SBK_FAILED ||
        sbk_sql_run(session, NULL, "COMMENT ON TABLE %s IS '%s'", table->quoted, table->mark) ==
            SBK_FAILED) {
        sbk_sql_run(session, NULL, "ROLLBACK");
        return SBK_FAILED;
    }
    return pg_run(session, "COMMIT", NULL);
}

static sbk_status describe(sbk_session *session, const sbk_sql_table *table, char **text)
{
    return sbk_sql_ask(
        session, text,
        "SELECT obj_description(oid, 'pg_class') FROM pg_class WHERE oid = " TABLE_OID, table->hex);
}

static sbk_status list_dependents(sbk_session *session, bool made_by_sbk, sbk_sql_reply *reply)
{
    return sbk_sql_run(
        session, reply,
        "WITH own AS (SELECT oid, relname FROM pg_class WHERE oid = " TABLE_OID ")"
        " SELECT 'a foreign key of ' || conrelid::regclass::text,"
        "  format('EXISTS (SELECT 1 FROM %%s sbk_child WHERE %%s)', conrelid::regclass,"
        "   (SELECT string_agg(format('sbk_child.%%I = %%I.%%I', c.attname, relname, p.attname),"
        "    ' AND ') FROM generate_subscripts(conkey, 1) i, pg_attribute c, pg_attribute p"
        "    WHERE c.attrelid = conrelid AND c.attnum = conkey[i]"
        "    AND p.attrelid = confrelid AND p.attnum = confkey[i]))"
        "  FROM pg_constraint, own WHERE contype = 'f' AND confrelid = own.oid"
        " UNION SELECT 'the column ' || attname, format('num_nonnulls(%%I) > 0', attname)"
        "  FROM pg_attribute, own WHERE attrelid = own.oid AND attnum > 0 AND NOT attisdropped"
        "  AND attname NOT IN ('sbk_key', 'sbk_data')"
        "  AND (%d = 1 OR NOT (atthasdef OR attidentity <> ''))"
        " UNION SELECT 'the view ' || ev_class::regclass::text, '' FROM pg_depend, pg_rewrite r, "
        "own"
        "  WHERE classid = 'pg_rewrite'::regclass AND objid = r.oid AND refobjid = own.oid"
        "  AND ev_class <> own.oid",
        sbk_sql_of(session)->rows.hex, made_by_sbk);
}

static sbk_status lock(sbk_session *session, sbk_lock_action action, uint32_t space,
                       uint32_t number)
{
    if (action == SBK_LOCK_TAKE)
        return sbk_sql_run(session, NULL, "SELECT 1 WHERE pg_try_advisory_lock" LOCK, space,
                           number);
    /* This shared lock is gone again when the statement ends. */
    if (action == SBK_LOCK_TEST)
        return sbk_sql_run(session, NULL, "SELECT 1 WHERE pg_try_advisory_xact_lock_shared" LOCK,
                           space, number);
    return sbk_sql_run(session, NULL, "SELECT pg_advisory_unlock" LOCK, space, number);
}

sbk_status pg_give_facts(sbk_session *session)
{
    char *reached = NULL;
    const sbk_status status = sbk_sql_ask(
        session, &reached,
        "SELECT CASE"
        " WHEN (SELECT relpersistence FROM pg_class WHERE oid = " TABLE_OID ") = 'u'"
        "  THEN 'the server''s memory (an unlogged table)'"
        " WHEN level = 'off' THEN 'the server''s memory (synchronous_commit=off)'"
        " ELSE CASE WHEN current_setting('fsync') = 'on' THEN 'the server''s log on disk'"
        "  ELSE 'the server''s page cache (fsync=off)' END"
        "  || CASE WHEN level = 'local' OR current_setting('synchronous_standby_names') = ''"
        "  THEN '' ELSE ', and its synchronous standbys (synchronous_commit=' || level || ')' END"
        " END FROM current_setting('synchronous_commit') AS level",
        sbk_sql_of(session)->rows.hex);
    return sbk_sql_acknowledged(session, status, reached);
}

const sbk_dialect pg_dialect = {
    .quote = '"',
    .max_name = 63,
    .before_hex = "decode('",
    .after_hex = "', 'hex')",
    .key_parameter = "$1",
    .data_parameter = "$2",
    .on_duplicate = "ON CONFLICT (sbk_key) DO UPDATE SET sbk_data = excluded.sbk_data",
    /* Chaining keeps a BEGIN out of the next write's time. */
    .commit = "COMMIT AND CHAIN",
    .rollback = "ROLLBACK AND CHAIN",
    .run = pg_run,
    .create = create,
    .describe = describe,
    .list_dependents = list_dependents,
    .lock = lock,
};
