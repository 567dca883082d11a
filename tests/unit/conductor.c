/* The control protocol, against scripted nodes whose clocks are off by known amounts. */
#include "merge/conductor.h"
#include "merge-rig.h"
#include "merge/counts.h"

#define NODES 3
#define LOST_NS (10 * SBK_SECOND)
#define WALL_AHEAD_NS (1000000 * SBK_SECOND)

typedef struct fake_node {
    sbk_input *input;
    sbk_deframer orders;
    int64_t offset_ns;
    bool mute, slow; /* it answers nothing; only Pings */
    bool told[SBK_STEP_CLEANUP + 1], answered[SBK_STEP_CLEANUP + 1], stopped;
    uint64_t index, count, run_id, options;
    sbk_go_frame go;
} fake_node;

static test_rig rig;
static sbk_conductor *conductor;
static fake_node nodes[NODES];

static void open_cluster(sbk_conductor_config config)
{
    static const uint64_t ranks[NODES] = {5, 9, 2};
    static const char *const names[NODES] = {"a", "b", "c"};
    rig_open(&rig, (sbk_merger_config){0});
    config.now_ns = rig.now_ns;
    config.wall_ns = rig.now_ns + WALL_AHEAD_NS;
    config.lost_ns = LOST_NS;
    conductor = sbk_conductor_new(rig.merger, &config);
    for (size_t i = 0; i < NODES; i++) {
        nodes[i] = (fake_node){sbk_merger_add(rig.merger, names[i], SBK_INPUT_LINK)};
        sbk_conductor_add(conductor, nodes[i].input, ranks[i], 1, rig.now_ns);
        feed_preamble(&rig, nodes[i].input);
    }
    sbk_merger_seal(rig.merger);
    sbk_conductor_begin(conductor);
}

static void close_cluster(void)
{
    for (size_t i = 0; i < NODES; i++)
        sbk_deframer_free(&nodes[i].orders);
    sbk_conductor_free(conductor);
    rig_close(&rig);
}

static void obey(fake_node *node, const sbk_message *order)
{
    if (order->type == SBK_FRAME_PING) {
        const uint64_t wall_ns = rig.now_ns + WALL_AHEAD_NS + (uint64_t)node->offset_ns;
        ck_assert_uint_eq(order->ping.patience_ns, LOST_NS);
        feed(&rig, node->input, SBK_FRAME_PONG, 0, &(sbk_pong_frame){order->ping.token, wall_ns});
    } else if (order->type == SBK_FRAME_OPTIONS) {
        node->index = sbk_counts_get(&order->options.options, "partition-index", 99);
        node->count = sbk_counts_get(&order->options.options, "partition-count", 99);
        node->run_id = sbk_counts_get(&order->options.options, "run-id", 0);
        node->options = order->options.options.count;
    } else if (order->type == SBK_FRAME_PREPARE) {
        node->told[order->prepare.step] = true;
    } else if (order->type == SBK_FRAME_GO) {
        node->go = order->go;
    }
    node->stopped |= order->type == SBK_FRAME_STOP;
}

static void serve(fake_node *node)
{
    sbk_buffer *orders = sbk_input_orders(node->input);
    sbk_deframer_feed(&node->orders, orders->data, orders->size);
    orders->size = 0;
    sbk_frame frame;
    sbk_error error;
    while (!node->mute && sbk_deframer_next(&node->orders, &frame, &error) > 0) {
        sbk_message order;
        ck_assert_int_eq(sbk_message_decode(&order, &frame, &error), 0);
        obey(node, &order);
        sbk_message_free(&order);
    }
    for (uint64_t step = SBK_STEP_PREPARE; step <= SBK_STEP_OPEN && !node->slow; step++) {
        if (node->told[step] && !node->answered[step])
            feed(&rig, node->input, SBK_FRAME_READY, 0, &(sbk_ready_frame){step});
        node->answered[step] = node->told[step];
    }
}

/* Orders take a millisecond to arrive and answers none, the worst case for measuring clocks. */
static void run_for(uint64_t ns)
{
    for (const uint64_t until_ns = rig.now_ns + ns; rig.now_ns < until_ns;) {
        sbk_conductor_advance(conductor, rig.now_ns);
        rig_pass(&rig, MS);
        for (size_t i = 0; i < NODES; i++)
            serve(&nodes[i]);
    }
}

static void order(sbk_message message)
{
    sbk_conductor_order(conductor, &message, rig.now_ns);
    sbk_message_free(&message);
    run_for(20 * MS);
}

