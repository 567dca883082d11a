#include "workload/cycle.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

uint64_t sbk_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/*
 * Smooth weighted round-robin: at each turn every choice gains its weight in credit, and the one
 * with the most credit is taken and loses the sum of the weights.
 */
static void spread(sbk_cycle *cycle, const uint64_t *weights, size_t count)
{
    int64_t credit[SBK_CYCLE_CHOICES] = {0};
    cycle->order = sbk_alloc(cycle->length, 1);
    for (uint32_t turn = 0; turn < cycle->length; turn++) {
        size_t richest = 0;
        for (size_t i = 0; i < count; i++) {
            credit[i] += (int64_t)weights[i];
            if (credit[i] > credit[richest])
                richest = i;
        }
        credit[richest] -= cycle->length;
        cycle->order[turn] = (uint8_t)richest;
    }
}

static int add_choice(sbk_pairs *choices, uint64_t *weights, char *item, sbk_error *error)
{
    char *equals = strchr(item, '=');
    uint64_t weight = 1;
    if (equals) {
        *equals = '\0';
        if (!sbk_parse_count(sbk_text_trim(equals + 1), &weight) || weight > SBK_CYCLE_LENGTH)
            return sbk_fail(error, "the weight of %s must be a whole number up to %d, not '%s'",
                            item, SBK_CYCLE_LENGTH, equals + 1);
    }
    item = sbk_text_trim(item);
    if (sbk_pairs_get(choices, item))
        return sbk_fail(error, "%s is listed twice", item);
    if (choices->count == SBK_CYCLE_CHOICES)
        return sbk_fail(error, "more than %d entries", SBK_CYCLE_CHOICES);
    if (weight > 0) {
        weights[choices->count] = weight;
        sbk_pairs_add(choices, item, "");
    }
    return 0;
}

int sbk_cycle_parse(sbk_cycle *cycle, sbk_pairs *choices, const char *text, sbk_error *error)
{
    uint64_t weights[SBK_CYCLE_CHOICES] = {0};
    char *list = sbk_strdup(text), *rest = list;
    int result = 0;
    for (char *item; result == 0 && (item = sbk_text_next_item(&rest, ","));)
        result = add_choice(choices, weights, item, error);
    free(list);
    if (result != 0)
        return -1;

    uint64_t divisor = 0, length = 0;
    for (size_t i = 0; i < choices->count; i++)
        divisor = sbk_common_divisor(divisor, weights[i]);
    if (divisor == 0)
        return sbk_fail(error, "nothing has a weight above 0");
    for (size_t i = 0; i < choices->count; i++)
        length += weights[i] /= divisor;
    if (length > SBK_CYCLE_LENGTH)
        return sbk_fail(error, "the weights add up to more than %d", SBK_CYCLE_LENGTH);
    cycle->length = (uint32_t)length;
    spread(cycle, weights, choices->count);
    return 0;
}
