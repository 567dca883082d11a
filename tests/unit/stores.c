/* Keys, addresses and settings, as the database drivers read and write them. */
#include "unit.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"
#include "common/key.h"
#include "common/settings.h"
#include "common/url.h"

START_TEST(keys_spell_their_index)
{
    sbk_key key = sbk_key_first("a.b");
    const sbk_key end = sbk_key_end(&key), unnamed = sbk_key_first(NULL);
    uint64_t state = 1;
    for (int i = 0; i < 2000; i++) {
        const uint64_t index = sbk_random(&state) >> i % 64;
        char expected[64];
        snprintf(expected, sizeof expected, "sbk.a.b:%012" PRIu64, index);
        sbk_key_set(&key, index);
        ck_assert_str_eq(key.text, expected);
        ck_assert_uint_eq(key.size, strlen(expected));
        ck_assert_str_lt(key.text, end.text);
        ck_assert(sbk_key_matches(&key, key.text, key.size) && sbk_key_of_any_dataset(key.text));
        uint64_t found = 0;
        ck_assert(sbk_key_index(&key, key.text, key.size, &found) && found == index);
        ck_assert(!sbk_key_matches(&unnamed, key.text, key.size));
    }
    ck_assert(!sbk_key_index(&unnamed, "sbk:0000000000007", 17, &state));
    ck_assert(!sbk_key_index(&unnamed, "sbk:18446744073709551616", 24, &state));
    ck_assert(!sbk_key_of_any_dataset("sbk:7") && !sbk_key_of_any_dataset("sbk:000000000007x"));
}
END_TEST

START_TEST(urls_are_taken_apart)
{
    sbk_url url = {0};
    sbk_error error;
    ck_assert_int_eq(sbk_url_parse("JDBC:mysql://me:a%40:b@[::1]:33/d%62?user=x@y", &url, &error),
                     0);
    char *const seen = sbk_format("%s %s %s %s %u %s %s", url.scheme, url.user, url.password,
                                  url.host, url.port, url.path, sbk_pairs_get(&url.query, "user"));
    ck_assert_str_eq(seen, "mysql me a@:b ::1 33 db x@y");
    free(seen);
    sbk_url_free(&url);
}
END_TEST

START_TEST(bad_urls_are_refused_without_an_echo)
{
    static const char *const texts[] = {"r://me:a@hush@host", "r://me:1/hush@host",
                                        "r://me:1?hush@host", "r://me:hush",
                                        "host:65536",         "[::1"};
    for (size_t i = 0; i < SBK_COUNT_OF(texts); i++) {
        sbk_url url = {0};
        sbk_error error;
        ck_assert_msg(sbk_url_parse(texts[i], &url, &error) == -1, "%s passes", texts[i]);
        ck_assert_ptr_null(strstr(error.text, "hush"));
        sbk_url_free(&url);
    }
}
END_TEST

START_TEST(settings_may_be_spaced)
{
    sbk_pairs settings = {0};
    sbk_error error;
    ck_assert_int_eq(sbk_settings_parse(" a = 1,\n b=-c x=y ,", &settings, &error), 0);
    ck_assert_str_eq(sbk_pairs_get(&settings, "a"), "1");
    ck_assert_str_eq(sbk_pairs_get(&settings, "b"), "-c x=y");
    ck_assert_int_eq(sbk_settings_parse("password=a,hush", &settings, &error), -1);
    ck_assert_str_eq(error.text, "-settings: item 2 is not name=value");
    sbk_pairs_free(&settings);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keys_spell_their_index);
    tcase_add_test(tests, urls_are_taken_apart);
    tcase_add_test(tests, bad_urls_are_refused_without_an_echo);
    tcase_add_test(tests, settings_may_be_spaced);
}
