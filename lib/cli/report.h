/* The options of sbk-perl, which the launcher routes to it. More are in publish.h. */
#ifndef SBK_CLI_REPORT_H
#define SBK_CLI_REPORT_H

#include <stdbool.h>

#include <sbk/option.h>

/* Every program that writes files has the option -replace. */
#define SBK_REPLACE_HELP "Replace the files to be written even if they hold anything but a report."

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
    const char *csv_file, *json_file, *board_name;
    bool replace, locked;
    sbk_texts assertions;
    const char *steady, *span;
    uint64_t steady_ns, stop_fd;
} sbk_report_options;

extern const sbk_option sbk_report_option_table[];

#endif
