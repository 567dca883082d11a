/* The outputs that the options ask for, and the files that they write. */
#ifndef SBK_PERL_OUTPUTS_H
#define SBK_PERL_OUTPUTS_H

#include "cli/publish.h"
#include "stats/output.h"

#define MAX_REPORT_FILES 4

typedef struct output_list {
    sbk_output *first;
    struct report_file {
        sbk_output flusher; /* follows the outputs, and flushes the file after each step */
        FILE *file;
        const char *name;
    } files[MAX_REPORT_FILES + 1];
    size_t file_count;
} output_list;

/* Refuses report files that would replace an input or a saved stream. Opens nothing. */
int outputs_check(const sbk_settings *settings, const sbk_publish_options *publish,
                  const sbk_texts *inputs, sbk_error *error);
/* The list must be closed even if this fails. */
int outputs_open(output_list *list, const sbk_settings *settings,
                 const sbk_publish_options *publish, sbk_error *error);
int outputs_close(output_list *list, sbk_error *error);

/* Returns -1 for NULL, so that it can take the result of a constructor that may fail. */
int outputs_add(output_list *list, sbk_output *output);
/* Opens a file that outputs_check has passed; the list flushes and closes it. NULL on failure. */
FILE *outputs_file(output_list *list, const char *path, sbk_error *error);

#endif
