#include "settings.h"

#include "cli/report.h"

#define AT(field) offsetof(sweep_settings, field)

const sbk_option sweep_option_table[] = {
    {"vary", SBK_TEXTS, AT(vary), "NAME=VALUE,...", NULL,
     "Give this option of sbk, or as in backup.rate this option of one job, each value in turn. "
     "Values that hold commas are separated by semicolons instead."},
    {"repeat", SBK_COUNT, AT(repeat), "N", "1", "How often each point of the grid is run.",
     .min = 1, .max = SWEEP_MOST_RUNS},
    {"find-rate", SBK_TEXT, AT(goals), "GOALS", NULL,
     "At each point, search for the highest rate that meets these goals, written as for -assert."},
    {"min-rate", SBK_NUMBER, AT(min_rate), "N", NULL,
     "The lowest rate to try. Unless given: 1% of the first rate tried, or what the goals need for "
     "enough samples.",
     .min = 0.001, .max = 1e10},
    {"max-rate", SBK_NUMBER, AT(max_rate), "N", NULL,
     "The highest rate to try. Unless given, the search begins with a run at full speed.",
     .min = 0.001, .max = 1e10},
    {"precision", SBK_NUMBER, AT(precision_percent), "PERCENT", "3",
     "Stop when a rate that meets the goals is this close to one that does not.", .min = 0.5,
     .max = 100},
    {"dir", SBK_TEXT, AT(directory), "DIR", NULL,
     "A new or empty directory for each run's stream and JSON report. Unless given: "
     "sbk-sweep-DATE-TIME.",
     .flags = SBK_OPT_TARGET},
    {"csv", SBK_BOOL, AT(csv), NULL, NULL, "Print CSV instead of the table."},
    {"json", SBK_BOOL, AT(json), NULL, NULL, "Print JSON Lines instead of the table."},
    {"csvfile", SBK_TEXT, AT(csv_file), "FILE", NULL, "Also write CSV to this file.",
     .flags = SBK_OPT_OUTPUT},
    {"jsonfile", SBK_TEXT, AT(json_file), "FILE", NULL, "Also write JSON Lines to this file.",
     .flags = SBK_OPT_OUTPUT},
    {"html", SBK_TEXT, AT(html_file), "FILE", NULL,
     "Also write a page with the table and the curves of latency against throughput.",
     .flags = SBK_OPT_OUTPUT},
    {"replace", SBK_BOOL, AT(replace), NULL, NULL, SBK_REPLACE_HELP},
    {"dry-run", SBK_BOOL, AT(dry_run), NULL, NULL,
     "Check every point and print its command, without secrets. Nothing is run."},
    {0}};
