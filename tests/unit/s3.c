/* The S3 driver's arithmetic and names. */
#include <stdlib.h>
#include <zlib.h>

#include "base/random.h"
#include "s3/crc.h"
#include "s3/encode.h"
#include "s3/keys.h"
#include "sbk-run/items/catalog.h"
#include "unit.h"

static uint64_t bit_by_bit(uint64_t polynomial, uint64_t ones, const uint8_t *data, size_t size)
{
    uint64_t crc = ones;
    for (size_t bit = 0; bit < 8 * size; bit++)
        crc = crc >> 1 ^ ((crc ^ (uint64_t)data[bit / 8] >> bit % 8) & 1 ? polynomial : 0);
    return crc ^ ones;
}

START_TEST(crcs_have_their_check_values)
{
    ck_assert_uint_eq(s3_crc(S3_CRC_32, 0, "123456789", 9), 0xCBF43926);
    ck_assert_uint_eq(s3_crc(S3_CRC_32C, 0, "123456789", 9), 0xE3069283);
    ck_assert(s3_crc(S3_CRC_64NVME, 0, "123456789", 9) == UINT64_C(0xAE8B14860A799888));
}
END_TEST

START_TEST(crcs_are_right_however_the_data_is_split)
{
    uint64_t seed = 1;
    uint8_t data[2000];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)sbk_random(&seed);
    for (size_t size = 0; size < sizeof data; size += 7) {
        const size_t first = (size_t)sbk_random_below(&seed, size + 1);
        const uint64_t expected[] = {
            crc32(0, data, (unsigned)size), bit_by_bit(0x82F63B78, UINT32_MAX, data, size),
            bit_by_bit(UINT64_C(0x9A6C9329AC4BC9B5), UINT64_MAX, data, size)};
        for (s3_crc_kind kind = S3_CRC_32; kind <= S3_CRC_64NVME; kind++)
            ck_assert(s3_crc(kind, s3_crc(kind, 0, data, first), data + first, size - first) ==
                      expected[kind]);
    }
}
END_TEST

START_TEST(decoding_undoes_encoding)
{
    char all[256] = "";
    for (int i = 1; i < 256; i++)
        all[i - 1] = (char)i;
    sbk_buffer text = {0};
    s3_append_encoded(&text, all, false);
    ck_assert(s3_decode(sbk_buffer_text(&text)));
    ck_assert_str_eq((char *)text.data, all);
    ck_assert(!s3_decode((char[]){"a%00b"}));
    sbk_buffer_free(&text);
}
END_TEST

START_TEST(partitions_follow_java)
{
    ck_assert_uint_eq(sbk_catalog_node_of("hello", 100000), 99162322 % 100000);
    /* This one hashes to -2^31. */
    ck_assert_uint_eq(sbk_catalog_node_of("polygenelubricants", 7), 5);
    ck_assert_uint_eq(sbk_catalog_node_of("\xC3\xA9\xF0\x9F\x98\x80", 100000),
                      ((0xE9 * 31 + 0xD83D) * 31 + 0xDE00) % 100000);
}
END_TEST

START_TEST(an_index_has_one_key_on_every_node)
{
    const s3_options options = {.bucket = "b", .partition_by_prefix = true};
    sbk_buffer key = {0};
    for (uint32_t node = 0; node < 3; node++) {
        const sbk_job job = {
            .writers = 2, .run_id = 1295, .partition_index = node, .partition_count = 3};
        s3_layout layout;
        sbk_error error;
        ck_assert_int_eq(s3_layout_configure(&layout, &options, &job, &error), 0);
        s3_run_key(&layout, false, 6 * 36 + 4, &key);
        ck_assert_str_eq(sbk_buffer_text(&key), "partition-1/b-zz-4-p1-11");
        ck_assert_uint_eq(s3_key_maker("b", sbk_buffer_text(&key)), 2);
        s3_layout_free(&layout);
    }
    ck_assert_uint_eq(s3_key_maker("b", "b-p1-4-p2"), 0);
    sbk_buffer_free(&key);
}
END_TEST

START_TEST(every_layout_is_recognised)
{
    uint64_t seed = 2;
    sbk_buffer key = {0};
    for (unsigned i = 0; i < 240; i++) {
        const s3_options options = {.bucket = "my-bucket-7",
                                    .prefix = i % 2 ? "a/b" : NULL,
                                    .key_distribution = (int)(i % 3),
                                    .partition_by_prefix = i % 5 == 0};
        const sbk_job job = {.writers = 1 + i % 4,
                             .dataset = "set.1",
                             .run_id = sbk_random(&seed) >> i % 64,
                             .partition_count = 1 + i / 120};
        s3_layout layout;
        sbk_error error;
        uint64_t run = 0;
        ck_assert_int_eq(s3_layout_configure(&layout, &options, &job, &error), 0);
        s3_run_key(&layout, i % 7 == 0, (uint64_t)i * 29, &key);
        ck_assert_int_eq(s3_classify_key(options.bucket, sbk_buffer_text(&key), &run), S3_RUN_KEY);
        ck_assert(run == job.run_id);
        s3_scope scope = s3_scope_of(&layout, i % 7 == 0 ? S3_THE_COPIES : S3_THE_RUN);
        ck_assert(s3_in_scope(&layout, &scope, sbk_buffer_text(&key)));
        free(scope.prefix);
        uint64_t index = sbk_random(&seed) >> i % 64, found;
        s3_dataset_key(&layout, index, &key);
        ck_assert(s3_dataset_index(&layout, sbk_buffer_text(&key), &found) && found == index);
        ck_assert_int_eq(s3_classify_key(options.bucket, sbk_buffer_text(&key), &run),
                         S3_DATASET_KEY);
        s3_layout_free(&layout);
    }
    sbk_buffer_free(&key);
}
END_TEST

START_TEST(near_misses_are_foreign)
{
    static const char *const keys[] = {"b",
                                       "b-run-1",
                                       "b-run-x-1",
                                       "b-run-01-1",
                                       "b-run-1-1.txt",
                                       "b-run-1-1/file",
                                       "ab-run-1-1",
                                       "sbk-warmup.notes",
                                       "000000000001",
                                       "other/000000000001",
                                       "sbk-dataset.x/1",
                                       "sbk-dataset.x/photos/000000000001"};
    uint64_t run;
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        ck_assert_msg(s3_classify_key("b", keys[i], &run) == S3_FOREIGN_KEY, "%s", keys[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, crcs_have_their_check_values);
    tcase_add_test(tests, crcs_are_right_however_the_data_is_split);
    tcase_add_test(tests, decoding_undoes_encoding);
    tcase_add_test(tests, partitions_follow_java);
    tcase_add_test(tests, an_index_has_one_key_on_every_node);
    tcase_add_test(tests, every_layout_is_recognised);
    tcase_add_test(tests, near_misses_are_foreign);
}
