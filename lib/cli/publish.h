/* The options of sbk-perl's outputs for other tools: pages, metrics and histogram logs. */
#ifndef SBK_CLI_PUBLISH_H
#define SBK_CLI_PUBLISH_H

#include <stdbool.h>

#include <sbk/error.h>
#include <sbk/option.h>

#include "base/pairs.h"

typedef enum sbk_publisher {
    SBK_PUBLISH_NOTHING,
    SBK_PUBLISH_WEB,
    SBK_PUBLISH_PROMETHEUS,
    SBK_PUBLISH_SYSLOG
} sbk_publisher;

/* Where Prometheus metrics are served. */
typedef struct sbk_metrics_context {
    char address[256], path[256];
    uint16_t port; /* 0: nowhere */
    bool optional; /* the run goes on if it cannot be served */
} sbk_metrics_context;

typedef struct sbk_publish_options {
    const char *html, *hlog, *context, *web_address;
    uint64_t web_port;
    bool web_open, web_background;
    double web_snapshot_minutes, web_timeout_minutes;
    /* Set by sbk_publish_read. */
    sbk_publisher publisher;
    bool for_cluster; /* -out gave a name of Java SBK's SBM or SBK-GEM */
    sbk_metrics_context metrics;
} sbk_publish_options;

extern const sbk_option sbk_publish_option_table[];
/* Those of sbk-web itself, which fill the same structure. */
extern const sbk_option sbk_console_option_table[];

/* The output that a value of -out selects, in any letter case, besides the report on stdout. */
sbk_publisher sbk_publisher_named(const char *name);

/*
 * Reads -out and the pairs that sbk_publish_option_table names, which must outlive the result. A
 * failure is bad usage. Opens nothing, so a launcher can check them before it starts a run.
 */
int sbk_publish_read(sbk_publish_options *into, const sbk_pairs *options, sbk_error *error);

#endif
