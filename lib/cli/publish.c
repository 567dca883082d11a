#include "cli/publish.h"

#include <strings.h>

#include "base/memory.h"

#define AT(field) offsetof(sbk_publish_options, field)

const sbk_option sbk_publish_option_table[] = {
    {"html", SBK_TEXT, AT(html), "FILE", NULL, "Also write the report as one self-contained page.",
     .flags = SBK_OPT_OUTPUT},
    {"hlog", SBK_TEXT, AT(hlog), "FILE", NULL, "Also write an HdrHistogram interval log.",
     .flags = SBK_OPT_OUTPUT},
    {"context", SBK_TEXT, AT(context), "[ADDRESS:]PORT[/PATH]", NULL,
     "Where -out PrometheusLogger serves its metrics, or no. Unless given: 9718/metrics on "
     "loopback, and port 9719 for a cluster."},
    {"boardname", SBK_TEXT, AT(board_name), "NAME", NULL,
     "What the page and the console call this run, in place of SBK and the driver's name."},
    {"webport", SBK_COUNT, AT(web_port), "PORT", "9720",
     "The port of the console that -out WebLogger uses.", .min = 1, .max = 65535},
    {"webaddress", SBK_TEXT, AT(web_address), "ADDRESS", "127.0.0.1",
     "The address the console listens on. Off loopback, its URL carries a random token."},
    {"webopen", SBK_BOOL, AT(web_open), NULL, "true",
     "Show the run in a browser, if there is a desktop."},
    {"websnapshotminutes", SBK_NUMBER, AT(web_snapshot_minutes), "MINUTES", "180",
     "How much of this run's history the console keeps.", .min = 0.001, .max = 1e6},
    {"webtimeoutminutes", SBK_NUMBER, AT(web_timeout_minutes), "MINUTES", "1",
     "The console exits after this long with no run and no browser.", .min = 0.001, .max = 1e6},
    {0}};

static const struct {
    const char *name;
    sbk_publisher publisher;
} publishers[] = {{"WebLogger", SBK_PUBLISH_WEB},
                  {"PrometheusLogger", SBK_PUBLISH_PROMETHEUS},
                  {"Sl4jLogger", SBK_PUBLISH_SYSLOG},
                  {"syslog", SBK_PUBLISH_SYSLOG}};

bool sbk_publisher_is_for_cluster(const char *name)
{
    return name && (strncasecmp(name, "Sbm", 3) == 0 || strncasecmp(name, "Gem", 3) == 0);
}

sbk_publisher sbk_publisher_named(const char *name)
{
    if (sbk_publisher_is_for_cluster(name))
        name += 3;
    for (size_t i = 0; name && i < SBK_COUNT_OF(publishers); i++)
        if (strcasecmp(name, publishers[i].name) == 0)
            return publishers[i].publisher;
    return SBK_PUBLISH_NOTHING;
}
