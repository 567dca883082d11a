/* The MySQL driver's own parts. */
#ifndef SBK_MYSQL_DRIVER_H
#define SBK_MYSQL_DRIVER_H

#include <mysql.h>

#include "base/buffer.h"
#include "common/sql-locks.h"
#include "common/url.h"

typedef struct my_store {
    sbk_sql_store sql; /* its settings include the URL's */
    sbk_url url;
} my_store;

/* A row that the open transaction has added, by which to tell whether it was committed. */
typedef struct my_witness {
    sbk_key key; /* of size 0 if there is none */
    size_t size;
    char start[SBK_MARK_BYTES]; /* of its value */
} my_witness;

typedef struct my_session {
    sbk_session session;
    my_witness witness; /* outlives the connection */
    MYSQL *connection;
    MYSQL_STMT *upsert, *select;
    sbk_buffer value; /* where a read lands */
} my_session;

/* settings.c. Sets *wants_tls if any of them asks for it. */
int my_apply_settings(MYSQL *connection, const sbk_pairs *settings, bool *wants_tls,
                      sbk_error *error);

/* session.c */
extern const sbk_backend my_backend;
sbk_status my_run(sbk_session *session, const char *sql, sbk_sql_reply *reply);

/* dialect.c */
extern const sbk_dialect my_dialect;
sbk_status my_give_facts(sbk_session *session);

#endif
