/* The text report: how the run went. */
#include <inttypes.h>

#include "base/memory.h"
#include "text.h"

static void put_pacing(sbk_buffer *out, const sbk_load *load, const char *who)
{
    const bool by_rate = load->offered_rate > 0;
    const char *unit = by_rate ? "/s" : " MB/s";
    if (by_rate || load->offered_bytes > 0)
        text_line(out, 4, "%s: offered %s%s, achieved %s%s, backlog at most %" PRIu64, who,
                  text_number(by_rate ? load->offered_rate : load->offered_bytes / SBK_MIB).text,
                  unit,
                  text_number(by_rate ? load->achieved_rate : load->achieved_bytes / SBK_MIB).text,
                  unit, load->max_backlog);
}

/* "Writes", or "Writes of db". The caller frees it. */
static char *name_within(const sbk_job_results *job, const char *what)
{
    return sbk_format("%s%s%s", what, *job->run.job ? " of " : "", job->run.job);
}

static void put_load(sbk_buffer *out, const sbk_results *results, const sbk_job_results *job,
                     size_t direction)
{
    const sbk_report_options *given = &results->settings->options;
    const sbk_load *load = &job->load[direction];
    const bool writes = direction == SBK_ROLE_WRITE;
    char *who = name_within(job, writes ? "Writes" : "Reads");
    char *mix = name_within(job, "Operations");
    put_pacing(out, load, job->mixes[direction] ? mix : who);
    if (load->full_load_rate > 0)
        text_line(out, 4, "%s under full load: %s records/s, %s MB/s", who,
                  text_number(load->full_load_rate).text,
                  text_number(load->full_load_bytes / SBK_MIB).text);
    if (writes ? given->write_requests : given->read_requests)
        text_line(out, 4, "%s: %" PRIu64 " requests of %s, %" PRIu64 " pending at the end", who,
                  load->gauges.issued, sbk_show_size((double)load->gauges.issued_bytes).text,
                  load->gauges.pending);
    if (load->gauges.timeouts)
        text_line(out, 4, "%s: %" PRIu64 " %s", who, load->gauges.timeouts,
                  writes ? "timed out" : "found no data yet");
    free(mix);
    free(who);
}

static void put_workers(sbk_buffer *line, const sbk_job_results *job)
{
    for (size_t i = 0; i < SBK_LOADS; i++) {
        const uint64_t workers = job->load[i].gauges.max_workers;
        const char *kind = job->mixes[i] ? "worker" : i == SBK_ROLE_WRITE ? "writer" : "reader";
        if (workers)
            sbk_buffer_printf(line, ", %" PRIu64 " %s%s%s%s", workers, kind,
                              workers == 1 ? "" : "s", *job->run.job ? " of " : "", job->run.job);
    }
}

static void put_clients(sbk_buffer *out, const sbk_results *results)
{
    const sbk_period *total = &results->total;
    sbk_buffer line = {0};
    if (results->node_count > 1)
        sbk_buffer_printf(&line, ", %zu nodes", results->node_count);
    if (total->max_connections)
        sbk_buffer_printf(&line, ", %" PRIu64 " connections at most", total->max_connections);
    for (size_t i = 0; i < results->job_count; i++)
        put_workers(&line, results->jobs[i]);
    if (total->cpu_ns)
        sbk_buffer_printf(&line, ", %s of CPU", sbk_show_duration((double)total->cpu_ns).text);
    if (line.size)
        text_line(out, 4, "Client:%s", sbk_buffer_text(&line) + 1);
    sbk_buffer_free(&line);
    if (results->node_count == 1)
        text_facts(out, &results->run.facts, true);
}

static void put_acknowledged(sbk_buffer *out, const sbk_job_results *job)
{
    const char *reached = sbk_pairs_get(&job->run.facts, "acknowledged");
    char *what = name_within(job, "An acknowledged write");
    if (reached && job->load[SBK_ROLE_WRITE].gauges.max_workers > 0)
        text_line(out, 4, "%s has reached: %s", what, reached);
    free(what);
}

static void put_detail(sbk_buffer *line, const char *lead, const char *text)
{
    if (*text)
        sbk_buffer_printf(line, "%s%s", lead, text);
}

static sbk_shown time_of_day(uint64_t wall_ns)
{
    const uint64_t ms = wall_ns / SBK_MILLISECOND, seconds = ms / 1000;
    sbk_shown shown;
    snprintf(shown.text, sizeof shown.text, "%02u:%02u:%02u.%03u UTC",
             (unsigned)(seconds / 3600 % 24), (unsigned)(seconds / 60 % 60),
             (unsigned)(seconds % 60), (unsigned)(ms % 1000));
    return shown;
}

