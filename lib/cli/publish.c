#include "cli/publish.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "options/options.h"

#define AT(field) offsetof(sbk_publish_options, field)

/* clang-format off */
#define CONSOLE_OPTIONS                                                                            \
    {"webport", SBK_COUNT, AT(web_port), "PORT", "9720", "The port of the web console.",           \
     .min = 1, .max = 65535},                                                                      \
    {"webaddress", SBK_TEXT, AT(web_address), "ADDRESS", "127.0.0.1",                              \
     "The address that the console listens on. Off loopback, its URL carries a random token."},    \
    {"webtimeoutminutes", SBK_NUMBER, AT(web_timeout_minutes), "MINUTES", "1",                     \
     "The console exits after this long with no run and no browser; 0 keeps it.", .max = 1e6}
/* clang-format on */

const sbk_option sbk_publish_option_table[] = {
    {"html", SBK_TEXT, AT(html), "FILE", NULL, "Also write the report as one self-contained page.",
     .flags = SBK_OPT_OUTPUT},
    {"hlog", SBK_TEXT, AT(hlog), "FILE", NULL, "Also write an HdrHistogram interval log.",
     .flags = SBK_OPT_OUTPUT},
    {"context", SBK_TEXT, AT(context), "[ADDRESS:]PORT[/PATH]", NULL,
     "Serve Prometheus metrics here, or no. -out PrometheusLogger alone means "
     "127.0.0.1:9718/metrics, and its Sbm and Gem forms port 9719. auto is 9719 if that is free."},
    CONSOLE_OPTIONS,
    {"webopen", SBK_BOOL, AT(web_open), NULL, "true",
     "Show the run in a browser, if there is a desktop."},
    {"websnapshotminutes", SBK_NUMBER, AT(web_snapshot_minutes), "MINUTES", "180",
     "How much of this run's history the console keeps.", .min = 0.001, .max = 1e6},
    {0}};

const sbk_option sbk_console_option_table[] = {
    CONSOLE_OPTIONS,
    {"background", SBK_BOOL, AT(web_background), NULL, NULL,
     "Return as soon as a console is listening, and leave it running."},
    {0}};

/* Each output names the first package that it needs and this build lacks. */
#ifndef HAVE_JANSSON
#define PAGE_LACKS "libjansson-dev"
#else
#define PAGE_LACKS NULL
#endif
#ifndef HAVE_MICROHTTPD
#define SERVER_LACKS "libmicrohttpd-dev"
#define AUTO_CONTEXT "no"
#else
#define SERVER_LACKS NULL
#define AUTO_CONTEXT "9719"
#endif

static bool is_for_cluster(const char *name)
{
    return name && (strncasecmp(name, "Sbm", 3) == 0 || strncasecmp(name, "Gem", 3) == 0);
}

sbk_publisher sbk_publisher_named(const char *name)
{
    static const struct {
        const char *name;
        sbk_publisher publisher;
    } known[] = {{"WebLogger", SBK_PUBLISH_WEB},
                 {"PrometheusLogger", SBK_PUBLISH_PROMETHEUS},
                 {"Sl4jLogger", SBK_PUBLISH_SYSLOG},
                 {"syslog", SBK_PUBLISH_SYSLOG}};
    if (is_for_cluster(name))
        name += 3;
    for (size_t i = 0; name && i < SBK_COUNT_OF(known); i++)
        if (strcasecmp(name, known[i].name) == 0)
            return known[i].publisher;
    return SBK_PUBLISH_NOTHING;
}

/* Cuts `text` at its last colon. An IPv6 address must be in brackets, which are removed. */
static bool split_address(char *text, const char **address, const char **port)
{
    char *colon = strrchr(text, ':');
    *port = colon ? colon + 1 : text;
    if (!colon)
        return true;
    *colon = '\0';
    const bool bracketed = text[0] == '[' && colon[-1] == ']';
    if (bracketed)
        colon[-1] = '\0';
    *address = text + bracketed;
    return **address && !strpbrk(*address, bracketed ? "[]" : "[]:");
}

static bool parse_context(sbk_metrics_context *context, const char *text)
{
    char copy[sizeof context->path];
    const size_t path_at = strcspn(text, "/");
    const char *path = text[path_at] ? text + path_at : "/metrics";
    if (strlen(text) >= sizeof copy || strpbrk(path, "?#% "))
        return false;
    sbk_text_copy(copy, path_at + 1, text);
    const char *address = "127.0.0.1", *digits = NULL;
    uint64_t port = 0;
    if (!split_address(copy, &address, &digits) || !sbk_parse_count(digits, &port))
        return false;
    sbk_text_copy(context->address, sizeof context->address, address);
    sbk_text_copy(context->path, sizeof context->path, path);
    context->port = (uint16_t)port;
    return port >= 1 && port <= UINT16_MAX;
}

static int read_context(sbk_publish_options *options, sbk_error *error)
{
    const char *text = options->context;
    if (!text && options->publisher == SBK_PUBLISH_PROMETHEUS)
        text = options->for_cluster ? "9719" : "9718";
    options->metrics.optional = text && strcasecmp(text, "auto") == 0;
    if (options->metrics.optional)
        text = AUTO_CONTEXT;
    if (!text || strcasecmp(text, "no") == 0 || parse_context(&options->metrics, text))
        return 0;
    return sbk_fail(error,
                    "-context: '%s' is not [ADDRESS:]PORT[/PATH], as in 9718/metrics or "
                    "[::1]:9718, with a port from 1 to 65535",
                    text);
}

static int refuse_lack(bool wanted, const char *what, const char *package, sbk_error *error)
{
    if (!wanted || !package)
        return 0;
    return sbk_fail(error, "%s is not built in: install %s and build SBK again", what, package);
}

int sbk_publish_read(sbk_publish_options *into, const sbk_pairs *options, sbk_error *error)
{
    const char *out = sbk_pairs_get(options, "out");
    *into = (sbk_publish_options){.publisher = sbk_publisher_named(out),
                                  .for_cluster = is_for_cluster(out)};
    if (sbk_options_apply(sbk_publish_option_table, options, into, error) < 0 ||
        read_context(into, error) < 0)
        return -1;
    const bool live = into->publisher == SBK_PUBLISH_WEB;
    for (const sbk_option *option = sbk_publish_option_table; !live && option->name; option++)
        if (strncmp(option->name, "web", 3) == 0 && sbk_pairs_get(options, option->name))
            return sbk_fail(error, "-%s needs -out WebLogger", option->name);
    if (!live && !into->html && sbk_pairs_get(options, "boardname"))
        return sbk_fail(error, "-boardname needs -html or -out WebLogger");
    if (refuse_lack(into->html, "-html", PAGE_LACKS, error) < 0 ||
        refuse_lack(live, "WebLogger", PAGE_LACKS, error) < 0 ||
        refuse_lack(live, "WebLogger", SERVER_LACKS, error) < 0)
        return -1;
    return refuse_lack(into->metrics.port, "PrometheusLogger", SERVER_LACKS, error);
}
