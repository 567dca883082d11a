/* The readings of a Host frame: by how much the counters of a node's machine have grown. */
#ifndef SBK_READINGS_H
#define SBK_READINGS_H

#include "stream/wire.h"

/* What a counter belongs to. The nodes of one machine may share all but their process. */
typedef enum sbk_scope {
    SBK_SCOPE_PROCESS,
    SBK_SCOPE_MACHINE,
    SBK_SCOPE_CGROUP,
    SBK_SCOPE_NETWORK,
    SBK_SCOPE_DEVICE,
    SBK_SCOPES
} sbk_scope;

/* These numbers are part of the format. Times are in nanoseconds. */
typedef enum sbk_host_counter {
    SBK_HOST_LATE,
    SBK_HOST_CLIENT_CPU,
    SBK_HOST_RUN_QUEUE, /* the mean of the workers */
    SBK_HOST_CPU_BUSY,
    SBK_HOST_CPU_IDLE,
    SBK_HOST_CPU_STEAL,
    SBK_HOST_THROTTLED,
    SBK_HOST_RECEIVED_BYTES,
    SBK_HOST_SENT_BYTES,
    SBK_HOST_RETRANSMITS,
    SBK_HOST_READS,
    SBK_HOST_READ_BYTES,
    SBK_HOST_READ_TIME,
    SBK_HOST_WRITES,
    SBK_HOST_WRITE_BYTES,
    SBK_HOST_WRITE_TIME,
    SBK_HOST_DEVICE_BUSY,
    SBK_HOST_DISCARDS,
    SBK_HOST_DISCARD_TIME,
    SBK_HOST_FLUSHES,
    SBK_HOST_FLUSH_TIME,
    SBK_HOST_COUNTERS
} sbk_host_counter;

/* A zeroed one has no counters. One that is absent is 0. */
typedef struct sbk_amounts {
    uint32_t present; /* a bit for each counter */
    uint64_t of[SBK_HOST_COUNTERS];
} sbk_amounts;

static inline bool sbk_amounts_has(const sbk_amounts *amounts, sbk_host_counter counter)
{
    return amounts->present >> counter & 1;
}

static inline void sbk_amounts_set(sbk_amounts *amounts, sbk_host_counter counter, uint64_t value)
{
    amounts->present |= 1U << counter;
    amounts->of[counter] = value;
}

void sbk_amounts_add(sbk_amounts *sum, const sbk_amounts *more);

typedef struct sbk_reading {
    uint64_t scope; /* sbk_scope, or a later version's addition to it */
    char name[32];  /* tells it from others of its scope on the machine */
    sbk_amounts amounts;
} sbk_reading;

void sbk_put_reading(sbk_buffer *out, const sbk_reading *reading);
/* Takes the next one. Returns false at the end, or with readings->bad set if it is malformed. */
bool sbk_get_reading(sbk_cursor *readings, sbk_reading *reading);

#endif
