/* Sets of items, the search for them, and the description of a data set. */
#include <sys/resource.h>

#include "base/memory.h"
#include "sbk-run/items/distinct.h"
#include "sbk-run/items/live.h"
#include "unit.h"

START_TEST(a_set_agrees_with_an_array)
{
    enum {
        TOP = 20000
    };
    static bool member[TOP];
    sbk_itemset set = {0};
    uint64_t seed = (uint64_t)_i;
    const uint64_t filled = sbk_random_below(&seed, TOP / 2);
    sbk_itemset_fill(&set, filled);
    for (uint64_t item = 0; item < TOP; item++)
        member[item] = item < filled;
    for (int round = 0; round < 30; round++) {
        /* Whole stretches change, so that pages fill and empty. */
        const uint64_t first = sbk_random_below(&seed, TOP), step = 1 + sbk_random_below(&seed, 2);
        const uint64_t end = first + sbk_random_below(&seed, TOP - first);
        for (uint64_t item = first; item < end; item += step)
            ((member[item] = round % 2) ? sbk_itemset_add : sbk_itemset_remove)(&set, item);
        uint64_t count = 0, wrong = 0;
        for (uint64_t item = 0; item < TOP && set.count > 0; item++) {
            wrong += sbk_itemset_has(&set, item) != member[item];
            wrong += sbk_itemset_from(&set, item) != sbk_itemset_at(&set, count % set.count);
            wrong += member[item] && sbk_itemset_at(&set, count++) != item;
        }
        ck_assert_uint_eq(wrong, 0);
        ck_assert_uint_eq(set.count, count);
    }
    sbk_itemset_free(&set);
}
END_TEST

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

START_TEST(a_hundred_million_items_fit_in_32_mib)
{
    const long before = peak_kib();
    sbk_itemset set = {0};
    sbk_itemset_fill(&set, 100000000);
    for (uint64_t item = 0; item < 100000000; item += 1000)
        sbk_itemset_remove(&set, item);
    ck_assert_uint_eq(sbk_itemset_at(&set, set.count - 999), 99999001);
    ck_assert_int_lt(peak_kib() - before, 32 * 1024);
    sbk_itemset_free(&set);
}
END_TEST

START_TEST(distinct_things_are_counted)
{
    static sbk_distinct distinct;
    memset(&distinct, 0, sizeof distinct);
    for (uint64_t count = 0, goal = 1; goal < 3000000; goal *= 3) {
        for (; count < goal; count++) {
            sbk_distinct_add(&distinct, count * 4096);
            sbk_distinct_add(&distinct, count / 2 * 4096);
        }
        ck_assert_double_eq_tol(sbk_distinct_estimate(&distinct) / (double)count, 1, 0.03);
    }
}
END_TEST

START_TEST(a_removal_waits_for_those_who_use_its_item)
{
    static const sbk_operation operations[] = {{"get", SBK_READS},
                                               {"delete", SBK_REMOVES, SBK_OP_WRITE},
                                               {"put", SBK_CREATES, SBK_OP_WRITE}};
    sbk_plan plan = {.job = {.partition_count = 1}, .operations = operations};
    plan.groups[SBK_WRITERS].effects = SBK_EFFECT(SBK_REMOVES);
    sbk_items items = {.count = 2, .top = 2, .own = true};
    sbk_live *live = sbk_live_new(&plan, &items, 4);
    sbk_live_user reader = {0}, remover = {0};
    sbk_lease leases[4];
    sbk_request get = {.op = 0}, removal = {.op = 1}, put = {.op = 2};

    ck_assert_int_eq(sbk_live_lease(live, &reader, &leases[0], &get), SBK_LIVE_LEASED);
    ck_assert_int_eq(sbk_live_lease(live, &remover, &leases[1], &removal), SBK_LIVE_LEASED);
    ck_assert_uint_ne(get.index, removal.index);
    ck_assert_int_eq(sbk_live_lease(live, &remover, &leases[2], &removal), SBK_LIVE_BUSY);
    ck_assert_int_eq(sbk_live_lease(live, &reader, &leases[2], &get), SBK_LIVE_EMPTY);
    sbk_live_return(live, &leases[0], &get, true);
    ck_assert_int_eq(sbk_live_lease(live, &remover, &leases[2], &removal), SBK_LIVE_LEASED);
    ck_assert_uint_eq(get.index, removal.index);

    for (uint64_t succeeds = 0; succeeds < 2; succeeds++) {
        ck_assert_int_eq(sbk_live_lease(live, &reader, &leases[0], &get), SBK_LIVE_EMPTY);
        ck_assert_int_eq(sbk_live_lease(live, &remover, &leases[3], &put), SBK_LIVE_LEASED);
        ck_assert_uint_eq(put.index, 2 + succeeds);
        ck_assert_int_eq(sbk_live_lease(live, &reader, &leases[0], &get), SBK_LIVE_FILLING);
        sbk_live_return(live, &leases[3], &put, succeeds);
    }
    ck_assert_int_eq(sbk_live_lease(live, &reader, &leases[0], &get), SBK_LIVE_LEASED);
    ck_assert_uint_eq(get.index, 3);
    sbk_live_free(live);
}
END_TEST

