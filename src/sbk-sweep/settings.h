/* The options of sbk-sweep. */
#ifndef SBK_SWEEP_SETTINGS_H
#define SBK_SWEEP_SETTINGS_H

#include <stdbool.h>

#include <sbk/option.h>

#define SWEEP_MOST_RUNS 10000

typedef struct sweep_settings {
    sbk_texts vary;
    uint64_t repeat;
    const char *goals;
    double min_rate, max_rate, precision_percent;
    const char *directory, *csv_file, *json_file, *html_file;
    bool csv, json, replace, dry_run;
} sweep_settings;

extern const sbk_option sweep_option_table[];

#endif
