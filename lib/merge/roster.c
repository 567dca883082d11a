#include "merge/roster.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "stream/frame.h"

sbk_roster_job sbk_roster_job_of(const char *name, const char *until, bool writes)
{
    sbk_roster_job job = {.nodes = 1, .writes = writes};
    sbk_text_copy(job.name, sizeof job.name, name ? name : "");
    sbk_text_copy(job.until, sizeof job.until, until ? until : "");
    return job;
}

char *sbk_roster_job_show(const sbk_roster_job *job)
{
    const char *sides = job->late ? "RW" : "rw";
    return sbk_format("%s,%" PRIu64 ",%c,%s", job->name, job->nodes, sides[job->writes],
                      job->until);
}

/* Copies the text before the next comma, and steps past both. */
static bool take_field(const char **text, char *into, size_t size)
{
    const size_t length = strcspn(*text, ",");
    if (length >= size)
        return false;
    sbk_text_copy(into, length + 1, *text);
    *text += length + ((*text)[length] == ',');
    return true;
}

int sbk_roster_job_parse(sbk_roster_job *job, const char *text, sbk_error *error)
{
    char nodes[24], side[2];
    *job = (sbk_roster_job){0};
    if (!take_field(&text, job->name, sizeof job->name) ||
        !take_field(&text, nodes, sizeof nodes) || !take_field(&text, side, sizeof side) ||
        !take_field(&text, job->until, sizeof job->until) || *text ||
        !sbk_parse_count(nodes, &job->nodes) || job->nodes < 1 || job->nodes > SBK_MAX_NODES ||
        !*side || !strchr("wrWR", *side))
        return sbk_fail(error, "a job is not described as NAME,NODES,w|r,UNTIL");
    job->writes = *side == 'w' || *side == 'W';
    job->late = *side == 'W' || *side == 'R';
    return 0;
}