/* Keys as several writers leave them: writer w wrote w, w + writers, ... `written[w]` times. */
typedef struct dataset {
    uint64_t writers, written[16], lost, probes;
} dataset;

static int probe(void *context, uint64_t index, uint64_t *size, sbk_error *error)
{
    (void)size;
    (void)error;
    dataset *keys = context;
    keys->probes++;
    return index + 1 != keys->lost && index / keys->writers < keys->written[index % keys->writers];
}

static sbk_keyspace find(dataset *keys, uint64_t expected)
{
    sbk_keyspace found;
    sbk_error error;
    ck_assert_int_eq(sbk_keyspace_find(&(sbk_prober){probe, keys}, expected, &found, &error), 0);
    return found;
}

START_TEST(the_keys_found_can_all_be_read)
{
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        dataset keys = {1 + sbk_random_below(&seed, 16)};
        const uint64_t scale = UINT64_C(1) << sbk_random_below(&seed, 36);
        uint64_t first_gap = UINT64_MAX;
        for (uint64_t w = 0; w < keys.writers; w++) {
            keys.written[w] = scale - 1 + sbk_random_below(&seed, scale + 1);
            first_gap = SBK_MIN(first_gap, keys.written[w] * keys.writers + w);
        }
        ck_assert_uint_eq(find(&keys, 0).count, first_gap);
        ck_assert_uint_lt(keys.probes, 12000);
    }
}
END_TEST

START_TEST(a_lost_key_is_not_hidden)
{
    dataset keys = {1, {1000}, .lost = 901};
    ck_assert_uint_eq(find(&keys, 1000).count, 1000);
    ck_assert_uint_eq(find(&keys, 0).top, 1000);
    keys.lost = 512;
    ck_assert_uint_eq(find(&keys, 0).count, 1000);
}
END_TEST

static bool proceed(uint64_t done, uint64_t total)
{
    return done < total;
}

START_TEST(the_keys_beyond_a_gap_are_all_collected)
{
    dataset keys = {5, {40, 40, 900, 40, 40}};
    const sbk_keyspace found = find(&keys, 0);
    sbk_itemset set = {0};
    sbk_error error;
    ck_assert_int_eq(
        sbk_keyspace_collect(&(sbk_prober){probe, &keys, proceed}, &found, &set, &error), 0);
    ck_assert_uint_eq(set.count, 4 * 40 + 900);
    sbk_itemset_free(&set);
}
END_TEST

START_TEST(a_description_is_read_back)
{
    sbk_description written = {120, true}, read;
    sbk_error error;
    sbk_pairs_add(&written.options, "size-distribution", "weighted:1k=2,\n4k=1");
    char *text = sbk_description_text(&written);
    ck_assert_int_eq(sbk_description_parse(&read, text, &error), 0);
    ck_assert(read.items == 120 && read.gaps && read.options.count == 1);
    ck_assert_str_eq(sbk_pairs_get(&read.options, "size-distribution"), "weighted:1k=2, 4k=1");
    sbk_pairs_free(&read.options);
    sbk_pairs_free(&written.options);
    free(text);

    ck_assert_int_eq(
        sbk_description_parse(&read, "SBK data set, format 1\r\nnew=1\r\nitems=3", &error), 0);
    ck_assert_uint_eq(read.items, 3);
    static const char *const bad[][2] = {{"notes", "did not write"},
                                         {"SBK data set, format 2\n", "later version"},
                                         {"SBK data set, format 1\nitems=-1\n", "line 2"}};
    for (size_t i = 0; i < SBK_COUNT_OF(bad); i++) {
        ck_assert_int_eq(sbk_description_parse(&read, bad[i][0], &error), -1);
        ck_assert_ptr_nonnull(strstr(error.text, bad[i][1]));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_set_agrees_with_an_array, 0, 4);
    tcase_add_test(tests, a_hundred_million_items_fit_in_32_mib);
    tcase_add_test(tests, distinct_things_are_counted);
    tcase_add_test(tests, a_removal_waits_for_those_who_use_its_item);
    tcase_add_test(tests, the_keys_found_can_all_be_read);
    tcase_add_test(tests, a_lost_key_is_not_hidden);
    tcase_add_test(tests, the_keys_beyond_a_gap_are_all_collected);
    tcase_add_test(tests, a_description_is_read_back);
}
