/* A set of metrics that is kept up to date, and its text in Prometheus's exposition format. */
#ifndef SBK_PUBLISH_EXPOSITION_H
#define SBK_PUBLISH_EXPOSITION_H

#include "base/buffer.h"
#include "histogram/histogram.h"

/* A zeroed one is empty. */
typedef struct exposition {
    struct family *families;
    size_t count, capacity;
    bool gauges_held; /* they keep their values, whatever is noted */
} exposition;

/* Appends name="value" to a list of labels, unless the value is NULL. */
void exposition_label(sbk_buffer *labels, const char *name, const char *value);

/* Adds to a counter if the name ends with _total, and otherwise sets a gauge. */
void exposition_note(exposition *metrics, const char *name, const char *labels, double value);
/* Adds nanoseconds to a histogram of seconds, whose bounds are the same everywhere. */
void exposition_observe(exposition *metrics, const char *name, const char *labels,
                        const sbk_histogram *times);

void exposition_print(const exposition *metrics, sbk_buffer *out);
/* Leaves an empty set. */
void exposition_free(exposition *metrics);

#endif
