/* How the runs that use one table keep out of each other's way. */
#ifndef SBK_COMMON_SQL_LOCKS_H
#define SBK_COMMON_SQL_LOCKS_H

#include "common/sql.h"

/* For sbk_backend. */
sbk_status sbk_sql_claim(sbk_session *session);
sbk_status sbk_sql_release(sbk_session *session);
sbk_status sbk_sql_find_partitions(sbk_session *session);

/* Runs a step while no other run creates or drops a table in this database. */
sbk_status sbk_sql_exclusively(sbk_session *session, sbk_step *step);
/* SBK_OK if no other run is using the table, and SBK_MISSING if one is. */
sbk_status sbk_sql_is_alone(sbk_session *session);

#endif
