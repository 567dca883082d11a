/* The MySQL driver's own parts. */
#ifndef SBK_MYSQL_DRIVER_H
#define SBK_MYSQL_DRIVER_H

#include <mysql.h>

#include "common/sql.h"
#include "common/url.h"

typedef struct my_store {
    sbk_sql_store sql; /* its settings include the URL's */
    sbk_url url;
} my_store;

/* settings.c. Sets *wants_tls if any of them asks for it. */
int my_apply_settings(MYSQL *connection, const sbk_pairs *settings, bool *wants_tls,
                      sbk_error *error);

/* session.c */
extern const sbk_backend my_backend;
sbk_status my_run(sbk_session *session, const char *sql);

#endif
