#include "options/options.h"

#include "base/memory.h"
#include "base/random.h"
#include "unit.h"

typedef struct filled {
    bool flag;
    sbk_tristate direct;
    uint64_t count, size, seconds_ns;
    double throughput;
    int engine;
    const char *name, *secret, *url, *headers;
    sbk_texts many;
} filled;

#define AT(field) offsetof(filled, field)

static const sbk_option table[] = {
    {"flag", SBK_BOOL, AT(flag)},
    {"direct", SBK_TRISTATE, AT(direct), NULL, "auto"},
    {"writers", SBK_COUNT, AT(count), "N", "3", .min = 1, .max = 100, .alias = "producers"},
    {"size", SBK_SIZE, AT(size), "BYTES", "4k"},
    {"seconds", SBK_SECONDS, AT(seconds_ns), "SECONDS"},
    {"throughput", SBK_NUMBER, AT(throughput), "MB/S", .min = -10},
    {"engine", SBK_CHOICE, AT(engine), "psync|io_uring|mmap", "psync"},
    {"name", SBK_TEXT, AT(name), "NAME"},
    {"secret", SBK_TEXT, AT(secret), "KEY", .flags = SBK_OPT_SECRET},
    {"url", SBK_TEXT, AT(url), "URL", .flags = SBK_OPT_URL},
    {"headers", SBK_TEXT, AT(headers), "LIST", .flags = SBK_OPT_SETTINGS},
    {"many", SBK_TEXTS, AT(many), "TEXT"},
    {"thread", SBK_IGNORED, 0, "KIND"},
    {0}};

static const sbk_option_group groups[] = {{"Options", table}, {0}};

typedef char *words[16];

static int parse(sbk_command *command, char **line, sbk_error *error)
{
    int count = 0;
    while (line[count])
        count++;
    return sbk_command_parse(command, count, line, groups, error);
}

START_TEST(fills_every_type)
{
    sbk_command command;
    sbk_error error;
    filled got;
    ck_assert_int_eq(parse(&command,
                           (words){"x", "-flag", "--direct", "FALSE", "--producers=7", "-size",
                                   "2M", "--seconds=0.25", "-throughput", "-1", "-engine=MMAP",
                                   "-many=a", "-many=b", "-thread=v"},
                           &error),
                     0);
    ck_assert_int_eq(sbk_options_apply(table, &command.options, &got, &error), 0);
    ck_assert(got.flag && got.direct == SBK_NO && got.count == 7 && got.size == 2 << 20);
    ck_assert(got.seconds_ns == 250000000 && got.throughput == -1 && got.engine == 2 && !got.name);
    ck_assert_uint_eq(got.many.count, 2);
    ck_assert_str_eq(got.many.items[1], "b");
    sbk_options_release(table, &got);
    sbk_command_free(&command);
}
END_TEST

START_TEST(uses_defaults_and_the_last_value)
{
    sbk_command command;
    sbk_error error;
    filled got;
    memset(&got, 1, sizeof got);
    words line = {"x", "-name", "a", "file", "--name=", "-", "--", "-name", "c"};
    ck_assert_int_eq(parse(&command, line, &error), 0);
    ck_assert_int_eq(sbk_options_apply(table, &command.options, &got, &error), 0);
    ck_assert(!got.flag && got.direct == SBK_AUTO && got.count == 3 && got.size == 4096);
    ck_assert(got.seconds_ns == 0 && got.many.count == 0);
    ck_assert_str_eq(got.name, "");
    ck_assert_str_eq(sbk_command_peek(9, line, "name"), "");
    ck_assert(command.operands.count == 2 && command.rest.count == 2);
    sbk_command_free(&command);
}
END_TEST

