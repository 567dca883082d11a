/* -html: the page, with the records written into it as they come. */
#include "base/memory.h"
#include "publishers.h"
#include "records.h"
#include "web/page.h"

typedef struct saved_page {
    sbk_output output;
    FILE *file;
    sbk_buffer lines;
} saved_page;

static int write_lines(saved_page *self)
{
    fwrite(self->lines.data, 1, self->lines.size, self->file);
    self->lines.size = 0;
    return 0;
}

static int save_begin(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    saved_page *self = (saved_page *)output;
    (void)error;
    records_put(&self->lines, records_head(results));
    return write_lines(self);
}

static int save_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    saved_page *self = (saved_page *)output;
    (void)error;
    records_put_window(&self->lines, results);
    return write_lines(self);
}

static int save_end(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    saved_page *self = (saved_page *)output;
    (void)error;
    records_put_ending(&self->lines, results);
    return write_lines(self);
}

static int close_page(sbk_output *output, sbk_error *error)
{
    saved_page *self = (saved_page *)output;
    (void)error;
    sbk_page_end(self->file);
    sbk_buffer_free(&self->lines);
    free(self);
    return 0;
}

sbk_output *html_output(FILE *file)
{
    saved_page *self = sbk_alloc(1, sizeof *self);
    self->output = (sbk_output){
        .begin = save_begin, .window = save_window, .end = save_end, .close = close_page};
    self->file = file;
    sbk_page_begin(file);
    return &self->output;
}
