/* The options of sbk-perl's outputs for other tools: pages, metrics and histogram logs. */
#ifndef SBK_CLI_PUBLISH_H
#define SBK_CLI_PUBLISH_H

#include <stdbool.h>

#include <sbk/option.h>

typedef struct sbk_publish_options {
    const char *html, *hlog, *context, *board_name, *web_address;
    uint64_t web_port;
    bool web_open;
    double web_snapshot_minutes, web_timeout_minutes;
} sbk_publish_options;

extern const sbk_option sbk_publish_option_table[];

typedef enum sbk_publisher {
    SBK_PUBLISH_NOTHING,
    SBK_PUBLISH_WEB,
    SBK_PUBLISH_PROMETHEUS,
    SBK_PUBLISH_SYSLOG
} sbk_publisher;

/* The output that a value of -out selects, in any letter case, besides the report on stdout. */
sbk_publisher sbk_publisher_named(const char *name);
/* Whether that value is one of the names of Java SBK's SBM and SBK-GEM. */
bool sbk_publisher_is_for_cluster(const char *name);

#endif
