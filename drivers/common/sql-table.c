/*
 * The life of a table. A row is SBK's if it has a key of the data set and its value starts with
 * SBK's header. A table is SBK's if its comment holds the mark that was put there at its creation.
 */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "common/sql-locks.h"

/* Few enough rows for a statement to end well within -stall-seconds. */
#define PAGE_ROWS 1000

/*
 * A walk through the rows that sort among the data set's keys, a page at a time. Only keys of
 * SBK's shape, which need no escape, are ever put into a statement.
 */
typedef struct row_walk {
    sbk_session *session;
    bool lists;       /* it reports the keys to the engine, and fetches no values */
    bool takes_all;   /* any value under a key of the data set counts as SBK's */
    sbk_key last;     /* the latest such key */
    uint64_t skipped; /* rows with other keys that follow it */
    uint64_t ours, others;
    sbk_key foreign; /* the first key of SBK's shape whose value is not SBK's, if it has a size */
    sbk_buffer page_keys; /* SBK's in this page, each after a comma and in quotes */
} row_walk;

static void visit_row(void *context, const sbk_sql_row *row)
{
    row_walk *const walk = context;
    const char *const key = row->columns[0].data, *const value = row->columns[1].data;
    const size_t size = row->columns[0].size;
    if (size > SBK_KEY_MAX || !sbk_key_matches(&walk->last, key, size)) {
        walk->skipped++;
        walk->others++;
        return;
    }
    memcpy(walk->last.text, key, size);
    walk->last.text[size] = '\0';
    walk->last.size = size;
    walk->skipped = 0;
    if (walk->lists)
        sbk_session_found(walk->session, key, size);
    if (walk->takes_all || (value && walk->session->host->is_ours(value, row->columns[1].size))) {
        walk->ours++;
        sbk_buffer_printf(&walk->page_keys, ",'%s'", walk->last.text);
        return;
    }
    walk->others++;
    if (walk->foreign.size == 0)
        walk->foreign = walk->last;
}

static row_walk start_walk(sbk_session *session)
{
    row_walk walk = {.session = session, .last = session->store->first_key};
    walk.last.text[walk.last.prefix_size] = '\0';
    return walk;
}

/* SBK_MISSING once there are no more rows before `end`. */
static sbk_status next_page(row_walk *walk, const sbk_key *end)
{
    char start_of_value[48];
    snprintf(start_of_value, sizeof start_of_value, ", substr(sbk_data, 1, %d)", SBK_MARK_BYTES);
    walk->page_keys.size = 0;
    return sbk_sql_run(walk->session, &(sbk_sql_reply){visit_row, walk},
                       "SELECT sbk_key%s FROM %s WHERE sbk_key > '%s' AND "
                       "sbk_key < '%s' ORDER BY sbk_key LIMIT %d OFFSET %" PRIu64,
                       walk->lists ? "" : start_of_value, sbk_sql_of(walk->session)->rows.quoted,
                       walk->last.text, end->text, PAGE_ROWS, walk->skipped);
}

/* Walks to `end`, or to the page with the first foreign value. */
static sbk_status examine_rows(row_walk *walk, const sbk_key *end)
{
    sbk_status status = SBK_OK;
    while (walk->foreign.size == 0 && (status = next_page(walk, end)) == SBK_OK) {
        if (sbk_session_abandoned(walk->session)) {
            status = sbk_session_fail(walk->session, "cancelled", "the check was cancelled");
            break;
        }
        sbk_session_progress(walk->session, "checking rows", walk->ours + walk->others);
    }
    sbk_buffer_free(&walk->page_keys);
    return status == SBK_FAILED ? status : SBK_OK;
}

static sbk_status check_rows(sbk_session *session)
{
    const sbk_key end = sbk_store_end_of_writes(session->store);
    row_walk walk = start_walk(session);
    if (examine_rows(&walk, &end) == SBK_FAILED)
        return SBK_FAILED;
    return walk.foreign.size ? sbk_session_foreign(session, walk.foreign.text, walk.foreign.size)
                             : SBK_OK;
}

sbk_status sbk_sql_list(sbk_session *session)
{
    const sbk_key end = sbk_key_end(&session->store->first_key);
    row_walk walk = start_walk(session);
    walk.lists = true;
    sbk_status status = SBK_OK;
    while (status == SBK_OK && (status = next_page(&walk, &end)) == SBK_OK)
        status = sbk_session_turn_page(session);
    return status;
}

static sbk_status find_table(sbk_session *session, bool *made_by_sbk)
{
    return sbk_sql_find_table(session, &sbk_sql_of(session)->rows, made_by_sbk);
}

/* For -recreate without -dataset. */
static sbk_status drop_unless_used(sbk_session *session)
{
    bool made_by_sbk;
    sbk_status status = find_table(session, &made_by_sbk);
    if (status != SBK_OK)
        return status;
    status = sbk_sql_is_alone(session);
    if (status == SBK_MISSING)
        return sbk_session_refuse_recreate(session, "table");
    return status == SBK_FAILED
               ? status
               : sbk_sql_run(session, NULL, "DROP TABLE %s", sbk_sql_of(session)->rows.quoted);
}

