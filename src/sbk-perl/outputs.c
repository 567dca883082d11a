#include "outputs.h"

#include <errno.h>
#include <fcntl.h>

#include "base/memory.h"
#include "formats.h"
#include "pipeline/paths.h"
#include "publish.h"

int outputs_check(const sbk_settings *settings, const sbk_publish_options *publish,
                  const sbk_texts *inputs, sbk_error *error)
{
    const char *const files[MAX_REPORT_FILES][2] = {{"csvfile", settings->options.csv_file},
                                                    {"jsonfile", settings->options.json_file},
                                                    {"html", publish->html},
                                                    {"hlog", publish->hlog}};
    sbk_paths paths = {0};
    for (size_t i = 0; i < MAX_REPORT_FILES; i++)
        if (files[i][1])
            sbk_pairs_add(&paths.written, files[i][0], files[i][1]);
    for (size_t i = 0; i < inputs->count; i++)
        sbk_pairs_add(&paths.used, "", inputs->items[i]);
    const int result = sbk_paths_check(&paths, error);
    sbk_paths_free(&paths);
    return result;
}

int outputs_add(output_list *list, sbk_output *output)
{
    sbk_output **last = &list->first;
    while (*last)
        last = &(*last)->next;
    *last = output;
    return output ? 0 : -1;
}

/* Reports the failure of a file once. */
static int settle(struct report_file *each, int (*action)(FILE *), sbk_error *error)
{
    const bool was_bad = ferror(each->file);
    errno = 0;
    if ((action(each->file) == 0 && !was_bad) || each->flusher.failed)
        return 0;
    return sbk_fail(error, "%s: %s", each->name, errno ? strerror(errno) : "write error");
}

static int flush_file(sbk_output *self, const sbk_results *results, sbk_error *error)
{
    (void)results;
    return settle((struct report_file *)self, fflush, error);
}

static void add_file(output_list *list, FILE *file, const char *name)
{
    const sbk_output flusher = {.begin = flush_file, .window = flush_file, .end = flush_file};
    list->files[list->file_count++] = (struct report_file){flusher, file, name};
}

FILE *outputs_file(output_list *list, const char *path, sbk_error *error)
{
    FILE *file = fopen(path, "w");
    if (!file) {
        sbk_fail_errno(error, errno, "%s", path);
        return NULL;
    }
    fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    add_file(list, file, path);
    return file;
}

static int add_format(output_list *list, sbk_report_format kind, FILE *file)
{
    static sbk_output *(*const constructors[SBK_REPORT_JSON + 1])(FILE *) = {
        [SBK_REPORT_TEXT] = text_output,
        [SBK_REPORT_SYSTEM] = system_output,
        [SBK_REPORT_CSV] = csv_output,
#ifdef HAVE_JANSSON
        [SBK_REPORT_JSON] = json_output
#endif
    };
    return file ? outputs_add(list, constructors[kind](file)) : -1;
}

int outputs_open(output_list *list, const sbk_settings *settings,
                 const sbk_publish_options *publish, sbk_error *error)
{
    const sbk_report_options *given = &settings->options;
    add_file(list, stdout, "standard output");
    add_format(list, settings->format, stdout);
    if (publish_open(list, publish, error) != 0 ||
        (given->csv_file &&
         add_format(list, SBK_REPORT_CSV, outputs_file(list, given->csv_file, error)) != 0) ||
        (given->json_file &&
         add_format(list, SBK_REPORT_JSON, outputs_file(list, given->json_file, error)) != 0))
        return -1;
    if (given->stop_fd)
        outputs_add(list, stop_output());
    for (size_t i = 0; i < list->file_count; i++)
        outputs_add(list, &list->files[i].flusher);
    return outputs_add(list, remarks_output());
}

int outputs_close(output_list *list, sbk_error *error)
{
    int result = 0;
    for (sbk_output *output = list->first, *next; output; output = next) {
        next = output->next;
        if (output->close && output->close(output, error) != 0)
            result = -1;
    }
    for (size_t i = 0; i < list->file_count; i++)
        if (settle(&list->files[i], i == 0 ? fflush : fclose, error) != 0)
            result = -1;
    return result;
}
