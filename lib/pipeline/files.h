/* The files of a series of pipelines, which are all claimed before the first one starts. */
#ifndef SBK_PIPELINE_FILES_H
#define SBK_PIPELINE_FILES_H

#include "options/options.h"
#include "pipeline/outfile.h"
#include "pipeline/plan.h"

typedef struct sbk_plan_files {
    sbk_outfile **claimed;
    size_t count;
    sbk_outfile **saves; /* the file of -save, or NULL, for each plan that begins an output */
} sbk_plan_files;

/* Adds to plan->written and plan->used the files that the options of a table name. */
void sbk_plan_files_note(sbk_stages *plan, const sbk_option *table, const sbk_pairs *options);
/* Returns an sbk_exit. Release the files even if it fails. */
int sbk_plan_files_claim(sbk_plan_files *files, const sbk_stages *plans, size_t count,
                         sbk_error *error);
void sbk_plan_files_release(sbk_plan_files *files);
/* Fails as claiming would, and leaves every file as it was. */
int sbk_plan_files_check(const sbk_stages *plans, size_t count, sbk_error *error);

#endif
