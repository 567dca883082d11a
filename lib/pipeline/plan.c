#include "pipeline/plan.h"

#include <string.h>

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool sbk_stages_share_output(const sbk_stages *plan, const sbk_stages *next)
{
    /* A late verdict of -steady on one run would stop the next. */
    if (plan->reports != next->reports || !same_text(plan->save, next->save) ||
        plan->report.count != next->report.count || sbk_pairs_get(&plan->report, "steady"))
        return false;
    for (size_t i = 0; i < plan->report.count; i++)
        if (!same_text(plan->report.items[i].name, next->report.items[i].name) ||
            !same_text(plan->report.items[i].value, next->report.items[i].value))
            return false;
    return true;
}

void sbk_stages_free(sbk_stages *plan)
{
    sbk_jobs_free(&plan->jobs);
    sbk_pairs_free(&plan->cluster);
    sbk_pairs_free(&plan->aggregate);
    sbk_pairs_free(&plan->report);
    sbk_pairs_free(&plan->written);
    sbk_pairs_free(&plan->used);
}
