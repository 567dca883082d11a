#include "sbk-run/host.h"

#include <inttypes.h>

#include "base/memory.h"
#include "options/options.h"
#include "sbk-run/journal.h"
#include "sbk-run/progress.h"
#include "sbk-run/timer.h"
#include "sbk-run/worker/slot.h"

static uint64_t now(void)
{
    return sbk_now();
}

SBK_PRINTF(3, 4) static void fail(sbk_request *request, const char *cause, const char *format, ...)
{
    sbk_error *message = sbk_slot_blame(sbk_slot_of(request), cause && *cause ? cause : "error");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    request->status = SBK_FAILED;
}

static void progress(const char *step, uint64_t done, uint64_t total)
{
    sbk_run_note_progress(&sbk_the_run);
    if (step)
        sbk_progress_set(step, done, total);
}

static void fill(const sbk_request *request, uint64_t position, void *into, size_t size)
{
    progress(NULL, 0, 0);
    if (request->buffer)
        memcpy(into, (const char *)request->buffer + position, size);
    else
        sbk_payload_fill(&((const sbk_slot *)request)->payload, position, into, size);
}

static void receive(sbk_request *request, const void *data, size_t size, bool last)
{
    progress(NULL, 0, 0);
    sbk_inbox_receive(request, data, size, last);
}

/* In whole records, counted from the start of the range, so that readers can verify it. */
static void make_payload(uint64_t offset, void *into, size_t size)
{
    const sbk_plan *plan = &sbk_the_run.plan;
    const bool whole_units = plan->sizes.granule % SBK_UNIT == 0;
    const uint64_t record =
        whole_units || plan->sizes.granule < SBK_UNIT_HEADER ? SBK_UNIT : plan->sizes.granule;
    const uint64_t first = sbk_the_run.target.extent.offset, origin = offset >= first ? first : 0;
    for (size_t done = 0, piece; done < size; done += piece) {
        const uint64_t within = (offset + done - origin) % record;
        sbk_payload payload = {.place = offset + done - within,
                               .stamp = plan->job.seed,
                               .size = record,
                               .compressibility = (uint8_t)plan->options.compressibility};
        if (payload.place == 0 && record == SBK_UNIT)
            payload = sbk_file_mark;
        piece = (size_t)SBK_MIN(size - done, record - within);
        sbk_payload_fill(&payload, within, (char *)into + done, piece);
    }
}

static bool stopping(void)
{
    return atomic_load_explicit(&sbk_the_run.stopping, memory_order_relaxed);
}

static bool cancelled(void)
{
    return sbk_run_is_cancelled(&sbk_the_run);
}

static void set_number(sbk_pairs *options, const char *name, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    sbk_pairs_set(options, name, text);
}

sbk_pairs sbk_effective_options(const sbk_run *run)
{
    const sbk_plan *plan = &run->plan;
    sbk_pairs options = {0};
    sbk_options_effective(sbk_run_option_table, &run->settings, &options);
    sbk_options_effective(run->driver.hooks.options, &run->settings, &options);
    sbk_pairs_set(&options, "control-fd", NULL);
    /* Defaults that depend on other options. */
    if (plan->job.cleanup_only)
        return options;
    if (plan->options.writers + plan->options.readers == 0) {
        if (plan->job.writers)
            set_number(&options, "writers", 1);
        if (plan->job.readers)
            set_number(&options, "readers", 1);
    }
    if (plan->duration_ns != SBK_UNLIMITED && plan->options.seconds_ns == 0)
        set_number(&options, "seconds", (plan->duration_ns - plan->measure_ns) / SBK_SECOND);
    if (plan->can.async)
        set_number(&options, "async-depth", plan->can.depth);
    return options;
}

static void each_option(void (*visit)(void *, const char *, const char *), void *context)
{
    sbk_pairs options = sbk_effective_options(&sbk_the_run);
    for (size_t i = 0; i < options.count; i++)
        visit(context, options.items[i].name, options.items[i].value);
    sbk_pairs_free(&options);
}

static bool is_ours(const void *data, size_t size)
{
    return sbk_payload_is_ours(data, size) || sbk_description_is_one(data, size);
}

static void cleaned(const char *things, uint64_t removed, uint64_t left)
{
    char name[96];
    snprintf(name, sizeof name, "cleanup removed %s", things);
    sbk_journal_count(name, removed);
    snprintf(name, sizeof name, "cleanup left %s", things);
    sbk_journal_count(name, left);
}

static bool given(const char *option)
{
    return sbk_pairs_get(&sbk_the_run.given, option) != NULL;
}

const sbk_host sbk_engine_host = {
    .struct_size = sizeof(sbk_host),
    .now = now,
    .fail = fail,
    .fill = fill,
    .receive = receive,
    .make_payload = make_payload,
    .is_ours = is_ours,
    .count = sbk_journal_count,
    .fact = sbk_journal_fact,
    .finding = sbk_journal_finding,
    .progress = progress,
    .stopping = stopping,
    .cancelled = cancelled,
    .each_option = each_option,
    .cleaned = cleaned,
    .given = given,
};
