#include "formats.h"

#include "base/memory.h"

/* A failure stays with the FILE until it is flushed. */
static void drain(format *self)
{
    if (self->out.size > 0)
        fwrite(self->out.data, 1, self->out.size, self->file);
    self->out.size = 0;
}

static void put_rows(format *self, const sbk_results *results, const sbk_period *period)
{
    for (size_t i = 0; i < period->rows.count; i++) {
        if (period->rows.items[i]->absent)
            continue;
        self->rows++;
        self->row(self, results, period, period->rows.items[i]);
        drain(self);
    }
    for (size_t i = 0; self->overall && i < period->overall.count; i++) {
        if (period->overall.items[i]->absent)
            continue;
        self->rows++;
        self->overall(self, results, period, period->overall.items[i]);
        drain(self);
    }
    for (size_t i = 0; self->host && i < period->hosts.count; i++) {
        self->host(self, period, &period->hosts.items[i]);
        drain(self);
    }
}

static int on_begin(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    (void)error;
    format *self = (format *)output;
    self->runs++;
    self->earlier_rows = self->rows;
    if (self->begin)
        self->begin(self, results);
    drain(self);
    return 0;
}

static int on_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    (void)error;
    put_rows((format *)output, results, &results->window);
    return 0;
}

static int on_end(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    (void)error;
    format *self = (format *)output;
    put_rows(self, results, &results->total);
    if (self->end)
        self->end(self, results);
    drain(self);
    return 0;
}

static int on_close(sbk_output *output, sbk_error *error)
{
    (void)error;
    sbk_buffer_free(&((format *)output)->out);
    free(output);
    return 0;
}

sbk_output *format_output(format steps)
{
    format *self = sbk_alloc(1, sizeof *self);
    *self = steps;
    self->output =
        (sbk_output){.begin = on_begin, .window = on_window, .end = on_end, .close = on_close};
    return &self->output;
}
