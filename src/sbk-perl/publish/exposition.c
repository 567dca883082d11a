#include "exposition.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

/* Six bounds to a decade, from 100 ns to 100 s. */
static const uint64_t first_bounds_ns[] = {100, 150, 200, 300, 500, 700};
#define BOUNDS (9 * SBK_COUNT_OF(first_bounds_ns) + 1)

typedef struct sample {
    char *labels;
    double value;     /* of a histogram, its sum */
    uint64_t *counts; /* of a histogram: up to each bound and above the one before, then the rest */
} sample;

typedef struct family {
    char *name;
    sample *samples;
    size_t count, capacity;
    size_t latest; /* the sample used last */
} family;

static uint64_t bound_ns(size_t index)
{
    uint64_t bound = first_bounds_ns[index % SBK_COUNT_OF(first_bounds_ns)];
    for (size_t decades = index / SBK_COUNT_OF(first_bounds_ns); decades > 0; decades--)
        bound *= 10;
    return bound;
}

void exposition_label(sbk_buffer *labels, const char *name, const char *value)
{
    if (!value)
        return;
    char *printable = sbk_strdup(value);
    sbk_text_make_printable(printable);
    sbk_buffer_printf(labels, "%s%s=\"", labels->size ? "," : "", name);
    for (const char *at = printable; *at; at++) {
        if (*at == '"' || *at == '\\')
            sbk_buffer_append_text(labels, "\\");
        sbk_buffer_append(labels, at, 1);
    }
    sbk_buffer_append_text(labels, "\"");
    free(printable);
}

static family *family_named(exposition *metrics, const char *name)
{
    for (size_t i = 0; i < metrics->count; i++)
        if (strcmp(metrics->families[i].name, name) == 0)
            return &metrics->families[i];
    metrics->families =
        sbk_grow(metrics->families, &metrics->capacity, metrics->count + 1, sizeof(family));
    metrics->families[metrics->count].name = sbk_strdup(name);
    return &metrics->families[metrics->count++];
}

/* Rows come in the same order in every window, so the search starts at the last one found. */
static sample *sample_of(exposition *metrics, const char *name, const char *labels)
{
    family *kind = family_named(metrics, name);
    for (size_t i = 0; i < kind->count; i++) {
        if (strcmp(kind->samples[kind->latest].labels, labels) == 0)
            return &kind->samples[kind->latest];
        kind->latest = (kind->latest + 1) % kind->count;
    }
    kind->samples = sbk_grow(kind->samples, &kind->capacity, kind->count + 1, sizeof(sample));
    kind->latest = kind->count++;
    kind->samples[kind->latest].labels = sbk_strdup(labels);
    return &kind->samples[kind->latest];
}

static bool is_counter(const char *name)
{
    const char *suffix = strrchr(name, '_');
    return suffix && strcmp(suffix, "_total") == 0;
}

void exposition_note(exposition *metrics, const char *name, const char *labels, double value)
{
    sample *noted = sample_of(metrics, name, labels);
    if (is_counter(name))
        noted->value += value;
    else if (!metrics->gauges_held)
        noted->value = value;
}

void exposition_observe(exposition *metrics, const char *name, const char *labels,
                        const sbk_histogram *times)
{
    sample *observed = sample_of(metrics, name, labels);
    if (!observed->counts)
        observed->counts = sbk_alloc(BOUNDS + 1, sizeof *observed->counts);
    observed->value += sbk_histogram_sum(times) / 1e9;
    size_t index = 0;
    for (sbk_bucket bucket = {0}; sbk_histogram_next(times, &bucket);) {
        while (index < BOUNDS && bucket.value > bound_ns(index))
            index++;
        observed->counts[index] += bucket.count;
    }
}

static void print_histogram(const char *name, const sample *observed, const sbk_shown *bounds,
                            sbk_buffer *out)
{
    const char *labels = observed->labels;
    uintmax_t count = 0;
    for (size_t i = 0; i <= BOUNDS; i++) {
        count += observed->counts[i];
        sbk_buffer_printf(out, "%s_bucket{%s,le=\"%s\"} %ju\n", name, labels, bounds[i].text,
                          count);
    }
    sbk_buffer_printf(out, "%s_sum{%s} %.16g\n", name, labels, observed->value);
    sbk_buffer_printf(out, "%s_count{%s} %ju\n", name, labels, count);
}

static void print_family(const family *kind, const sbk_shown *bounds, sbk_buffer *out)
{
    const char *simple_type = is_counter(kind->name) ? "counter" : "gauge";
    sbk_buffer_printf(out, "# TYPE %s %s\n", kind->name,
                      kind->samples[0].counts ? "histogram" : simple_type);
    for (const sample *each = kind->samples; each < kind->samples + kind->count; each++) {
        if (each->counts)
            print_histogram(kind->name, each, bounds, out);
        else
            sbk_buffer_printf(out, "%s{%s} %.16g\n", kind->name, each->labels, each->value);
    }
}

void exposition_print(const exposition *metrics, sbk_buffer *out)
{
    sbk_shown bounds[BOUNDS + 1] = {[BOUNDS] = {"+Inf"}};
    for (size_t i = 0; i < BOUNDS; i++)
        snprintf(bounds[i].text, sizeof bounds[i].text, "%g", (double)bound_ns(i) / 1e9);
    for (size_t i = 0; i < metrics->count; i++)
        print_family(&metrics->families[i], bounds, out);
}

void exposition_free(exposition *metrics)
{
    for (size_t i = 0; i < metrics->count; i++) {
        family *kind = &metrics->families[i];
        for (size_t j = 0; j < kind->count; j++) {
            free(kind->samples[j].labels);
            free(kind->samples[j].counts);
        }
        free(kind->samples);
        free(kind->name);
    }
    free(metrics->families);
    *metrics = (exposition){0};
}
