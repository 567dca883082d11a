#include "merge/member.h"

#include "base/clock.h"
#include "base/memory.h"
#include "merge/state.h"

#define CLOCK_PROBES 8
#define HEARTBEATS_PER_SILENCE 5

bool sbk_member_is_live(const sbk_member *member)
{
    return !member->input->stream.ended;
}

void sbk_member_order(const sbk_member *member, sbk_frame_type type, const void *body)
{
    const bool concerns_all = type == SBK_FRAME_PING || type == SBK_FRAME_STOP;
    if (sbk_member_is_live(member) && (member->nodes > 0 || concerns_all))
        sbk_put_message(&member->input->orders, type, SBK_WHOLE_STREAM, body);
}

static void ping(sbk_member *member, uint64_t now_ns)
{
    member->pinged_ns = now_ns;
    sbk_member_order(member, SBK_FRAME_PING, &(sbk_ping_frame){now_ns, member->config->lost_ns});
}

static void take_pong(sbk_member *from, const sbk_pong_frame *pong, uint64_t now_ns)
{
    if (from->nodes == 0 || pong->token > now_ns)
        return;
    const sbk_offset sample = sbk_offset_sample(sbk_wall_at(from->config, pong->token),
                                                sbk_wall_at(from->config, now_ns), pong->wall_ns);
    if (from->started) {
        sbk_skew *skew = &from->input->merger->stream.skew;
        skew->drift_ns = SBK_MAX(skew->drift_ns, sbk_offset_disagreement(&from->clock, &sample));
        return;
    }
    sbk_offset_improve(&from->clock, &sample);
    if (++from->pongs < CLOCK_PROBES)
        ping(from, now_ns);
}

static void take_answer(void *member, const sbk_message *message, uint64_t now_ns)
{
    sbk_member *from = member;
    const size_t seat = from->seat_count > 1 ? (size_t)message->node - 1 : 0;
    if (message->type == SBK_FRAME_PONG)
        take_pong(from, &message->pong, now_ns);
    if (message->type == SBK_FRAME_PONG || seat >= from->seat_count)
        return;
    from->seats[seat].ready[message->ready.step] = true;
    if (message->ready.step == SBK_STEP_PREPARE)
        from->seats[seat].prepared = message->ready;
}

sbk_member *sbk_member_new(sbk_input *input, const sbk_conductor_config *config,
                           const sbk_roster_job *jobs, size_t count, uint64_t now_ns)
{
    sbk_member *member = sbk_alloc(1, sizeof *member);
    *member = (sbk_member){config, input, sbk_alloc(count, sizeof(sbk_seat)), count};
    for (size_t i = 0; i < count; i++) {
        member->seats[i] = (sbk_seat){member, jobs[i]};
        member->nodes += jobs[i].nodes;
    }
    if (member->nodes == 0) {
        member->seats->ready[SBK_STEP_PREPARE] = member->seats->ready[SBK_STEP_OPEN] = true;
        member->pongs = CLOCK_PROBES;
    }
    input->answer = take_answer;
    input->member = member;
    input->heard_ns = now_ns;
    input->conducted = member->nodes > 0;
    sbk_put_preamble(&input->orders);
    ping(member, now_ns);
    return member;
}

void sbk_member_free(sbk_member *member)
{
    member->input->answer = NULL;
    free(member->seats);
    free(member);
}

/* A conductor with several jobs answers CLEANUP for each when all of its nodes have ended. */
bool sbk_seat_is_live(const sbk_seat *seat)
{
    return sbk_member_is_live(seat->member) && !seat->ready[SBK_STEP_CLEANUP];
}

void sbk_seat_order(const sbk_seat *seat, sbk_frame_type type, const void *body)
{
    const sbk_member *member = seat->member;
    if (member->seat_count == 1)
        sbk_member_order(member, type, body);
    else if (sbk_seat_is_live(seat))
        sbk_put_message(&member->input->orders, type, (uint32_t)(seat - member->seats) + 1, body);
}

bool sbk_seat_can_start(const sbk_seat *seat)
{
    return seat->ready[SBK_STEP_OPEN] && seat->member->pongs >= CLOCK_PROBES;
}

void sbk_member_start(sbk_member *member, const sbk_go_frame *ours)
{
    member->started = true;
    sbk_offset_settle(&member->clock);
    const uint64_t offset_ns = (uint64_t)ours->clock_offset_ns + (uint64_t)member->clock.offset_ns;
    sbk_member_order(member, SBK_FRAME_GO,
                     &(sbk_go_frame){ours->start_wall_ns, (int64_t)offset_ns,
                                     ours->clock_error_ns + member->clock.error_ns});
}

uint64_t sbk_member_keep_in_touch(sbk_member *member, uint64_t now_ns)
{
    sbk_input *input = member->input;
    const uint64_t lost_ns = member->config->lost_ns;
    const uint64_t interval_ns = SBK_MIN(lost_ns / HEARTBEATS_PER_SILENCE, SBK_SECOND);
    /* Silence proves nothing while we are not reading, or a long file is ahead of the Pings. */
    if (!sbk_input_wants(input) || (input->orders.size > 0 && input->orders.size < member->unsent))
        input->heard_ns = now_ns;
    if (now_ns >= input->heard_ns + lost_ns) {
        char *cause = sbk_format("it was silent for %g s", sbk_seconds(lost_ns));
        sbk_input_lose(input, cause);
        free(cause);
        return now_ns;
    }
    if (now_ns >= member->pinged_ns + interval_ns)
        ping(member, now_ns);
    member->unsent = input->orders.size;
    return SBK_MIN(member->pinged_ns + interval_ns, input->heard_ns + lost_ns);
}
