#include "stats/steady.h"

#include <math.h>

#include "base/memory.h"

/* Rings, indexed by the number of the sample. */
typedef struct sbk_steady_history {
    bool active;
    double values[SBK_MAX_BANDS][SBK_MAX_SAMPLES];
} history;

/* Each is within the band around the mean, and the fitted line moves by at most half of it. */
static bool is_level(const double *ring, uint64_t taken, size_t count, double band)
{
    double mean = 0, furthest = 0, covariance = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += ring[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        const double x = (double)i - (double)(count - 1) / 2;
        const double y = ring[(taken + i) % count] - mean;
        furthest = fmax(furthest, fabs(y));
        covariance += x * y;
        variance += x * x;
    }
    const double drift = fabs(covariance / variance) * (double)(count - 1);
    return mean > 0 && furthest <= band * mean && drift <= band * mean / 2;
}

/* A time of 0 is below what the clock can tell, and is as level as any other. */
static double value_of(const sbk_bands *bands, const sbk_metric *metric, const sbk_row *row)
{
    sbk_row sample = *row;
    sample.span_ns = sbk_bands_sample_ns(bands);
    const double value = sbk_metric_value(metric, &sample);
    return sbk_metric_is_time(metric) && row->done.totals.records > 0 ? fmax(value, 1) : value;
}

/* Syncs may be rarer than samples, so they are judged only where a band names them. */
static bool is_judged(const sbk_metric *metric, const sbk_row *row)
{
    return sbk_metric_applies(metric, row) &&
           (row->role != SBK_ROLE_SYNC || sbk_metric_names(metric, row));
}

bool sbk_steady_take(sbk_steady *steady, const sbk_bands *bands, const sbk_rows *rows)
{
    const size_t count = sbk_bands_sample_count(bands), at = (size_t)(steady->taken++ % count);
    bool level = steady->taken >= count;
    steady->histories =
        sbk_grow(steady->histories, &steady->capacity, rows->count, sizeof(history));
    for (size_t b = 0; b < bands->count; b++) {
        const sbk_band *band = &bands->items[b];
        bool any = false;
        for (size_t i = 0; i < rows->count; i++) {
            history *past = &steady->histories[i];
            past->active |= rows->items[i]->done.totals.records > 0;
            if (!past->active || !is_judged(&band->metric, rows->items[i]))
                continue;
            any = true;
            past->values[b][at] = value_of(bands, &band->metric, rows->items[i]);
            level = level && is_level(past->values[b], steady->taken, count, band->width);
        }
        level = level && any;
    }
    return level;
}

void sbk_steady_free(sbk_steady *steady)
{
    free(steady->histories);
    *steady = (sbk_steady){0};
}
