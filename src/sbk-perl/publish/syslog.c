/* -out Sl4jLogger: the SystemLogger lines, findings and failures, through syslog(3). */
#include <syslog.h>

#include "base/memory.h"
#include "base/text.h"
#include "outbox.h"
#include "publishers.h"
#include "stats/java.h"

/* In the outbox, a line begins with the digit of its priority. */
typedef struct logger {
    sbk_output output;
    outbox *box;
    sbk_buffer lines;
} logger;

static bool deliver(int fd, const char *line, size_t size)
{
    (void)fd;
    if (size > 1)
        syslog(line[0] - '0', "%.*s", (int)size - 2, line + 1);
    return true;
}

/* Some C libraries and relays cut a line at 1024 bytes, so padding is dropped. */
static void add_line(logger *self, int priority, char *text)
{
    sbk_text_make_printable(text);
    sbk_buffer_printf(&self->lines, "%d", priority);
    for (const char *at = text; *at; at++)
        if (at[0] != ' ' || at[1] != ' ')
            sbk_buffer_append(&self->lines, at, 1);
    sbk_buffer_append_text(&self->lines, "\n");
}

static void add_rows(logger *self, int priority, const sbk_results *results,
                     const sbk_period *period)
{
    sbk_buffer line = {0};
    const sbk_rows *const lists[] = {&period->rows, &period->overall};
    for (size_t list = 0; list < SBK_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const sbk_row *row = lists[list]->items[i];
            if (row->absent)
                continue;
            line.size = 0;
            if (*row->job) /* the line names it too, but at the end, which may be cut off */
                sbk_buffer_printf(&line, "%s: ", row->job);
            sbk_java_line(&line, results, period, row, lists[list] == &period->overall);
            add_line(self, priority, sbk_buffer_text(&line));
        }
    }
    sbk_buffer_free(&line);
}

static void add_note(logger *self, int priority, const char *label, const char *text)
{
    char *line = sbk_format("%s: %s", label, text);
    add_line(self, priority, line);
    free(line);
}

static void add_notes(logger *self, int priority, const sbk_pairs *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        add_note(self, priority, notes->items[i].name, notes->items[i].value);
}

static void add_span(logger *self, const sbk_span *span)
{
    sbk_buffer text = {0};
    sbk_span_show(&text, span);
    if (sbk_span_was_asked(span))
        add_note(self, LOG_NOTICE, "span", sbk_buffer_text(&text));
    sbk_buffer_free(&text);
}

static int log_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    logger *self = (logger *)output;
    (void)error;
    add_rows(self, LOG_INFO, results, &results->window);
    outbox_post(self->box, &self->lines, false);
    return 0;
}

static int log_end(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    logger *self = (logger *)output;
    const sbk_ending *ending = &results->ending;
    (void)error;
    add_rows(self, LOG_NOTICE, results, &results->total);
    add_span(self, &results->span);
    add_notes(self, LOG_WARNING, &ending->findings);
    add_notes(self, LOG_WARNING, &ending->shortfalls);
    add_notes(self, LOG_ERR, &ending->failures);
    for (size_t i = 0; i < ending->verdict_count; i++)
        if (!ending->verdicts[i].passed)
            add_note(self, LOG_ERR, ending->verdicts[i].goal, ending->verdicts[i].text);
    if (!ending->complete)
        add_note(self, LOG_ERR, "incomplete", sbk_reason_name(ending->reason));
    outbox_post(self->box, &self->lines, true);
    return 0;
}

static int close_logger(sbk_output *output, sbk_error *error)
{
    logger *self = (logger *)output;
    (void)error;
    outbox_finish(self->box);
    sbk_buffer_free(&self->lines);
    free(self);
    return 0;
}

sbk_output *syslog_output(sbk_error *error)
{
    openlog("sbk", LOG_PID, LOG_USER);
    outbox *box = outbox_start("the system log", deliver, -1, error);
    if (!box)
        return NULL;
    logger *self = sbk_alloc(1, sizeof *self);
    self->output = (sbk_output){.window = log_window, .end = log_end, .close = close_logger};
    self->box = box;
    return &self->output;
}
