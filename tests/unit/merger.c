/* The merger's handling of time, loss and memory, on a fake clock. */
#include "base/random.h"
#include "merge-rig.h"
#include "merge/hello.h"

static test_rig rig;

static sbk_input *add_input(const char *name, sbk_input_kind kind, sbk_run_frame run)
{
    sbk_input *input = sbk_merger_add(rig.merger, name, kind);
    feed_preamble(&rig, input);
    feed_start(&rig, input, run, SBK_ROLE_WRITE);
    return input;
}

static sbk_input *add_plain(const char *name, sbk_input_kind kind)
{
    return add_input(name, kind, (sbk_run_frame){0});
}

static void open_plain(void)
{
    rig_open(&rig, (sbk_merger_config){0});
}

START_TEST(files_wait_for_each_other_however_long)
{
    open_plain();
    sbk_input *a = add_plain("a", SBK_INPUT_FILE), *b = add_plain("b", SBK_INPUT_FILE);
    for (uint64_t step = 1; step <= 50; step++)
        feed_step(&rig, a, step * SBK_TICK_NS);
    for (int i = 0; i < 3; i++)
        rig_pass(&rig, 60 * SBK_SECOND);
    ck_assert_uint_eq(rig.operations, 1);
    ck_assert(!sbk_input_wants(a) && sbk_input_wants(b));
    feed_step(&rig, b, SBK_SECOND);
    rig_pass(&rig, MS);
    ck_assert_uint_eq(rig.time_ns, SBK_SECOND);
    ck_assert_uint_eq(rig.operations, 11 + 1);
    ck_assert_uint_eq(rig.connections, 2);
    rig_close(&rig);
}
END_TEST

/* The slow one is silent (0), or moves at a tenth of real time (1). */
START_TEST(windows_trail_a_live_input_by_the_lag_at_most)
{
    open_plain();
    sbk_input *live = add_plain("live", SBK_INPUT_PIPE), *slow = add_plain("slow", SBK_INPUT_PIPE);
    for (uint64_t step = 1; step <= 600; step++) {
        ck_assert(sbk_input_wants(live));
        feed_step(&rig, live, step * SBK_TICK_NS);
        if (_i == 1 && step % 10 == 0)
            feed_step(&rig, slow, step / 10 * SBK_TICK_NS);
        rig_pass(&rig, SBK_TICK_NS);
        ck_assert_uint_le(step * SBK_TICK_NS - rig.time_ns, LAG_NS + SBK_TICK_NS);
        if (step * SBK_TICK_NS < LAG_NS)
            ck_assert_uint_le(rig.time_ns, step / 10 * SBK_TICK_NS);
    }
    ck_assert_int_eq(rig_says(&rig, "clock-skew: slow fell behind"), _i);
    rig_close(&rig);
}
END_TEST

