#include "workload/sizes.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define LARGEST (UINT64_C(1) << 47)

static int parse_size(const char *text, uint64_t *size, sbk_error *error)
{
    if (!text || !sbk_parse_size(text, size) || *size > LARGEST)
        return sbk_fail(error, "'%s' is not a size up to 128 TiB", text ? text : "");
    return 0;
}

static int parse_range(sbk_sizes *sizes, char *rest, sbk_error *error)
{
    if (parse_size(sbk_text_next_item(&rest, ":"), &sizes->min, error) != 0 ||
        parse_size(sbk_text_trim(rest), &sizes->max, error) != 0)
        return -1;
    if (sizes->min > sizes->max)
        return sbk_fail(error, "MIN is above MAX");
    sizes->granule = 1;
    sizes->mean = (double)(sizes->min + sizes->max) / 2;
    return 0;
}

static int parse_weighted(sbk_sizes *sizes, const char *list, sbk_error *error)
{
    sbk_pairs choices = {0};
    int result = sbk_cycle_parse(&sizes->cycle, &choices, list, error);
    sizes->min = UINT64_MAX;
    for (size_t i = 0; result == 0 && i < choices.count; i++) {
        result = parse_size(choices.items[i].name, &sizes->weighted[i], error);
        sizes->min = SBK_MIN(sizes->min, sizes->weighted[i]);
        sizes->max = SBK_MAX(sizes->max, sizes->weighted[i]);
        sizes->granule = sbk_common_divisor(sizes->granule, sizes->weighted[i]);
    }
    for (uint32_t i = 0; result == 0 && i < sizes->cycle.length; i++)
        sizes->mean += (double)sizes->weighted[sizes->cycle.order[i]] / sizes->cycle.length;
    sbk_pairs_free(&choices);
    return result;
}

static int parse_kind(sbk_sizes *sizes, char *rest, uint64_t fixed, sbk_error *error)
{
    const char *kind = sbk_text_next_item(&rest, ":");
    if (!kind || (strcasecmp(kind, "fixed") == 0 && !*rest)) {
        sizes->min = sizes->max = fixed;
        return 0;
    }
    if (strcasecmp(kind, "weighted") == 0) {
        sizes->kind = SBK_SIZE_WEIGHTED;
        return parse_weighted(sizes, rest, error);
    }
    if (strcasecmp(kind, "uniform") != 0 && strcasecmp(kind, "sweep") != 0)
        return sbk_fail(error, "expected fixed, uniform:MIN:MAX, sweep:MIN:MAX or "
                               "weighted:SIZE=WEIGHT,...");
    sizes->kind = strcasecmp(kind, "sweep") == 0 ? SBK_SIZE_SWEEP : SBK_SIZE_UNIFORM;
    return parse_range(sizes, rest, error);
}

int sbk_sizes_parse(sbk_sizes *sizes, const char *text, uint64_t fixed, sbk_error *error)
{
    *sizes = (sbk_sizes){0};
    char *copy = sbk_strdup(text);
    const int result = parse_kind(sizes, copy, fixed, error);
    free(copy);
    if (result != 0)
        return sbk_fail(error, "-size-distribution: %s", error->text);
    if (sizes->min == sizes->max) {
        sizes->kind = SBK_SIZE_FIXED;
        sizes->granule = SBK_MAX(sizes->min, 1);
        sizes->mean = (double)sizes->min;
    }
    return 0;
}
