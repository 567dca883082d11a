#include "outputs.h"

#include "base/diag.h"
#include "file.h"
#include "formats.h"
#include "publish/publishers.h"

int outputs_claim(output_list *list, const sbk_settings *settings,
                  const sbk_publish_options *publish, const sbk_texts *inputs, sbk_error *error)
{
    static const char *const options[REPORT_FILES] = {"csvfile", "jsonfile", "hlog", "html"};
    const sbk_report_options *given = &settings->options;
    const sbk_outfile_terms terms = {.may_replace = given->replace, .parent_locked = given->locked};
    *list =
        (output_list){.paths = {given->csv_file, given->json_file, publish->hlog, publish->html}};
    size_t count = 0;
    for (size_t i = 0; i < REPORT_FILES; i++) {
        if (!list->paths[i])
            continue;
        const int status =
            sbk_outfile_claim(&list->files[i], options[i], list->paths[i], terms, error);
        if (status != SBK_EXIT_OK)
            return status;
        count++;
    }
    int result = 0;
    /* A launcher passes -replace on even if it was meant for -save. */
    if (given->replace && !given->locked && count == 0)
        result = sbk_fail(error, "-replace needs a report file");
    for (size_t i = 0; i < inputs->count && result == 0; i++)
        result = sbk_outfiles_exclude("", inputs->items[i], error);
    return result == 0 ? SBK_EXIT_OK : SBK_EXIT_USAGE;
}

/* Returns -1 for NULL, so that it can take the result of a constructor that may fail. */
static int add(output_list *list, sbk_output *output)
{
    sbk_output **last = &list->first;
    while (*last)
        last = &(*last)->next;
    *last = output;
    return output ? 0 : -1;
}

static int open_services(output_list *list, const sbk_publish_options *options, sbk_error *error)
{
#ifdef HAVE_MICROHTTPD
    if (options->metrics.port && add(list, prometheus_output(options, error)) < 0) {
        if (!options->metrics.optional)
            return -1;
        sbk_diag("no metrics are served: %s", error->text);
    }
#ifdef HAVE_JANSSON
    if (options->publisher == SBK_PUBLISH_WEB)
        return add(list, console_output(options, error));
#endif
#endif
    return options->publisher == SBK_PUBLISH_SYSLOG ? add(list, syslog_output(error)) : 0;
}

int outputs_open(output_list *list, const sbk_settings *settings,
                 const sbk_publish_options *publish, sbk_error *error)
{
    static file_format *const on_stdout[SBK_REPORT_JSON + 1] = {[SBK_REPORT_TEXT] = text_output,
                                                                [SBK_REPORT_SYSTEM] = system_output,
                                                                [SBK_REPORT_CSV] = csv_output,
#ifdef HAVE_JANSSON
                                                                [SBK_REPORT_JSON] = json_output
#endif
    };
    static file_format *const in_files[REPORT_FILES] = {[FILE_CSV] = csv_output,
                                                        [FILE_HLOG] = hlog_output,
#ifdef HAVE_JANSSON
                                                        [FILE_JSON] = json_output,
                                                        [FILE_PAGE] = html_output
#endif
    };
    add(list, file_output(NULL, "standard output", on_stdout[settings->format]));
    if (open_services(list, publish, error) != 0)
        return -1;
    for (size_t i = 0; i < REPORT_FILES; i++) {
        if (list->files[i]) {
            sbk_output *output = file_output(list->files[i], list->paths[i], in_files[i]);
            output->wants_breakdown = i == FILE_PAGE;
            add(list, output);
        }
    }
    if (settings->options.stop_fd)
        add(list, stop_output());
    return add(list, remarks_output());
}

int outputs_close(output_list *list, sbk_error *error)
{
    int result = 0;
    for (sbk_output *output = list->first, *next; output; output = next) {
        next = output->next;
        if (output->close && output->close(output, error) != 0)
            result = -1;
    }
    for (size_t i = 0; i < REPORT_FILES; i++)
        sbk_outfile_release(list->files[i]);
    return result;
}
