/* The results as one table, which the text, the CSV and the page all show. */
#ifndef SBK_SWEEP_TABLE_H
#define SBK_SWEEP_TABLE_H

#include "results.h"

/*
 * A new table in the form of web/page.h. For people it leaves out columns that say nothing; for
 * programs it has them all, under the names of the JSON members.
 */
json_t *table_of(const json_t *rows, bool for_people);
/* Whether the percentiles of any row are response times. */
bool table_is_paced(const json_t *rows);
/* A sentence on the outcome of a search. The caller frees it. */
char *table_describe_capacity(const json_t *capacity);

#define TABLE_PACED_NOTE "In paced runs the percentiles are response times, from when work was due."

#endif
