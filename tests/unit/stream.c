#include <stdlib.h>

#include "base/random.h"
#include "stream/block.h"
#include "unit.h"

#define RECORDS 3000

/* Of any width, so that every length of varint comes up. */
static uint64_t any_number(uint64_t *seed)
{
    const uint64_t shift = sbk_random_below(seed, 64);
    return sbk_random(seed) >> shift;
}

static sbk_frame only_frame(sbk_deframer *deframer, const sbk_buffer *bytes)
{
    sbk_buffer preamble = {0};
    sbk_frame frame;
    sbk_error error;
    sbk_put_preamble(&preamble);
    sbk_deframer_feed(deframer, preamble.data, preamble.size);
    ck_assert_int_eq(sbk_deframer_next(deframer, &frame, &error), 1);
    for (size_t i = 0; i < bytes->size; i++) {
        sbk_deframer_feed(deframer, bytes->data + i, 1);
        ck_assert(sbk_deframer_next(deframer, &frame, &error) == (i + 1 == bytes->size));
    }
    sbk_buffer_free(&preamble);
    return frame;
}

static sbk_record vary(sbk_record record, uint64_t *seed)
{
    uint64_t *const fields[] = {&record.bytes, &record.records, &record.wait_ns, &record.ttfb_ns};
    const uint64_t change = sbk_random_below(seed, 16);
    record.latency_ns = any_number(seed);
    record.end_ns += sbk_random_below(seed, 300);
    if (change < 4)
        *fields[change] = any_number(seed);
    if (change == 4)
        record.series = sbk_random_below(seed, SBK_MAX_SERIES);
    if (change == 5)
        record.end_ns = any_number(seed) >> 3;
    return record;
}

START_TEST(records_survive_a_round_trip)
{
    static sbk_record records[RECORDS];
    static uint8_t stored[RECORDS * SBK_RECORD_MAX];
    uint64_t seed = (uint64_t)_i;
    const sbk_record before = vary((sbk_record){0}, &seed);
    sbk_record last = before;
    uint8_t *at = stored;
    for (size_t i = 0; i < RECORDS; i++) {
        records[i] = vary(last, &seed);
        at = sbk_record_store(at, &last, &records[i]);
    }
    sbk_buffer bytes = {0};
    sbk_deframer deframer = {0};
    sbk_put_block(&bytes, 7, 42, &before, RECORDS, stored, (size_t)(at - stored));
    const sbk_frame frame = only_frame(&deframer, &bytes);
    sbk_block block;
    sbk_block_open(&block, &frame);
    ck_assert(frame.node == 7 && block.worker == 42);

    size_t count = 0;
    while (sbk_block_next(&block)) {
        ck_assert_mem_eq(&block.last, &records[count++], sizeof last);
        uint64_t latencies[16];
        const size_t alike = _i % 2 ? sbk_block_alike(&block, UINT64_MAX, latencies, 16) : 0;
        for (size_t i = 0; i < alike; i++, count++)
            ck_assert(latencies[i] == records[count].latency_ns &&
                      block.last.bytes == records[count].bytes);
    }
    sbk_error error;
    ck_assert_uint_eq(count, RECORDS);
    ck_assert_int_eq(sbk_block_finish(&block, &error), 0);
    sbk_buffer_free(&bytes);
    sbk_deframer_free(&deframer);
}
END_TEST

START_TEST(messages_survive_a_round_trip)
{
    sbk_run_frame run = {.node_name = "n\t1",
                         .title = "T",
                         .depth = UINT64_MAX,
                         .job = "db",
                         .loads[1] = {SBK_LOAD_READERS, 3, .offered_bytes = 0.1}};
    sbk_pairs_add(&run.facts, "a", "");
    sbk_pairs_add(&run.facts, "", "b");
    sbk_buffer bytes = {0};
    sbk_deframer deframer = {0};
    sbk_put_message(&bytes, SBK_FRAME_RUN, 1, &run);
    sbk_frame frame = only_frame(&deframer, &bytes);
    sbk_message message;
    sbk_error error;
    ck_assert_int_eq(sbk_message_decode(&message, &frame, &error), 0);
    ck_assert_str_eq(message.run.node_name, "n\t1");
    ck_assert_str_eq(message.run.command, "");
    ck_assert(message.run.depth == UINT64_MAX);
    for (size_t i = 0; i < SBK_LOADS; i++) {
        const sbk_load_frame *got = &message.run.loads[i], *put = &run.loads[i];
        ck_assert(got->kind == put->kind && got->workers == put->workers &&
                  got->offered_rate == put->offered_rate &&
                  got->offered_bytes == put->offered_bytes && got->ramp_ns == put->ramp_ns &&
                  got->misses_allowed == put->misses_allowed);
    }
    ck_assert_str_eq(message.run.job, "db");
    ck_assert_str_eq(sbk_pairs_get(&message.run.facts, ""), "b");
    sbk_message_free(&message);

    /* Cut anywhere, it is malformed, except where the Run of format 1.0 ended. */
    int whole = 0;
    while (frame.size-- > 0) {
        if (sbk_message_decode(&message, &frame, &error) != 0)
            continue;
        whole++;
        ck_assert_str_eq(message.run.job, "");
        ck_assert(message.run.adapted && sbk_run_frame_is_paced(&message.run));
        sbk_message_free(&message);
    }
    ck_assert_int_eq(whole, 1);
    sbk_pairs_free(&run.facts);
    sbk_buffer_free(&bytes);
    sbk_deframer_free(&deframer);
}
END_TEST

START_TEST(values_out_of_range_are_refused)
{
    sbk_buffer bytes = {0};
    sbk_deframer deframer = {0};
    sbk_put_message(&bytes, SBK_FRAME_SERIES, 1, &(sbk_series_frame){.role = 4});
    const sbk_frame frame = only_frame(&deframer, &bytes);
    sbk_message message;
    sbk_error error;
    ck_assert_int_eq(sbk_message_decode(&message, &frame, &error), -1);
    ck_assert_str_eq(error.text, "the stream has a malformed Series frame");
    sbk_buffer_free(&bytes);
    sbk_deframer_free(&deframer);
}
END_TEST

static int read_preamble(uint8_t major, uint8_t minor, sbk_error *error)
{
    const uint8_t preamble[] = {
        0x89,           'S', 'B', 'K', '\r', '\n', 0x1A, '\n', major, minor, (uint8_t)~major,
        (uint8_t)~minor};
    sbk_deframer deframer = {0};
    sbk_frame frame;
    sbk_deframer_feed(&deframer, preamble, sizeof preamble);
    const int result = sbk_deframer_next(&deframer, &frame, error);
    sbk_deframer_free(&deframer);
    return result;
}

START_TEST(only_a_later_major_version_is_refused)
{
    sbk_error error;
    ck_assert_int_eq(read_preamble(1, 9, &error), 1);
    ck_assert_int_eq(read_preamble(2, 0, &error), -1);
    ck_assert_ptr_nonnull(strstr(error.text, "format version 2"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, records_survive_a_round_trip, 0, 6);
    tcase_add_test(tests, messages_survive_a_round_trip);
    tcase_add_test(tests, values_out_of_range_are_refused);
    tcase_add_test(tests, only_a_later_major_version_is_refused);
}
