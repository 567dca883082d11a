/* What a report is asked to hold: sbk-perl's options, checked and parsed. */
#ifndef SBK_SETTINGS_H
#define SBK_SETTINGS_H

#include "base/pairs.h"
#include "base/units.h"
#include "cli/report.h"
#include "stats/goals.h"
#include "stats/span.h"

#define SBK_MAX_PERCENTILES 100

#define SBK_STANDARD_PERCENTILES 28

/* Java SBK's, which are the default. */
extern const uint32_t sbk_standard_percentiles[SBK_STANDARD_PERCENTILES];

typedef enum sbk_report_format {
    SBK_REPORT_TEXT,
    SBK_REPORT_SYSTEM,
    SBK_REPORT_CSV,
    SBK_REPORT_JSON
} sbk_report_format;

typedef struct sbk_settings {
    sbk_report_options options;                /* as given; a file that is turned off is NULL */
    sbk_report_format format;                  /* of stdout */
    uint32_t percentiles[SBK_MAX_PERCENTILES]; /* rising, in units of SBK_PERCENT */
    size_t percentile_count;
    bool by_endpoint, by_node, by_size;
    uint64_t unit_ns; /* of -time */
    bool bounded;
    uint64_t min_latency_ns, max_latency_ns; /* inclusive */
    sbk_span span;                           /* that -span or -steady asks for */
    sbk_goals goals;
} sbk_settings;

/*
 * Reads the pairs that sbk_report_option_table names, which must outlive the settings. A failure is
 * bad usage. Opens nothing, so a launcher can check the options before it starts a run.
 */
int sbk_settings_read(sbk_settings *settings, const sbk_pairs *options, sbk_error *error);
void sbk_settings_free(sbk_settings *settings);
/* The part of that which reads -span, -steady and -steady-seconds into a zeroed span. */
int sbk_settings_read_span(sbk_span *span, const sbk_report_options *given,
                           const sbk_pairs *options, sbk_error *error);
/* For -csvfile and -jsonfile: "-" stands for stdout and "no" for none, and both become NULL. */
void sbk_settings_resolve_file(const char **path, bool *on_stdout);
/* The option that asks for more than a summary per second can give, or NULL. */
const char *sbk_settings_need_records(const sbk_settings *settings);

#endif
