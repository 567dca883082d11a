/*
 * Samples the node's host for the stream, finds what held the slowest operations, and raises the
 * findings that rest on the host's counters. It has no thread: the collector and the main thread
 * call it, and no worker does once the load has begun.
 */
#ifndef SBK_SAMPLER_H
#define SBK_SAMPLER_H

#include "sbk-run/run.h"

/* For each worker to call in its own thread, before the start. */
void sbk_sampler_watch_worker(uint32_t number, uint32_t count);
/* Finds the counters, and notes the facts of the open target's device. It may wait for that. */
void sbk_sampler_open(const sbk_run *run);
/* Takes the first reading, just before the start. Does nothing unless it is open. */
void sbk_sampler_start(void);
/* Shows that the process is running. It is due every SBK_PULSE_NS until the load ends. */
void sbk_sampler_pulse(void);
/* Puts the sample for a tick in the journal. */
void sbk_sampler_tick(uint64_t time_ns, const sbk_counts *tally);
/* Raises the findings. Returns whether they explain why the workers had so little CPU time. */
bool sbk_sampler_end_load(const sbk_counts *tally);
/* Takes the last sample, once the workers have flushed their writes and before any clean-up. */
void sbk_sampler_stop(void);

#endif
