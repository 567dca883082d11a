/*
 * Everything in the stream but records and ticks: series, counters, findings, exemplars and
 * failures. Any thread may write here; the collector sends it on. Texts lose their secrets.
 */
#ifndef SBK_JOURNAL_H
#define SBK_JOURNAL_H

#include <sbk/driver.h>

#include "stream/messages.h"

#define SBK_THIS_NODE 1

/* `secrets` must outlive the journal. */
void sbk_journal_configure(const sbk_pairs *secrets, const char *job, size_t slowest_count);

/* The number of this series, which is announced on first use. Ignores series->id. */
uint32_t sbk_journal_series(const sbk_series_frame *series);
/* Of a number that was handed out earlier. Takes no lock. */
const sbk_series_frame *sbk_journal_series_at(uint64_t id);

void sbk_journal_count(const char *name, uint64_t amount);
SBK_PRINTF(2, 3) void sbk_journal_fact(const char *name, const char *format, ...);
SBK_PRINTF(2, 3) void sbk_journal_finding(const char *code, const char *format, ...);

/* Whether another failure of this series is worth describing to sbk_journal_example. */
bool sbk_journal_wants_example(uint32_t series);
void sbk_journal_example(const sbk_exemplar_frame *exemplar);
/* Offers a candidate for the slowest, and returns the latency that the next must exceed. */
uint64_t sbk_journal_slow(const sbk_exemplar_frame *exemplar);
/* Asks `blame` what held each candidate that ended by `time_ns`, unless it was asked before. */
void sbk_journal_blame_slowest(uint64_t time_ns,
                               sbk_holder (*blame)(uint64_t end_ns, uint64_t latency_ns));
void sbk_journal_host(const sbk_host_frame *host);

/* A failure of the run, also shown on stderr. Only the first of each cause is kept. */
void sbk_journal_failure(const char *cause, const char *text);
bool sbk_journal_failed(void);

/* Sends an answer to the parent, ahead of the Run too. */
void sbk_journal_answer(sbk_frame_type type, const void *body);
/* Completes the Run with the facts and sends it; what was held back follows. */
void sbk_journal_begin(sbk_run_frame *run);
/* Collector: appends the frames that are waiting; `counters` adds what was counted since. */
void sbk_journal_take(sbk_buffer *out, bool counters);
/* Collector: appends the slowest operations and both Ends, completed with the failures. */
void sbk_journal_end(sbk_buffer *out, sbk_end_frame *end);

#endif
