#include "stats/settings.h"

#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/publish.h"
#include "histogram/histogram.h"
#include "options/options.h"

const uint32_t sbk_standard_percentiles[SBK_STANDARD_PERCENTILES] = {
    SBK_P(5),  SBK_P(10),    SBK_P(15),   SBK_P(20),    SBK_P(25),   SBK_P(30),    SBK_P(35),
    SBK_P(40), SBK_P(45),    SBK_P(50),   SBK_P(55),    SBK_P(60),   SBK_P(65),    SBK_P(70),
    SBK_P(75), SBK_P(80),    SBK_P(85),   SBK_P(90),    SBK_P(92.5), SBK_P(95),    SBK_P(97.5),
    SBK_P(99), SBK_P(99.25), SBK_P(99.5), SBK_P(99.75), SBK_P(99.9), SBK_P(99.95), SBK_P(99.99)};

typedef int item_reader(sbk_settings *settings, const char *item, sbk_error *error);

static int read_list(sbk_settings *settings, const char *name, const char *list, item_reader *read,
                     sbk_error *error)
{
    if (!list)
        return 0;
    char *copy = sbk_strdup(list), *rest = copy;
    int result = sbk_fail(error, "the list is empty");
    for (char *item; (item = sbk_text_next_item(&rest, ", "));)
        if ((result = read(settings, item, error)) != 0)
            break;
    free(copy);
    return result == 0 ? 0 : sbk_fail(error, "-%s: %s", name, error->text);
}

static int read_percentile(sbk_settings *settings, const char *item, sbk_error *error)
{
    uint32_t percentile, *list = settings->percentiles;
    if (!sbk_parse_percentile(item, &percentile))
        return sbk_fail(error, "'%s' is not above 0 and at most 100, with up to six decimals",
                        item);
    size_t at = 0;
    while (at < settings->percentile_count && list[at] < percentile)
        at++;
    if (at < settings->percentile_count && list[at] == percentile)
        return 0;
    if (settings->percentile_count == SBK_MAX_PERCENTILES)
        return sbk_fail(error, "at most %d can be given", SBK_MAX_PERCENTILES);
    memmove(list + at + 1, list + at, (settings->percentile_count++ - at) * sizeof *list);
    list[at] = percentile;
    return 0;
}

static int read_split(sbk_settings *settings, const char *item, sbk_error *error)
{
    if (strcasecmp(item, "endpoint") == 0)
        settings->by_endpoint = true;
    else if (strcasecmp(item, "node") == 0)
        settings->by_node = true;
    else if (strcasecmp(item, "size") == 0)
        settings->by_size = true;
    else if (strcasecmp(item, "op") != 0 && strcasecmp(item, "job") != 0)
        return sbk_fail(error, "'%s' is not endpoint, node or size", item);
    return 0;
}

static int read_bound(const sbk_settings *settings, const char *name, const char *text,
                      uint64_t *ns, sbk_error *error)
{
    if (text && !sbk_parse_duration(text, settings->unit_ns, ns))
        return sbk_fail(error, "-%s: '%s' is not a time", name, text);
    return 0;
}

static int read_bounds(sbk_settings *settings, sbk_error *error)
{
    static const uint64_t units_ns[] = {
        [SBK_TIME_MS] = SBK_MILLISECOND, [SBK_TIME_MCS] = SBK_MICROSECOND, [SBK_TIME_NS] = 1};
    const sbk_report_options *given = &settings->options;
    settings->unit_ns = units_ns[given->time_unit];
    settings->max_latency_ns = UINT64_MAX;
    if (read_bound(settings, "minlatency", given->min_latency, &settings->min_latency_ns, error) ||
        read_bound(settings, "maxlatency", given->max_latency, &settings->max_latency_ns, error))
        return -1;
    settings->bounded = settings->min_latency_ns > 0 || given->max_latency;
    if (settings->min_latency_ns > settings->max_latency_ns)
        return sbk_fail(error, "-minlatency is above -maxlatency");
    return 0;
}

