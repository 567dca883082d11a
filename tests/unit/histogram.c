#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "histogram/tally.h"
#include "unit.h"

#define VALUES 20011

typedef enum shape {
    TINY,
    UNIFORM,
    LOG_UNIFORM,
    BIMODAL,
    HEAVY_TAIL,
    CONSTANT,
    WHOLE_RANGE,
    SHAPES
} shape;

static const uint32_t percentiles[] = {1,        5000000,  25000000, 50000000, 90000000,
                                       92500000, 99000000, 99900000, 99990000, 100000000};

static uint64_t draw(shape kind, uint64_t *seed)
{
    const uint64_t bits = sbk_random(seed);
    switch (kind) {
    case TINY:
        return bits % 1000 ? 10 + bits % 31 : bits % 99991;
    case UNIFORM:
        return 100000 + bits % 900000;
    case LOG_UNIFORM:
        return (uint64_t)exp(5 + 20 * sbk_random_fraction(seed));
    case BIMODAL:
        return (bits % 10 ? 80000 : 9000000) + (bits >> 54);
    case HEAVY_TAIL:
        return (uint64_t)(1000 / (1 - sbk_random_fraction(seed)));
    case CONSTANT:
        return 1000003;
    default:
        return bits % 97 ? bits >> bits % 64 : UINT64_MAX * (bits >> 63);
    }
}

