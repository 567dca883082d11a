/* Schedules on a fake clock, access patterns, and the search for the last key. */
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "sbk-run/keyspace.h"
#include "sbk-run/picker.h"
#include "unit.h"
#include "workload/schedule.h"

static uint64_t due_within(const sbk_pace *pace, uint64_t workers, uint64_t span_ns,
                           uint64_t *last_ns)
{
    uint64_t count = 0;
    for (uint64_t worker = 0; worker < workers; worker++) {
        sbk_schedule schedule;
        sbk_schedule_start(&schedule, pace, 0, worker, workers, sbk_mix(worker));
        const uint64_t predicted =
            sbk_schedule_count_due(schedule.interval_ns, schedule.due_ns, span_ns);
        const uint64_t before = count;
        for (; schedule.due_ns < span_ns; count++) {
            *last_ns = SBK_MAX(*last_ns, schedule.due_ns);
            sbk_schedule_advance(&schedule, 1);
        }
        ck_assert(pace->poisson || predicted == count - before);
    }
    return count;
}

START_TEST(any_rate_is_met_by_any_number_of_workers)
{
    static const double rates[] = {0.5, 3, 7.7, 1000, 333333.3, 1e6};
    static const uint64_t workers[] = {1, 16, 1000};
    for (size_t i = 0; i < SBK_COUNT_OF(workers); i++) {
        uint64_t last_ns = 0;
        const uint64_t count =
            due_within(&(sbk_pace){rates[_i]}, workers[i], 10 * SBK_SECOND, &last_ns);
        ck_assert_uint_eq(count, (uint64_t)llround(rates[_i] * 10));
        ck_assert_double_eq_tol((double)count / sbk_seconds(last_ns) / rates[_i], 1, 0.001);
    }
}
END_TEST

START_TEST(poisson_gaps_are_exponential)
{
    const sbk_pace pace = {1000, .poisson = true};
    uint64_t last_ns = 0, longer = 0;
    ck_assert_double_eq_tol((double)due_within(&pace, 4, 1000 * SBK_SECOND, &last_ns), 1e6, 5e3);
    sbk_schedule schedule;
    sbk_schedule_start(&schedule, &pace, 0, 0, 1, 1);
    for (int i = 0; i < 100000; i++) {
        const uint64_t before_ns = schedule.due_ns;
        sbk_schedule_advance(&schedule, 1);
        longer += schedule.due_ns - before_ns > SBK_MILLISECOND;
    }
    ck_assert_double_eq_tol((double)longer / 1e5, exp(-1), 0.01);
}
END_TEST

START_TEST(one_pass_visits_each_item_once)
{
    static const uint64_t counts[] = {1, 2, 5, 64, 1000, 4097};
    const sbk_sizes sizes = {.min = 10, .max = 10, .granule = 10};
    for (uint32_t workers = 1; workers < 8; workers += 3) {
        for (int way = 0; way < 3; way++) {
            const sbk_space space = {SBK_BYTES,
                                     way == 2 ? SBK_SHUFFLE : SBK_SEQUENTIAL,
                                     .sizes = &sizes,
                                     .items = counts[_i],
                                     .first = 3,
                                     .spacing = 10,
                                     .contiguous = way == 1,
                                     .once = true,
                                     .seed = workers};
            uint8_t visits[4097] = {0};
            for (uint32_t worker = 0; worker < workers; worker++) {
                sbk_picker picker;
                sbk_request request = {0};
                sbk_picker_start(&picker, &space, worker, workers, worker);
                while (sbk_picker_next(&picker, &request))
                    visits[(request.offset - 3) / 10]++;
            }
            uint64_t once = 0;
            for (size_t i = 0; i < counts[_i]; i++)
                once += visits[i] == 1;
            ck_assert_uint_eq(once, counts[_i]);
        }
    }
}
END_TEST

