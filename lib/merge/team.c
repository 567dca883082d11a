#include "merge/team.h"

#include "base/memory.h"
#include "merge/counts.h"

void sbk_team_add(sbk_team *team, sbk_seat *seat)
{
    if (team->count == 0)
        team->job = seat->job;
    else
        team->job.nodes += seat->job.nodes;
    team->seats = sbk_grow(team->seats, &team->capacity, team->count + 1, sizeof(sbk_seat *));
    team->seats[team->count++] = seat;
}

void sbk_team_free(sbk_team *team)
{
    free(team->seats);
}

static void deal_places(const sbk_team *team)
{
    const sbk_places *places = &team->places;
    uint64_t place = places->first;
    for (size_t i = 0; i < team->count; i++) {
        sbk_options_frame frame = {0};
        if (!places->kept) {
            sbk_counts_add(&frame.options, "partition-index", place);
            sbk_counts_add(&frame.options, "partition-count",
                           places->count ? places->count : team->job.nodes);
        }
        if (places->partial && !places->kept)
            sbk_counts_add(&frame.options, SBK_PLACES_PARTIAL, 1);
        if (places->run_id)
            sbk_counts_add(&frame.options, "run-id", places->run_id);
        sbk_seat_order(team->seats[i], SBK_FRAME_OPTIONS, &frame);
        sbk_pairs_free(&frame.options);
        place += team->seats[i]->job.nodes;
    }
}

static bool all_are_open(const sbk_team *team)
{
    for (size_t i = 0; i < team->count; i++)
        if (!sbk_seat_can_start(team->seats[i]))
            return false;
    return true;
}

void sbk_team_set_up(sbk_team *team, bool may_prepare, bool may_open)
{
    const sbk_seat *first = team->seats[0];
    if (team->stage == SBK_TEAM_GATHERED && (may_prepare || may_open)) {
        deal_places(team);
        if (may_prepare)
            sbk_seat_order(first, SBK_FRAME_PREPARE, &(sbk_prepare_frame){SBK_STEP_PREPARE});
        team->stage = may_prepare ? SBK_TEAM_PREPARING : SBK_TEAM_PREPARED;
    }
    if (team->stage == SBK_TEAM_PREPARING && first->ready[SBK_STEP_PREPARE]) {
        team->stage = SBK_TEAM_PREPARED;
        team->prepared = first->prepared;
    }
    if (team->stage == SBK_TEAM_PREPARED && may_open) {
        for (size_t i = 0; i < team->count; i++)
            sbk_seat_order(team->seats[i], SBK_FRAME_PREPARE,
                           &(sbk_prepare_frame){SBK_STEP_OPEN, team->prepared.target});
        team->stage = SBK_TEAM_OPENING;
    }
    if (team->stage == SBK_TEAM_OPENING && all_are_open(team))
        team->stage = SBK_TEAM_OPENED;
}

void sbk_team_end_load(sbk_team *team)
{
    for (size_t i = 0; i < team->count && !team->ended_by_order; i++)
        sbk_seat_order(team->seats[i], SBK_FRAME_STOP, &(sbk_stop_frame){SBK_REASON_SECONDS});
    team->ended_by_order = true;
}

static bool awaits(const sbk_seat *seat, sbk_step step)
{
    return sbk_seat_is_live(seat) && !seat->released[step] &&
           seat->ready[step == SBK_STEP_CLEANUP ? SBK_STEP_LOAD : step];
}

bool sbk_team_release(const sbk_team *team, sbk_step step)
{
    bool any = false;
    for (size_t i = 0; i < team->count; i++) {
        if (!awaits(team->seats[i], step))
            continue;
        sbk_seat_order(team->seats[i], SBK_FRAME_PREPARE, &(sbk_prepare_frame){step});
        any = team->seats[i]->released[step] = true;
    }
    return any;
}

bool sbk_team_loses_cleaner(sbk_team *team)
{
    const sbk_seat *first = team->seats[0];
    const bool lost = team->prepared.cleans && !sbk_member_is_live(first->member) &&
                      !first->released[SBK_STEP_CLEANUP];
    team->prepared.cleans &= !lost;
    return lost;
}

bool sbk_team_load_is_over(const sbk_team *team)
{
    for (size_t i = 0; i < team->count; i++) {
        const sbk_seat *seat = team->seats[i];
        if (sbk_seat_is_live(seat) && !seat->ready[SBK_STEP_FINISH] && !seat->ready[SBK_STEP_LOAD])
            return false;
    }
    return true;
}

bool sbk_team_awaits(const sbk_team *team, sbk_step step)
{
    for (size_t i = 0; i < team->count; i++)
        if (awaits(team->seats[i], step))
            return true;
    return false;
}

bool sbk_team_is_idle(const sbk_team *team)
{
    for (size_t i = 0; i < team->count; i++)
        if (sbk_seat_is_live(team->seats[i]) && !awaits(team->seats[i], SBK_STEP_CLEANUP))
            return false;
    return true;
}