static sbk_status provide_table(sbk_session *session)
{
    sbk_sql_store *const sql = sbk_sql_of(session);
    if (sbk_store_recreates_all(&sql->store) && drop_unless_used(session) == SBK_FAILED)
        return SBK_FAILED;
    bool made_by_sbk;
    sbk_status status = find_table(session, &made_by_sbk);
    if (status == SBK_MISSING) {
        /* Descriptions outlast a table that was dropped. */
        if (sbk_sql_forget_table(session) == SBK_FAILED)
            return SBK_FAILED;
        status = sql->dialect->create(session, &sql->rows);
        sql->store.created |= status != SBK_FAILED;
    }
    return status;
}

static sbk_status check_columns(sbk_session *session)
{
    const char *const table = sbk_sql_of(session)->rows.quoted;
    if (sbk_sql_run(session, NULL, "SELECT 1 FROM %s WHERE 1 = 0", table) == SBK_FAILED)
        return SBK_FAILED;
    if (sbk_sql_run(session, NULL, "SELECT sbk_key, sbk_data FROM %s WHERE 1 = 0", table) !=
        SBK_FAILED)
        return SBK_OK;
    if (session->lost)
        return SBK_FAILED;
    return sbk_session_fail(session, "foreign",
                            "the table %s was not made by SBK; name another with -table, or "
                            "replace it by writing with -recreate true and no -dataset",
                            table);
}

/* Under -recreate foreign values go too, and nothing counts as cleaned up. */
static sbk_status delete_rows(sbk_session *session, sbk_sql_dependents *users, bool recreating)
{
    sbk_store *const store = session->store;
    const sbk_key end = sbk_key_end(&store->first_key);
    row_walk walk = start_walk(session);
    walk.takes_all = recreating;
    uint64_t deleted = 0;
    sbk_status status;
    while ((status = next_page(&walk, &end)) == SBK_OK) {
        sbk_sql_reply reply = {0};
        if (walk.page_keys.size > 0)
            status =
                sbk_sql_run(session, &reply, "DELETE FROM %s WHERE sbk_key IN (%s)%s",
                            sbk_sql_of(session)->rows.quoted, sbk_buffer_text(&walk.page_keys) + 1,
                            sbk_buffer_text(&users->spared));
        if (status == SBK_FAILED)
            break;
        walk.ours -= SBK_MIN(reply.changed, walk.ours);
        if (recreating)
            sbk_session_progress(session, "emptying the data set", deleted += reply.changed);
        else
            sbk_session_removed(session, reply.changed);
    }
    sbk_buffer_free(&walk.page_keys);
    store->left = walk.others + walk.ours;
    if (status == SBK_FAILED || walk.ours == 0)
        return status;
    /* Another run may have removed them first. If not, something of the user's keeps them. */
    walk = start_walk(session);
    walk.takes_all = recreating;
    if (examine_rows(&walk, &end) == SBK_FAILED)
        return SBK_FAILED;
    store->left = walk.others + walk.ours;
    if (walk.ours > 0 && users->spared.size > 0)
        return sbk_session_fail(session, "kept",
                                "%" PRIu64 " of SBK's rows are left, since other data depends on "
                                "them (%s); remove that first",
                                walk.ours, sbk_buffer_text(&users->names));
    return walk.ours == 0 ? SBK_OK
                          : sbk_session_fail(session, "kept",
                                             "DELETE left %" PRIu64 " of SBK's rows", walk.ours);
}

static sbk_status empty_dataset(sbk_session *session)
{
    bool made_by_sbk;
    sbk_sql_dependents users = {0};
    sbk_status status = find_table(session, &made_by_sbk);
    if (status != SBK_FAILED)
        status = sbk_sql_find_dependents(session, made_by_sbk, &users);
    if (status != SBK_FAILED)
        status = delete_rows(session, &users, true);
    sbk_sql_dependents_free(&users);
    return status == SBK_FAILED ? status : sbk_sql_exclusively(session, sbk_sql_forget_dataset);
}

sbk_status sbk_sql_prepare(sbk_session *session)
{
    const sbk_job *const job = session->store->job;
    if (job->writes && sbk_sql_exclusively(session, provide_table) == SBK_FAILED)
        return SBK_FAILED;
    if (check_columns(session) == SBK_FAILED)
        return SBK_FAILED;
    if (job->recreate && job->dataset)
        return empty_dataset(session);
    return job->writes && !job->overwrite ? check_rows(session) : SBK_OK;
}

