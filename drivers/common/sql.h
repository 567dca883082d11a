/* What the SQL drivers share: options, statements, the table's life and grouped commits. */
#ifndef SBK_COMMON_SQL_H
#define SBK_COMMON_SQL_H

#include <stdatomic.h>

#include "base/buffer.h"
#include "base/pairs.h"
#include "common/store.h"

/* The first two columns of a row. One that is absent or NULL has no data. */
typedef struct sbk_sql_row {
    struct {
        const char *data;
        size_t size;
    } columns[2];
} sbk_sql_row;

/* Takes what an untimed statement returns. */
typedef struct sbk_sql_reply {
    void (*visit)(void *context, const sbk_sql_row *row); /* may be NULL */
    void *context;
    uint64_t changed; /* rows */
} sbk_sql_reply;

typedef enum sbk_lock_action {
    SBK_LOCK_TAKE, /* SBK_OK, or SBK_MISSING if someone else has the lock */
    SBK_LOCK_TEST, /* SBK_OK if it is free, or SBK_MISSING */
    SBK_LOCK_GIVE_BACK
} sbk_lock_action;

/* A table with SBK's two columns. */
typedef struct sbk_sql_table {
    const char *name;
    char *quoted;
    char *hex; /* the name's bytes, which need no escape in this form */
    uint32_t hash;
    char mark[32]; /* in the comment of a table that SBK made; a renamed copy's does not match */
} sbk_sql_table;

typedef struct sbk_dialect {
    char quote;                         /* around a name */
    size_t max_name;                    /* in bytes */
    bool ignores_case;                  /* in the names of tables */
    const char *before_hex, *after_hex; /* around the digits of a binary value */
    const char *key_parameter, *data_parameter;
    const char *on_duplicate; /* makes an INSERT replace the data */
    const char *commit, *rollback;
    /* Runs a statement: SBK_OK if it returns a row, SBK_MISSING if not. `reply` may be NULL. */
    sbk_status (*run)(sbk_session *session, const char *sql, sbk_sql_reply *reply);
    /* Creates the table, with its mark in a comment, all at once. */
    sbk_status (*create)(sbk_session *session, const sbk_sql_table *table);
    /* Gives text that holds the table's comment, to be freed; SBK_MISSING if there is no table. */
    sbk_status (*describe)(sbk_session *session, const sbk_sql_table *table, char **text);
    /*
     * Returns a row for each foreign key and view on the table of rows, and each further column: a
     * phrase that names it, and a condition that holds for the rows that it needs, or nothing. In
     * a table that the user made, a column with a default is filled by SBK's writes, and left out.
     */
    sbk_status (*list_dependents)(sbk_session *session, bool made_by_sbk, sbk_sql_reply *reply);
    /* Removes the table of rows, if it is there, in place of DROP TABLE. May be NULL. */
    sbk_step *drop;
    /* Locks that end with the run, named by two numbers below 2^31. It never waits. */
    sbk_status (*lock)(sbk_session *session, sbk_lock_action action, uint32_t space,
                       uint32_t number);
    /*
     * After a commit whose answer was lost, on a new connection: SBK_OK if it took place,
     * SBK_MISSING if not, and anything else if there is no telling. May be NULL.
     */
    sbk_step *find_commit;
} sbk_dialect;

/* Starts the store of an SQL driver. */
typedef struct sbk_sql_store {
    sbk_store store;
    const char *url, *table, *user, *password, *settings_text; /* the options */
    const sbk_dialect *dialect;
    sbk_pairs settings;
    sbk_sql_table rows, descriptions;
    char *upsert, *select;       /* to be prepared; their parameters are the key and the data */
    bool opened;                 /* the table of rows is known to be there */
    _Atomic uint64_t locks_held; /* belongs to sql-locks.c */
} sbk_sql_store;

static inline sbk_sql_store *sbk_sql_of(const sbk_session *session)
{
    return (sbk_sql_store *)session->store;
}

#define SBK_SQL_AT(field) offsetof(sbk_sql_store, field)
#define SBK_SQL_JDBC_ONLY "For Java SBK's JDBC layer; accepted, with no effect."

/* clang-format off */
#define SBK_SQL_OPTIONS(settings_help)                                                             \
    {"table", SBK_TEXT, SBK_SQL_AT(table), "NAME", "test", "The table, taken letter for letter."}, \
    {"settings", SBK_TEXT, SBK_SQL_AT(settings_text), "NAME=VALUE,...", NULL, settings_help,       \
     .flags = SBK_OPT_SETTINGS | SBK_OPT_LIST},                                                    \
    {"driver", SBK_IGNORED, 0, "CLASS", NULL, SBK_SQL_JDBC_ONLY},                                  \
    {"createdb", SBK_IGNORED, 0, "BOOL", NULL, SBK_SQL_JDBC_ONLY}

