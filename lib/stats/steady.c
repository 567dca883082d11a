#include "stats/steady.h"

#include <math.h>

#include "base/memory.h"

/* Rings, indexed by the number of the sample. */
typedef struct sbk_steady_history {
    bool active;
    double records[SBK_STEADY_MAX_SAMPLES], p99[SBK_STEADY_MAX_SAMPLES];
} history;

uint64_t sbk_steady_sample_ns(const sbk_settings *settings)
{
    const uint64_t span_ns = settings->options.steady_ns;
    if (span_ns < 3 * SBK_SECOND)
        return (span_ns + 4) / 5;
    return SBK_MAX(span_ns / (10 * SBK_SECOND), 1) * SBK_SECOND;
}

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

bool sbk_steady_take(sbk_steady *steady, const sbk_settings *settings, const sbk_rows *rows)
{
    const uint64_t sample_ns = sbk_steady_sample_ns(settings);
    const size_t count = (size_t)((settings->options.steady_ns + sample_ns - 1) / sample_ns);
    const sbk_metric p99 = {.figure = SBK_FIGURE_PERCENTILE, .percentile = SBK_P(99)};
    const size_t at = (size_t)(steady->taken++ % count);
    bool any = false, all = steady->taken >= count;
    steady->histories =
        sbk_grow(steady->histories, &steady->capacity, rows->count, sizeof(history));
    for (size_t i = 0; i < rows->count; i++) {
        const sbk_row *row = rows->items[i];
        history *past = &steady->histories[i];
        past->records[at] = (double)row->done.totals.records;
        past->p99[at] = fmax(sbk_metric_value(&p99, row), 1);
        past->active |= row->done.totals.records > 0 && row->role != SBK_ROLE_SYNC;
        any |= past->active;
        if (past->active)
            all = all && is_level(past->records, steady->taken, count, settings->steady_band) &&
                  is_level(past->p99, steady->taken, count, settings->steady_band);
    }
    return any && all;
}

void sbk_steady_free(sbk_steady *steady)
{
    free(steady->histories);
    *steady = (sbk_steady){0};
}
