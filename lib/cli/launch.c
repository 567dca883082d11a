#include "cli/launch.h"

#include "cli/aggregate.h"
#include "cli/report.h"

const sbk_option sbk_launch_option_table[] = {
    {"save", SBK_TEXT, 0, "FILE", NULL,
     "Also keep the record stream, gzipped if the name ends in .gz.", .flags = SBK_OPT_OUTPUT},
    {"replace", SBK_BOOL, 0, NULL, NULL, SBK_REPLACE_HELP},
    {"sbm", SBK_TEXT, 0, "HOST", NULL,
     "With -out GrpcLogger, Java SBK's way to say -connect HOST. The local report is printed too."},
    {"sbmport", SBK_COUNT, 0, "PORT", SBK_AGGREGATE_PORT, "The port of that host.", .min = 1,
     .max = 65535},
    {0}};