static struct {
    words line;
    const char *message;
} refusals[] = {
    {{"x", "-wirters", "1"}, "unknown option -wirters; did you mean -writers?"},
    {{"x", "-Size", "1"}, "unknown option -Size; did you mean -size?"},
    {{"x", "-qqqqqq"}, "unknown option -qqqqqq; -help lists the options"},
    {{"x", "--secrt=hunter2"}, "unknown option -secrt; did you mean -secret?"},
    {{"x", "-secrethunter2"}, "unknown option -secret...; did you mean -secret?"},
    {{"x", "-secret hunter2"}, "give -secret and its value as two words"},
    {{"x", "-secret", "two", "words"},
     "unexpected word after the value of -secret; quote a value with spaces"},
    {{"x", "redis://:hunter2@h"},
     "unexpected word 'redis://:***@h'; options are written -name value"},
    {{"x", "-size"}, "-size needs a value: -size BYTES"},
    {{"x", "-name", "-size", "1"}, "-name needs a value: -name NAME"},
    {{"x", "-flag", "no"}, "-flag takes true or false, not 'no'"},
    {{"x", "-flag", "flase"}, "unexpected word 'flase' after -flag, which takes true or false"},
    {{"x", "-writers", "-1"}, "-writers takes a whole number, 0 or more, not '-1'"},
    {{"x", "-writers", "0"}, "-writers must be at least 1, not 0"},
    {{"x", "-writers", "101", "-writers", "1"}, "-writers must be at most 100, not 101"},
    {{"x", "-throughput", "nan"}, "-throughput takes a number, not 'nan'"},
    {{"x", "-engine", "io"}, "-engine takes psync|io_uring|mmap, not 'io'"}};

START_TEST(refuses_with_the_cause)
{
    sbk_command command;
    sbk_error error;
    ck_assert(parse(&command, refusals[_i].line, &error) != 0 ||
              sbk_command_refuse_operands(&command, &error) != 0 ||
              sbk_options_check(table, &command.options, &error) != 0);
    ck_assert_str_eq(error.text, refusals[_i].message);
    sbk_command_free(&command);
}
END_TEST

static const char *const redactions[][3] = {
    {"secret", "hunter2", "***"},
    {"name", "a:b@c", "a:b@c"},
    {"name", "amqp://u:pw@h", "amqp://u:***@h"},
    {"url", "http://h:9000/a,http://[::1]:80", "http://h:9000/a,http://[::1]:80"},
    {"url", "postgresql://me@h/db", "postgresql://me@h/db"},
    {"url", "nats://token@h", "nats://***@h"},
    {"url", "token@h:4222", "***@h:4222"},
    {"url", "dG9rZW4=@h", "***@h"},
    {"url", "t@k:en@h", "***@h"},
    {"url", "one@a:4222,two@b:4222,c:4222", "***@a:4222,***@b:4222,c:4222"},
    {"url", "nats://one@a,two@b", "nats://***@b"},
    {"url", "https://h/?sig=a&b&api_key=c&x=1", "https://h/?sig=***&api_key=***&x=1"},
    {"url", "host=h password=two words user=me", "host=h password=*** user=me"},
    {"url", "me:pw@h:6379", "me:***@h:6379"},
    {"url", "me:p=w@h:6379", "me:***@h:6379"},
    {"url", "mysql://me:p@ss/w,o:rd?@h/db", "mysql://me:***@h/db"},
    {"url", "http://a:1x@h1, http://h2,https://b:2y@h3",
     "http://a:***@h1, http://h2,https://b:***@h3"},
    {"url", "jdbc:mysql://h/db?user=me&Password=p%20w&ssl=1",
     "jdbc:mysql://h/db?user=me&Password=***&ssl=1"},
    {"url", "jdbc:postgresql://h:1/db?password=a@b", "jdbc:postgresql://h:1/db?password=***"},
    {"url", "h:1/db?password=pw", "h:1/db?password=***"},
    {"url", "host=h password=pw user=me", "host=h password=*** user=me"},
    {"url", "password = 'a \\' b:c@d' sslpassword=x", "password = '***' sslpassword=***"},
    {"url", "host=::1 user=me@corp password=pw", "host=::1 user=me@corp password=***"},
    {"headers", "acks=all, X-Key: abc", "acks=***, X-Key: ***"},
    {"headers", "a=one,two,dG9rZW4=,b=c=d", "a=***,***,***,b=***"}};

START_TEST(redacts)
{
    char *shown = sbk_option_redact(sbk_option_find(table, redactions[_i][0]), redactions[_i][1]);
    ck_assert_str_eq(shown, redactions[_i][2]);
    free(shown);
}
END_TEST

