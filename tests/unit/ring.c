/* Also built with ThreadSanitizer, by tests/engine/threads.sh. */
#include "sbk-run/worker/ring.h"
#include "base/clock.h"
#include "unit.h"

#define WORKERS 3
#define RECORDS 200000

static sbk_hub hub;
static sbk_ring rings[WORKERS];
static uint64_t seen[WORKERS], wrong;

/* Stretches of records that are alike alternate with stretches that differ. */
static sbk_record record_number(uint64_t n)
{
    return (sbk_record){.end_ns = 3 * n,
                        .latency_ns = n * n % 100003,
                        .series = n / 3000 % 2 ? n % 3 : 0,
                        .bytes = n / 5000 % 2 ? n : 1,
                        .records = 1,
                        .wait_ns = n / 7000 % 2 ? n % 4 : 0};
}

static void *produce(void *argument)
{
    sbk_ring *ring = argument;
    for (uint64_t n = 0; n < RECORDS; n++) {
        const sbk_record record = record_number(n);
        if (record.wait_ns == 0)
            sbk_ring_put_plain(ring, record.series, record.bytes, record.end_ns, record.latency_ns);
        else
            sbk_ring_put(ring, &record);
    }
    return NULL;
}

static void take(void *context, uint64_t worker, const sbk_piece *piece)
{
    (void)context;
    sbk_error error;
    sbk_block block = {.left = piece->count,
                       .last = piece->before,
                       .cursor = {piece->data, piece->data + piece->size}};
    while (sbk_block_next(&block)) {
        const sbk_record expected = record_number(seen[worker]++);
        wrong += memcmp(&block.last, &expected, sizeof expected) != 0;
    }
    wrong += sbk_block_finish(&block, &error) != 0;
}

/* The larger the claimed number of rings, the smaller their blocks and the more the workers wait.
 */
START_TEST(every_record_arrives_once_and_in_order)
{
    pthread_t threads[WORKERS];
    sbk_hub_start(&hub);
    for (uint32_t i = 0; i < WORKERS; i++) {
        seen[i] = 0;
        sbk_ring_start(&rings[i], &hub, i, _i ? 16384 : WORKERS);
        ck_assert_int_eq(pthread_create(&threads[i], NULL, produce, &rings[i]), 0);
    }
    for (uint64_t turn = 0; seen[0] + seen[1] + seen[2] < WORKERS * RECORDS; turn++) {
        sbk_ring *filled = sbk_hub_wait(&hub, 20 * SBK_MICROSECOND);
        for (sbk_ring *ring; (ring = sbk_hub_next(&filled));)
            sbk_ring_drain(ring, false, take, NULL);
        sbk_ring_drain(&rings[turn % WORKERS], true, take, NULL);
    }
    for (uint32_t i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_uint_eq(seen[i], RECORDS);
        sbk_ring_free(&rings[i]);
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_record_arrives_once_and_in_order, 0, 2);
}