START_TEST(one_prepares_then_all_open_then_all_start)
{
    open_cluster((sbk_conductor_config){.run_id = 77});
    nodes[2].slow = nodes[1].slow = true;
    run_for(2 * LOST_NS);
    for (size_t i = 0; i < NODES; i++) {
        ck_assert(nodes[i].told[SBK_STEP_PREPARE] == (i == 2) && !nodes[i].told[SBK_STEP_OPEN]);
        ck_assert(nodes[i].index == (i + 1) % NODES && nodes[i].count == NODES);
        ck_assert_uint_eq(nodes[i].run_id, 77);
    }
    nodes[2].slow = false;
    run_for(SBK_SECOND);
    ck_assert(nodes[0].told[SBK_STEP_OPEN] && !sbk_conductor_started(conductor));
    nodes[1].slow = false;
    run_for(3 * MS);
    for (size_t i = 0; i < NODES; i++)
        ck_assert_uint_eq(nodes[i].go.start_wall_ns, nodes[0].go.start_wall_ns);
    ck_assert_uint_gt(nodes[0].go.start_wall_ns, rig.now_ns + WALL_AHEAD_NS);
    ck_assert(!rig_says(&rig, "clock-skew"));
    close_cluster();
}
END_TEST

START_TEST(offsets_are_within_their_stated_error)
{
    open_cluster((sbk_conductor_config){0});
    nodes[0].offset_ns = 30 * (int64_t)SBK_SECOND;
    nodes[1].offset_ns = -45 * (int64_t)SBK_SECOND;
    run_for(50 * MS);
    for (size_t i = 0; i < NODES; i++) {
        const int64_t error_ns = (int64_t)nodes[i].go.clock_error_ns;
        ck_assert(error_ns > 0 && error_ns < 2 * (int64_t)MS);
        ck_assert_int_le(nodes[i].go.clock_offset_ns, nodes[i].offset_ns + error_ns);
        ck_assert_int_ge(nodes[i].go.clock_offset_ns, nodes[i].offset_ns - error_ns);
    }
    ck_assert(rig_says(&rig, "clock-skew: the clock of b is 45.0 s behind"));
    close_cluster();
}
END_TEST

START_TEST(a_failure_before_the_start_starts_nothing)
{
    open_cluster((sbk_conductor_config){0});
    nodes[1].slow = true;
    run_for(50 * MS);
    feed_end(&rig, nodes[1].input, 0, false);
    run_for(50 * MS);
    ck_assert(nodes[0].stopped && nodes[2].stopped && !sbk_conductor_started(conductor));
    close_cluster();
}
END_TEST

START_TEST(a_silent_node_is_lost)
{
    open_cluster((sbk_conductor_config){.stop_on_failure = _i});
    run_for(50 * MS);
    nodes[1].mute = true;
    run_for(LOST_NS - SBK_SECOND);
    ck_assert(!sbk_input_done(nodes[1].input));
    run_for(2 * SBK_SECOND);
    ck_assert_str_eq(sbk_input_fault(nodes[1].input), "it was silent for 10 s");
    ck_assert(!sbk_input_done(nodes[0].input) && nodes[0].stopped == _i);
    close_cluster();
}
END_TEST

START_TEST(cleanup_waits_for_all_the_others)
{
    open_cluster((sbk_conductor_config){0});
    run_for(50 * MS);
    feed(&rig, nodes[2].input, SBK_FRAME_READY, 0, &(sbk_ready_frame){SBK_STEP_LOAD});
    feed_end(&rig, nodes[0].input, 0, true);
    run_for(SBK_SECOND);
    ck_assert(!nodes[2].told[SBK_STEP_CLEANUP]);
    sbk_input_close(nodes[1].input, NULL);
    run_for(3 * MS);
    ck_assert(nodes[2].told[SBK_STEP_CLEANUP]);
    close_cluster();
}
END_TEST

START_TEST(a_relay_follows_its_parent)
{
    open_cluster((sbk_conductor_config){.relay = true});
    nodes[0].offset_ns = (int64_t)SBK_SECOND;
    sbk_message place = {.type = SBK_FRAME_OPTIONS};
    sbk_counts_add(&place.options.options, "partition-index", 4);
    sbk_counts_add(&place.options.options, "partition-count", 8);
    sbk_pairs_add(&place.options.options, "overwrite", "true");
    order(place);
    order((sbk_message){.type = SBK_FRAME_PREPARE, .prepare = {SBK_STEP_OPEN}});
    ck_assert(nodes[2].index == 4 && nodes[1].index == 6 && nodes[0].count == 8);
    ck_assert_uint_eq(nodes[0].options, 2);
    ck_assert(!nodes[2].told[SBK_STEP_PREPARE] && !sbk_conductor_started(conductor));
    ck_assert_uint_eq(rig.readies[SBK_STEP_OPEN], 1);
    order((sbk_message){.type = SBK_FRAME_GO, .go = {12345, 2 * (int64_t)SBK_SECOND, 7 * MS}});
    ck_assert_uint_eq(nodes[0].go.start_wall_ns, 12345);
    ck_assert_int_eq(nodes[0].go.clock_offset_ns / (int64_t)MS, 3000);
    ck_assert_uint_gt(nodes[0].go.clock_error_ns, 7 * MS);
    close_cluster();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_prepares_then_all_open_then_all_start);
    tcase_add_test(tests, offsets_are_within_their_stated_error);
    tcase_add_test(tests, a_failure_before_the_start_starts_nothing);
    tcase_add_loop_test(tests, a_silent_node_is_lost, 0, 2);
    tcase_add_test(tests, cleanup_waits_for_all_the_others);
    tcase_add_test(tests, a_relay_follows_its_parent);
}
