/* The outputs that the options ask for, and the files that they write. */
#ifndef SBK_PERL_OUTPUTS_H
#define SBK_PERL_OUTPUTS_H

#include "cli/publish.h"
#include "pipeline/outfile.h"
#include "stats/output.h"

enum {
    FILE_CSV,
    FILE_JSON,
    FILE_HLOG,
    FILE_PAGE,
    REPORT_FILES
};

/* A zeroed one is empty. It must be closed even if claiming or opening fails. */
typedef struct output_list {
    sbk_output *first;
    const char *paths[REPORT_FILES];
    sbk_outfile *files[REPORT_FILES];
} output_list;

/* Claims the report files, none of which may be an input. Returns an sbk_exit. */
int outputs_claim(output_list *list, const sbk_settings *settings,
                  const sbk_publish_options *publish, const sbk_texts *inputs, sbk_error *error);
int outputs_open(output_list *list, const sbk_settings *settings,
                 const sbk_publish_options *publish, sbk_error *error);
int outputs_close(output_list *list, sbk_error *error);

#endif