static uint64_t *drawn(int kind)
{
    static uint64_t values[VALUES];
    uint64_t seed = (uint64_t)kind;
    for (size_t i = 0; i < VALUES; i++)
        values[i] = draw((shape)kind, &seed);
    return values;
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void expect_same(const sbk_histogram *a, const sbk_histogram *b)
{
    ck_assert(a->count == b->count && a->min == b->min && a->max == b->max);
    ck_assert(a->sum_low == b->sum_low && a->sum_high == b->sum_high);
    sbk_bucket left = {0}, right = {0};
    bool same = true;
    while (sbk_histogram_next(a, &left))
        same &= sbk_histogram_next(b, &right) && left.low == right.low && left.count == right.count;
    ck_assert(same && !sbk_histogram_next(b, &right));
}

START_TEST(figures_match_a_sorted_array)
{
    uint64_t *values = drawn(_i);
    sbk_histogram rough = {0}, half = {0}, exact = {0};
    sbk_histogram_add_each(&rough, values, VALUES, 1);
    for (size_t first = 0; first < VALUES; first += VALUES / 2) {
        sbk_histogram_keep_values(&half);
        sbk_histogram_add_each(&half, values + first, SBK_MIN(VALUES / 2, VALUES - first), 1);
        sbk_histogram_merge(&exact, &half);
        sbk_histogram_free(&half);
    }
    qsort(values, VALUES, sizeof *values, ascending);
    sbk_quantile found[SBK_COUNT_OF(percentiles)];
    sbk_histogram_quantiles(&exact, percentiles, SBK_COUNT_OF(percentiles), found);
    for (size_t i = 0; i < SBK_COUNT_OF(percentiles); i++) {
        const uint64_t truth =
            values[((uint64_t)VALUES * percentiles[i] + 99999999) / 100000000 - 1];
        const uint64_t estimate = sbk_histogram_percentile(&rough, percentiles[i]);
        ck_assert_uint_eq(found[i].value, truth);
        ck_assert_uint_le(SBK_MAX(estimate, truth) - SBK_MIN(estimate, truth), truth / 1000);
    }
    double mean = 0, variance = 0;
    for (size_t i = 0; i < VALUES; i++)
        mean += (double)values[i] / VALUES;
    for (size_t i = 0; i < VALUES; i++)
        variance += pow((double)values[i] - mean, 2) / VALUES;
    ck_assert(rough.min == values[0] && rough.max == values[VALUES - 1]);
    ck_assert_double_eq_tol(sbk_histogram_mean(&rough), mean, mean * 1e-10);
    ck_assert_double_eq_tol(sbk_histogram_stddev(&rough), sqrt(variance),
                            (mean + sqrt(variance)) / 1000);
    sbk_histogram_free(&rough);
    sbk_histogram_free(&exact);
}
END_TEST

START_TEST(every_way_of_adding_gives_the_same)
{
    const uint64_t *values = drawn(_i);
    sbk_histogram single = {0}, bulk = {0}, merged = {0}, decoded = {0}, part = {0};
    sbk_buffer encoded = {0};
    for (size_t i = 0; i < VALUES; i++)
        sbk_histogram_add(&single, values[i], 1);
    sbk_histogram_add_each(&bulk, values, VALUES, 1);
    for (size_t first = 0, size = 0; first < VALUES; first += size, size = size * 2 + 1) {
        sbk_histogram_add_each(&part, values + first, SBK_MIN(size, VALUES - first), 1);
        sbk_histogram_merge(&merged, &part);
        sbk_histogram_encode(&part, &encoded);
        sbk_histogram_free(&part);
    }
    sbk_cursor cursor = {encoded.data, encoded.data + encoded.size, false};
    while (cursor.at < cursor.end && !cursor.bad)
        sbk_histogram_merge_encoded(&decoded, &cursor);
    ck_assert(!cursor.bad);
    sbk_histogram *others[] = {&bulk, &merged, &decoded};
    for (size_t i = 0; i < SBK_COUNT_OF(others); i++) {
        expect_same(&single, others[i]);
        sbk_histogram_free(others[i]);
    }
    sbk_histogram_free(&single);
    sbk_buffer_free(&encoded);
}
END_TEST

START_TEST(ranks_and_sums_do_not_overflow)
{
    sbk_histogram histogram = {0};
    sbk_histogram_add(&histogram, 7, UINT64_C(999) << 53);
    sbk_histogram_add(&histogram, UINT64_MAX, UINT64_C(1) << 53);
    ck_assert_uint_eq(sbk_histogram_percentile(&histogram, 99900000), 7);
    ck_assert_uint_ge(sbk_histogram_percentile(&histogram, 99900001), UINT64_MAX / 1000 * 999);
    ck_assert_double_eq_tol(sbk_histogram_mean(&histogram), 0x1p64 / 1000, 1e4);
    sbk_histogram_free(&histogram);
    ck_assert(sbk_histogram_percentile(&histogram, 50000000) == 0 &&
              sbk_histogram_mean(&histogram) == 0 && sbk_histogram_stddev(&histogram) == 0);
}
END_TEST

/* Latencies from 1 us to 30 s, at 100 k to 100 M operations a second, with counting noise. */
START_TEST(a_wide_second_takes_under_25_kb)
{
    const double per_bucket = 8 * pow(10, _i);
    uint64_t seed = 1;
    sbk_histogram histogram = {0};
    sbk_buffer encoded = {0};
    for (uint64_t value = 1024; value < UINT64_C(1) << 35;
         value += UINT64_C(1) << (ilogb((double)value) - SBK_OCTAVE_BITS))
        sbk_histogram_add(
            &histogram, value,
            (uint64_t)(per_bucket + sqrt(12 * per_bucket) * (sbk_random_fraction(&seed) - 0.5)));
    sbk_histogram_encode(&histogram, &encoded);
    ck_assert_uint_lt(encoded.size, 25000);
    sbk_histogram_free(&histogram);
    sbk_buffer_free(&encoded);
}
END_TEST

START_TEST(cut_encodings_are_refused_and_altered_ones_are_harmless)
{
    sbk_histogram histogram = {0};
    sbk_buffer encoded = {0};
    sbk_histogram_add_each(&histogram, drawn(_i), 60, 3);
    sbk_histogram_encode(&histogram, &encoded);
    for (size_t at = 0; at < encoded.size; at++) {
        sbk_histogram_free(&histogram);
        sbk_cursor cursor = {encoded.data, encoded.data + at, false};
        sbk_histogram_merge_encoded(&histogram, &cursor);
        ck_assert(cursor.bad);
        sbk_histogram_free(&histogram);
        encoded.data[at] ^= (uint8_t)(1U << at % 8);
        cursor = (sbk_cursor){encoded.data, encoded.data + encoded.size, false};
        sbk_histogram_merge_encoded(&histogram, &cursor);
        encoded.data[at] ^= (uint8_t)(1U << at % 8);
        ck_assert_uint_le(sbk_histogram_percentile(&histogram, 50000000), histogram.max);
    }
    sbk_histogram_free(&histogram);
    sbk_buffer_free(&encoded);
}
END_TEST

START_TEST(the_fast_way_through_a_block_stops_at_its_limit)
{
    static uint8_t stored[VALUES * SBK_RECORD_MAX];
    const uint64_t *values = drawn(_i), limit_ns = 300007;
    sbk_tally wanted[2] = {0}, found[2] = {0};
    sbk_record before = {.records = 1}, last = before, record = before;
    uint8_t *at = stored;
    for (size_t i = 0; i < VALUES; i++) {
        record = (sbk_record){record.end_ns + i % 50, values[i], 0,        i / 7000,
                              1 + i / 15000,          i / 9000,  i / 11000};
        at = sbk_record_store(at, &last, &record);
        sbk_tally_add(&wanted[record.end_ns >= limit_ns], &record, true);
    }
    sbk_buffer frame = {0};
    sbk_block block;
    sbk_put_block(&frame, 1, 0, &before, VALUES, stored, (size_t)(at - stored));
    sbk_block_open(&block, &(sbk_frame){.payload = frame.data + SBK_FRAME_HEADER,
                                        .size = frame.size - SBK_FRAME_HEADER});
    while (sbk_block_next(&block)) {
        const bool late = block.last.end_ns >= limit_ns;
        sbk_tally_add_run(&found[late], &block, true, late ? UINT64_MAX : limit_ns);
    }
    ck_assert_int_eq(sbk_block_finish(&block, &(sbk_error){{0}}), 0);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_mem_eq(&found[i].totals, &wanted[i].totals, sizeof(sbk_totals));
        ck_assert_uint_eq(found[i].last_ns, wanted[i].last_ns);
        expect_same(&found[i].latency, &wanted[i].latency);
        expect_same(&found[i].response, &wanted[i].response);
        expect_same(&found[i].ttfb, &wanted[i].ttfb);
        sbk_tally_free(&found[i]);
        sbk_tally_free(&wanted[i]);
    }
    sbk_buffer_free(&frame);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, figures_match_a_sorted_array, 0, SHAPES);
    tcase_add_loop_test(tests, every_way_of_adding_gives_the_same, 0, SHAPES);
    tcase_add_test(tests, ranks_and_sums_do_not_overflow);
    tcase_add_loop_test(tests, a_wide_second_takes_under_25_kb, 0, 4);
    tcase_add_loop_test(tests, cut_encodings_are_refused_and_altered_ones_are_harmless, 0, SHAPES);
    tcase_add_loop_test(tests, the_fast_way_through_a_block_stops_at_its_limit, 0, SHAPES);
}
