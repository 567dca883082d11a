#include "merge/conductor.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "merge/counts.h"
#include "merge/member.h"
#include "merge/state.h"

/* The time that Go is given to reach everyone, on top of the slowest round trip. */
#define START_LEAD_NS (20 * SBK_MILLISECOND)
#define START_LEAD_PER_NODE_NS (100 * SBK_MICROSECOND)
#define START_LEAD_OF_TREE_NS (200 * SBK_MILLISECOND)
#define NOTABLE_OFFSET_NS (100 * SBK_MILLISECOND)

typedef enum stage {
    GATHERING,
    PREPARING,
    PREPARED,
    OPENING,
    OPENED,
    RUNNING
} stage;

struct sbk_conductor {
    sbk_merger *merger;
    sbk_conductor_config config;
    sbk_member **members;
    size_t count, capacity;
    uint64_t nodes, arrivals;
    bool begun, stopped;
    stage stage;
    sbk_stop_frame stop;
    /* What the parent has ordered, or else what a root would. */
    bool ordered[SBK_STEP_CLEANUP + 1], go_ordered, told_load;
    sbk_go_frame go;
    uint64_t first_place, places;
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
    free(conductor->members);
    free(conductor);
}

void sbk_conductor_add(sbk_conductor *conductor, sbk_input *input, uint64_t rank, uint64_t nodes,
                       uint64_t now_ns)
{
    sbk_member *added = sbk_member_new(input, &conductor->config, nodes, now_ns);
    added->rank = nodes ? rank : UINT64_MAX;
    added->arrival = conductor->arrivals++;
    conductor->members = sbk_grow(conductor->members, &conductor->capacity, conductor->count + 1,
                                  sizeof(sbk_member *));
    conductor->members[conductor->count++] = added;
    conductor->nodes += nodes;
    input->paused = nodes == 0 && !conductor->stopped;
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

void sbk_conductor_begin(sbk_conductor *conductor)
{
    conductor->begun = conductor->count > 0;
    if (conductor->begun)
        qsort(conductor->members, conductor->count, sizeof(sbk_member *), by_rank);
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
static void take_place(sbk_conductor *conductor, const sbk_pairs *options)
{
    conductor->first_place = sbk_counts_get(options, "partition-index", conductor->first_place);
    conductor->places = sbk_counts_get(options, "partition-count", conductor->places);
    conductor->config.run_id = sbk_counts_get(options, "run-id", conductor->config.run_id);
}

void sbk_conductor_order(sbk_conductor *conductor, const sbk_message *order, uint64_t now_ns)
{
    if (order->type == SBK_FRAME_STOP)
        sbk_conductor_stop(conductor, order->stop.reason);
    if (!conductor->config.relay)
        return;
    if (order->type == SBK_FRAME_OPTIONS) {
        take_place(conductor, &order->options.options);
    } else if (order->type == SBK_FRAME_PREPARE) {
        conductor->ordered[order->prepare.step] = true;
    } else if (order->type == SBK_FRAME_GO) {
        conductor->go = order->go;
        conductor->go_ordered = true;
        conductor->config.relay = conductor->ordered[SBK_STEP_OPEN];
    }
    sbk_conductor_advance(conductor, now_ns);
}

static void deal_places(const sbk_conductor *conductor)
{
    uint64_t place = conductor->first_place;
    for (size_t i = 0; i < conductor->count; i++) {
        sbk_options_frame frame = {0};
        if (!conductor->config.keep_places) {
            sbk_counts_add(&frame.options, "partition-index", place);
            sbk_counts_add(&frame.options, "partition-count",
                           conductor->places ? conductor->places : conductor->nodes);
        }
        if (conductor->config.run_id)
            sbk_counts_add(&frame.options, "run-id", conductor->config.run_id);
        sbk_member_order(conductor->members[i], SBK_FRAME_OPTIONS, &frame);
        sbk_pairs_free(&frame.options);
        place += conductor->members[i]->nodes;
    }
}

static bool may_take(const sbk_conductor *conductor, sbk_step step)
{
    return !conductor->config.relay || conductor->ordered[step];
}

static void tell_parent(const sbk_conductor *conductor, sbk_step step)
{
    if (conductor->config.relay)
        sbk_merger_answer(conductor->merger, SBK_FRAME_READY, &(sbk_ready_frame){step});
}

static bool all_are_open(const sbk_conductor *conductor)
{
    for (size_t i = 0; i < conductor->count; i++)
        if (!sbk_member_can_start(conductor->members[i]))
            return false;
    return true;
}

static uint64_t choose_start(const sbk_conductor *conductor, uint64_t now_ns)
{
    uint64_t trip_ns = 0;
    for (size_t i = 0; i < conductor->count; i++)
        trip_ns = SBK_MAX(trip_ns, 2 * conductor->members[i]->clock.error_ns);
    uint64_t start_ns =
        now_ns + START_LEAD_NS + trip_ns + conductor->nodes * START_LEAD_PER_NODE_NS;
    if (conductor->nodes > conductor->count)
        start_ns += START_LEAD_OF_TREE_NS;
    sbk_input *first = conductor->members[0]->input;
    if (first->kind == SBK_INPUT_JOINER && first->conducted)
        start_ns = sbk_merger_place(conductor->merger, first, start_ns, 0);
    return sbk_wall_at(&conductor->config, start_ns);
}

static void report_offsets(const sbk_conductor *conductor)
{
    const sbk_member *worst = NULL;
    uint64_t worst_ns = NOTABLE_OFFSET_NS, notable = 0;
    for (size_t i = 0; i < conductor->count; i++) {
        const sbk_member *each = conductor->members[i];
        const uint64_t off_ns = sbk_offset_disagreement(&each->clock, &(sbk_offset){0});
        notable += off_ns > NOTABLE_OFFSET_NS;
        if (off_ns > worst_ns) {
            worst = each;
            worst_ns = off_ns;
        }
    }
    if (!worst)
        return;
    char others[64] = "";
    if (notable > 1)
        snprintf(others, sizeof others, ", the furthest of %" PRIu64 " that are off", notable);
    sbk_skew_put(&conductor->merger->output,
                 "the clock of %s is %s %s the controller's%s; times were corrected to within %s",
                 worst->input->name, sbk_show_duration(fabs((double)worst->clock.offset_ns)).text,
                 worst->clock.offset_ns > 0 ? "ahead of" : "behind", others,
                 sbk_show_duration((double)worst->clock.error_ns).text);
}

static void give_go(sbk_conductor *conductor, uint64_t now_ns)
{
    sbk_go_frame ours = conductor->go;
    if (!conductor->config.relay)
        ours = (sbk_go_frame){choose_start(conductor, now_ns)};
    for (size_t i = 0; i < conductor->count; i++)
        sbk_member_start(conductor->members[i], &ours);
    report_offsets(conductor);
    let_all_flow(conductor);
}

static void lead_to_start(sbk_conductor *conductor, uint64_t now_ns)
{
    const sbk_member *first = conductor->members[0];
    if (conductor->stage == GATHERING && may_take(conductor, SBK_STEP_PREPARE)) {
        deal_places(conductor);
        sbk_member_order(first, SBK_FRAME_PREPARE, &(sbk_prepare_frame){SBK_STEP_PREPARE});
        conductor->stage = PREPARING;
    } else if (conductor->stage == GATHERING && may_take(conductor, SBK_STEP_OPEN)) {
        deal_places(conductor);
        conductor->stage = PREPARED;
    }
    if (conductor->stage == PREPARING && first->ready[SBK_STEP_PREPARE]) {
        tell_parent(conductor, SBK_STEP_PREPARE);
        conductor->stage = PREPARED;
    }
    if (conductor->stage == PREPARED && may_take(conductor, SBK_STEP_OPEN)) {
        for (size_t i = 0; i < conductor->count; i++)
            sbk_member_order(conductor->members[i], SBK_FRAME_PREPARE,
                             &(sbk_prepare_frame){SBK_STEP_OPEN});
        conductor->stage = OPENING;
    }
    if (conductor->stage == OPENING && all_are_open(conductor)) {
        tell_parent(conductor, SBK_STEP_OPEN);
        conductor->stage = OPENED;
    }
    if (conductor->stage == OPENED && (!conductor->config.relay || conductor->go_ordered)) {
        give_go(conductor, now_ns);
        conductor->stage = RUNNING;
    }
}

/* Data may be removed only when no other node can still be using it. */
static void lead_to_cleanup(sbk_conductor *conductor)
{
    sbk_member *first = conductor->members[0];
    if (!first->ready[SBK_STEP_LOAD])
        return;
    for (size_t i = 1; i < conductor->count; i++)
        if (sbk_member_is_live(conductor->members[i]))
            return;
    if (!conductor->told_load)
        tell_parent(conductor, SBK_STEP_LOAD);
    conductor->told_load = true;
    if (may_take(conductor, SBK_STEP_CLEANUP)) {
        sbk_member_order(first, SBK_FRAME_PREPARE, &(sbk_prepare_frame){SBK_STEP_CLEANUP});
        first->ready[SBK_STEP_LOAD] = false;
    }
}

static bool ends_the_run(const sbk_conductor *conductor, const sbk_member *each)
{
    if (conductor->stage == RUNNING)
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
    if (conductor->begun && !conductor->stopped && conductor->stage != RUNNING) {
        lead_to_start(conductor, now_ns);
        if (conductor->stage == RUNNING)
            next_ns = now_ns; /* paused inputs can be merged now */
    }
    if (conductor->begun)
        lead_to_cleanup(conductor);
    return next_ns;
}

uint64_t sbk_conductor_nodes(const sbk_conductor *conductor)
{
    return conductor->nodes;
}

bool sbk_conductor_started(const sbk_conductor *conductor)
{
    return conductor->stage == RUNNING;
}
