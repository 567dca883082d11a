/*
 * Mutates a stream frame by frame and gives it true lengths and CRCs again, so that the changes get
 * past the checksum and what is found can be fed to the programs as it is.
 */
#include "base/random.h"
#include "fuzz.h"
#include "stream/messages.h"

#define MOST_FRAMES 1024
#define GROWTH 64

typedef enum change {
    CHANGE_BYTES,
    CHANGE_NUMBER,
    CHANGE_TYPE,
    CHANGE_NODE,
    CHANGE_REPEAT,
    CHANGE_DROP,
    CHANGE_SWAP,
    CHANGE_UNREPAIRED
} change;

typedef struct frames {
    sbk_frame items[MOST_FRAMES];
    size_t count;
    sbk_buffer changed; /* the payload of the one that was */
    uint64_t random;
} frames;

static size_t below(frames *list, size_t bound)
{
    return (size_t)sbk_random_below(&list->random, bound);
}

static void change_bytes(frames *list, sbk_frame *frame)
{
    uint8_t *payload = sbk_buffer_reserve(&list->changed, frame->size + GROWTH);
    memcpy(payload, frame->payload, frame->size);
    frame->size = LLVMFuzzerMutate(payload, frame->size, frame->size + GROWTH);
    frame->payload = payload;
}

/* Puts a value next to a power of two, or next to 2^64, in place of a varint. */
static void change_number(frames *list, sbk_frame *frame)
{
    size_t start = below(list, frame->size + 1), end = start;
    while (start > 0 && frame->payload[start - 1] & 0x80)
        start--;
    while (end < frame->size && frame->payload[end++] & 0x80)
        continue;
    const size_t bit = below(list, 2) ? below(list, 65) : 61 + below(list, 4);
    const uint64_t value = (bit < 64 ? UINT64_C(1) << bit : 0) + below(list, 3) - 1;
    uint8_t coded[SBK_VARINT_MAX];
    sbk_buffer_append(&list->changed, frame->payload, start);
    sbk_buffer_append(&list->changed, coded, (size_t)(sbk_varint_store(coded, value) - coded));
    sbk_buffer_append(&list->changed, frame->payload + end, frame->size - end);
    frame->payload = list->changed.data;
    frame->size = list->changed.size;
}

static void apply(frames *list, change what)
{
    sbk_frame *one = &list->items[below(list, list->count)], *end = list->items + list->count;
    sbk_frame *other = &list->items[below(list, list->count)];
    const sbk_frame was = *one;
    if (what == CHANGE_BYTES) {
        change_bytes(list, one);
    } else if (what == CHANGE_NUMBER) {
        change_number(list, one);
    } else if (what == CHANGE_TYPE) {
        one->type = (uint8_t)below(list, below(list, 2) ? SBK_FRAME_END + 1 : SBK_FRAME_PONG + 2);
    } else if (what == CHANGE_NODE) {
        one->node = below(list, 50) ? (uint32_t)below(list, 4) : SBK_MAX_NODES;
    } else if (what == CHANGE_REPEAT) {
        memmove(other + 1, other, (size_t)(end - other) * sizeof *other);
        *other = was;
        list->count++;
    } else if (what == CHANGE_DROP) {
        memmove(one, one + 1, (size_t)(end - one - 1) * sizeof *one);
        list->count--;
    } else {
        *one = *other;
        *other = was;
    }
}

static void put_frames(sbk_buffer *out, const frames *list)
{
    for (const sbk_frame *frame = list->items; frame < list->items + list->count; frame++) {
        if (frame->type == SBK_FRAME_PREAMBLE)
            sbk_put_preamble(out);
        else
            sbk_put_frame(out, frame, frame->node);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    frames list = {.random = sbk_mix(seed)};
    sbk_deframer deframer = {0};
    sbk_buffer out = {0};
    sbk_error error;
    sbk_deframer_feed(&deframer, data, size);
    while (list.count < MOST_FRAMES - 1 &&
           sbk_deframer_next(&deframer, &list.items[list.count], &error) > 0)
        list.count++;
    /* Changes to payloads are the most fruitful. */
    const change what = (change)below(&list, below(&list, 3) ? 2 : CHANGE_UNREPAIRED + 1);
    if (list.count > 1 && what != CHANGE_UNREPAIRED) {
        apply(&list, what);
        put_frames(&out, &list);
        size = SBK_MIN(out.size, max_size);
        memcpy(data, sbk_buffer_text(&out), size);
    } else {
        size = LLVMFuzzerMutate(data, size, max_size);
    }
    sbk_buffer_free(&out);
    sbk_buffer_free(&list.changed);
    sbk_deframer_free(&deframer);
    return size;
}
