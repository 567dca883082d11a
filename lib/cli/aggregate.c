#include "cli/aggregate.h"

#include "stream/frame.h"

#define AT(field) offsetof(sbk_aggregate_options, field)

const sbk_option sbk_aggregate_option_table[] = {
    {"reduce", SBK_TRISTATE, AT(reduce), NULL, "auto",
     "Replace operations with a summary per second. auto does so under -connect only."},
    {"listen", SBK_TEXT, AT(listen), "[ADDRESS:]PORT", NULL,
     "Take streams from clients. Any address but loopback needs -keyfile. The usual port "
     "is " SBK_AGGREGATE_PORT "."},
    {"clients", SBK_COUNT, AT(clients), "N", NULL,
     "Wait for this many clients, start them together, and end when they have.", .min = 1,
     .max = SBK_MAX_NODES},
    {"max-clients", SBK_COUNT, AT(max_clients), "N", "1000",
     "Without -clients, how many may be connected at once.", .min = 1, .max = SBK_MAX_NODES},
    {"expect-class", SBK_TEXT, AT(expect_class), "NAME", NULL,
     "Turn away streams from any other driver."},
    {"expect-action", SBK_CHOICE, AT(expect_action), "any|r|w|wr|rw|wro|rwo", "any",
     "Turn away streams unless they have only readers (r), only writers (w), both or a -mix "
     "(wr, rw), or both under -ro (wro, rwo)."},
    {"connect", SBK_TEXT, AT(connect), "HOST[:PORT]", NULL,
     "Send the stream to a listening sbk-aggregate or sbm, on port " SBK_AGGREGATE_PORT
     " unless given."},
    {"tee", SBK_BOOL, AT(tee), NULL, NULL, "Under -connect, write the stream to stdout as well."},
    {"keyfile", SBK_TEXT, AT(keyfile), "FILE", NULL,
     "Holds the key, shared by a listener and its clients, that authenticates and encrypts their "
     "connections.",
     .flags = SBK_OPT_INPUT},
    {"rank", SBK_COUNT, AT(rank), "N", NULL,
     "The partition of the client, in place of the one from a scheduler or the listener.",
     .max = SBK_MAX_NODES - 1},
    {"ranks", SBK_COUNT, AT(ranks), "N", NULL, "The number of partitions, likewise.", .min = 1,
     .max = SBK_MAX_NODES},
    {"lag-seconds", SBK_SECONDS, AT(lag_ns), "SECONDS", "3",
     "How long windows wait for an input that is slow or silent.", .min = 0.1, .max = 600},
    {"lost-seconds", SBK_SECONDS, AT(lost_ns), "SECONDS", "10",
     "A listener and its clients give each other up after this long a silence.", .min = 0.5,
     .max = 1e6},
    {"wait-seconds", SBK_SECONDS, AT(wait_ns), "SECONDS", NULL,
     "Fail if no client arrives for this long while one is awaited: 600 under -clients, and "
     "otherwise 0, which waits for ever.",
     .max = 1e9},
    {"connect-seconds", SBK_SECONDS, AT(connect_ns), "SECONDS", "10",
     "How long to keep trying to reach a listener.", .min = 0.1, .max = 1e6},
    {"until-steady", SBK_TEXT, AT(until_steady), "BANDS", NULL,
     "Mark each node's stream as sbk-run's option of this name does; sbm sets this."},
    {"until-steady-seconds", SBK_SECONDS, AT(until_steady_ns), "SECONDS", NULL, "Likewise."},
    {"control-fd", SBK_COUNT, AT(control_fd), "FD", NULL,
     "Take orders from a parent on this descriptor; see sbk-stream(5).", .max = 1e6},
    {"child-control-fd", SBK_COUNT, AT(child_control_fd), "FD", NULL,
     "Give orders on this descriptor to the sbk-run that writes to stdin.", .max = 1e6},
    {"child-job", SBK_TEXTS, AT(child_jobs), "FD,FD,JOB", NULL,
     "The same for each of several jobs: where its stream is read, where its orders go, and the "
     "job as sbk-stream(5) describes it; sbk sets this."},
    {0}};

bool sbk_aggregate_has_children(const sbk_aggregate_options *options)
{
    return options->child_control_fd || options->child_jobs.count > 0;
}

const char *sbk_aggregate_action(const sbk_aggregate_options *options)
{
    static const char *const names[] = {NULL,
                                        "Reading",
                                        "Writing",
                                        "Write_Reading",
                                        "Write_Reading",
                                        "Write_OnlyReading",
                                        "Write_OnlyReading"};
    return names[options->expect_action];
}
