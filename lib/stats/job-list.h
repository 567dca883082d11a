/* Sums up the Run frames, job by job, whatever their order; private to lib/stats. */
#ifndef SBK_JOB_LIST_H
#define SBK_JOB_LIST_H

#include "stats/loads.h"

/* A zeroed one knows of none. */
typedef struct sbk_job_list {
    sbk_names names, clients, titles;
    struct sbk_job_entry **entries; /* by the number of the name */
    size_t entry_capacity, shown_capacity;
    size_t *client_nodes; /* by the number of the client: the most nodes that one job has on it */
    size_t client_capacity;
} sbk_job_list;

/* Takes a Run that the books and the loads have. */
void sbk_job_list_take(sbk_job_list *jobs, sbk_results *results, const sbk_loads *loads,
                       const sbk_message *message);
/* Settles results->run, once the nodes that start together are known. */
void sbk_job_list_begin(sbk_job_list *jobs, sbk_results *results);
/* Also frees what it has put in the results. */
void sbk_job_list_free(sbk_job_list *jobs, sbk_results *results);

#endif
