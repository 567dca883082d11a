/* All the counters that a node reads, and by how much they have grown from one look to the next. */
#ifndef SBK_SAMPLER_PROBES_H
#define SBK_SAMPLER_PROBES_H

#include "sbk-run/sampler/devices.h"
#include "sbk-run/sampler/history.h"
#include "sbk-run/sampler/system.h"

/* Each costs a system call for every look, so a few workers stand for many. */
#define SBK_WATCHED_THREADS 16

typedef struct sbk_probes {
    sbk_system system;
    sbk_devices devices;
    struct {
        int fd;
        uint64_t queued_ns;
    } threads[SBK_WATCHED_THREADS];
    size_t thread_count;
    sbk_amounts *previous; /* by reading */
} sbk_probes;

/* Adds the calling thread to those whose wait for a CPU is read, if there is room. */
void sbk_probes_watch_thread(sbk_probes *probes);
/*
 * Appends to `readings` what has grown since the last look, with the caller's own counters of the
 * process, and returns the sum of it. Fills in the counters of `interval`. A first look finds none.
 */
sbk_amounts sbk_probes_look(sbk_probes *probes, const sbk_amounts *process, sbk_buffer *readings,
                            sbk_interval *interval);

#endif
