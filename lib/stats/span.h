/*
 * The measured span: the part of a run that its totals, and so its goals, are of. An operation
 * belongs to it if it completed from `from_ns` up to, but not at, `to_ns`.
 */
#ifndef SBK_SPAN_H
#define SBK_SPAN_H

#include "stats/bands.h"

typedef enum sbk_span_kind {
    SBK_SPAN_WHOLE,  /* all of the run after its warm-up */
    SBK_SPAN_CHOSEN, /* by -span */
    SBK_SPAN_STEADY  /* the first stretch that kept within the bands */
} sbk_span_kind;

/* A zeroed one is the whole run. */
typedef struct sbk_span {
    sbk_span_kind kind;
    uint64_t from_ns, to_ns; /* the latter is UINT64_MAX while the end is open */
    sbk_bands bands;         /* if there are any, the span is whole until they are met */
} sbk_span;

/* Takes FROM:TO, in which either end may be left out. */
int sbk_span_parse(sbk_span *span, const char *text, sbk_error *error);
/* The option that needs finer times than the whole seconds of a reduced stream, or NULL. */
const char *sbk_span_needs_records(const sbk_span *span);

/* Whether what ends at this time lies in the span. */
bool sbk_span_holds(const sbk_span *span, uint64_t end_ns);
/* The last end of a chosen span at or before a time, or 0; and the first after, or UINT64_MAX. */
uint64_t sbk_span_edge_before(const sbk_span *span, uint64_t time_ns);
uint64_t sbk_span_edge_after(const sbk_span *span, uint64_t time_ns);
/* Narrows a length of time to its part in the span. */
void sbk_span_clip(const sbk_span *span, uint64_t *start_ns, uint64_t *length_ns);

/* Whether -span or -steady had a say in it, so that outputs must name it. */
bool sbk_span_was_asked(const sbk_span *span);
/* Whether steadiness was asked for and has not come. */
bool sbk_span_is_unsteady(const sbk_span *span);
/* "whole", "chosen" or "steady" */
const char *sbk_span_name(const sbk_span *span);
/* Appends "steady, 21 s to 51 s". The span must have ended. */
void sbk_span_show(sbk_buffer *out, const sbk_span *span);

#endif
