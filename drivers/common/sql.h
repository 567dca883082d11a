/* What the SQL drivers share: options, statements, the table's life and grouped commits. */
#ifndef SBK_COMMON_SQL_H
#define SBK_COMMON_SQL_H

#include "base/pairs.h"
#include "common/store.h"

typedef struct sbk_dialect {
    char quote;      /* around a name */
    size_t max_name; /* in bytes */
    const char *key_type, *data_type;
    const char *key_parameter, *data_parameter;
    const char *on_duplicate; /* makes an INSERT replace the data */
    bool limits_delete;       /* DELETE takes a LIMIT */
    const char *commit, *rollback;
    /* Runs a statement: SBK_OK if it returns a row, SBK_MISSING if not. */
    sbk_status (*run)(sbk_session *session, const char *sql);
} sbk_dialect;

/* Starts the store of an SQL driver. */
typedef struct sbk_sql_store {
    sbk_store store;
    const char *url, *table, *user, *password, *settings_text; /* the options */
    const sbk_dialect *dialect;
    sbk_pairs settings;
    char *quoted_table;
    char *upsert, *select; /* to be prepared; their parameters are the key and the data */
} sbk_sql_store;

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
                      const sbk_job *job, char *name, sbk_error *error);

/* Whether this connection's writes wait for a commit. */
static inline bool sbk_sql_groups_writes(const sbk_session *session)
{
    return session->writes && session->store->job->sync_every > 0;
}

/* Fails a write that the server accepted without storing it. */
sbk_status sbk_sql_stored_nothing(sbk_session *session);

/* For sbk_backend. */
sbk_status sbk_sql_prepare(sbk_session *session);
sbk_status sbk_sql_commit(sbk_session *session);
sbk_status sbk_sql_remove_keys(sbk_session *session);

/* The hooks of sbk_driver. */
int sbk_sql_open(void *store, sbk_target *target, sbk_error *error);
int sbk_sql_close(void *store, sbk_error *error);

#endif
