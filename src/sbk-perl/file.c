#include "file.h"

#include <errno.h>

#include "base/memory.h"

typedef struct report_file {
    sbk_output output;
    sbk_outfile *claim;
    const char *name;
    file_format *make;
    FILE *file; /* NULL until it is started, as is the format */
    sbk_output *format;
} report_file;

static int settle(const report_file *self, int (*action)(FILE *), sbk_error *error)
{
    const bool was_bad = ferror(self->file);
    errno = 0;
    if (action(self->file) == 0 && !was_bad)
        return 0;
    return sbk_fail(error, "%s: %s", self->name, errno ? strerror(errno) : "write error");
}

static int tell(const report_file *self, sbk_output_hook *hook, const sbk_results *results,
                sbk_error *error)
{
    if (hook && hook(self->format, results, error) != 0)
        return -1;
    return settle(self, fflush, error);
}

static int on_begin(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    report_file *self = (report_file *)output;
    if (!self->file) {
        if (self->claim && results->node_count == 0)
            return 0;
        self->file = self->claim ? sbk_outfile_start_stream(self->claim, error) : stdout;
        if (!self->file)
            return -1;
        self->format = self->make(self->file);
    }
    return tell(self, self->format->begin, results, error);
}

static int on_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    const report_file *self = (report_file *)output;
    return self->file ? tell(self, self->format->window, results, error) : 0;
}

static int on_end(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    const report_file *self = (report_file *)output;
    return self->file ? tell(self, self->format->end, results, error) : 0;
}

/* A file that has failed already is not reported a second time. */
static int on_close(sbk_output *output, sbk_error *error)
{
    report_file *self = (report_file *)output;
    sbk_error repeated;
    int result = 0;
    if (self->file) {
        result = self->format->close(self->format, error);
        if (settle(self, self->claim ? fclose : fflush, output->failed ? &repeated : error) != 0 &&
            !output->failed)
            result = -1;
    }
    free(self);
    return result;
}

sbk_output *file_output(sbk_outfile *claim, const char *name, file_format *make)
{
    report_file *self = sbk_alloc(1, sizeof *self);
    *self =
        (report_file){{.begin = on_begin, .window = on_window, .end = on_end, .close = on_close},
                      claim,
                      name,
                      make};
    return &self->output;
}
