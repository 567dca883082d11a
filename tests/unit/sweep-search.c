#include <math.h>

#include "../../src/sbk-sweep/search.h"
#include "base/random.h"
#include "unit.h"

enum {
    NO_FLUKE = SEARCH_MOST_RUNS
};

/* The back end meets the goal up to its capacity, except that one run gives the wrong answer. */
static search simulate(double first, double capacity, size_t fluke)
{
    search state = {first, first / 100, 1e10, 0.03};
    for (double rate; (rate = search_next(&state)) > 0;)
        search_record(&state, rate, (rate <= capacity) != (state.runs == fluke));
    return state;
}

START_TEST(finds_the_capacity_despite_any_one_fluke)
{
    uint64_t seed = 7;
    for (int round = 0; round < 300; round++) {
        const double capacity = pow(10, 7 * sbk_random_fraction(&seed));
        const double first = capacity * pow(20, 2 * sbk_random_fraction(&seed) - 1);
        for (size_t fluke = 0; fluke < 20; fluke++) {
            const search state = simulate(first, capacity, fluke);
            const double found = search_result(&state);
            if (found > capacity || found < capacity / 1.03 || state.runs > 32)
                ck_abort_msg("%g for %g, from %g in %zu runs", found, capacity, first, state.runs);
        }
    }
}
END_TEST

START_TEST(is_quick_from_a_good_start)
{
    ck_assert_uint_le(simulate(1000, 900, NO_FLUKE).runs, 7);
}
END_TEST

START_TEST(gives_up_at_the_lowest_rate)
{
    const search state = simulate(1000, 0, NO_FLUKE);
    ck_assert_double_eq(search_result(&state), 0);
    ck_assert_double_eq(search_limit(&state), 10);
}
END_TEST

START_TEST(confirms_the_highest_rate)
{
    search state = {12345, 1, 12345, 0.03};
    for (double rate; (rate = search_next(&state)) > 0;)
        search_record(&state, rate, true);
    ck_assert_double_eq(search_result(&state), 12345);
    ck_assert_double_eq(search_limit(&state), 0);
    ck_assert_uint_eq(state.runs, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_the_capacity_despite_any_one_fluke);
    tcase_add_test(tests, is_quick_from_a_good_start);
    tcase_add_test(tests, gives_up_at_the_lowest_rate);
    tcase_add_test(tests, confirms_the_highest_rate);
}
