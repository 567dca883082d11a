/* Turns Host frames into a row for each host; private to lib/stats. A zeroed one is ready. */
#ifndef SBK_HOSTS_H
#define SBK_HOSTS_H

#include "stats/meter.h"
#include "stats/results.h"
#include "stats/walk.h"

/* The counters of one process, machine, cgroup, network namespace or device. */
typedef struct sbk_host_part {
    size_t machine; /* by its number in `machines` */
    sbk_scope scope;
    char name[sizeof((sbk_reading *)0)->name];
    const char *host, *identity; /* of the machine, once the parts are in order */
    sbk_host_meter meter;
    sbk_names jobs; /* of a device: those whose target it is under */
} sbk_host_part;

typedef struct sbk_hosts {
    sbk_names machines, keys;
    const char **host_names; /* by machine: the first in order of those that its nodes give it */
    size_t name_capacity;
    sbk_host_part **parts, **in_order; /* by the number of the key; and as they are shown */
    size_t capacity;
    bool ordered;
    bool pending;   /* some part has samples that are not counted yet */
    uint64_t edges; /* of the samples of -steady, so far */
    sbk_host_row *rows, *device_rows;
} sbk_hosts;

/* Takes a frame of a node that has had its Run. */
void sbk_hosts_take(sbk_hosts *hosts, const sbk_books *books, const sbk_node *node,
                    const sbk_host_frame *frame);
/* Counts what was sampled before `time_ns`. Time must stop at each edge of a window or the span. */
void sbk_hosts_advance(sbk_hosts *hosts, const sbk_span *span, uint64_t time_ns);
/* Counts the rest: the last samples are taken a little after the last operation. */
void sbk_hosts_finish(sbk_hosts *hosts, const sbk_span *span);
/* After each sample of -steady; `met` says that it has completed the steady stretch. */
void sbk_hosts_close_sample(sbk_hosts *hosts, const sbk_span *span, bool met);
/* Sets period->hosts, which lasts until the next call. Describing a window also ends it. */
void sbk_hosts_describe(sbk_hosts *hosts, sbk_period *period);
void sbk_hosts_free(sbk_hosts *hosts);

#endif
