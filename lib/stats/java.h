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

void sbk_java_describe(sbk_java_row *java, const sbk_results *results, const sbk_row *row);
/* Appends the SystemLogger line of a row or an overall one, printable and without a newline. */
void sbk_java_line(sbk_buffer *out, const sbk_results *results, const sbk_period *period,
                   const sbk_row *row, bool is_overall);

/* A latency in the unit of -time, with the decimals that keep its nanoseconds. */
sbk_shown sbk_java_latency(const sbk_settings *settings, uint64_t ns);
sbk_shown sbk_java_mean(const sbk_settings *settings, double ns);
/* The local time at which a period ended, in a format of strftime. */
sbk_shown sbk_java_date(const sbk_results *results, const sbk_period *period, const char *format);

#endif
