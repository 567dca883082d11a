/* The hot path: one kind of blocking operation, of one size, as fast as it goes. */
#include "issue.h"
#include "loop.h"
#include "record.h"

bool sbk_loop_is_plain(const sbk_worker *worker)
{
    const sbk_run *run = worker->run;
    const sbk_group_plan *group = worker->group->plan;
    const bool batches = run->target.addressing == SBK_MESSAGES && (group->flags & SBK_OP_RECEIVES);
    return group->op_count == 1 && run->plan.sizes.kind == SBK_SIZE_FIXED &&
           !worker->group->paced && !run->follows && !run->plan.job.wants_data &&
           !run->plan.job.sync_every && worker->bytes == SBK_UNLIMITED && !batches &&
           !run->target.transactional && !(group->flags & SBK_OP_CONSUMES);
}

static inline bool is_like(const sbk_request *request, const sbk_request *model)
{
    return ((request->status ^ SBK_OK) | (request->endpoint ^ model->endpoint) |
            (request->bytes ^ model->bytes) | (request->records ^ 1) | request->first_byte_ns |
            request->completed_ns) == 0;
}

/*
 * Runs while every operation turns out like the one last recorded. Returns true, with its end,
 * when one does not; it is then still busy.
 */
static bool run_alike(sbk_worker *worker, uint64_t *unlike_end_ns)
{
    const sbk_timer timer = sbk_the_timer;
    void (*const execute)(void *, sbk_request *) = worker->run->driver.hooks.execute;
    void *const context = worker->context;
    sbk_picker *const picker = worker->pickers;
    sbk_slot *const slot = worker->slots;
    sbk_request *const request = &slot->request;
    sbk_ring *const ring = &worker->ring;
    const sbk_request model = *request;
    const uint64_t limit = worker->records;
    uint64_t done = 0, end_ns = ring->last.end_ns;
    bool unlike = false;

    while (done < limit && end_ns < sbk_worker_deadline(worker)) {
        if (!sbk_picker_next(picker, request))
            break;
        sbk_issue_data(worker, slot);
        const uint64_t start_ns = sbk_timer_before(timer);
        execute(context, request);
        end_ns = sbk_timer_after(timer);
        /* A move to another CPU can set the counter back by a hair. */
        if (!is_like(request, &model) || end_ns < start_ns || end_ns < ring->last.end_ns) {
            slot->start_ns = start_ns;
            unlike = true;
            break;
        }
        const uint64_t latency_ns = end_ns - start_ns;
        sbk_ring_put_alike(ring, end_ns, latency_ns);
        if (latency_ns > worker->slow_ns) {
            ring->last.latency_ns = latency_ns;
            sbk_record_slow(worker, slot, &ring->last);
        }
        done++;
    }
    if (limit != SBK_UNLIMITED)
        worker->records -= done + unlike;
    worker->unsynced += slot->flags & SBK_OP_WRITE ? done : 0;
    *unlike_end_ns = end_ns;
    return unlike;
}

void sbk_loop_plain(sbk_worker *worker)
{
    sbk_slot *slot = worker->slots;
    const sbk_request *request = &slot->request;
    if (!is_like(request, request))
        return;
    uint64_t end_ns;
    sbk_issue_hold(worker, slot);
    if (!run_alike(worker, &end_ns))
        sbk_issue_release(worker, slot, slot->claimed);
    else if (!sbk_loop_finish(worker, slot, end_ns))
        sbk_loop_execute(worker, slot);
}
