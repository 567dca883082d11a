/* What -steady asks: which figures must stay level, how closely, and for how long. */
#ifndef SBK_BANDS_H
#define SBK_BANDS_H

#include <stddef.h>

#include "base/buffer.h"
#include "stats/metric.h"

#define SBK_MAX_BANDS 8

typedef struct sbk_band {
    sbk_metric metric;
    double width; /* how far a sample may lie from the mean, as a fraction of it */
} sbk_band;

/* A zeroed one asks for nothing. */
typedef struct sbk_bands {
    sbk_band items[SBK_MAX_BANDS];
    size_t count;
    uint64_t stretch_ns;
} sbk_bands;

/* Takes "rate=10,p99=30", or "10" for rate and p99 alike. */
int sbk_bands_parse(sbk_bands *bands, const char *text, uint64_t stretch_ns, sbk_error *error);
/* Appends "rate within 10%, p99 within 30%". */
void sbk_bands_show(sbk_buffer *out, const sbk_bands *bands);
/* How often to sample: whole seconds wherever the stretch allows, which suits reduced streams. */
uint64_t sbk_bands_sample_ns(const sbk_bands *bands);
/* How many samples make the stretch, at most SBK_MAX_SAMPLES. */
size_t sbk_bands_sample_count(const sbk_bands *bands);

#define SBK_MAX_SAMPLES 20

#endif
