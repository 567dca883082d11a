#include "pipeline/reports.h"

#include <unistd.h>

#include "base/memory.h"

enum {
    EXAMINED_BYTES = 4096
};

/* Reports of every release must match, so a format that changes its opening gets another line. */
static const struct {
    const char *begins, *contains;
} openings[] = {
    {"ID,Date,Time,Header,Type,Connections,MaxConnections,Storage,Action,LatencyTimeUnit,", ""},
    {"{\"type\":\"run\",\"schema\":", ",\"class\":"},
    {"#[Histogram log format version 1.3]\n",
     "#[Values are nanoseconds; Interval_Max is in milliseconds]\n"},
    {"<!doctype html>\n", "connect-src 'self'; img-src data:\"\n    />\n    <title>SBK</title>\n"},
    /* These two are sbk-sweep's. */
    {"point,", ",run,target_rate,op,rate,mb_per_second,p50_ns,"},
    {"{\"type\":\"sweep\",\"schema\":", ",\"command\":"},
    /* This is the S3 driver's -run-manifest. */
    {"{\n  \"schema\": 1,\n  \"class\": ", "\n  \"extra_header_names\": "}};

bool sbk_holds_report(int fd)
{
    char text[EXAMINED_BYTES + 1] = "";
    if (pread(fd, text, EXAMINED_BYTES, 0) <= 0)
        return false;
    for (size_t i = 0; i < SBK_COUNT_OF(openings); i++)
        if (strncmp(text, openings[i].begins, strlen(openings[i].begins)) == 0 &&
            strstr(text, openings[i].contains))
            return true;
    return false;
}
