/* The PostgreSQL driver's own parts. */
#ifndef SBK_POSTGRESQL_H
#define SBK_POSTGRESQL_H

#include <libpq-fe.h>

#include "common/pipeline.h"
#include "common/sql-locks.h"

typedef struct pg_store {
    sbk_sql_store sql;
    const char **keywords, **values; /* for libpq; they point into `parameters` */
    sbk_pairs parameters;
} pg_store;

typedef struct pg_session {
    sbk_pipeline pipeline;
    PGconn *connection;
    PGresult *result;       /* of the oldest statement, until its reply is complete */
    sbk_sql_reply *reply;   /* takes the rows of the untimed statement in flight; may be NULL */
    bool pipelined;         /* libpq is in pipeline mode */
    bool *followed_by_sync; /* by request slot */
    bool *awaiting_sync;    /* the entry of the newest request, if no Sync has followed it */
} pg_session;

/* session.c */
extern const sbk_backend pg_backend;
sbk_status pg_run(sbk_session *session, const char *sql, sbk_sql_reply *reply);

/* dialect.c */
extern const sbk_dialect pg_dialect;
sbk_status pg_give_facts(sbk_session *session);

#endif
