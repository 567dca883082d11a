#include "pipeline/head.h"

#include <unistd.h>

#include "base/diag.h"
#include "base/memory.h"
#include "pipeline/orders.h"

/* Only the class is an argument; all else may be secret, and goes down the control pipe. */
static int start_producer(sbk_head *head, const sbk_stages *plan, const sbk_job_plan *job,
                          int control[2], int output, sbk_error *error)
{
    const sbk_wiring wiring = {STDIN_FILENO, output, {{"control-fd", control[SBK_READ_END]}}};
    sbk_pairs visible = {0};
    sbk_pairs_add(&visible, "class", sbk_pairs_get(&job->options, "class"));
    const int result = sbk_process_start(&head->processes[head->count++], plan->producer, &visible,
                                         &wiring, error);
    sbk_pairs_free(&visible);
    sbk_fd_drop(&control[SBK_READ_END]);
    if (result == 0)
        sbk_order_begin(control[SBK_WRITE_END], plan->on_nodes ? &plan->cluster : &job->options);
    return result;
}

/* Starts a job for sbk-aggregate to conduct, and leaves in `ends` its stream and its orders. */
static int start_child(sbk_head *head, const sbk_stages *plan, const sbk_job_plan *job, int ends[2],
                       sbk_error *error)
{
    int orders[2] = {-1, -1}, records[2] = {-1, -1}, result = 0;
    if (sbk_pipe_make(orders, error) != 0 || sbk_pipe_make_large(records, error) != 0 ||
        start_producer(head, plan, job, orders, records[SBK_WRITE_END], error) != 0)
        result = -1;
    ends[SBK_READ_END] = records[SBK_READ_END];
    ends[SBK_WRITE_END] = orders[SBK_WRITE_END];
    sbk_fd_drop(&records[SBK_WRITE_END]);
    sbk_fd_drop(&orders[SBK_READ_END]);
    return result;
}

static void describe_child(sbk_pairs *options, const sbk_job_plan *job, const int ends[2])
{
    char *entry = sbk_roster_job_show(&job->roster);
    char *text = sbk_format("%d,%d,%s", ends[SBK_READ_END], ends[SBK_WRITE_END], entry);
    sbk_pairs_add(options, "child-job", text);
    free(text);
    free(entry);
}

static int start_aggregate(sbk_head *head, const sbk_stages *plan, const int control[2], int output,
                           sbk_error *error)
{
    int ends[2 * SBK_MAX_JOBS], result = 0;
    sbk_wiring wiring = {STDIN_FILENO, output, {{"control-fd", control[SBK_READ_END]}}};
    sbk_pairs options = {0};
    sbk_pairs_add_all(&options, &plan->aggregate);
    size_t count = 0;
    for (; count < plan->jobs.count && result == 0; count++)
        result = start_child(head, plan, &plan->jobs.items[count], &ends[2 * count], error);
    if (sbk_jobs_are_named(&plan->jobs)) {
        for (size_t i = 0; i < count; i++)
            describe_child(&options, &plan->jobs.items[i], &ends[2 * i]);
        wiring.inherited = ends;
        wiring.inherited_count = 2 * count;
    } else if (count > 0) {
        wiring.input = ends[SBK_READ_END];
        wiring.handed[1] = (sbk_handed_fd){"child-control-fd", ends[SBK_WRITE_END]};
    }
    /* A pipe tells when a job on this host is gone, and one that is only suspended is not. */
    if (plan->aggregate.count == 0)
        sbk_pairs_add(&options, "lost-seconds", "1000000");
    if (result == 0)
        result = sbk_process_start(&head->processes[head->count++], "sbk-aggregate", &options,
                                   &wiring, error);
    for (size_t i = 0; i < 2 * count; i++)
        sbk_fd_drop(&ends[i]);
    sbk_pairs_free(&options);
    if (result == 0)
        sbk_order_begin(control[SBK_WRITE_END], &(sbk_pairs){0});
    return result;
}

int sbk_head_start(sbk_head *head, const sbk_stages *plan, int output, sbk_error *error)
{
    int control[2];
    head->count = 0;
    if (sbk_pipe_make(control, error) != 0)
        return -1;
    const bool merges =
        plan->aggregate.count > 0 || (sbk_jobs_are_named(&plan->jobs) && !plan->on_nodes);
    const int result = merges
                           ? start_aggregate(head, plan, control, output, error)
                           : start_producer(head, plan, plan->jobs.items, control, output, error);
    sbk_fd_drop(&control[SBK_READ_END]);
    if (result == 0)
        sbk_order_go(control[SBK_WRITE_END]);
    else
        sbk_fd_drop(&control[SBK_WRITE_END]);
    return control[SBK_WRITE_END];
}

int sbk_head_collect(sbk_head *head)
{
    int status = SBK_EXIT_OK;
    for (size_t i = 0; i < head->count; i++)
        if (sbk_process_collect(&head->processes[i], false))
            status = sbk_exit_combine(status, head->processes[i].status);
    return status;
}

bool sbk_head_runs(const sbk_head *head)
{
    for (size_t i = 0; i < head->count; i++)
        if (head->processes[i].pid)
            return true;
    return false;
}

void sbk_head_kill(sbk_head *head)
{
    for (size_t i = head->count; i-- > 0;)
        sbk_process_kill(&head->processes[i]);
}
