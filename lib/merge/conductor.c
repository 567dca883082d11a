#include "merge/conductor.h"

#include <inttypes.h>

#include "base/memory.h"
#include "merge/counts.h"
#include "merge/go.h"
#include "merge/state.h"
#include "merge/team.h"

struct sbk_conductor {
    sbk_merger *merger;
    sbk_conductor_config config;
    sbk_member **members;
    size_t count, capacity;
    sbk_team *teams; /* one for each job, once all members are there */
    size_t team_count;
    uint64_t nodes, arrivals;
    bool stopped, started;
    sbk_stop_frame stop;
    bool go_ordered; /* by the parent */
    sbk_go_frame go;
};

sbk_conductor *sbk_conductor_new(sbk_merger *merger, const sbk_conductor_config *config)
{
    sbk_conductor *conductor = sbk_alloc(1, sizeof *conductor);
    conductor->merger = merger;
    conductor->config = *config;
    return conductor;
}

void sbk_conductor_free(sbk_conductor *conductor)
{
    if (!conductor)
        return;
    for (size_t i = 0; i < conductor->count; i++)
        sbk_member_free(conductor->members[i]);
    for (size_t i = 0; i < conductor->team_count; i++)
        sbk_team_free(&conductor->teams[i]);
    free(conductor->teams);
    free(conductor->members);
    free(conductor);
}

void sbk_conductor_add(sbk_conductor *conductor, sbk_input *input, uint64_t rank, uint64_t nodes,
                       uint64_t now_ns)
{
    sbk_conductor_add_jobs(conductor, input, rank, &(sbk_roster_job){.nodes = nodes}, 1, now_ns);
}

void sbk_conductor_add_jobs(sbk_conductor *conductor, sbk_input *input, uint64_t rank,
                            const sbk_roster_job *jobs, size_t count, uint64_t now_ns)
{
    sbk_member *added = sbk_member_new(input, &conductor->config, jobs, count, now_ns);
    added->rank = added->nodes ? rank : UINT64_MAX;
    added->arrival = conductor->arrivals++;
    conductor->members = sbk_grow(conductor->members, &conductor->capacity, conductor->count + 1,
                                  sizeof(sbk_member *));
    conductor->members[conductor->count++] = added;
    conductor->nodes += added->nodes;
    input->paused = added->nodes == 0 && !conductor->stopped;
    if (conductor->stopped)
        sbk_member_order(added, SBK_FRAME_STOP, &conductor->stop);
}

void sbk_conductor_remove(sbk_conductor *conductor, sbk_input *input)
{
    sbk_member *leaver = input->member;
    size_t at = 0;
    while (conductor->members[at] != leaver)
        at++;
    conductor->members[at] = conductor->members[--conductor->count];
    conductor->nodes -= leaver->nodes;
    sbk_member_free(leaver);
}

