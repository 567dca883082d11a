#include "sbk-run/worker/pacer.h"

#include <unistd.h>

#include "sbk-run/timer.h"

/* Overdue operations whose ages differ by less than this share a record. */
#define AGE_RESOLUTION 0.0005

void sbk_pacer_start(sbk_pacer *pacer, const sbk_pace *pace, const sbk_seat *seat,
                     uint64_t start_ns, uint64_t seed)
{
    sbk_schedule_start(&pacer->schedule, pace, start_ns, seat->worker, seat->workers, seed);
    sbk_gauge_set(&pacer->due_ns, pacer->schedule.due_ns);
}

void sbk_pacer_issue(sbk_pacer *pacer, sbk_slot *slot)
{
    slot->due_ns = pacer->schedule.due_ns;
    sbk_schedule_advance(&pacer->schedule, slot->request.size);
    sbk_gauge_set(&pacer->due_ns, pacer->schedule.due_ns);
    pacer->issued++;
}

uint64_t sbk_pacer_complete(sbk_pacer *pacer, const sbk_slot *slot)
{
    sbk_schedule_correct(&pacer->schedule, slot->request.size, slot->request.bytes);
    pacer->late_ns = sbk_time_between(slot->due_ns, slot->start_ns);
    return pacer->late_ns;
}

void sbk_pacer_record_overdue(sbk_pacer *pacer, sbk_source *source, sbk_recorder *recorder,
                              uint32_t number, uint64_t until_ns)
{
    const sbk_schedule *schedule = &pacer->schedule;
    const uint64_t now_ns = sbk_now(), first_ns = schedule->due_ns;
    const double interval_ns = schedule->interval_ns;
    const uint64_t due = sbk_schedule_count_due(interval_ns, first_ns, SBK_MIN(until_ns, now_ns));
    const uint64_t left =
        sbk_quota_operations_left(&source->quota, schedule->pace.mean_size, number);
    pacer->overdue = SBK_MIN(due, left);
    if (pacer->overdue > 0)
        pacer->late_ns = now_ns - first_ns;
    for (uint64_t done = 0, count; done < pacer->overdue; done += count) {
        const double age_ns = (double)(now_ns - first_ns) - (double)done * interval_ns;
        count = 1 + (uint64_t)(age_ns * AGE_RESOLUTION / interval_ns);
        count = SBK_MIN(count, pacer->overdue - done);
        const double middle = (double)done + (double)(count - 1) / 2;
        uint64_t counts[SBK_MAX_OPERATIONS] = {0};
        sbk_mixer_skip(&source->mixer, count, counts);
        for (size_t choice = 0; choice < SBK_MAX_OPERATIONS; choice++)
            if (counts[choice] > 0)
                sbk_record_overdue(recorder, &source->kinds[choice], counts[choice],
                                   first_ns + (uint64_t)(middle * interval_ns), now_ns);
    }
}

void sbk_pacer_leave_driver(sbk_pacer *pacer)
{
    int expected = SBK_OWNER_NOBODY;
    if (atomic_compare_exchange_strong(&pacer->owner, &expected, SBK_OWNER_WORKER))
        return;
    for (;;)
        pause();
}

bool sbk_pacer_take_over(sbk_pacer *pacer)
{
    int expected = SBK_OWNER_NOBODY;
    return atomic_compare_exchange_strong(&pacer->owner, &expected, SBK_OWNER_SUPERVISOR);
}