#define SBK_SQL_LOGIN_OPTIONS                                                                      \
    {"user", SBK_TEXT, SBK_SQL_AT(user), "NAME", NULL, "Who logs in, whatever the URL says."},     \
    {"password", SBK_TEXT, SBK_SQL_AT(password), "PASSWORD", NULL, "That user's password.",        \
     .flags = SBK_OPT_SECRET}
/* clang-format on */

/* As sbk_store_configure. Even a failure leaves work for sbk_sql_close. */
int sbk_sql_configure(sbk_sql_store *sql, const sbk_backend *backend, const sbk_dialect *dialect,
                      const sbk_job *job, sbk_capabilities *can, char *name, sbk_error *error);

/* Whether this connection's writes wait for a commit. */
static inline bool sbk_sql_groups_writes(const sbk_session *session)
{
    return session->writes && session->store->job->sync_every > 0;
}

/* Fails a write that the server accepted without storing it. */
sbk_status sbk_sql_stored_nothing(sbk_session *session);

/* Runs an untimed statement, as the dialect's `run` does. */
SBK_PRINTF(3, 4)
sbk_status sbk_sql_run(sbk_session *session, sbk_sql_reply *reply, const char *format, ...);
/* The same, giving the last column of the last row as text to be freed, if it returns SBK_OK. */
SBK_PRINTF(3, 4)
sbk_status sbk_sql_ask(sbk_session *session, char **answer, const char *format, ...);
/* Gives the fact "acknowledged", and frees `reached`, which sbk_sql_ask left with `status`. */
sbk_status sbk_sql_acknowledged(sbk_session *session, sbk_status status, char *reached);
/* Writes two digits for each byte, and a NUL. */
void sbk_sql_hex(char *into, const void *data, size_t size);

/* SBK_MISSING if there is no such table. */
sbk_status sbk_sql_find_table(sbk_session *session, const sbk_sql_table *table, bool *made_by_sbk);
/* Takes a failure that will not pass, such as a lack of rights, for SBK_MISSING. */
sbk_status sbk_sql_unless_refused(const sbk_session *session, sbk_status status);

/* sql-dependents.c */
typedef struct sbk_sql_dependents {
    sbk_buffer names;  /* for messages; empty if there are none */
    sbk_buffer spared; /* ends a WHERE clause, so that it matches no row that they need */
} sbk_sql_dependents;

/* `found` is to be freed, whatever the outcome. */
sbk_status sbk_sql_find_dependents(sbk_session *session, bool made_by_sbk,
                                   sbk_sql_dependents *found);
void sbk_sql_dependents_free(sbk_sql_dependents *found);

/* sql-description.c. These two are for sbk_sql_exclusively, or a step that it runs. */
sbk_status sbk_sql_forget_dataset(sbk_session *session);
sbk_status sbk_sql_forget_table(sbk_session *session); /* all its data sets */

/* For sbk_backend. */
sbk_status sbk_sql_probe(sbk_session *session, uint64_t *size);
sbk_status sbk_sql_load_description(sbk_session *session, char *text);       /* sql-description.c */
sbk_status sbk_sql_save_description(sbk_session *session, const char *text); /* sql-description.c */
sbk_status sbk_sql_list(sbk_session *session);                               /* sql-table.c */
sbk_status sbk_sql_commit(sbk_session *session);
sbk_status sbk_sql_prepare(sbk_session *session);     /* sql-table.c */
sbk_status sbk_sql_remove_keys(sbk_session *session); /* sql-table.c */

#define SBK_SQL_STEPS                                                                              \
    .prepare = sbk_sql_prepare, .remove_keys = sbk_sql_remove_keys, .things = "rows",              \
    .probe = sbk_sql_probe, .list = sbk_sql_list, .load_description = sbk_sql_load_description,    \
    .save_description = sbk_sql_save_description, .find_partitions = sbk_sql_find_partitions,      \
    .release = sbk_sql_release, .shows_use = true

/* The hooks of sbk_driver. */
int sbk_sql_open(void *store, sbk_target *target, sbk_error *error);
/* This may still use a connection, so the driver frees its own parts afterwards. */
int sbk_sql_close(void *store, sbk_error *error);

#endif