/* SBK_OK if the table has a row that does not sort among the data set's keys. */
static sbk_status find_other_row(sbk_session *session)
{
    const sbk_key first = session->store->first_key, end = sbk_key_end(&first);
    const char *const table = sbk_sql_of(session)->rows.quoted;
    const sbk_status status = sbk_sql_run(
        session, NULL, "SELECT 1 FROM %s WHERE sbk_key < '%s' LIMIT 1", table, first.text);
    return status != SBK_MISSING
               ? status
               : sbk_sql_run(session, NULL, "SELECT 1 FROM %s WHERE sbk_key >= '%s' LIMIT 1", table,
                             end.text);
}

/* For a table of SBK's in which all rows with the data set's keys are SBK's. SBK_OK if it is gone.
 */
static sbk_status drop_if_unshared(sbk_session *session)
{
    const sbk_sql_store *const sql = sbk_sql_of(session);
    bool made_by_sbk;
    sbk_status status = find_table(session, &made_by_sbk);
    if (status == SBK_OK && made_by_sbk && (status = sbk_sql_is_alone(session)) != SBK_OK)
        return status;
    if (status == SBK_OK && made_by_sbk)
        status = find_other_row(session);
    if (status != SBK_MISSING)
        return status == SBK_FAILED ? status : SBK_MISSING;
    if (sbk_sql_forget_table(session) == SBK_FAILED)
        return SBK_FAILED;
    if (sql->dialect->drop)
        status = sql->dialect->drop(session);
    else if (made_by_sbk)
        status = sbk_sql_run(session, NULL, "DROP TABLE %s", sql->rows.quoted);
    if (status == SBK_FAILED)
        return status;
    if (made_by_sbk)
        session->host->cleaned("tables", 1, 0);
    return SBK_OK;
}

static sbk_status drop_if_empty(sbk_session *session)
{
    bool made_by_sbk;
    sbk_status status = find_table(session, &made_by_sbk);
    if (status == SBK_OK)
        status = sbk_sql_run(session, NULL, "SELECT 1 FROM %s LIMIT 1",
                             sbk_sql_of(session)->rows.quoted);
    if (status == SBK_MISSING)
        return drop_if_unshared(session);
    return status == SBK_OK ? SBK_MISSING : status;
}

/* Quicker than deleting the rows, and it needs next to no room. SBK_MISSING if the table stays. */
static sbk_status drop_with_rows(sbk_session *session)
{
    const sbk_status others = find_other_row(session);
    if (others != SBK_MISSING)
        return others == SBK_OK ? SBK_MISSING : others;
    const sbk_key end = sbk_key_end(&session->store->first_key);
    row_walk walk = start_walk(session);
    if (examine_rows(&walk, &end) == SBK_FAILED)
        return SBK_FAILED;
    const sbk_status status =
        walk.others > 0 ? SBK_MISSING : sbk_sql_exclusively(session, drop_if_unshared);
    if (status == SBK_OK)
        sbk_session_removed(session, walk.ours);
    /* The server refuses to drop a table that a view needs, or that belongs to another user. */
    return status == SBK_FAILED && !session->lost ? SBK_MISSING : status;
}

static sbk_status remove_from_table(sbk_session *session, bool made_by_sbk,
                                    sbk_sql_dependents *users)
{
    const bool may_drop = made_by_sbk && users->names.size == 0;
    sbk_status status = may_drop ? drop_with_rows(session) : SBK_MISSING;
    if (status != SBK_MISSING)
        return status;
    if (delete_rows(session, users, false) == SBK_FAILED)
        return SBK_FAILED;
    const bool emptied = made_by_sbk && session->store->left == 0;
    if (emptied && may_drop) {
        /* Of runs that end together, the last to give up its seat finds itself alone. */
        sbk_store_release(session->store);
        status = sbk_sql_exclusively(session, drop_if_empty);
    } else if (emptied) {
        session->host->finding("data-kept", "%s: the table %s is left, because of %s",
                               session->store->name, sbk_sql_of(session)->rows.quoted,
                               sbk_buffer_text(&users->names));
    }
    return status;
}

sbk_status sbk_sql_remove_keys(sbk_session *session)
{
    if (session->store->job->dataset &&
        sbk_sql_exclusively(session, sbk_sql_forget_dataset) == SBK_FAILED)
        return SBK_FAILED;
    bool made_by_sbk;
    sbk_status status = find_table(session, &made_by_sbk);
    if (status != SBK_OK)
        return status == SBK_MISSING ? sbk_sql_exclusively(session, drop_if_empty) : status;
    /* A table without SBK's columns has none of its rows. */
    if (check_columns(session) == SBK_FAILED)
        return strcmp(session->cause, "foreign") == 0 ? SBK_OK : SBK_FAILED;
    sbk_sql_dependents users;
    status = sbk_sql_find_dependents(session, made_by_sbk, &users);
    if (status != SBK_FAILED)
        status = remove_from_table(session, made_by_sbk, &users);
    sbk_sql_dependents_free(&users);
    /* A step that may be run again must not count the table twice. */
    if (status == SBK_MISSING || (status == SBK_FAILED && !session->lost && !session->transient))
        session->host->cleaned("tables", 0, 1);
    return status;
}
