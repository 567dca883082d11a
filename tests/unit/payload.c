#include <zlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "sbk-run/worker/verify.h"
#include "unit.h"

#define LARGEST 5000

static const size_t sizes[] = {32, 33, 511, 512, 513, 543, 544, 1024, 1055, 4096, LARGEST};
static uint8_t data[LARGEST + 1];
static sbk_error error;

static sbk_payload make(size_t size, uint8_t compressibility)
{
    const sbk_payload payload = {sbk_place_of(7), 99, size, compressibility};
    sbk_payload_start();
    sbk_payload_fill(&payload, 0, data, size);
    return payload;
}

static int check(uint64_t identity, size_t from, size_t size, bool partial)
{
    sbk_value_check state = {identity, partial, from};
    return sbk_verify_value(&state, data + from, size, true, &error);
}

START_TEST(any_flipped_bit_or_changed_length_is_caught)
{
    const size_t size = sizes[_i];
    const sbk_payload payload = make(size, _i % 2 ? 50 : 0);
    ck_assert_int_eq(check(7, 0, size, false), 0);
    ck_assert_int_eq(check(0, 0, size, false), 0);
    ck_assert_int_eq(sbk_verify_range(payload.place, data, size, false, &error), 0);
    ck_assert_int_eq(check(8, 0, size, false), -1);
    ck_assert_int_eq(check(7, 0, size - 1, false), -1);
    ck_assert_int_eq(check(7, 0, size + 1, false), -1);
    size_t missed = 0;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        missed += check(7, 0, size, false) == 0;
        missed += sbk_verify_range(payload.place, data, size, true, &error) == 0;
        data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    ck_assert_uint_eq(missed, 0);
}
END_TEST

START_TEST(overlapping_writes_verify_unless_a_unit_is_misplaced)
{
    static uint8_t file[64 * SBK_UNIT];
    const size_t units = sizeof file / SBK_UNIT;
    uint64_t seed = 1;
    sbk_payload_start();
    for (uint64_t stamp = 0; stamp < 200; stamp++) {
        const size_t first = stamp ? (size_t)sbk_random_below(&seed, units) : 0;
        const size_t count = stamp ? 1 + (size_t)sbk_random_below(&seed, units - first) : units;
        sbk_payload_fill_file(
            &(sbk_payload){first * SBK_UNIT, stamp, count * SBK_UNIT, (uint8_t)(stamp % 101)},
            file + first * SBK_UNIT);
        ck_assert_int_eq(sbk_verify_range(0, file, sizeof file, false, &error), 0);
    }
    memcpy(file + 21 * SBK_UNIT, file + 20 * SBK_UNIT, SBK_UNIT);
    ck_assert_int_eq(sbk_verify_range(0, file, sizeof file, false, &error), -1);
    ck_assert_str_eq(error.text, "offset 10752 holds the block written for offset 10240");
}
END_TEST

START_TEST(any_piece_is_the_same_as_in_the_whole)
{
    const size_t size = sizes[_i];
    const sbk_payload payload = make(size, 30);
    uint64_t seed = 1;
    for (int i = 0; i < 300; i++) {
        uint8_t piece[LARGEST];
        const size_t from = (size_t)sbk_random_below(&seed, size);
        const size_t length = 1 + (size_t)sbk_random_below(&seed, size - from);
        sbk_payload_fill(&payload, from, piece, length);
        ck_assert_mem_eq(piece, data + from, length);
        const int verdict = check(7, from, length, true);
        ck_assert(verdict == 0 || (verdict == 1 && length < SBK_UNIT_MAX));
    }
}
END_TEST

START_TEST(a_value_without_its_head_is_caught)
{
    make(4096, 0);
    sbk_value_check state = {0};
    ck_assert_int_eq(sbk_verify_value(&state, data + 512, 4096 - 512, true, &error), -1);
}
END_TEST

/* Data written today must verify in every later version. */
START_TEST(the_layout_is_fixed)
{
    make(LARGEST, 25);
    ck_assert_mem_eq(data, "\xA7SB\x01", 4);
    ck_assert_uint_eq(crc32(0, data, LARGEST), 3309425204);
}
END_TEST

START_TEST(the_time_of_writing_fits_in_eight_bytes)
{
    const uint64_t stamp = UINT64_C(1800000000123456789);
    sbk_payload_start();
    for (size_t size = SBK_SMALLEST_TIMED; size < 40; size++) {
        uint64_t written;
        sbk_payload_fill(&(sbk_payload){.stamp = stamp, .size = size, .timed = true}, 0, data,
                         size);
        ck_assert(sbk_payload_is_ours(data, size));
        ck_assert(
            sbk_payload_time(data, size, stamp + (size % 2 ? 5000000000 : -UINT64_C(9)), &written));
        ck_assert_uint_eq(written, stamp);
    }
    ck_assert(!sbk_payload_is_ours("plain text", 10));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_flipped_bit_or_changed_length_is_caught, 0, SBK_COUNT_OF(sizes));
    tcase_add_loop_test(tests, any_piece_is_the_same_as_in_the_whole, 0, SBK_COUNT_OF(sizes));
    tcase_add_test(tests, overlapping_writes_verify_unless_a_unit_is_misplaced);
    tcase_add_test(tests, a_value_without_its_head_is_caught);
    tcase_add_test(tests, the_layout_is_fixed);
    tcase_add_test(tests, the_time_of_writing_fits_in_eight_bytes);
}
