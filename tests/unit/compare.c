/* Seeded simulations of sbk-compare's decision, with five runs a side and 2% noise between runs. */
#include <math.h>

#include "../../src/sbk-compare/judge.h"
#include "base/memory.h"
#include "base/random.h"
#include "unit.h"

#define RUNS 5
#define TRIALS 2000
#define METRICS 3 /* throughput, median and p99 */

static double noisy(double value, uint64_t *seed)
{
    const double radius = sqrt(-2 * log(1 - sbk_random_fraction(seed)));
    return value * (1 + 0.02 * radius * cos(2 * M_PI * sbk_random_fraction(seed)));
}

/* The first `slowed` metrics suffer the slowdown. */
static verdict trial(double slowdown, size_t slowed, uint64_t *seed)
{
    verdict worst = UNCHANGED;
    for (size_t metric = 0; metric < METRICS; metric++) {
        const bool is_time = metric > 0;
        const double factor = metric < slowed ? pow(1 + slowdown, is_time ? 1 : -1) : 1;
        double values[SIDES][RUNS];
        for (size_t run = 0; run < RUNS; run++) {
            values[BASE][run] = noisy(1e6, seed);
            values[NEW][run] = noisy(1e6 * factor, seed);
        }
        const sample sides[] = {{values[BASE], RUNS}, {values[NEW], RUNS}};
        const verdict found = judge(sides, &(rules){0.05, METRICS, is_time}).verdict;
        worst = SBK_MAX(worst, found);
    }
    return worst;
}

static double share_of(verdict least, double slowdown, size_t slowed)
{
    uint64_t seed = 7;
    int count = 0;
    for (int i = 0; i < TRIALS; i++)
        count += trial(slowdown, slowed, &seed) >= least;
    printf("%g%% slower in %zu of 3 metrics: %s in %.1f%% of trials\n", slowdown * 100, slowed,
           least == REGRESSION ? "a regression" : "no pass", 100.0 * count / TRIALS);
    fflush(stdout);
    return (double)count / TRIALS;
}

START_TEST(false_alarms_are_rare)
{
    ck_assert_double_le(share_of(REGRESSION, 0, 0), 0.05);
    ck_assert_double_le(share_of(REGRESSION, 0.05, METRICS), 0.05);
    ck_assert_double_le(share_of(INCONCLUSIVE, 0, 0), 0.2);
}
END_TEST

START_TEST(a_slowdown_of_12_percent_is_caught)
{
    ck_assert_double_ge(share_of(REGRESSION, 0.12, METRICS), 0.9);
    ck_assert_double_ge(share_of(REGRESSION, 0.12, 1), 0.9);
}
END_TEST

START_TEST(quantiles_match_the_tables)
{
    static const double known[][3] = {{0.025, 2, 4.303},  {0.025, 8, 2.306},  {0.05, 4, 2.132},
                                      {0.0005, 3, 12.92}, {0.005, 30, 2.750}, {0.025, 1000, 1.962}};
    ck_assert_double_eq_tol(student_quantile(known[_i][0], known[_i][1]), known[_i][2],
                            known[_i][2] / 1000);
}
END_TEST

START_TEST(one_nanosecond_of_rounding_is_no_regression)
{
    const sample sides[] = {{(double[]){10, 10, 10}, 3}, {(double[]){11, 11, 11}, 3}};
    ck_assert_int_eq(judge(sides, &(rules){0.05, METRICS, true}).verdict, INCONCLUSIVE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, false_alarms_are_rare);
    tcase_add_test(tests, a_slowdown_of_12_percent_is_caught);
    tcase_add_loop_test(tests, quantiles_match_the_tables, 0, 6);
    tcase_add_test(tests, one_nanosecond_of_rounding_is_no_regression);
}
