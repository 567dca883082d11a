/*
 * Cuts time into windows; private to lib/stats. Records wait in slices, which end wherever a window
 * or a sample of -steady does, until a tick says that their slice is whole. The ends of -span cut
 * all three. Times count from the end of warm-up.
 */
#ifndef SBK_WINDOWS_H
#define SBK_WINDOWS_H

#include "stats/hosts.h"
#include "stats/loads.h"
#include "stats/output.h"
#include "stats/overall.h"
#include "stats/stretch.h"

typedef struct sbk_windows {
    sbk_results results;
    sbk_output *outputs;
    sbk_table table;
    sbk_loads loads;
    sbk_hosts hosts;
    sbk_overall overall;
    sbk_stretch stretch;
    struct sbk_slice *open; /* those with records, by time */
    size_t open_count, open_capacity;
    uint64_t closed_ns;            /* where the oldest open slice begins */
    uint64_t window_ns, sample_ns; /* where the current window and sample begin */
    bool window_has_records;
    uint64_t last_ns; /* the last completion */
} sbk_windows;

/* Calls one hook of every output: SBK_TELL(windows, begin, error) */
#define SBK_TELL(windows, hook, error) sbk_windows_tell(windows, offsetof(sbk_output, hook), error)
int sbk_windows_tell(const sbk_windows *windows, size_t hook_offset, sbk_error *error);

/* Points cell->share at where a completion at `time_ns` counts. Only an output can fail it. */
int sbk_windows_seek(sbk_windows *windows, sbk_cell *cell, uint64_t time_ns, sbk_error *error);
/* Closes and reports the windows that end by this time; the load's last one, a little later. */
int sbk_windows_advance(sbk_windows *windows, uint64_t time_ns, sbk_error *error);
/* Reports what is left, and fills in results.total. Writes last until `flushed_ns` at least. */
int sbk_windows_finish(sbk_windows *windows, uint64_t flushed_ns, sbk_error *error);
/* The number of values that -exact is holding for totals and open slices. */
size_t sbk_windows_distinct(const sbk_windows *windows);
void sbk_windows_free(sbk_windows *windows);

#endif
