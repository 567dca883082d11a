/* The untimed statements that are MySQL's own. */
#include "mysql/mysql_driver.h"

#include <inttypes.h>
#include <mysqld_error.h>

#include "base/memory.h"

/* The names of locks are the whole server's, and have 64 characters at most. */
#define LOCK "CONCAT('sbk.', CRC32(DATABASE()), '.%" PRIu32 ".%" PRIu32 "')"

#define QUOTED(name) "'`', REPLACE(" name ", '`', '``'), '`'"
/* The columns of information_schema have collations that do not mix. */
#define TEXT(value) "CAST(" value " AS BINARY)"

static sbk_status create(sbk_session *session, const sbk_sql_table *table)
{
    return sbk_sql_run(
        session, NULL,
        "CREATE TABLE %s (sbk_key VARBINARY(191) PRIMARY KEY, sbk_data LONGBLOB) COMMENT '%s'",
        table->quoted, table->mark);
}

static sbk_status describe(sbk_session *session, const sbk_sql_table *table, char **text)
{
    const sbk_status status = sbk_sql_ask(session, text, "SHOW CREATE TABLE %s", table->quoted);
    const bool absent = status == SBK_FAILED && !session->lost &&
                        mysql_errno(((my_session *)session)->connection) == ER_NO_SUCH_TABLE;
    return absent ? SBK_MISSING : status;
}

static sbk_status list_dependents(sbk_session *session, bool made_by_sbk, sbk_sql_reply *reply)
{
    const char *const name = sbk_sql_of(session)->rows.hex;
    /* clang-format off */
    return sbk_sql_run(
        session, reply,
        "SELECT " TEXT("CONCAT('a foreign key of ', TABLE_NAME)") ", "
        TEXT("CONCAT('EXISTS (SELECT 1 FROM ', " QUOTED("TABLE_SCHEMA") ", '.', "
             QUOTED("TABLE_NAME") ", ' sbk_child WHERE sbk_child.', " QUOTED("COLUMN_NAME")
             ", ' = ', " QUOTED("REFERENCED_TABLE_NAME") ", '.', "
             QUOTED("REFERENCED_COLUMN_NAME") ", ')')")
        " FROM information_schema.KEY_COLUMN_USAGE"
        " WHERE REFERENCED_TABLE_SCHEMA = DATABASE() AND REFERENCED_TABLE_NAME = _utf8mb4 x'%s'"
        " UNION SELECT " TEXT("CONCAT('the column ', COLUMN_NAME)") ", "
        TEXT("CONCAT(" QUOTED("COLUMN_NAME") ", ' IS NOT NULL')")
        " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()"
        " AND TABLE_NAME = _utf8mb4 x'%s' AND COLUMN_NAME NOT IN ('sbk_key', 'sbk_data')"
        " AND (%d OR (COALESCE(COLUMN_DEFAULT, 'NULL') = 'NULL' AND EXTRA = ''))"
        " UNION SELECT " TEXT("CONCAT('the view ', TABLE_NAME)") ", ''"
        " FROM information_schema.VIEWS WHERE INSTR(" TEXT("VIEW_DEFINITION") ", "
        TEXT("CONCAT(" QUOTED("DATABASE()") ", '.', " QUOTED("_utf8mb4 x'%s'") ")") ")",
        name, name, made_by_sbk, name);
    /* clang-format on */
}

static sbk_status lock(sbk_session *session, sbk_lock_action action, uint32_t space,
                       uint32_t number)
{
    char *answer = NULL;
    const sbk_status status =
        action == SBK_LOCK_TAKE
            ? sbk_sql_ask(session, &answer, "SELECT GET_LOCK(" LOCK ", 0)", space, number)
            : sbk_sql_ask(session, &answer, "SELECT %s(" LOCK ")",
                          action == SBK_LOCK_TEST ? "IS_FREE_LOCK" : "RELEASE_LOCK", space, number);
    const bool done = answer && *answer == '1';
    free(answer);
    return status == SBK_FAILED ? status : done ? SBK_OK : SBK_MISSING;
}

/* A read that locks waits until the transaction of the lost connection has ended. */
static sbk_status find_commit(sbk_session *session)
{
    const my_witness *const witness = &((my_session *)session)->witness;
    if (witness->key.size == 0)
        return SBK_EMPTY;
    char start[2 * SBK_MARK_BYTES + 1];
    sbk_sql_hex(start, witness->start, witness->size);
    const sbk_status status = sbk_sql_run(
        session, NULL,
        "SELECT 1 FROM %s WHERE sbk_key = '%s' AND LEFT(sbk_data, %d) = x'%s' LOCK IN SHARE MODE",
        sbk_sql_of(session)->rows.quoted, witness->key.text, SBK_MARK_BYTES, start);
    sbk_sql_run(session, NULL, "ROLLBACK");
    return status;
}

/* Gives the name of the table's storage engine, or an empty text for a view. */
static sbk_status find_engine(sbk_session *session, char *engine, size_t room)
{
    static const char label[] = "\n) ENGINE=";
    char *text = NULL;
    const sbk_status status = describe(session, &sbk_sql_of(session)->rows, &text);
    const char *const found = text ? strstr(text, label) : NULL;
    const char *const name = found ? found + strlen(label) : "";
    snprintf(engine, room, "%.*s", (int)strcspn(name, " \n'\\"), name);
    free(text);
    return status;
}

static sbk_status check_transactions(sbk_session *session, const char *engine)
{
    const sbk_status lacking = sbk_sql_run(
        session, NULL,
        "SELECT 1 FROM information_schema.ENGINES WHERE ENGINE = '%s' AND TRANSACTIONS = 'NO'",
        engine);
    if (lacking != SBK_OK)
        return lacking;
    return sbk_session_fail(session, "engine",
                            "-sync groups writes in transactions, which the table's engine %s does "
                            "not have; leave -sync out",
                            engine);
}

sbk_status my_give_facts(sbk_session *session)
{
    char engine[64];
    if (find_engine(session, engine, sizeof engine) == SBK_FAILED ||
        (session->store->job->sync_every > 0 && check_transactions(session, engine) == SBK_FAILED))
        return SBK_FAILED;
    if (*engine && strcmp(engine, "InnoDB") != 0)
        return sbk_sql_acknowledged(
            session, SBK_OK,
            sbk_format("the server's engine %s, which may hold it in memory", engine));
    char *reached = NULL;
    const sbk_status status = sbk_sql_ask(
        session, &reached,
        "SELECT CONCAT(CASE @@innodb_flush_log_at_trx_commit WHEN 0 THEN 'the server''s memory' "
        "WHEN 2 THEN 'the server''s page cache' ELSE 'the server''s log on disk' END, "
        "' (innodb_flush_log_at_trx_commit=', @@innodb_flush_log_at_trx_commit, "
        "IF(@@log_bin, CONCAT(', sync_binlog=', @@sync_binlog), ''), ')')");
    return sbk_sql_acknowledged(session, status, reached);
}

const sbk_dialect my_dialect = {
    .quote = '`',
    .max_name = 64,
    .before_hex = "x'",
    .after_hex = "'",
    .key_parameter = "?",
    .data_parameter = "?",
    .on_duplicate = "ON DUPLICATE KEY UPDATE sbk_data = VALUES(sbk_data)",
    .commit = "COMMIT",
    .rollback = "ROLLBACK",
    .run = my_run,
    .create = create,
    .describe = describe,
    .list_dependents = list_dependents,
    .lock = lock,
    .find_commit = find_commit,
};
