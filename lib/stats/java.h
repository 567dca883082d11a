/* A row in Java SBK's terms, for the outputs that its users' scripts and dashboards read. */
#ifndef SBK_JAVA_H
#define SBK_JAVA_H

#include "stats/results.h"

typedef struct sbk_java_row {
    const char *action; /* "Writing", "Write_Reading", ... */
    /* The period's gauges; requests and pending are 0 without -wq and -rq. */
    sbk_gauges gauges[SBK_DIRECTIONS];
    uint64_t unread, unread_bytes; /* "write read request pending" */
    uint64_t slc1, slc2;
    sbk_quantile quantiles[SBK_MAX_PERCENTILES]; /* of settings->percentiles */
} sbk_java_row;

void sbk_java_describe(sbk_java_row *java, const sbk_results *results, const sbk_period *period,
                       const sbk_row *row);
/* Appends the SystemLogger line, printable and without a newline. */
void sbk_java_line(sbk_buffer *out, const sbk_results *results, const sbk_period *period,
                   const sbk_row *row);
/* Appends a CSV line, or the header, with its newline. */
void sbk_java_csv_header(sbk_buffer *out, const sbk_settings *settings);
void sbk_java_csv(sbk_buffer *out, uint64_t id, const sbk_results *results,
                  const sbk_period *period, const sbk_row *row);

#endif