int sbk_settings_read_span(sbk_span *span, const sbk_report_options *given,
                           const sbk_pairs *options, sbk_error *error)
{
    if (!given->steady && sbk_pairs_get(options, "steady-seconds"))
        return sbk_fail(error, "-steady-seconds needs -steady");
    if (given->steady && given->span)
        return sbk_fail(error, "give -steady or -span: each chooses what the totals are of");
    if (given->steady && sbk_bands_parse(&span->bands, given->steady, given->steady_ns, error) != 0)
        return sbk_fail(error, "-steady: %s", error->text);
    if (given->span && sbk_span_parse(span, given->span, error) != 0)
        return sbk_fail(error, "-span: %s", error->text);
    return 0;
}

static bool is(const char *text, const char *word)
{
    return text && strcasecmp(text, word) == 0;
}

void sbk_settings_resolve_file(const char **path, bool *on_stdout)
{
    *on_stdout |= is(*path, "-");
    if (is(*path, "-") || is(*path, "no"))
        *path = NULL;
}

static int read_format(sbk_settings *settings, sbk_error *error)
{
    sbk_report_options *given = &settings->options;
    const char *logger = given->out;
    const bool long_line = is(logger, "SystemLogger");
    if (logger && !long_line && !is(logger, "CSVLogger") &&
        sbk_publisher_named(given->out) == SBK_PUBLISH_NOTHING)
        return sbk_fail(error,
                        "-out: '%s' is not SystemLogger, CSVLogger, PrometheusLogger, WebLogger, "
                        "Sl4jLogger or syslog%s",
                        given->out, is(logger, "GrpcLogger") ? "; sbk takes that one" : "");
    given->csv |= is(logger, "CSVLogger") && !given->csv_file;
    sbk_settings_resolve_file(&given->csv_file, &given->csv);
    sbk_settings_resolve_file(&given->json_file, &given->json);
    if (given->csv + given->json + long_line > 1)
        return sbk_fail(error, "only one of -csv, -json and -out SystemLogger can have standard "
                               "output; -csvfile and -jsonfile write beside it");
    settings->format = given->csv    ? SBK_REPORT_CSV
                       : given->json ? SBK_REPORT_JSON
                       : long_line   ? SBK_REPORT_SYSTEM
                                     : SBK_REPORT_TEXT;
#ifndef HAVE_JANSSON
    if (given->json || given->json_file)
        return sbk_fail(error, "this SBK was built without JSON: it needs libjansson-dev");
#endif
    return 0;
}

static int read_goals(sbk_settings *settings, sbk_error *error)
{
    const sbk_texts *lists = &settings->options.assertions;
    for (size_t i = 0; i < lists->count; i++)
        if (sbk_goals_parse(&settings->goals, lists->items[i], error) != 0)
            return sbk_fail(error, "-assert: %s", error->text);
    return 0;
}

int sbk_settings_read(sbk_settings *settings, const sbk_pairs *options, sbk_error *error)
{
    *settings = (sbk_settings){0};
    const sbk_report_options *given = &settings->options;
    if (sbk_options_apply(sbk_report_option_table, options, &settings->options, error) ||
        read_list(settings, "percentiles", given->percentiles, read_percentile, error) ||
        read_list(settings, "by", given->by, read_split, error) || read_bounds(settings, error) ||
        sbk_settings_read_span(&settings->span, given, options, error) ||
        read_format(settings, error) || read_goals(settings, error)) {
        sbk_settings_free(settings);
        return -1;
    }
    if (!given->percentiles) {
        memcpy(settings->percentiles, sbk_standard_percentiles, sizeof sbk_standard_percentiles);
        settings->percentile_count = SBK_STANDARD_PERCENTILES;
    }
    return 0;
}

void sbk_settings_free(sbk_settings *settings)
{
    sbk_goals_free(&settings->goals);
    sbk_options_release(sbk_report_option_table, &settings->options);
}

const char *sbk_settings_need_records(const sbk_settings *settings)
{
    if (settings->options.exact)
        return "-exact";
    if (settings->by_size)
        return "-by size";
    if (settings->bounded)
        return "-minlatency or -maxlatency";
    if (settings->options.interval_ns % SBK_SECOND)
        return "a fractional -interval";
    return sbk_span_needs_records(&settings->span);
}
