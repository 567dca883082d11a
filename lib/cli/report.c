#include "cli/report.h"

#define AT(field) offsetof(sbk_report_options, field)

const sbk_option sbk_report_option_table[] = {
    {"interval", SBK_SECONDS, AT(interval_ns), "SECONDS", "5", "The length of a window.",
     .min = 0.001, .max = 1e9},
    {"percentiles", SBK_TEXT, AT(percentiles), "LIST", NULL,
     "The percentiles to report, as in 50,99,99.9. Unless given: 5 to 90 in steps of 5, and ten "
     "more up to 99.99, of which the text report shows a few.",
     .flags = SBK_OPT_LIST},
    {"exact", SBK_BOOL, AT(exact), NULL, NULL,
     "Make percentiles exact instead of within 0.1%. Memory grows with the distinct values."},
    {"by", SBK_TEXT, AT(by), "endpoint|node|size", NULL,
     "Split the rows by endpoint, node or size, or by several of them (endpoint,node).",
     .flags = SBK_OPT_LIST},
    {"time", SBK_CHOICE, AT(time_unit), "ms|mcs|ns", "ms",
     "The unit of latencies in CSV and SystemLogger lines, and of the next two options."},
    {"minlatency", SBK_TEXT, AT(min_latency), "TIME", NULL,
     "Leave shorter latencies out of the percentiles. A unit may follow, as in 50us."},
    {"maxlatency", SBK_TEXT, AT(max_latency), "TIME", NULL,
     "Leave longer latencies out of the percentiles."},
    {"wq", SBK_BOOL, AT(write_requests), NULL, NULL, "Report the writes issued and pending."},
    {"rq", SBK_BOOL, AT(read_requests), NULL, NULL, "Report the reads issued and pending."},
    {"out", SBK_TEXT, AT(out), "LOGGER", NULL,
     "SystemLogger prints Java SBK's long line. CSVLogger means -csv, unless -csvfile is given. "
     "PrometheusLogger, WebLogger and Sl4jLogger (or syslog) publish beside the report."},
    {"csv", SBK_BOOL, AT(csv), NULL, NULL, "Print CSV instead of text."},
    {"json", SBK_BOOL, AT(json), NULL, NULL, "Print JSON Lines instead of text."},
    {"csvfile", SBK_TEXT, AT(csv_file), "FILE", NULL,
     "Also write CSV to this file; - is standard output, and no means none.",
     .flags = SBK_OPT_OUTPUT},
    {"jsonfile", SBK_TEXT, AT(json_file), "FILE", NULL, "The same for JSON Lines.",
     .flags = SBK_OPT_OUTPUT},
    {"boardname", SBK_TEXT, AT(board_name), "NAME", NULL,
     "What the page and the console call this run, in place of SBK and the driver's name."},
    {"replace", SBK_BOOL, AT(replace), NULL, NULL, SBK_REPLACE_HELP},
    {"assert", SBK_TEXTS, AT(assertions), "GOALS", NULL,
     "Exit with status 3 unless the totals meet every goal, as in "
     "'p99<5ms,get.rate>10000,errors<0.1%'.",
     .flags = SBK_OPT_LIST},
    {"steady", SBK_TEXT, AT(steady), "PERCENT|BANDS", NULL,
     "Stop the run once rate and p99 stay this close to their means, with no trend, and total that "
     "stretch alone. Bands name the figures, as in rate=10,p99=30.",
     .flags = SBK_OPT_LIST},
    {"steady-seconds", SBK_SECONDS, AT(steady_ns), "SECONDS", "30",
     "For how long they must stay so.", .min = 0.01, .max = 1e6},
    {"span", SBK_TEXT, AT(span), "FROM:TO", NULL,
     "Report only this part of the run, in seconds after warm-up. Either end may be left out."},
    {"quiet", SBK_BOOL, AT(quiet), NULL, NULL,
     "Do not repeat a run's failure on standard error, since its producer prints it; sbk sets "
     "this."},
    {"locked", SBK_BOOL, AT(locked), NULL, NULL,
     "Do not lock the report files, since the caller holds their locks; sbk sets this."},
    {"stop-fd", SBK_COUNT, AT(stop_fd), "FD", NULL,
     "The descriptor to which -steady writes its Stop frame; sbk sets this.", .min = 3, .max = 1e6},
    {0}};
