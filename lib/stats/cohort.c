#include "stats/cohort.h"

#include "base/memory.h"

static uint64_t since(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

void sbk_members_add(sbk_members *members, uint32_t node)
{
    if (members->count > 0 && members->nodes[members->count - 1] == node)
        return;
    members->nodes =
        sbk_grow(members->nodes, &members->capacity, members->count + 1, sizeof *members->nodes);
    members->nodes[members->count++] = node;
}

void sbk_cohort_update(sbk_cohort *cohort, const sbk_gauges *old, const sbk_gauges *fresh)
{
    for (sbk_gauges *sum = cohort->now; sum < cohort->now + SBK_DIRECTIONS; sum++, old++, fresh++) {
        sum->workers += fresh->workers - old->workers;
        sum->max_workers += fresh->max_workers - old->max_workers;
        sum->issued += fresh->issued - old->issued;
        sum->issued_bytes += fresh->issued_bytes - old->issued_bytes;
        sum->pending += fresh->pending - old->pending;
        sum->pending_bytes += fresh->pending_bytes - old->pending_bytes;
        sum->timeouts += fresh->timeouts - old->timeouts;
        sum->backlog += fresh->backlog - old->backlog;
    }
}

void sbk_cohort_mark_origin(sbk_cohort *cohort)
{
    for (sbk_lap lap = 0; lap < SBK_LAPS; lap++)
        memcpy(cohort->at_start[lap], cohort->now, sizeof cohort->now);
}

void sbk_cohort_note_peaks(sbk_cohort *cohort)
{
    const sbk_gauges *now = cohort->now;
    for (size_t i = 0; i <= SBK_LOADS; i++) {
        const uint64_t backlog = i < SBK_LOADS ? now[i].backlog : now[0].backlog + now[1].backlog;
        for (sbk_lap lap = 0; lap < SBK_LAPS; lap++)
            cohort->max_backlog[lap][i] = SBK_MAX(cohort->max_backlog[lap][i], backlog);
        if (i < SBK_LOADS && now[i].workers > 0)
            cohort->last_workers[i] = now[i].workers;
    }
}

void sbk_cohort_end_lap(sbk_cohort *cohort, sbk_lap lap)
{
    const sbk_gauges *before = cohort->at_start[lap];
    const uint64_t *peaks = cohort->max_backlog[lap];
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        const sbk_gauges *now = &cohort->now[d];
        sbk_load *load = &cohort->shown.loads[d];
        *load = (sbk_load){.gauges = *now,
                           .issued_ever = now->issued,
                           .issued_bytes_ever = now->issued_bytes,
                           .max_backlog = peaks[d]};
        load->gauges.issued = since(now->issued, before[d].issued);
        load->gauges.issued_bytes = since(now->issued_bytes, before[d].issued_bytes);
        load->gauges.timeouts = since(now->timeouts, before[d].timeouts);
        cohort->worked[d] = load->gauges.issued > 0 || before[d].pending > 0;
    }
    cohort->shown.joint_backlog = peaks[SBK_LOADS];
    cohort->work = (sbk_cohort_work){0};
    memset(cohort->max_backlog[lap], 0, sizeof cohort->max_backlog[lap]);
    memcpy(cohort->at_start[lap], cohort->now, sizeof cohort->now);
}

void sbk_cohort_keep_sample(sbk_cohort *cohort, size_t place)
{
    if (!cohort->samples)
        cohort->samples = sbk_alloc(SBK_MAX_SAMPLES, sizeof *cohort->samples);
    cohort->samples[place] = cohort->shown;
}

/* Counts add up and peaks are the highest; all else is as at the end of the later sample. */
void sbk_cohort_add_to_span(sbk_cohort *cohort, size_t place)
{
    if (!cohort->samples)
        return;
    const sbk_cohort_figures earlier = cohort->of_span;
    sbk_cohort_figures *sum = &cohort->of_span;
    *sum = cohort->samples[place];
    sum->joint_backlog = SBK_MAX(sum->joint_backlog, earlier.joint_backlog);
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        sbk_load *load = &sum->loads[d];
        load->gauges.issued += earlier.loads[d].gauges.issued;
        load->gauges.issued_bytes += earlier.loads[d].gauges.issued_bytes;
        load->gauges.timeouts += earlier.loads[d].gauges.timeouts;
        load->max_backlog = SBK_MAX(load->max_backlog, earlier.loads[d].max_backlog);
    }
}

void sbk_cohort_count_row(sbk_cohort *cohort, const sbk_row *row)
{
    sbk_cohort_work *work = &cohort->work;
    const size_t direction = row->role;
    if (direction >= SBK_DIRECTIONS)
        return;
    work->records[direction] += row->done.totals.records;
    for (size_t i = 0; i < SBK_LOADS; i++) {
        sbk_totals_add(&work->scheduled[i][direction], &row->scheduled[i]);
        work->overdue[i] += row->overdue_of[i];
        work->completed[i] |= (row->of_loads >> i & 1) && sbk_row_attempts(row) > 0;
    }
}

void sbk_cohort_settle(sbk_cohort *cohort, bool is_total)
{
    uint64_t backlog = 0;
    for (size_t i = 0; i < SBK_LOADS; i++) {
        sbk_load *load = &cohort->shown.loads[i];
        sbk_gauges *gauges = &load->gauges;
        /* The last window is reported after its workers have left; after a late tick, several. */
        if (!is_total && gauges->workers == 0 && (cohort->worked[i] || cohort->work.completed[i]))
            gauges->workers =
                cohort->last_workers[i] ? cohort->last_workers[i] : gauges->max_workers;
        /* Workers that leave turn their backlog into overdue operations. */
        gauges->backlog = SBK_MAX(gauges->backlog, cohort->work.overdue[i]);
        load->max_backlog = SBK_MAX(load->max_backlog, gauges->backlog);
        backlog += gauges->backlog;
    }
    cohort->shown.joint_backlog = SBK_MAX(cohort->shown.joint_backlog, backlog);
}

void sbk_cohort_describe_row(const sbk_cohort *cohort, sbk_row *row)
{
    sbk_load *own = &row->load;
    *own = (sbk_load){.span_ns = row->span_ns};
    row->sides = cohort->shown.loads;
    for (size_t i = 0; i < SBK_LOADS; i++) {
        const sbk_load *load = &cohort->shown.loads[i];
        if (row->of_loads >> i & 1) {
            own->gauges.workers += load->gauges.workers;
            own->gauges.max_workers += load->gauges.max_workers;
        }
        if (row->of_paced_loads >> i & 1) {
            own->offered_rate += load->offered_rate;
            own->offered_bytes += load->offered_bytes;
            own->achieved_rate += load->achieved_rate;
            own->achieved_bytes += load->achieved_bytes;
            own->gauges.backlog += load->gauges.backlog;
            own->max_backlog =
                row->of_paced_loads == 1U << i ? load->max_backlog : cohort->shown.joint_backlog;
        }
        if (row->of_directions >> i & 1) {
            own->gauges.issued += load->gauges.issued;
            own->gauges.issued_bytes += load->gauges.issued_bytes;
            own->gauges.pending += load->gauges.pending;
            own->gauges.pending_bytes += load->gauges.pending_bytes;
            own->gauges.timeouts += load->gauges.timeouts;
        }
        if (row->of_directions == 1U << i && row->role == i) {
            own->full_load_rate = load->full_load_rate;
            own->full_load_bytes = load->full_load_bytes;
        }
    }
}

void sbk_cohort_free(sbk_cohort *cohort)
{
    free(cohort->members.nodes);
    free(cohort->samples);
}
