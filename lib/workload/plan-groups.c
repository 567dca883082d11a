/* Who runs, and which of the driver's operations. */
#include <strings.h>

#include "base/buffer.h"
#include "workload/plan.h"

typedef enum side {
    WRITES,
    READS,
    EITHER
} side;

static bool is_on(const sbk_operation *operation, side wanted)
{
    return wanted == EITHER || (wanted == WRITES) == ((operation->flags & SBK_OP_WRITE) != 0);
}

/* "write" and "read" stand for the driver's first of each. Returns -1 if there is none. */
static int find_operation(const sbk_operation *operations, const char *name, side wanted)
{
    for (int i = 0; i < SBK_MAX_OPERATIONS && operations[i].name; i++)
        if (is_on(&operations[i], wanted) && strcasecmp(operations[i].name, name) == 0)
            return i;
    for (int i = 0; i < SBK_MAX_OPERATIONS && operations[i].name; i++)
        if (is_on(&operations[i], wanted) &&
            strcasecmp(name, is_on(&operations[i], WRITES) ? "write" : "read") == 0)
            return i;
    return -1;
}

static int no_such_operation(const sbk_operation *operations, const char *name, side wanted,
                             sbk_error *error)
{
    sbk_buffer names = {0};
    for (; operations->name; operations++)
        if (is_on(operations, wanted))
            sbk_buffer_printf(&names, "%s%s", names.size ? ", " : "", operations->name);
    sbk_fail(error, "this driver has no operation '%s' here; it offers %s", name,
             names.size ? sbk_buffer_text(&names) : "none");
    sbk_buffer_free(&names);
    return -1;
}

static int add_operation(sbk_group_plan *group, const sbk_operation *operations, const char *name,
                         side wanted, sbk_error *error)
{
    const int op = find_operation(operations, name, wanted);
    if (op < 0)
        return no_such_operation(operations, name, wanted, error);
    for (uint32_t i = 0; i < group->op_count; i++)
        if (group->ops[i] == (uint32_t)op)
            return sbk_fail(error, "%s is listed twice", operations[op].name);
    group->ops[group->op_count++] = (uint32_t)op;
    group->flags |= operations[op].flags;
    group->effects |= SBK_EFFECT(operations[op].effect);
    group->writes |= is_on(&operations[op], WRITES);
    group->reads |= is_on(&operations[op], READS);
    return 0;
}

static int choose_operations(sbk_group_plan *group, const sbk_operation *operations,
                             const char *option, const char *text, side wanted, sbk_error *error)
{
    sbk_pairs choices = {0};
    int result = sbk_cycle_parse(&group->cycle, &choices, text, error);
    for (size_t i = 0; result == 0 && i < choices.count; i++)
        result = add_operation(group, operations, choices.items[i].name, wanted, error);
    sbk_pairs_free(&choices);
    return result == 0 ? 0 : sbk_fail(error, "-%s: %s", option, error->text);
}

static bool is_given(const char *text)
{
    return text && *text;
}

static bool names_writes(const sbk_run_options *options)
{
    return is_given(options->write_mix) || is_given(options->write_operation);
}

static bool names_reads(const sbk_run_options *options)
{
    return is_given(options->read_mix) || is_given(options->read_operation);
}

/* A side has a mix, one operation, or else the driver's default. */
static int plan_side(sbk_plan *plan, const sbk_operation *operations, side which, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    const char *const names[][3] = {{"write-mix", "write-operation", "writers"},
                                    {"read-mix", "read-operation", "readers"}};
    const char *const texts[][3] = {{options->write_mix, options->write_operation, "write"},
                                    {options->read_mix, options->read_operation, "read"}};
    sbk_group_plan *group = &plan->groups[which == WRITES ? SBK_WRITERS : SBK_READERS];
    const size_t source = is_given(texts[which][0]) ? 0 : is_given(texts[which][1]) ? 1 : 2;
    if (group->workers == 0)
        return source == 2 ? 0
                           : sbk_fail(error, "-%s is for %s, and there are none: give -%s N",
                                      names[which][source], names[which][2], names[which][2]);
    if (source == 0 && is_given(texts[which][1]))
        return sbk_fail(error, "-%s excludes -%s", names[which][0], names[which][1]);
    return choose_operations(group, operations, names[which][source], texts[which][source], which,
                             error);
}

/* One group does the whole mix: the writers, unless it has no write. */
static int plan_mix(sbk_plan *plan, const sbk_operation *operations, sbk_error *error)
{
    const sbk_group_plan *writers = &plan->groups[SBK_WRITERS];
    const sbk_group_plan *readers = &plan->groups[SBK_READERS];
    sbk_group_plan all = writers->ramp_ns > 0 ? *writers : *readers;
    all.workers = writers->workers + readers->workers;
    const int result = choose_operations(&all, operations, "mix", plan->options.mix, EITHER, error);
    memset(plan->groups, 0, sizeof plan->groups);
    plan->groups[all.writes ? SBK_WRITERS : SBK_READERS] = all;
    return result;
}

static int plan_operations(sbk_plan *plan, const sbk_operation *operations, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    if (!is_given(options->mix))
        return plan_side(plan, operations, WRITES, error) != 0
                   ? -1
                   : plan_side(plan, operations, READS, error);
    if (names_writes(options) || names_reads(options))
        return sbk_fail(error, "-mix excludes -write-mix, -read-mix, -write-operation and "
                               "-read-operation");
    return plan_mix(plan, operations, error);
}

int sbk_plan_groups(sbk_plan *plan, const sbk_driver *driver, sbk_error *error)
{
    const sbk_run_options *options = &plan->options;
    if (options->writers + options->readers > SBK_MAX_WORKERS)
        return sbk_fail(error, "-writers and -readers together may be %d at most", SBK_MAX_WORKERS);
    if (plan->job.cleanup_only)
        return 0;
    uint32_t writers = (uint32_t)options->writers, readers = (uint32_t)options->readers;
    /* With no worker count, each side whose operations are named gets one worker. */
    if (writers + readers == 0) {
        readers = names_reads(options);
        writers = names_writes(options) || readers == 0;
    }
    plan->groups[SBK_WRITERS] = (sbk_group_plan){
        .workers = writers, .ramp_step = options->wstep, .ramp_ns = options->wsec_ns};
    plan->groups[SBK_READERS] = (sbk_group_plan){
        .workers = readers, .ramp_step = options->rstep, .ramp_ns = options->rsec_ns};
    if (plan_operations(plan, driver->operations, error) != 0)
        return -1;

    sbk_job *job = &plan->job;
    for (sbk_group_plan *group = plan->groups; group < plan->groups + SBK_GROUPS; group++) {
        if (group->workers == 0)
            *group = (sbk_group_plan){.cycle = group->cycle};
        job->writes |= group->writes;
        job->reads |= group->reads;
        for (uint32_t i = 0; i < group->op_count; i++)
            job->uses[group->ops[i]] = true;
    }
    job->writers = plan->groups[SBK_WRITERS].workers;
    job->readers = plan->groups[SBK_READERS].workers;
    job->mixed = job->writers > 0 && job->readers > 0;
    return 0;
}

double sbk_plan_share(const sbk_plan *plan, const sbk_group_plan *group, uint32_t effects)
{
    uint32_t turns = 0;
    for (uint32_t i = 0; group->workers > 0 && i < group->cycle.length; i++)
        turns += effects >> plan->operations[group->ops[group->cycle.order[i]]].effect & 1;
    return turns ? (double)turns / group->cycle.length : 0;
}
