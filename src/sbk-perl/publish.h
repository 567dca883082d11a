/* Chooses among the outputs for other tools. */
#ifndef SBK_PERL_PUBLISH_H
#define SBK_PERL_PUBLISH_H

#include "outputs.h"

/* Takes options from sbk_publish_read, which refuses the outputs that are not built. */
int publish_open(output_list *list, const sbk_publish_options *options, sbk_error *error);

#endif
