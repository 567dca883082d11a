/* The command lines of sbk and sbm, and the pipelines they mean. */
#ifndef SBK_LAUNCHER_H
#define SBK_LAUNCHER_H

#include "loader/loader.h"
#include "options/options.h"
#include "pipeline/stages.h"

/* Positions in a launcher's groups, in the order of -help. */
typedef enum sbk_group_index {
    SBK_GROUP_OWN,
    SBK_GROUP_RUN,
    SBK_GROUP_DRIVER,
    SBK_GROUP_REPORT,
    SBK_GROUP_PUBLISH,
    SBK_GROUP_LAUNCH,
    SBK_GROUP_AGGREGATE,
    SBK_GROUP_GEM,
    SBK_GROUP_COUNT
} sbk_group_index;

typedef struct sbk_launcher {
    sbk_option_group groups[SBK_GROUP_COUNT + 1]; /* a group that does not apply is empty */
    sbk_loaded_driver driver;
    sbk_option *tables[SBK_GROUP_COUNT];
} sbk_launcher;

/*
 * For a run of `class_name`, which may be NULL as yet. `own` holds the calling program's options,
 * which no stage receives, or is NULL. Close the launcher even if this fails.
 */
int sbk_launcher_open(sbk_launcher *launcher, const char *class_name, const sbk_option_group *own,
                      sbk_error *error);
/* For the listening side. */
void sbk_launcher_open_listener(sbk_launcher *launcher, const sbk_option_group *own);
void sbk_launcher_close(sbk_launcher *launcher);

/* As sbk_option_unknown, among the options of the stages. */
int sbk_launcher_unknown(const sbk_launcher *launcher, const char *name, sbk_error *error);
/*
 * As sbk_command_parse and sbk_command_refuse_operands together. The options of jobs are kept as
 * jobs.h describes, and each job may have another driver than the launcher's.
 */
int sbk_launcher_parse(const sbk_launcher *launcher, sbk_command *command, int argc, char **argv,
                       sbk_error *error);
/* As sbk_command_answer, with the classes. A manual page gets only what no other page has. */
bool sbk_launcher_answer(const sbk_launcher *launcher, const sbk_command *command,
                         const char *usage);

/*
 * Checks the options and routes each to its stage. The plan points into `options`; free it even if
 * this fails, which is bad usage.
 */
int sbk_launcher_plan(const sbk_launcher *launcher, const sbk_pairs *options, sbk_stages *plan,
                      sbk_error *error);
/* Plans and runs, with the report on stdout. Reports what goes wrong and returns an sbk_exit. */
int sbk_launcher_run(const sbk_launcher *launcher, const sbk_pairs *options);

#endif
