/* The options of sbk-gem, which the launcher routes to it. */
#ifndef SBK_CLI_GEM_H
#define SBK_CLI_GEM_H

#include <stdbool.h>

#include <sbk/option.h>

typedef struct sbk_gem_options {
    const char *nodes, *user, *password, *known_hosts, *rsh;
    uint64_t port;
    sbk_texts identities;
    bool check_host_keys;
    uint64_t login_ns, heartbeat_ns;
    const char *remote_dir, *remote_path, *local_home;
    bool full_copy, prune, copy, repair, remove_after;
    bool reduce;
} sbk_gem_options;

extern const sbk_option sbk_gem_option_table[];

#endif
