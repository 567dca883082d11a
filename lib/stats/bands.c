#include "stats/bands.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

static int add_band(sbk_bands *bands, const char *figure, const char *width, sbk_error *error)
{
    double percent;
    if (bands->count == SBK_MAX_BANDS)
        return sbk_fail(error, "at most %d figures can be given", SBK_MAX_BANDS);
    sbk_band *band = &bands->items[bands->count++];
    if (sbk_metric_parse(&band->metric, figure, error) != 0 ||
        band->metric.figure > SBK_FIGURE_MB_RATE)
        return sbk_fail(error,
                        "'%s' is not rate, MB/s, median, p99 or another percentile, min, mean or "
                        "max",
                        figure);
    if (!(sbk_parse_number(width, &percent) || sbk_parse_percent(width, &percent)) ||
        percent <= 0 || percent > 100)
        return sbk_fail(error, "'%s' is not a percentage above 0 and at most 100", width);
    band->width = percent / 100;
    return 0;
}

static int add_item(sbk_bands *bands, char *item, sbk_error *error)
{
    char *width = strchr(item, '=');
    if (!width)
        return sbk_fail(error, "'%s' is not FIGURE=PERCENT, as in rate=10,p99=30", item);
    *width++ = '\0';
    return add_band(bands, sbk_text_trim(item), sbk_text_trim(width), error);
}

int sbk_bands_parse(sbk_bands *bands, const char *text, uint64_t stretch_ns, sbk_error *error)
{
    *bands = (sbk_bands){.stretch_ns = stretch_ns};
    if (!strpbrk(text, "=,"))
        return add_band(bands, "rate", text, error) ? -1 : add_band(bands, "p99", text, error);
    char *copy = sbk_strdup(text), *rest = copy;
    int result = sbk_fail(error, "the list is empty");
    for (char *item; (item = sbk_text_next_item(&rest, ","));)
        if ((result = add_item(bands, item, error)) != 0)
            break;
    free(copy);
    return result;
}

void sbk_bands_show(sbk_buffer *out, const sbk_bands *bands)
{
    for (size_t i = 0; i < bands->count; i++) {
        const sbk_metric *metric = &bands->items[i].metric;
        sbk_buffer_printf(out, "%s%s%s%s within %g%%", i ? ", " : "", metric->op,
                          *metric->op ? "." : "", sbk_metric_name(metric).text,
                          bands->items[i].width * 100);
    }
}

uint64_t sbk_bands_sample_ns(const sbk_bands *bands)
{
    if (bands->stretch_ns < 3 * SBK_SECOND)
        return (bands->stretch_ns + 4) / 5;
    return SBK_MAX(bands->stretch_ns / (10 * SBK_SECOND), 1) * SBK_SECOND;
}

size_t sbk_bands_sample_count(const sbk_bands *bands)
{
    const uint64_t sample_ns = sbk_bands_sample_ns(bands);
    return (size_t)((bands->stretch_ns + sample_ns - 1) / sample_ns);
}
