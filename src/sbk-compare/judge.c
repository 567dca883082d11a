#include "judge.h"

#include <math.h>

#define INTEGRATION_STEPS 2000
#define HISTOGRAM_ERROR 0.001

/*
 * With t = sqrt(degrees) / tan(angle), the density is a power of sin(angle). It is summed from the
 * far end of the tail, in steps that start small.
 */
double student_quantile(double probability, double degrees)
{
    const double scale = exp(lgamma((degrees + 1) / 2) - lgamma(degrees / 2)) / sqrt(M_PI);
    double from = 0;
    for (int step = 1; step <= INTEGRATION_STEPS; step++) {
        const double to = M_PI / 2 * step * step / INTEGRATION_STEPS / INTEGRATION_STEPS;
        const double mass = scale * pow(sin((from + to) / 2), degrees - 1) * (to - from);
        if (mass >= probability)
            return sqrt(degrees) / tan(from + (to - from) * probability / mass);
        probability -= mass;
        from = to;
    }
    return 0;
}

static double mean_logarithm(const sample *side)
{
    double sum = 0;
    for (size_t i = 0; i < side->count; i++)
        sum += log(side->values[i]);
    return sum / (double)side->count;
}

/* Runs that round to the same time have not shown that they are closer than the rounding. */
static double variance_of_mean(const sample *side, bool is_time)
{
    const double mean = mean_logarithm(side), runs = (double)side->count;
    const double rounding = is_time ? fmax(HISTOGRAM_ERROR, 0.5 / exp(mean)) : 1e-9;
    double squares = 0;
    for (size_t i = 0; i < side->count; i++)
        squares += pow(log(side->values[i]) - mean, 2);
    return fmax(squares / (runs - 1), rounding * rounding) / runs;
}

/*
 * Any one test can raise the alarm, so those are corrected for their number (Bonferroni). A pass
 * needs every test to rule a regression out, which calls for no correction.
 */
static void set_bounds(judgement *result, const sample sides[SIDES], const rules *given)
{
    double variance = 0, spread = 0;
    for (size_t i = 0; i < SIDES; i++) {
        const double part = variance_of_mean(&sides[i], given->is_time);
        variance += part;
        spread += part * part / (double)(sides[i].count - 1);
    }
    const double degrees = variance * variance / spread, risk = 1 - CONFIDENCE;
    const double shift = log1p(result->change);
    const double both = student_quantile(risk / 2 / (double)given->tests, degrees) * sqrt(variance);
    const double one = student_quantile(risk, degrees) * sqrt(variance);
    result->has_interval = true;
    result->low = expm1(shift - both);
    result->high = expm1(fmin(shift + both, 20));
    result->worst = expm1(fmin(given->is_time ? shift + one : shift - one, 20));
}

static verdict decide(const judgement *result, const rules *given)
{
    const double least_harm = given->is_time ? result->low : -result->high;
    const double most_harm = given->is_time ? result->high : -result->low;
    if (least_harm > given->threshold)
        return REGRESSION;
    if ((given->is_time ? result->worst : -result->worst) > given->threshold)
        return INCONCLUSIVE;
    return least_harm > 0 ? SLIGHTLY_WORSE : most_harm < 0 ? BETTER : UNCHANGED;
}

judgement judge(const sample sides[SIDES], const rules *given)
{
    judgement result = {.verdict = INCONCLUSIVE};
    for (size_t i = 0; i < SIDES; i++)
        result.means[i] = sides[i].count ? exp(mean_logarithm(&sides[i])) : 0;
    if (sides[BASE].count && sides[NEW].count)
        result.change = result.means[NEW] / result.means[BASE] - 1;
    if (sides[BASE].count >= FEWEST_RUNS && sides[NEW].count >= FEWEST_RUNS) {
        set_bounds(&result, sides, given);
        result.verdict = decide(&result, given);
    }
    return result;
}
