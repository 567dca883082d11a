/* The SQLite driver's own parts. */
#ifndef SBK_LITE_H
#define SBK_LITE_H

#include <pthread.h>
#include <sqlite3.h>

#include "common/sql-locks.h"
#include "sqlite/file.h"

/* "SBK1", in the header of a file that SBK created. */
#define LITE_APPLICATION_ID 0x53424B31

/*
 * SQLite admits one writer at a time and has no queue: whoever retries at the right moment wins,
 * and the rest starve. So this process's writers line up here.
 */
typedef struct turnstile {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    uint64_t issued, serving;
} turnstile;

typedef struct lite_store {
    sbk_sql_store sql;
    const char *address; /* a file's name, or a file: URI */
    lite_file file;
    turnstile writers;
} lite_store;

typedef struct lite_session {
    sbk_session session;
    sqlite3 *database;
    sqlite3_stmt *upsert, *select;
    bool has_turn;
    uint64_t busy_since_ns;
} lite_session;

/* session.c */
extern const sbk_backend lite_backend;
sbk_status lite_run(sbk_session *session, const char *sql, sbk_sql_reply *reply);

/* dialect.c */
extern const sbk_dialect lite_dialect;
sbk_status lite_give_facts(sbk_session *session);

#endif
