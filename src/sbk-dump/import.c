#include "import.h"

#include <inttypes.h>

#include "base/diag.h"
#include "lines.h"
#include "parse.h"

#define MAX_LINES_BEFORE_HEADER 1000

typedef struct importer {
    const import_options *options;
    spool *spool;
    uint64_t run, operations; /* the current value of the run column; so far */
} importer;

static int enter_run(importer *state, uint64_t run, sbk_error *error)
{
    if (run < state->run)
        return sbk_fail(error, "run %" PRIu64 " follows run %" PRIu64 "; sort the lines by run",
                        run, state->run);
    if (spool_end(state->spool, NULL, error) != 0)
        return -1;
    spool_free(state->spool);
    state->spool = spool_new(state->options->class_name, state->options->live);
    state->run = run;
    return 0;
}

static int take_line(importer *state, parser *syntax, char *line, sbk_error *error)
{
    line_parser *parse = state->options->from_fio ? parse_fio_line : parse_table_line;
    operation found;
    const int result = parse(syntax, line, &found, error);
    if (result <= 0)
        return result;
    if (syntax->run != state->run && enter_run(state, syntax->run, error) != 0)
        return -1;
    state->operations++;
    return spool_add(state->spool, &found, error);
}

static int read_lines(importer *state, line_reader *lines, uint64_t file_number, sbk_error *error)
{
    parser syntax = {.file_number = file_number, .run = state->run};
    const bool needs_header = !state->options->from_fio;
    int more;
    while ((more = lines_refill(lines, error)) > 0) {
        for (char *line; (line = lines_next(lines));)
            if (take_line(state, &syntax, line, error) != 0)
                return sbk_fail(error, "%s: line %" PRIu64 ": %s", lines->name, lines->number,
                                error->text);
        if (state->options->live && spool_flush(state->spool, error) != 0)
            return -1;
        if (needs_header && !syntax.separator && lines->number > MAX_LINES_BEFORE_HEADER)
            break;
    }
    if (more >= 0 && needs_header && !syntax.separator)
        return sbk_fail(error,
                        "%s: no header line names the columns start_ns, latency_ns, bytes and op "
                        "(fio's logs need -from fio)",
                        lines->name);
    return more;
}

static int read_files(importer *state, const sbk_texts *paths, sbk_error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        line_reader lines;
        if (lines_open(&lines, paths->items[i], error) != 0)
            return -1;
        const int result = read_lines(state, &lines, i, error);
        lines_close(&lines);
        if (result != 0)
            return -1;
    }
    return state->operations > 0 ? 0 : sbk_fail(error, "the input holds no operations");
}

int import_text(const sbk_texts *paths, const import_options *options)
{
    sbk_error error;
    if (options->from_fio && check_fio_names(paths->items, paths->count, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    importer state = {options, spool_new(options->class_name, options->live)};
    int status = SBK_EXIT_OK;
    if (read_files(&state, paths, &error) != 0) {
        status = sbk_report(&error, SBK_EXIT_FAILED);
        /* The lines so far are kept, and cannot pass for the whole. */
        spool_end(state.spool, error.text, &(sbk_error){{0}});
    } else if (spool_end(state.spool, NULL, &error) != 0) {
        status = sbk_report(&error, SBK_EXIT_FAILED);
    }
    spool_free(state.spool);
    return status;
}
