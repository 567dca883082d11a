#include "s3/presence.h"

#include "base/memory.h"
#include "s3/list.h"

#define WORD_BITS 32
/* No listing of more objects would end, so a higher number is a stray name. */
#define MOST_OBJECTS (UINT64_C(1) << 32)

typedef struct census {
    s3_presence *presence;
    const s3_layout *layout;
} census;

static void make_room(s3_presence *presence, uint64_t objects)
{
    if (objects <= presence->capacity)
        return;
    const uint64_t wanted = SBK_MIN(SBK_MAX(objects, 2 * presence->capacity), MOST_OBJECTS);
    const size_t words = (size_t)((wanted - 1) / WORD_BITS + 1);
    _Atomic uint32_t *bits = sbk_alloc(words, sizeof *bits);
    for (size_t i = 0; i < presence->capacity / WORD_BITS; i++)
        atomic_init(&bits[i], presence->bits[i]);
    s3_presence_free(presence);
    presence->bits = bits;
    presence->capacity = (uint64_t)words * WORD_BITS;
}

static int take_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    (void)error;
    const census *found = context;
    for (size_t i = 0; i < count; i++) {
        uint64_t index;
        if (!s3_dataset_index(found->layout, entries[i].key, &index) || index >= MOST_OBJECTS)
            continue;
        make_room(found->presence, index + 1);
        s3_presence_add(found->presence, index);
        found->presence->listed++;
    }
    found->layout->job->host->progress("listing objects", found->presence->listed, 0);
    return 0;
}

int s3_presence_find(s3_presence *presence, s3_call *call, const s3_layout *layout,
                     sbk_error *error)
{
    /* Deletes reach as far as -keys, the count of records or the last object. */
    make_room(presence, SBK_MAX(layout->job->keys, layout->job->cluster_records));
    return s3_list_all(call, &(s3_list_query){S3_LIST_OBJECTS, layout->dataset_folder}, take_page,
                       &(census){presence, layout}, error);
}

void s3_presence_free(s3_presence *presence)
{
    free((void *)presence->bits);
}

void s3_presence_add(s3_presence *presence, uint64_t index)
{
    if (index < presence->capacity)
        atomic_fetch_or(&presence->bits[index / WORD_BITS], UINT32_C(1) << index % WORD_BITS);
}

bool s3_presence_take(s3_presence *presence, uint64_t index)
{
    const uint32_t bit = UINT32_C(1) << index % WORD_BITS;
    return index < presence->capacity &&
           atomic_fetch_and(&presence->bits[index / WORD_BITS], ~bit) & bit;
}