/* Capital letters stand only in the password, between any punctuation that people leave in. */
START_TEST(hides_any_password_in_a_url)
{
    static const char alphabet[] = "QZ@:/,?&=;#% \\'";
    static const char *const forms[][2] = {{"redis://user:", "@host:1/0"},
                                           {"user:", "@host:1"},
                                           {"first@a:1,user:", "@b:1"},
                                           {"http://first:80,http://user:", "@host?x=1"}};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char password[9] = "Q";
        for (uint64_t i = 1 + sbk_random_below(&seed, 7); i > 0; i--)
            password[i] = alphabet[sbk_random_below(&seed, sizeof alphabet - 1)];
        char *url = sbk_format("%s%s%s", forms[round % 4][0], password, forms[round % 4][1]);
        char *shown = sbk_option_redact(sbk_option_find(table, "url"), url);
        if (strpbrk(shown, "QZ") && !strstr(password, "://"))
            ck_abort_msg("%s is shown as %s", url, shown);
        free(shown);
        free(url);
    }
}
END_TEST

/* An option, its value, a message, and what may be shown of it. -name is /data/main/latest. */
static const char *const scrubbings[][4] = {
    {"secret", "test", "/test/latest/test.db: no attestation", NULL},
    {"secret", "test", "wrong password 'test', test.", "wrong password '***', ***."},
    {"secret", "test", "Credential=test/2027/s3", "Credential=***/2027/s3"},
    {"secret", "main", "cannot open /data/main/latest in main", NULL},
    {"secret", "entry", "403: no entry for you, sorry", "403: ***, sorry"},
    {"headers", "x-auth=Bearer a+b/1", "got a+b/1 as a%2Bb%2F1", "got *** as ***"},
    {"secret", "main", "bad token: main", "bad token: ***"},
    {"secret", "size", "the size is wrong, and so is 'size'", "the size is wrong, and so is '***'"},
    {"secret", "Xy7/long+enough", "/aXy7/long+enoughb", "/a***b"},
    {"secret", "a-token-that-is-cut", "echo a-token-that-i (request 1)", "echo *** (request 1)"},
    {"url", "pg://me:top@half/rest@h", "no host \"half\", db \"rest@h\"",
     "no host \"***\", db \"***@h\""},
    {"url", "one@a,two@b", "cannot reach two@b", "cannot reach ***@b"}};

START_TEST(scrubs_without_giving_away)
{
    const char *const *given = scrubbings[_i];
    sbk_pairs options = {0}, secrets = {0};
    sbk_pairs_add(&options, "name", "/data/main/latest");
    sbk_pairs_add(&options, given[0], given[1]);
    sbk_options_secrets(table, &options, &secrets);
    char *scrubbed = sbk_options_scrub(given[2], &secrets);
    ck_assert_str_eq(scrubbed, given[3] ? given[3] : given[2]);
    free(scrubbed);
    sbk_pairs_free(&secrets);
    sbk_pairs_free(&options);
}
END_TEST

START_TEST(shows_and_scrubs)
{
    sbk_command command;
    sbk_error error;
    words line = {"x", "-name", "it's", "-url", "a://u:p%40w@h", "-secret", "key1", "--many=-size"};
    ck_assert_int_eq(parse(&command, line, &error), 0);
    char *shown = sbk_options_show("sbk", &command.options, groups);
    ck_assert_str_eq(shown, "sbk -name 'it'\\''s' -url 'a://u:***@h' -secret '***' --many=-size");
    sbk_pairs secrets = {0}, effective = {0};
    sbk_options_secrets(table, &command.options, &secrets);
    char *scrubbed = sbk_options_scrub("bad key1, p@w or p%40w", &secrets);
    ck_assert_str_eq(scrubbed, "bad ***, *** or ***");
    sbk_options_effective(table, &command.options, &effective);
    ck_assert_str_eq(sbk_pairs_get(&effective, "secret"), "***");
    ck_assert_str_eq(sbk_pairs_get(&effective, "size"), "4k");
    ck_assert_ptr_null(sbk_pairs_get(&effective, "seconds"));
    free(shown);
    free(scrubbed);
    sbk_pairs_free(&secrets);
    sbk_pairs_free(&effective);
    sbk_command_free(&command);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fills_every_type);
    tcase_add_test(tests, uses_defaults_and_the_last_value);
    tcase_add_loop_test(tests, refuses_with_the_cause, 0, SBK_COUNT_OF(refusals));
    tcase_add_loop_test(tests, redacts, 0, SBK_COUNT_OF(redactions));
    tcase_add_test(tests, hides_any_password_in_a_url);
    tcase_add_loop_test(tests, scrubs_without_giving_away, 0, SBK_COUNT_OF(scrubbings));
    tcase_add_test(tests, shows_and_scrubs);
}