static int by_rank(const void *left, const void *right)
{
    const sbk_member *a = *(sbk_member *const *)left, *b = *(sbk_member *const *)right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

static sbk_team *find_team(const sbk_conductor *conductor, const char *name)
{
    for (size_t i = 0; i < conductor->team_count; i++)
        if (strcmp(conductor->teams[i].job.name, name) == 0)
            return &conductor->teams[i];
    return NULL;
}

/* Late jobs come last, and within either kind those that write come first. */
static int turn_of(const sbk_roster_job *job)
{
    return 2 * job->late + !job->writes;
}

/* Teams of one turn stay in the order in which they appear. */
static sbk_team *add_team(sbk_conductor *conductor, int turn)
{
    size_t at = conductor->team_count++;
    sbk_team *teams = sbk_resize(conductor->teams, conductor->team_count, sizeof *teams);
    for (; at > 0 && turn < turn_of(&teams[at - 1].job); at--)
        teams[at] = teams[at - 1];
    teams[at] = (sbk_team){
        .places = {.kept = conductor->config.keep_places, .run_id = conductor->config.run_id}};
    conductor->teams = teams;
    return &teams[at];
}

void sbk_conductor_begin(sbk_conductor *conductor)
{
    if (conductor->count > 0)
        qsort(conductor->members, conductor->count, sizeof(sbk_member *), by_rank);
    for (size_t i = 0; i < conductor->count; i++) {
        const sbk_member *member = conductor->members[i];
        for (sbk_seat *seat = member->seats; seat < member->seats + member->seat_count; seat++) {
            sbk_team *team = find_team(conductor, seat->job.name);
            sbk_team_add(team ? team : add_team(conductor, turn_of(&seat->job)), seat);
        }
    }
    /* A listener's clients may take their partitions from their ranks; an sbk-run never does. */
    for (size_t i = 0; i < conductor->team_count; i++)
        conductor->teams[i].places.partial = conductor->teams[i].count < conductor->count &&
                                             sbk_input_is_remote(conductor->members[0]->input);
}

int sbk_conductor_roster(const sbk_conductor *conductor, sbk_roster *roster, sbk_error *error)
{
    if (conductor->team_count > SBK_MAX_JOBS)
        return sbk_fail(error, "there are more than %d jobs", SBK_MAX_JOBS);
    for (size_t i = 0; i < conductor->team_count; i++)
        if (conductor->teams[i].job.nodes > 0)
            roster->jobs[roster->count++] = conductor->teams[i].job;
    if (roster->count == 1 && !*roster->jobs->name)
        roster->count = 0;
    return 0;
}

static void let_all_flow(const sbk_conductor *conductor)
{
    for (size_t i = 0; i < conductor->count; i++)
        conductor->members[i]->input->paused = false;
}

void sbk_conductor_stop(sbk_conductor *conductor, uint64_t reason)
{
    if (conductor->stopped)
        return;
    conductor->stopped = true;
    conductor->stop.reason = reason;
    sbk_departures_excuse(&conductor->merger->stream.departures);
    let_all_flow(conductor);
    for (size_t i = 0; i < conductor->count; i++)
        sbk_member_order(conductor->members[i], SBK_FRAME_STOP, &conductor->stop);
}

void sbk_conductor_orphan(sbk_conductor *conductor)
{
    conductor->config.relay = false;
    sbk_conductor_stop(conductor, SBK_REASON_STOP);
}

/* Nothing else is passed on: a parent on the network must not choose what a client writes to. */
static void take_place(sbk_places *places, const sbk_pairs *options)
{
    places->first = sbk_counts_get(options, "partition-index", places->first);
    places->count = sbk_counts_get(options, "partition-count", places->count);
    places->run_id = sbk_counts_get(options, "run-id", places->run_id);
}

/* The node number of the frames for a team: its place in the roster, or 0 if it is alone there. */
static uint32_t number_of(const sbk_conductor *conductor, const sbk_team *team)
{
    uint32_t number = 0, listed = 0;
    for (size_t i = 0; i < conductor->team_count; i++) {
        listed += conductor->teams[i].job.nodes > 0;
        if (&conductor->teams[i] == team && team->job.nodes > 0)
            number = listed;
    }
    return listed > 1 ? number : SBK_WHOLE_STREAM;
}

static void order_team(sbk_team *team, const sbk_message *order)
{
    if (order->type == SBK_FRAME_PREPARE && order->prepare.target)
        team->prepared.target = order->prepare.target;
    if (order->type == SBK_FRAME_OPTIONS)
        take_place(&team->places, &order->options.options);
    else if (order->type == SBK_FRAME_PREPARE)
        team->ordered[order->prepare.step] = true;
    else if (order->type == SBK_FRAME_STOP && order->stop.reason == SBK_REASON_SECONDS)
        sbk_team_end_load(team);
}

void sbk_conductor_order(sbk_conductor *conductor, const sbk_message *order, uint64_t now_ns)
{
    if (order->type == SBK_FRAME_STOP && order->stop.reason != SBK_REASON_SECONDS)
        sbk_conductor_stop(conductor, order->stop.reason);
    if (!conductor->config.relay)
        return;
    bool is_led = false;
    for (size_t i = 0; i < conductor->team_count; i++) {
        sbk_team *team = &conductor->teams[i];
        if (order->node == SBK_WHOLE_STREAM || order->node == number_of(conductor, team))
            order_team(team, order);
        is_led |= team->ordered[SBK_STEP_OPEN];
    }
    if (order->type == SBK_FRAME_GO) {
        conductor->go = order->go;
        conductor->go_ordered = true;
        conductor->config.relay = is_led;
    }
    sbk_conductor_advance(conductor, now_ns);
}

static void tell_parent(const sbk_conductor *conductor, sbk_team *team, sbk_step step)
{
    if (!team->told[step] && team->job.nodes > 0 && !conductor->merger->stream.ended)
        sbk_put_message(&conductor->merger->output, SBK_FRAME_READY, number_of(conductor, team),
                        &(sbk_ready_frame){step, team->prepared.target});
    team->told[step] = true;
}

/* Under a parent, each team takes the steps that are ordered, and says how far it has come. */
static void relay_steps(const sbk_conductor *conductor, sbk_team *team)
{
    const bool *ordered = team->ordered, is_one_of_many = number_of(conductor, team) != 0;
    if (!conductor->stopped)
        sbk_team_set_up(team, ordered[SBK_STEP_PREPARE], ordered[SBK_STEP_OPEN]);
    if (ordered[SBK_STEP_PREPARE] && team->stage >= SBK_TEAM_PREPARED)
        tell_parent(conductor, team, SBK_STEP_PREPARE);
    if (team->stage == SBK_TEAM_OPENED)
        tell_parent(conductor, team, SBK_STEP_OPEN);
    if (sbk_team_load_is_over(team) && sbk_team_awaits(team, SBK_STEP_FINISH))
        tell_parent(conductor, team, SBK_STEP_FINISH);
    if (sbk_team_is_idle(team) && sbk_team_awaits(team, SBK_STEP_CLEANUP))
        tell_parent(conductor, team, SBK_STEP_LOAD);
    else if (sbk_team_is_idle(team) && is_one_of_many)
        tell_parent(conductor, team, SBK_STEP_CLEANUP);
    if (ordered[SBK_STEP_FINISH])
        sbk_team_release(team, SBK_STEP_FINISH);
    if (ordered[SBK_STEP_CLEANUP] && sbk_team_is_idle(team))
        sbk_team_release(team, SBK_STEP_CLEANUP);
}

/* Sets up the late teams or the others in turn. Returns whether all have reached `goal`. */
static bool set_up_in_turn(const sbk_conductor *conductor, bool late, sbk_team_stage goal)
{
    for (size_t i = 0; i < conductor->team_count; i++) {
        if (conductor->teams[i].job.late != late)
            continue;
        sbk_team_set_up(&conductor->teams[i], true, goal == SBK_TEAM_OPENED);
        if (conductor->teams[i].stage < goal)
            return false;
    }
    return true;
}

static bool may_start(const sbk_conductor *conductor)
{
    if (conductor->team_count == 0 || conductor->stopped || conductor->started)
        return false;
    if (!conductor->config.relay)
        return set_up_in_turn(conductor, false, SBK_TEAM_PREPARED) &&
               set_up_in_turn(conductor, false, SBK_TEAM_OPENED) &&
               set_up_in_turn(conductor, true, SBK_TEAM_PREPARED) &&
               set_up_in_turn(conductor, true, SBK_TEAM_OPENED);
    for (size_t i = 0; i < conductor->team_count; i++)
        if (conductor->teams[i].stage != SBK_TEAM_OPENED)
            return false;
    return conductor->go_ordered;
}

/* Data may be tidied or removed only when no other node can still be using it. */
static void lead_to_end(const sbk_conductor *conductor)
{
    bool all_over = true, all_idle = true;
    for (size_t i = 0; i < conductor->team_count; i++) {
        sbk_team *team = &conductor->teams[i];
        const sbk_team *awaited = *team->job.until ? find_team(conductor, team->job.until) : NULL;
        if (awaited && conductor->started && sbk_team_load_is_over(awaited))
            sbk_team_end_load(team);
        all_over &= sbk_team_load_is_over(team);
        all_idle &= sbk_team_is_idle(team);
    }
    for (size_t i = 0; i < conductor->team_count && all_over; i++)
        sbk_team_release(&conductor->teams[i], SBK_STEP_FINISH);
    /* One job at a time, and last the one that was first to prepare. */
    for (size_t i = conductor->team_count; i-- > 0 && all_idle;)
        all_idle = !sbk_team_release(&conductor->teams[i], SBK_STEP_CLEANUP);
}

static void report_lost_cleaners(const sbk_conductor *conductor)
{
    for (size_t i = 0; i < conductor->team_count && !conductor->merger->stream.ended; i++) {
        sbk_team *team = &conductor->teams[i];
        if (!sbk_team_loses_cleaner(team))
            continue;
        char *text = sbk_format("nothing was removed, since %s, which was to clean up, was lost; "
                                "remove the data with -cleanup only -run-id %" PRIu64,
                                team->seats[0]->member->input->name, team->places.run_id);
        sbk_put_message(&conductor->merger->output, SBK_FRAME_FINDING, SBK_WHOLE_STREAM,
                        &(sbk_finding_frame){"data-kept", text});
        free(text);
    }
}

static bool ends_the_run(const sbk_conductor *conductor, const sbk_member *each)
{
    if (conductor->started)
        return conductor->merger->failed && conductor->config.stop_on_failure;
    /* Another may yet take the place of a joiner. */
    return (each->input->stream.failed || !sbk_member_is_live(each)) &&
           each->input->kind != SBK_INPUT_JOINER;
}

uint64_t sbk_conductor_advance(sbk_conductor *conductor, uint64_t now_ns)
{
    uint64_t next_ns = SBK_NEVER;

    for (size_t i = 0; i < conductor->count; i++) {
        sbk_member *each = conductor->members[i];
        if (sbk_member_is_live(each)) {
            const uint64_t due_ns = sbk_member_keep_in_touch(each, now_ns);
            next_ns = SBK_MIN(next_ns, due_ns);
        }
        if (ends_the_run(conductor, each))
            sbk_conductor_stop(conductor, SBK_REASON_STOP);
    }
    for (size_t i = 0; i < conductor->team_count && conductor->config.relay; i++)
        relay_steps(conductor, &conductor->teams[i]);
    if (may_start(conductor)) {
        sbk_give_go(conductor->members, conductor->count,
                    conductor->config.relay ? &conductor->go : NULL, now_ns);
        let_all_flow(conductor);
        conductor->started = true;
        next_ns = now_ns; /* paused inputs can be merged now */
    }
    if (conductor->started)
        report_lost_cleaners(conductor);
    if (!conductor->config.relay)
        lead_to_end(conductor);
    return next_ns;
}

uint64_t sbk_conductor_nodes(const sbk_conductor *conductor)
{
    return conductor->nodes;
}

bool sbk_conductor_started(const sbk_conductor *conductor)
{
    return conductor->started;
}
