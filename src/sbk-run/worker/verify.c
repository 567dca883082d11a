#include "sbk-run/worker/verify.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"

#define CHUNK 8192

uint64_t sbk_place_of(uint64_t identity)
{
    return sbk_mix(identity);
}

static int compare(const uint8_t *data, const uint8_t *expected, size_t size, const char *noun,
                   uint64_t position, sbk_error *error)
{
    if (memcmp(data, expected, size) == 0)
        return 0;
    size_t i = 0;
    while (data[i] == expected[i])
        i++;
    return sbk_fail(error, "%s %" PRIu64 " holds 0x%02x instead of 0x%02x", noun, position + i,
                    data[i], expected[i]);
}

static int learn_payload(sbk_value_check *check, const uint8_t *data, size_t size, sbk_error *error)
{
    const size_t skip = (size_t)(-check->position % SBK_UNIT);
    const uint64_t header_at = check->position + skip;
    if (size < skip + SBK_UNIT_HEADER)
        return check->partial
                   ? 1
                   : sbk_fail(error, "the value has only %zu bytes, and -verify needs %d", size,
                              SBK_UNIT_HEADER);
    sbk_unit unit;
    if (!sbk_unit_read(&unit, data + skip, size - skip))
        return sbk_fail(error, "the header at byte %" PRIu64 " is damaged, or not SBK's",
                        header_at);
    check->payload = unit.rest;
    check->payload.place -= header_at;
    check->payload.size += header_at;
    check->known = true;
    if (unit.first != (header_at == 0))
        return sbk_fail(error, "byte %" PRIu64 " starts a block that belongs elsewhere", header_at);
    if (check->identity && !unit.rest.anywhere &&
        check->payload.place != sbk_place_of(check->identity))
        return sbk_fail(error, "byte %" PRIu64 " starts data written for another key or place",
                        header_at);
    return 0;
}

int sbk_verify_value(sbk_value_check *check, const uint8_t *data, size_t size, bool last,
                     sbk_error *error)
{
    const int learnt = check->known ? 0 : learn_payload(check, data, size, error);
    if (learnt != 0)
        return learnt;
    const uint64_t end = check->position + size, written = check->payload.size;
    if (end > written || (last && !check->partial && end < written))
        return sbk_fail(error, "the value has %s%" PRIu64 " bytes, but %" PRIu64 " were written",
                        last ? "" : "at least ", end, written);
    _Alignas(64) uint8_t expected[CHUNK];
    while (check->position < end) {
        const size_t piece =
            (size_t)SBK_MIN(CHUNK - check->position % SBK_UNIT, end - check->position);
        sbk_payload_fill(&check->payload, check->position, expected, piece);
        if (compare(data, expected, piece, "byte", check->position, error) != 0)
            return -1;
        check->position += piece;
        data += piece;
    }
    return 0;
}

static bool is_zero(const uint8_t *data, size_t size)
{
    return data[0] == 0 && memcmp(data, data + 1, size - 1) == 0;
}

/* Returns the size of one or more sound units at `data`, or 0 if the first is wrong. */
static size_t verify_units(uint64_t offset, const uint8_t *data, size_t size, bool zeros_allowed,
                           sbk_error *error)
{
    sbk_unit unit;
    if (!sbk_unit_read(&unit, data, size)) {
        const size_t length = sbk_unit_size(size);
        const bool zero = is_zero(data, length);
        sbk_fail(error, "offset %" PRIu64 " holds %s", offset,
                 zero ? "zeros" : "a damaged header, or data that SBK did not write in this -size");
        return zero && zeros_allowed ? length : 0;
    }
    if (!unit.rest.anywhere && unit.rest.place != offset) {
        sbk_fail(error, "offset %" PRIu64 " holds the block written for offset %" PRIu64, offset,
                 unit.rest.place);
        return 0;
    }
    const size_t matching = unit.rest.size > SBK_UNIT_MAX ? sbk_units_match(&unit, data, size) : 0;
    if (matching > 0)
        return matching;
    _Alignas(64) uint8_t expected[SBK_UNIT_MAX];
    sbk_unit_fill(&unit, expected);
    size = SBK_MIN(size, sbk_unit_size(unit.rest.size));
    return compare(data, expected, size, "offset", offset, error) == 0 ? size : 0;
}

int sbk_verify_range(uint64_t offset, const uint8_t *data, size_t size, bool zeros_allowed,
                     sbk_error *error)
{
    for (size_t done = 0, length; done < size; done += length) {
        length = verify_units(offset + done, data + done, size - done, zeros_allowed, error);
        if (length == 0)
            return -1;
    }
    return 0;
}