START_TEST(exclusive_shufflers_never_meet)
{
    const sbk_sizes sizes = {.min = 1, .max = 1, .granule = 1};
    const sbk_space space = {SBK_KEYS,     SBK_SHUFFLE,  .sizes = &sizes,
                             .items = 100, .spacing = 1, .exclusive = true};
    uint32_t owners[100] = {0}, visits[100] = {0};
    for (uint32_t worker = 0; worker < 4; worker++) {
        sbk_picker picker;
        sbk_request request = {0};
        sbk_picker_start(&picker, &space, worker, 4, worker);
        for (int i = 0; i < 3 * 25 && sbk_picker_next(&picker, &request); i++) {
            owners[request.index] |= 1U << worker;
            visits[request.index]++;
        }
    }
    for (size_t i = 0; i < SBK_COUNT_OF(owners); i++) {
        ck_assert_int_eq(__builtin_popcount(owners[i]), 1);
        ck_assert_uint_eq(visits[i], 3);
    }
}
END_TEST

START_TEST(zipf_follows_its_law)
{
    static const double thetas[] = {0.5, 0.99, 1, 2};
    enum {
        ITEMS = 20,
        DRAWS = 400000
    };
    const sbk_zipf zipf = sbk_zipf_of(ITEMS, thetas[_i]);
    double drawn[ITEMS] = {0}, sum = 0;
    uint64_t seed = 5;
    for (int i = 0; i < DRAWS; i++)
        drawn[sbk_zipf_draw(&zipf, &seed)]++;
    for (int rank = 1; rank <= ITEMS; rank++)
        sum += pow(rank, -thetas[_i]);
    for (int rank = 1; rank <= ITEMS; rank++) {
        const double expected = DRAWS * pow(rank, -thetas[_i]) / sum;
        ck_assert_double_eq_tol(drawn[rank - 1], expected, 5 * sqrt(expected));
    }
}
END_TEST

/* Keys as several writers leave them: writer w wrote w, w + writers, ... `written[w]` times. */
typedef struct dataset {
    uint64_t writers, written[16], lost, probes;
} dataset;

static int probe(void *context, uint64_t index, sbk_error *error)
{
    (void)error;
    dataset *keys = context;
    keys->probes++;
    return index + 1 != keys->lost && index / keys->writers < keys->written[index % keys->writers];
}

static sbk_keyspace find(dataset *keys, uint64_t expected)
{
    sbk_keyspace found;
    sbk_error error;
    ck_assert_int_eq(sbk_keyspace_find(&(sbk_prober){probe, keys}, expected, &found, &error), 0);
    return found;
}

START_TEST(the_keys_found_can_all_be_read)
{
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        dataset keys = {1 + sbk_random_below(&seed, 16)};
        const uint64_t scale = UINT64_C(1) << sbk_random_below(&seed, 36);
        uint64_t first_gap = UINT64_MAX;
        for (uint64_t w = 0; w < keys.writers; w++) {
            keys.written[w] = scale - 1 + sbk_random_below(&seed, scale + 1);
            first_gap = SBK_MIN(first_gap, keys.written[w] * keys.writers + w);
        }
        ck_assert_uint_eq(find(&keys, 0).count, first_gap);
        ck_assert_uint_lt(keys.probes, 12000);
    }
}
END_TEST

START_TEST(a_lost_key_is_not_hidden)
{
    dataset keys = {1, {1000}, .lost = 901};
    ck_assert_uint_eq(find(&keys, 1000).count, 1000);
    ck_assert_uint_eq(find(&keys, 0).top, 1000);
    keys.lost = 512;
    ck_assert_uint_eq(find(&keys, 0).count, 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_rate_is_met_by_any_number_of_workers, 0, 6);
    tcase_add_test(tests, poisson_gaps_are_exponential);
    tcase_add_loop_test(tests, one_pass_visits_each_item_once, 0, 6);
    tcase_add_test(tests, exclusive_shufflers_never_meet);
    tcase_add_loop_test(tests, zipf_follows_its_law, 0, 4);
    tcase_add_test(tests, the_keys_found_can_all_be_read);
    tcase_add_test(tests, a_lost_key_is_not_hidden);
}
