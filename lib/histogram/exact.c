#include "histogram/exact.h"

#include "base/memory.h"
#include "base/random.h"

#define FIRST_CAPACITY 64
#define LOOK_AHEAD 16 /* values whose slots are being fetched while one is counted */

static size_t home_of(const sbk_exact *exact, uint64_t value)
{
    return (size_t)sbk_mix(value) & (exact->capacity - 1);
}

static void place(sbk_exact *exact, uint64_t value, uint64_t times)
{
    size_t at = home_of(exact, value);
    while (exact->slots[at].count && exact->slots[at].value != value)
        at = (at + 1) & (exact->capacity - 1);
    exact->distinct += exact->slots[at].count == 0;
    exact->slots[at].value = value;
    exact->slots[at].count += times;
}

static void place_all(sbk_exact *into, const sbk_exact *from)
{
    for (size_t i = 0; i < from->capacity; i++)
        if (from->slots[i].count)
            place(into, from->slots[i].value, from->slots[i].count);
}

static void make_room(sbk_exact *exact, size_t extra)
{
    size_t capacity = SBK_MAX(exact->capacity, FIRST_CAPACITY);
    while (exact->distinct + extra > capacity / 4 * 3)
        capacity *= 2;
    if (capacity == exact->capacity)
        return;
    sbk_exact larger = {sbk_alloc(capacity, sizeof *larger.slots), 0, capacity};
    place_all(&larger, exact);
    free(exact->slots);
    *exact = larger;
}

void sbk_exact_add(sbk_exact *exact, uint64_t value, uint64_t times)
{
    make_room(exact, 1);
    place(exact, value, times);
}

void sbk_exact_add_many(sbk_exact *exact, const uint64_t *values, size_t count)
{
    make_room(exact, count);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&exact->slots[home_of(exact, values[i + LOOK_AHEAD])]);
        place(exact, values[i], 1);
    }
}

void sbk_exact_merge(sbk_exact *into, const sbk_exact *from)
{
    if (into->capacity == 0 && from->capacity > 0) {
        *into = *from;
        into->slots = memcpy(sbk_resize(NULL, from->capacity, sizeof *from->slots), from->slots,
                             from->capacity * sizeof *from->slots);
        return;
    }
    make_room(into, from->distinct);
    place_all(into, from);
}

void sbk_exact_free(sbk_exact *exact)
{
    free(exact->slots);
    *exact = (sbk_exact){0};
}
