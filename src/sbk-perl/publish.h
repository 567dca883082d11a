/* Chooses among the outputs for other tools. */
#ifndef SBK_PERL_PUBLISH_H
#define SBK_PERL_PUBLISH_H

#include "outputs.h"

/* Checks the options, opening nothing. A failure is bad usage. */
int publish_check(const sbk_settings *settings, const sbk_publish_options *options,
                  sbk_error *error);
int publish_open(output_list *list, const sbk_settings *settings,
                 const sbk_publish_options *options, sbk_error *error);

#endif
