/*
 * The counters of the machine, of the cgroup that limits this process, and of its network
 * namespace. `root` stands before every path: it is empty, or a directory of made-up files.
 */
#ifndef SBK_SAMPLER_SYSTEM_H
#define SBK_SAMPLER_SYSTEM_H

#include "stream/readings.h"

typedef struct sbk_system {
    uint64_t machine;  /* the same for all processes and containers under one kernel */
    double quota_cpus; /* the tightest quota of CPU time, or 0 */
    int stat_fd, cgroup_fd, snmp_fd, snmp6_fd, netstat_fd, io_fd;
    sbk_reading cgroup, network; /* with names but no amounts */
} sbk_system;

/* The files stay open for the life of the process. */
void sbk_system_open(sbk_system *system, const char *root, const char *host_name);
/* Each gives the counters as they stand, without those that the system lacks. */
sbk_reading sbk_system_machine(const sbk_system *system);
sbk_reading sbk_system_cgroup(const sbk_system *system);
sbk_reading sbk_system_network(const sbk_system *system);
/* The bytes that block devices have read for this process, or UINT64_MAX if that is not known. */
uint64_t sbk_system_fetched_bytes(const sbk_system *system);

#endif
