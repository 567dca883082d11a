#include "stream/adapter.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "options/options.h"

#define DEFAULT_SLOWEST 10

static uint64_t count_of(const sbk_pairs *options, const char *name, uint64_t fallback)
{
    const char *text = sbk_pairs_get(options, name);
    uint64_t count;
    return text && sbk_parse_count(text, &count) ? count : fallback;
}

static uint64_t duration_of(const sbk_pairs *options, const char *name)
{
    const char *text = sbk_pairs_get(options, name);
    uint64_t ns;
    return text && sbk_parse_duration(text, SBK_SECOND, &ns) ? SBK_MIN(ns, SBK_TIME_MAX) : 0;
}

static uint64_t limits_of(const sbk_pairs *options)
{
    static const char *const names[] = {"seconds", "records", "totalrecords", "bytes"};
    uint64_t limits = sbk_options_true(options, "once") ? SBK_LIMIT_ONE_PASS : 0;
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++) {
        const char *value = sbk_pairs_get(options, names[i]);
        if (value && strpbrk(value, "123456789"))
            limits |= SBK_LIMIT_TIME_OR_COUNT;
    }
    return limits;
}

/* A mix is one load. Its rate stands with the writers, unless it has no write. */
static void join_loads(sbk_load_frame *loads)
{
    sbk_load_frame *writers = &loads[SBK_ROLE_WRITE], *readers = &loads[SBK_ROLE_READ];
    const bool only_reads =
        sbk_load_is_paced(readers) || (!sbk_load_is_paced(writers) && writers->workers == 0);
    sbk_load_frame *kept = only_reads ? readers : writers, *other = only_reads ? writers : readers;
    kept->kind = SBK_LOAD_MIX;
    kept->workers += other->workers;
    kept->ramp_ns = SBK_MAX(kept->ramp_ns, other->ramp_ns);
    *other = (sbk_load_frame){0};
}

void sbk_adapt_run(sbk_run_frame *run)
{
    static const char *const names[][2] = {{"writers", "wsec"}, {"readers", "rsec"}};
    const sbk_pairs *options = &run->options;
    if (run->loads[0].kind != SBK_LOAD_NONE || run->loads[1].kind != SBK_LOAD_NONE)
        return;
    run->adapted = 1;
    run->slowest = count_of(options, "slowest", DEFAULT_SLOWEST);
    run->limits = limits_of(options);
    for (size_t i = 0; i < SBK_LOADS; i++) {
        sbk_load_frame *load = &run->loads[i];
        load->kind = i == SBK_ROLE_WRITE ? SBK_LOAD_WRITERS : SBK_LOAD_READERS;
        load->workers = count_of(options, names[i][0], 0);
        load->ramp_ns = duration_of(options, names[i][1]);
        load->misses_allowed = sbk_options_true(options, "allow-misses");
    }
    const char *mix = sbk_pairs_get(options, "mix");
    if (mix && *mix)
        join_loads(run->loads);
}

/* The workers of a mix were counted once for each direction that it has. */
static void count_workers_once(sbk_gauges *kept, sbk_gauges *other)
{
    kept->workers = SBK_MAX(kept->workers, other->workers);
    kept->max_workers = SBK_MAX(kept->max_workers, other->max_workers);
    kept->backlog += other->backlog;
    other->workers = other->max_workers = other->backlog = 0;
}

void sbk_adapt_message(sbk_run_frame *run, sbk_message *message)
{
    if (!run->adapted)
        return;
    const size_t mix = run->loads[1].kind == SBK_LOAD_MIX;
    const bool is_mix = run->loads[mix].kind == SBK_LOAD_MIX;
    if (message->type == SBK_FRAME_TICK && is_mix) {
        count_workers_once(&message->tick.gauges[mix], &message->tick.gauges[!mix]);
    } else if (message->type == SBK_FRAME_SERIES) {
        message->series.load = is_mix ? mix : sbk_direction_of((sbk_role)message->series.role);
        if (!is_mix && message->series.role == SBK_ROLE_END_TO_END)
            run->loads[SBK_ROLE_READ].kind = SBK_LOAD_FOLLOWERS;
    }
}
