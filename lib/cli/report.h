/* The options of sbk-perl, which the launcher routes to it. More are in publish.h. */
#ifndef SBK_CLI_REPORT_H
#define SBK_CLI_REPORT_H

#include <stdbool.h>

#include <sbk/option.h>

enum {
    SBK_TIME_MS,
    SBK_TIME_MCS,
    SBK_TIME_NS
};

typedef struct sbk_report_options {
    uint64_t interval_ns;
    const char *percentiles, *by;
    bool exact;
    int time_unit;
    const char *min_latency, *max_latency;
    bool write_requests, read_requests;
    const char *out;
    bool csv, json, quiet;
    const char *csv_file, *json_file;
    sbk_texts assertions;
    const char *steady;
    uint64_t steady_ns, stop_fd;
} sbk_report_options;

extern const sbk_option sbk_report_option_table[];

#endif