static void put_examples(sbk_buffer *out, const sbk_results *results, const char *heading,
                         const sbk_examples *examples)
{
    if (examples->count > 0)
        sbk_buffer_printf(out, "\n%s:\n", heading);
    for (size_t i = 0; i < examples->count; i++) {
        const sbk_example *example = &examples->items[i];
        sbk_buffer line = {0};
        sbk_buffer_printf(&line, "  %8s  %s%s%s at %.3f s (%s), worker %" PRIu64,
                          sbk_show_duration((double)example->latency_ns).text, example->job,
                          *example->job ? "." : "", example->op, sbk_seconds(example->end_ns),
                          time_of_day(example->wall_ns).text, example->worker);
        put_detail(&line, " of ", results->node_count > 1 ? example->node : "");
        put_detail(&line, ", ", example->endpoint);
        put_detail(&line, ", ", example->key);
        put_detail(&line, ", request ", example->request_id);
        put_detail(&line, ", held by the ", example->held_by);
        put_detail(&line, ": ", *example->message ? example->message : example->cause);
        text_line(out, 12, "%s", sbk_buffer_text(&line));
        sbk_buffer_free(&line);
    }
}

static void put_span(sbk_buffer *out, const sbk_span *span)
{
    const double from = sbk_seconds(span->from_ns), to = sbk_seconds(span->to_ns);
    sbk_buffer bands = {0};
    sbk_bands_show(&bands, &span->bands);
    if (span->kind == SBK_SPAN_STEADY)
        text_line(out, 4, "Steady at %g s (%s). The totals are of the stretch from %g s to %g s.",
                  to, sbk_buffer_text(&bands), from, to);
    else if (span->kind == SBK_SPAN_CHOSEN)
        text_line(out, 4, "The totals are of the span from %g s to %g s.", from, to);
    else if (bands.size > 0)
        text_line(out, 4, "Never steady (%s for %g s). The totals are of the whole run.",
                  sbk_buffer_text(&bands), sbk_seconds(span->bands.stretch_ns));
    sbk_buffer_free(&bands);
}

static void put_outcome(sbk_buffer *out, const sbk_ending *ending, bool had_load)
{
    const char *outcome = ending->whole      ? "Complete"
                          : ending->complete ? "FELL SHORT"
                                             : "INCOMPLETE";
    if (had_load || !ending->whole)
        text_line(out, 4, "%s (reason: %s)", outcome, sbk_reason_name(ending->reason));
    else
        text_line(out, 4, "%s", outcome);
    for (size_t i = 0; i < ending->shortfalls.count; i++)
        text_line(out, 4, "  %s", ending->shortfalls.items[i].value);
    for (size_t i = 0; i < ending->failures.count; i++)
        text_line(out, 4, "  %s%s", i ? "then " : "", ending->failures.items[i].value);
    if (ending->findings.count > 0)
        sbk_buffer_append_text(out, "Findings:\n");
    for (size_t i = 0; i < ending->findings.count; i++)
        text_line(out, 4, "  %s: %s", ending->findings.items[i].name,
                  ending->findings.items[i].value);
    for (size_t i = 0; i < ending->verdict_count; i++) {
        const sbk_verdict *verdict = &ending->verdicts[i];
        text_line(out, 5, "%s %s: %s", verdict->passed ? "PASS" : "FAIL", verdict->goal,
                  verdict->text);
    }
}

/* A run that only cleans up has neither rows nor workers. */
static bool has_load(const sbk_period *total)
{
    return total->by_op.count > 0 || total->load[SBK_ROLE_WRITE].gauges.max_workers > 0 ||
           total->load[SBK_ROLE_READ].gauges.max_workers > 0;
}

void text_ending(sbk_buffer *out, const sbk_results *results)
{
    const bool had_load = has_load(&results->total);
    text_devices(out, &results->devices);
    put_examples(out, results, "Slowest operations", &results->ending.slowest);
    put_examples(out, results, "First failures", &results->ending.first_failed);
    sbk_buffer_append_text(out, "\n");
    if (had_load)
        put_clients(out, results);
    text_hosts(out, &results->total.hosts);
    for (size_t i = 0; i < results->job_count; i++) {
        for (size_t d = 0; d < SBK_DIRECTIONS; d++)
            put_load(out, results, results->jobs[i], d);
        put_acknowledged(out, results->jobs[i]);
    }
    text_counters(out, &results->ending);
    text_cleanup(out, &results->ending);
    put_span(out, &results->span);
    put_outcome(out, &results->ending, had_load);
}
