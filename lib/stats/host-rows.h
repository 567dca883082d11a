/* What the clients' hosts did over a period, as outputs see it. */
#ifndef SBK_HOST_ROWS_H
#define SBK_HOST_ROWS_H

#include "stream/messages.h"

/* A host, or one of its devices. */
typedef struct sbk_host_row {
    const char *name;
    uint64_t span_ns; /* the part of the period for which it was sampled */
    sbk_amounts amounts;
    struct sbk_host_row *devices; /* of a host: those under the targets, by name */
    size_t device_count;
} sbk_host_row;

typedef struct sbk_host_rows {
    sbk_host_row *items; /* by name; only those that were sampled in the period */
    size_t count;
} sbk_host_rows;

/* Some devices beside the jobs that use them: no other job does, and these use no others. */
typedef struct sbk_device_total {
    char *devices; /* "nvme0n1", or "3 devices" */
    char *jobs;    /* their names, with commas; may be empty */
    sbk_amounts seen;
    struct sbk_traffic {
        uint64_t operations, bytes;
        double mean_ns;
    } asked[SBK_DIRECTIONS];
} sbk_device_total;

typedef struct sbk_device_totals {
    sbk_device_total *items;
    size_t count;
} sbk_device_totals;

/* As in JSON: "late_ns", "read_bytes". */
const char *sbk_host_counter_name(sbk_host_counter counter);
/* The reads or the writes in a device's counters. */
struct sbk_traffic sbk_device_traffic(const sbk_amounts *seen, size_t direction);
/* A counter of CPU time as a fraction of all that the host had. */
double sbk_cpu_share(const sbk_amounts *amounts, sbk_host_counter counter);
/* The sum over hosts and their devices. */
sbk_amounts sbk_host_rows_sum(const sbk_host_rows *hosts);
/* "client", "kernel", "device", or empty. */
const char *sbk_holder_name(uint64_t holder);

#endif
