/* Schedules on a fake clock, mixes, shares and access patterns. */
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/portion.h"
#include "sbk-run/source/picker.h"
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

/* Adds one to `visits` for each of the places that a worker picks, up to `most` of them. */
static void visit(const sbk_space *space, uint32_t worker, uint32_t workers, uint64_t most,
                  uint32_t *visits, uint32_t amount)
{
    sbk_picker picker;
    sbk_picker_start(&picker, space, &(sbk_picker_setup){worker, workers, worker, workers});
    for (uint64_t size = 1, place; most-- > 0 && sbk_picker_next(&picker, &size, &place);)
        visits[place] += amount;
}

static const sbk_operation operations[] = {{"write", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
                                           {"read", SBK_READS, SBK_OP_RECEIVES}};

static sbk_plan keyed_plan(sbk_access access, uint32_t node, uint32_t nodes)
{
    return (sbk_plan){.job = {.access = access, .partition_index = node, .partition_count = nodes},
                      .can = {.addressing = SBK_KEYS},
                      .operations = operations,
                      .sizes = {.min = 10, .max = 10, .granule = 10, .mean = 10},
                      .duration_ns = SBK_UNLIMITED,
                      .records = SBK_UNLIMITED,
                      .bytes = SBK_UNLIMITED};
}

static const sbk_limits unlimited = {SBK_UNLIMITED, SBK_UNLIMITED};

START_TEST(one_pass_of_all_nodes_visits_each_item_once)
{
    static const uint64_t counts[] = {1, 2, 5, 64, 1000, 4097};
    for (uint32_t shape = 0; shape < 3 * 3 * 4; shape++) {
        const uint32_t workers = 1 + shape % 3 * 3, nodes = 1 + shape / 3 % 3 * 2;
        uint32_t visits[4097] = {0};
        for (uint32_t node = 0; node < nodes; node++) {
            sbk_plan plan = keyed_plan((sbk_access)(shape / 9), node, nodes);
            plan.job.once = true;
            const sbk_space space = sbk_share_space(&plan, &(sbk_group_plan){workers}, 1,
                                                    &(sbk_ground){counts[_i]}, unlimited, NULL);
            for (uint32_t worker = 0; worker < workers; worker++)
                visit(&space, worker, workers, UINT64_MAX, visits, 1);
        }
        for (size_t i = 0; i < SBK_COUNT_OF(visits); i++)
            if (visits[i] != (i < counts[_i]))
                ck_abort_msg("shape %u visits item %zu %u times", shape, i, visits[i]);
    }
}
END_TEST

START_TEST(a_counted_fill_leaves_no_gap)
{
    enum {
        TOTAL = 1003,
        NODES = 3,
        WORKERS = 5
    };
    const sbk_group_plan group = {WORKERS, .op_count = 1, .writes = true};
    uint32_t visits[2 * TOTAL] = {0};
    for (uint32_t node = 0; node < NODES; node++) {
        sbk_plan plan = keyed_plan((sbk_access)_i, node, NODES);
        plan.job.cluster_records = TOTAL;
        plan.records = plan.job.records = sbk_portion(TOTAL, NODES, node);
        const sbk_limits limits = sbk_share_group_limits(&plan, &group, &(sbk_ground){0});
        const sbk_space space = sbk_share_space(&plan, &group, 0, &(sbk_ground){0}, limits, NULL);
        for (uint32_t worker = 0; worker < WORKERS; worker++)
            visit(&space, worker, WORKERS,
                  sbk_share_worker_limits(&plan, &group, limits, worker).records, visits, 1);
    }
    for (size_t i = 0; i < SBK_COUNT_OF(visits); i++)
        ck_assert_uint_eq(visits[i], i < TOTAL);
}
END_TEST

START_TEST(transactions_never_share_a_key)
{
    enum {
        ITEMS = 101,
        NODES = 2,
        WORKERS = 4
    };
    sbk_zipf *zipf = sbk_zipf_new(ITEMS / NODES, 0.99);
    uint32_t owners[ITEMS] = {0};
    for (uint32_t seat = 0; seat < NODES * WORKERS; seat++) {
        sbk_plan plan = keyed_plan((sbk_access)_i, seat % NODES, NODES);
        plan.can.transactional = true;
        plan.job.sync_every = 10;
        plan.job.keys = ITEMS;
        const sbk_space space = sbk_share_space(&plan, &(sbk_group_plan){WORKERS}, 0,
                                                &(sbk_ground){ITEMS}, unlimited, NULL);
        sbk_picker picker;
        sbk_picker_start(&picker, &space,
                         &(sbk_picker_setup){seat / NODES, WORKERS, seat, 1, zipf});
        for (uint64_t size = 1, place, i = 0; i < 500 && sbk_picker_next(&picker, &size, &place);
             i++)
            owners[place] |= 1U << seat;
    }
    for (size_t i = 0; i < ITEMS; i++)
        ck_assert_int_le(__builtin_popcount(owners[i]), 1);
    ck_assert_uint_ne(owners[0] | owners[1], 0);
    free(zipf);
}
END_TEST

START_TEST(paced_workers_follow_the_mix_together_and_each_alone)
{
    static const uint64_t crews[] = {1, 2, 7, 10, 64, 100, 250};
    const uint64_t workers = crews[_i];
    sbk_error error;
    sbk_cycle mix;
    sbk_pairs names = {0};
    ck_assert_int_eq(sbk_cycle_parse(&mix, &names, "read=99,write=1", &error), 0);
    const sbk_sizes sizes = {.min = 1, .max = 1};
    const sbk_turns turns = sbk_turns_of(&mix, &sizes);
    sbk_mixer mixers[250];
    uint64_t own[250] = {0}, gap = 0, longest = 0, total = 0;
    for (uint64_t worker = 0; worker < workers; worker++)
        sbk_mixer_start(&mixers[worker], &turns, &sizes, &(sbk_seat){worker, workers, true}, 1);
    for (uint64_t turn = 0; turn < 300 * workers; turn++) {
        sbk_mixer *mixer = &mixers[turn % workers];
        gap = mixer->choice == 1 ? 0 : gap + 1;
        longest = SBK_MAX(longest, gap);
        own[turn % workers] += mixer->choice;
        total += mixer->choice;
        ck_assert_double_eq_tol((double)total, (double)turn / 100, 1.01);
        sbk_mixer_advance(mixer);
    }
    ck_assert_uint_lt(longest, 200);
    for (uint64_t worker = 0; worker < workers; worker++)
        ck_assert_uint_eq(own[worker], 3);
    free(turns.turns);
    free(mix.order);
    sbk_pairs_free(&names);
}
END_TEST

START_TEST(zipf_follows_its_law)
{
    static const double thetas[] = {0.5, 0.99, 1, 2};
    enum {
        ITEMS = 1000000,
        DRAWS = 1000000
    };
    sbk_zipf *zipf = sbk_zipf_new(ITEMS, thetas[_i]);
    /* The first twenty ranks each, and the rest by powers of two. */
    double drawn[64] = {0}, weights[64] = {0}, sum = 0;
    uint64_t seed = 5;
    for (int i = 0; i < DRAWS; i++) {
        const uint64_t rank = sbk_zipf_draw(zipf, &seed);
        drawn[rank >= ITEMS ? 63 : rank < 20 ? rank : 20 + (size_t)log2((double)rank)]++;
    }
    for (size_t rank = 0; rank < ITEMS; rank++) {
        const double weight = pow((double)rank + 1, -thetas[_i]);
        weights[rank < 20 ? rank : 20 + (size_t)log2((double)rank)] += weight;
        sum += weight;
    }
    for (size_t i = 0; i < SBK_COUNT_OF(drawn); i++) {
        const double expected = DRAWS * weights[i] / sum;
        ck_assert_double_eq_tol(drawn[i], expected, 5 * sqrt(expected) + 0.5);
    }
    free(zipf);
}
END_TEST

START_TEST(ranks_are_spread_one_to_one)
{
    for (uint64_t count = 1; count < 300; count++) {
        const sbk_spread spread = sbk_spread_of(count, count);
        bool seen[300] = {0};
        uint64_t different = 0;
        for (uint64_t rank = 0; rank < count; rank++) {
            different += !seen[sbk_spread_out(&spread, rank)];
            seen[sbk_spread_out(&spread, rank)] = true;
        }
        ck_assert_uint_eq(different, count);
    }
    const sbk_spread huge = sbk_spread_of(UINT64_C(1) << 50, 1);
    ck_assert_uint_le(huge.step, (UINT64_MAX - huge.start) / huge.count);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_rate_is_met_by_any_number_of_workers, 0, 6);
    tcase_add_test(tests, poisson_gaps_are_exponential);
    tcase_add_loop_test(tests, one_pass_of_all_nodes_visits_each_item_once, 0, 6);
    tcase_add_loop_test(tests, a_counted_fill_leaves_no_gap, 0, 4);
    tcase_add_loop_test(tests, transactions_never_share_a_key, 0, 4);
    tcase_add_loop_test(tests, paced_workers_follow_the_mix_together_and_each_alone, 0, 7);
    tcase_add_loop_test(tests, zipf_follows_its_law, 0, 4);
    tcase_add_test(tests, ranks_are_spread_one_to_one);
}
