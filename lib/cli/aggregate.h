/* The options of sbk-aggregate, which sbk and sbm route to it. */
#ifndef SBK_CLI_AGGREGATE_H
#define SBK_CLI_AGGREGATE_H

#include <stdbool.h>

#include <sbk/option.h>

#define SBK_AGGREGATE_PORT "9717"

typedef struct sbk_aggregate_options {
    sbk_tristate reduce;
    const char *listen, *connect, *keyfile, *expect_class;
    int expect_action;
    uint64_t clients, max_clients;
    uint64_t lag_ns, lost_ns, wait_ns, connect_ns;
    bool tee;
    const char *until_steady;
    uint64_t until_steady_ns;
    uint64_t rank, ranks;
    uint64_t control_fd, child_control_fd;
    sbk_texts child_jobs;
} sbk_aggregate_options;

extern const sbk_option sbk_aggregate_option_table[];

/* Whether its inputs are sbk-run processes that it conducts. */
bool sbk_aggregate_has_children(const sbk_aggregate_options *options);
/* Java SBK's name for -expect-action, such as "Writing", or NULL if any will do. */
const char *sbk_aggregate_action(const sbk_aggregate_options *options);

#endif
