/* A run as the lines that the page reads; lib/web/page/types.js describes them. */
#ifndef SBK_PUBLISH_RECORDS_H
#define SBK_PUBLISH_RECORDS_H

#include <jansson.h>

#include "stats/results.h"

/* The first record, for the caller to add to and release. */
json_t *records_head(const sbk_results *results);
/* Appends a record and releases it. */
void records_put(sbk_buffer *out, json_t *record);
void records_put_window(sbk_buffer *out, const sbk_results *results);
/* The HostFigures of a window. */
json_t *records_hosts(const sbk_host_rows *hosts);
/* The totals and the end. The output must want the breakdown. */
void records_put_ending(sbk_buffer *out, const sbk_results *results);

#endif