START_TEST(saved_streams_on_pipes_merge_exactly)
{
    open_plain();
    sbk_input *eager = add_plain("a", SBK_INPUT_PIPE), *other = add_plain("b", SBK_INPUT_PIPE);
    for (uint64_t step = 1; step <= 1000; step++)
        feed_step(&rig, eager, step * SBK_TICK_NS);
    for (uint64_t step = 1; step <= 1000; step++) {
        feed_step(&rig, other, step * SBK_TICK_NS);
        rig_pass(&rig, step % 100 ? MS : 2 * SBK_SECOND);
        ck_assert_uint_eq(rig.time_ns, step * SBK_TICK_NS);
        ck_assert_uint_le(rig.operations, 2 * step + 60);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(a_blocked_consumer_stops_all_reading)
{
    open_plain();
    sbk_input *input = add_plain("a", SBK_INPUT_PIPE);
    uint64_t step = 0;
    while (sbk_input_wants(input) && step < 1000000) {
        feed_step(&rig, input, ++step * SBK_TICK_NS);
        sbk_merger_advance(rig.merger, rig.now_ns += MS);
    }
    ck_assert_uint_lt(sbk_merger_output(rig.merger)->size, 2 << 20);
    rig_pass(&rig, MS);
    rig_pass(&rig, MS);
    ck_assert(sbk_input_wants(input));
    ck_assert_uint_eq(rig.operations, step);
    rig_close(&rig);
}
END_TEST

START_TEST(a_lost_input_is_named_and_kept)
{
    rig_open(&rig, (sbk_merger_config){.reduce = _i});
    sbk_input *good = add_plain("good", SBK_INPUT_LINK), *bad = add_plain("bad", SBK_INPUT_LINK);
    sbk_merger_seal(rig.merger);
    feed_step(&rig, bad, SBK_TICK_NS);
    sbk_input_close(bad, "unplugged");
    feed_step(&rig, good, 2 * SBK_SECOND);
    feed_end(&rig, good, 2 * SBK_SECOND, true);
    rig_pass(&rig, MS);
    ck_assert(sbk_merger_done(rig.merger) && !sbk_merger_complete(rig.merger) && !rig.complete);
    ck_assert(rig_says(&rig, "lost bad: unplugged"));
    ck_assert_uint_eq(rig.last_reason, SBK_REASON_TRUNCATED);
    ck_assert_uint_eq(rig.operations, 2);
    ck_assert_uint_eq(rig.node_ends, 2);
    rig_close(&rig);
}
END_TEST

/* Unpaced (0), a reduced stream is silent within a second. */
START_TEST(a_paced_node_keeps_its_ticks_behind_a_first_summary)
{
    rig_open(&rig, (sbk_merger_config){.reduce = true});
    sbk_input *input = add_input("a", SBK_INPUT_FILE, (sbk_run_frame){.loads[1].offered_rate = _i});
    for (uint64_t step = 1; step <= 3; step++)
        feed_step(&rig, input, step * SBK_TICK_NS);
    rig_pass(&rig, MS);
    ck_assert_uint_eq(rig.time_ns, _i ? 3 * SBK_TICK_NS : 0);
    ck_assert_int_eq((int)rig.operations, _i);
    rig_close(&rig);
}
END_TEST

START_TEST(joiners_start_on_a_second_and_idle_time_is_left_out)
{
    rig_open(&rig, (sbk_merger_config){.reduce = _i});
    sbk_input *first = add_plain("first", SBK_INPUT_JOINER);
    feed_step(&rig, first, 2200 * MS);
    rig_pass(&rig, 2200 * MS);
    sbk_input *second = add_plain("second", SBK_INPUT_JOINER);
    feed_end(&rig, first, 2200 * MS, true);
    feed_step(&rig, second, 1500 * MS);
    feed_end(&rig, second, 1500 * MS, true);
    rig_pass(&rig, 1500 * MS);
    ck_assert_uint_eq(rig.last_warmup_ns, 2 * SBK_SECOND);
    ck_assert_uint_eq(rig.last_end_ns, 3500 * MS - 1);
    rig_pass(&rig, 3600 * SBK_SECOND);
    sbk_input *third = add_plain("third", SBK_INPUT_JOINER);
    feed_step(&rig, third, SBK_SECOND);
    rig_pass(&rig, SBK_SECOND);
    ck_assert_uint_eq(rig.last_end_ns, 5 * SBK_SECOND - 1);
    feed_end(&rig, third, SBK_SECOND + MS, true);
    rig_pass(&rig, MS);
    add_plain("fourth", SBK_INPUT_JOINER);
    rig_pass(&rig, MS);
    ck_assert_uint_eq(rig.last_warmup_ns, 5 * SBK_SECOND);
    ck_assert(!sbk_merger_done(rig.merger));
    rig_close(&rig);
}
END_TEST

START_TEST(the_warmup_of_a_lone_joiner_leaves_no_gap)
{
    const sbk_run_frame run = {.warmup_ns = 10500 * MS};
    rig_open(&rig, (sbk_merger_config){.reduce = _i});
    for (int client = 0; client < 2; client++) {
        sbk_input *input = add_input("client", SBK_INPUT_JOINER, run);
        for (uint64_t step = 1; step <= 125; step++) {
            feed_step(&rig, input, step * SBK_TICK_NS);
            rig_pass(&rig, SBK_TICK_NS);
        }
        feed_end(&rig, input, 12501 * MS, true);
        rig_pass(&rig, 60 * SBK_SECOND);
    }
    ck_assert_uint_eq(rig.last_warmup_ns, 12500 * MS);
    ck_assert_uint_eq(rig.last_end_ns, 14500 * MS - 1);
    ck_assert(!rig_says(&rig, "fell behind"));
    rig_close(&rig);
}
END_TEST

START_TEST(a_joiner_is_not_placed_past_the_end_of_time)
{
    open_plain();
    sbk_input *first = add_plain("first", SBK_INPUT_JOINER);
    feed_end(&rig, first, SBK_TIME_MAX, true);
    rig_pass(&rig, MS);
    add_plain("second", SBK_INPUT_JOINER);
    rig_pass(&rig, MS);
    ck_assert_uint_eq(rig.time_ns, SBK_TIME_MAX);
    rig_close(&rig);
}
END_TEST

START_TEST(a_node_is_taken_only_once)
{
    const sbk_run_frame run = {.wall_start_ns = SBK_SECOND};
    open_plain();
    add_input("a", SBK_INPUT_FILE, run);
    const sbk_run_frame other = {.wall_start_ns = SBK_SECOND, .job = "b", .warmup_ns = SBK_SECOND};
    ck_assert_ptr_null(sbk_input_fault(add_input("b", SBK_INPUT_FILE, other)));
    const char *fault = sbk_input_fault(add_input("c", SBK_INPUT_FILE, run));
    ck_assert(fault && strstr(fault, "counted twice"));
    ck_assert(!sbk_merger_complete(rig.merger));
    rig_close(&rig);
}
END_TEST

static void finish_pair(sbk_run_frame first, sbk_run_frame second, sbk_role role)
{
    const sbk_run_frame runs[] = {first, second};
    open_plain();
    for (size_t i = 0; i < 2; i++) {
        sbk_input *input = sbk_merger_add(rig.merger, "input", SBK_INPUT_LINK);
        feed_preamble(&rig, input);
        feed_start(&rig, input, runs[i], role);
        feed_end(&rig, input, 10 * SBK_SECOND, true);
    }
    sbk_merger_seal(rig.merger);
    rig_pass(&rig, MS);
    ck_assert(rig.complete);
}

START_TEST(starts_far_apart_are_a_finding)
{
    const uint64_t start_ns = 5000 * SBK_SECOND, apart_ns = _i ? 600 * MS : 400 * MS;
    finish_pair((sbk_run_frame){.wall_start_ns = start_ns + apart_ns},
                (sbk_run_frame){.wall_start_ns = start_ns}, SBK_ROLE_WRITE);
    ck_assert_int_eq(rig_says(&rig, "clock-skew: the inputs started up to 600 ms apart"), _i);
    ck_assert_int_eq(rig_says(&rig, "clock-skew"), _i);
    rig_close(&rig);
}
END_TEST

START_TEST(end_to_end_latency_states_its_bound)
{
    finish_pair((sbk_run_frame){.clock_error_ns = 2 * MS}, (sbk_run_frame){.clock_error_ns = MS},
                _i ? SBK_ROLE_END_TO_END : SBK_ROLE_READ);
    ck_assert_int_eq(rig_says(&rig, "off by up to 3.00 ms"), _i);
    rig_close(&rig);
}
END_TEST

/* Whatever well-framed nonsense arrives, the output is a stream that ends. */
START_TEST(nonsense_loses_only_its_input)
{
    uint64_t seed = (uint64_t)_i;
    rig_open(&rig, (sbk_merger_config){.reduce = true});
    sbk_input *good = add_plain("good", SBK_INPUT_LINK), *wild = add_plain("wild", SBK_INPUT_LINK);
    sbk_buffer bytes = {0};
    for (int frames = 0; frames < 8; frames++) {
        const sbk_frame_type type = (sbk_frame_type)(2 + sbk_random_below(&seed, 10));
        const size_t begun = sbk_frame_begin(&bytes, type, (uint32_t)sbk_random_below(&seed, 2));
        for (int fields = 0; fields < 24; fields++)
            sbk_put_varint(&bytes, sbk_random_below(&seed, 4) ? 0 : sbk_random_below(&seed, 3));
        sbk_frame_end(&bytes, begun);
    }
    sbk_input_feed(wild, bytes.data, bytes.size, rig.now_ns);
    sbk_buffer_free(&bytes);
    sbk_input_close(wild, NULL);
    feed_end(&rig, good, SBK_SECOND, true);
    sbk_merger_seal(rig.merger);
    rig_pass(&rig, MS);
    ck_assert(sbk_merger_done(rig.merger) && !sbk_input_fault(good));
    ck_assert_uint_eq(rig.streams, 1);
    rig_close(&rig);
}
END_TEST

START_TEST(a_hello_is_read_whole_or_not_at_all)
{
    sbk_buffer bytes = {0};
    sbk_hello hello;
    sbk_error error;
    sbk_put_hello(&bytes, &(sbk_hello){"odd\033name", 3, 7});
    const size_t size = bytes.size;
    sbk_put_preamble(&bytes);
    for (size_t part = 0; part < size; part++)
        ck_assert_int_eq(sbk_hello_parse(&hello, bytes.data, part, &error), 0);
    ck_assert_int_eq(sbk_hello_parse(&hello, bytes.data, bytes.size, &error), (ssize_t)size);
    ck_assert_str_eq(hello.host, "odd?name");
    ck_assert(hello.nodes == 3 && hello.rank == 7);
    for (size_t at = 0; at < size; at++) {
        bytes.data[at] ^= 1;
        ck_assert_int_le(sbk_hello_parse(&hello, bytes.data, bytes.size, &error), 0);
        bytes.data[at] ^= 1;
    }
    sbk_buffer_free(&bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, files_wait_for_each_other_however_long);
    tcase_add_loop_test(tests, windows_trail_a_live_input_by_the_lag_at_most, 0, 2);
    tcase_add_test(tests, saved_streams_on_pipes_merge_exactly);
    tcase_add_test(tests, a_blocked_consumer_stops_all_reading);
    tcase_add_loop_test(tests, a_lost_input_is_named_and_kept, 0, 2);
    tcase_add_loop_test(tests, a_paced_node_keeps_its_ticks_behind_a_first_summary, 0, 2);
    tcase_add_loop_test(tests, joiners_start_on_a_second_and_idle_time_is_left_out, 0, 2);
    tcase_add_loop_test(tests, the_warmup_of_a_lone_joiner_leaves_no_gap, 0, 2);
    tcase_add_test(tests, a_joiner_is_not_placed_past_the_end_of_time);
    tcase_add_test(tests, a_node_is_taken_only_once);
    tcase_add_loop_test(tests, starts_far_apart_are_a_finding, 0, 2);
    tcase_add_loop_test(tests, end_to_end_latency_states_its_bound, 0, 2);
    tcase_add_loop_test(tests, nonsense_loses_only_its_input, 0, 200);
    tcase_add_test(tests, a_hello_is_read_whole_or_not_at_all);
}
