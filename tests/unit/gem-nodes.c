/* The grammar of -nodes. */
#include <stdlib.h>
#include <unistd.h>

#include "../../src/sbk-gem/nodes.h"
#include "base/buffer.h"
#include "base/io.h"
#include "base/memory.h"
#include "unit.h"

/* Each node as "name=user|host|port ", or the error. */
static void expect_parse(const char *list, const char *expected, int expected_result)
{
    gem_nodes nodes = {0};
    sbk_error error;
    sbk_buffer shown = {0};
    ck_assert_int_eq(gem_nodes_add(&nodes, 0, list, NULL, 0, &error), expected_result);
    for (size_t i = 0; expected_result == 0 && i < nodes.count; i++) {
        const gem_address *node = &nodes.items[i];
        sbk_buffer_printf(&shown, "%s%s=%s|%s|%u", i ? " " : "", node->name,
                          node->user ? node->user : "", node->host, node->port);
    }
    if (expected_result == 0)
        ck_assert_str_eq(sbk_buffer_text(&shown), expected);
    else
        ck_assert_msg(strstr(error.text, expected), "'%s' lacks '%s'", error.text, expected);
    sbk_buffer_free(&shown);
    gem_nodes_free(&nodes);
}

static const char *const good[][2] = {
    {"a, b\nc:2222", "a=|a|0 b=|b|0 c:2222=|c|2222"},
    {"me@a.example me@corp@b", "me@a.example=me|a.example|0 me@corp@b=me@corp|b|0"},
    {"[::1] [fe80::1%eth0]:23 ::2", "[::1]=|::1|0 [fe80::1%eth0]:23=|fe80::1%eth0|23 ::2=|::2|0"},
    {"h[08-10]", "h08=|h08|0 h09=|h09|0 h10=|h10|0"},
    {"h[9-10, 3]x,y", "h9x=|h9x|0 h10x=|h10x|0 h3x=|h3x|0 y=|y|0"},
    {"r[1-2]n[1-2]", "r1n1=|r1n1|0 r1n2=|r1n2|0 r2n1=|r2n1|0 r2n2=|r2n2|0"},
    {"[::1]:220[1-2]", "[::1]:2201=|::1|2201 [::1]:2202=|::1|2202"},
    {"a b A a:1", "a=|a|0 b=|b|0 a#2=|A|0 a:1=|a|1"},
};

static const char *const bad[][2] = {
    {"", "names no host"},
    {"a:0", "port"},
    {"a:65536", "port"},
    {"a:", "port"},
    {"h[3-1]", "range"},
    {"h[1-", "range"},
    {"h[]", "range"},
    {"h[1,]", "range"},
    {"h[a-c]", "range"},
    {"-l", "not a host"},
    {"a;b", "not a host"},
    {"$(x)", "not a host"},
    {"-x@a", "user name"},
    {"h[1-999999999]", "more than 10000"},
    {"h[0-999][0-999][0-999]", "more than 10000"},
};

START_TEST(lists_are_expanded)
{
    expect_parse(good[_i][0], good[_i][1], 0);
}
END_TEST

START_TEST(bad_lists_are_explained)
{
    expect_parse(bad[_i][0], bad[_i][1], -1);
}
END_TEST

START_TEST(a_password_in_an_entry_is_not_shown)
{
    gem_nodes nodes = {0};
    sbk_error error;
    ck_assert_int_eq(gem_nodes_add(&nodes, 0, "me:hunter22@a", NULL, 0, &error), -1);
    ck_assert_ptr_null(strstr(error.text, "hunter22"));
}
END_TEST

START_TEST(defaults_serve_entries_that_name_none)
{
    gem_nodes nodes = {0};
    sbk_error error;
    ck_assert_int_eq(gem_nodes_add(&nodes, 0, "a,you@a:7,me@a:9", "me", 9, &error), 0);
    ck_assert_str_eq(nodes.items[0].user, "me");
    ck_assert_str_eq(nodes.items[1].user, "you");
    ck_assert_uint_eq(nodes.items[0].port, 9);
    ck_assert_uint_eq(nodes.items[1].port, 7);
    ck_assert_uint_eq(nodes.items[1].first, 1);
    ck_assert_uint_eq(nodes.items[2].first, 0);
    gem_nodes_free(&nodes);
}
END_TEST

static void expect_file(const char *contents, size_t size, const char *expected, int result)
{
    char list[] = "@/tmp/sbk nodes.XXXXXX";
    const int fd = mkstemp(list + 1);
    ck_assert_int_eq(sbk_write_all(fd, contents, size), 0);
    close(fd);
    expect_parse(list, expected, result);
    unlink(list + 1);
}

START_TEST(files_are_read_as_people_save_them)
{
    static const char *const saved[] = {"a\nb1\n", "\xEF\xBB\xBF# rack\r\na # first\r\n\r\nb[1]",
                                        "\ta,\rb1,,\r"};
    for (size_t i = 0; i < SBK_COUNT_OF(saved); i++)
        expect_file(saved[i], strlen(saved[i]), "a=|a|0 b1=|b1|0", 0);
    expect_file("\xFF\xFEz\0", 4, "UTF-8", -1);
    expect_file("a\r\nb slots=4\r\n", 14, "line 2: 'slots=4'", -1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lists_are_expanded, 0, SBK_COUNT_OF(good));
    tcase_add_loop_test(tests, bad_lists_are_explained, 0, SBK_COUNT_OF(bad));
    tcase_add_test(tests, a_password_in_an_entry_is_not_shown);
    tcase_add_test(tests, defaults_serve_entries_that_name_none);
    tcase_add_test(tests, files_are_read_as_people_save_them);
}
