/* The outputs for other tools. Those that can fail return NULL and set the error. */
#ifndef SBK_PUBLISH_PUBLISHERS_H
#define SBK_PUBLISH_PUBLISHERS_H

#include "cli/publish.h"
#include "stats/output.h"

sbk_output *hlog_output(FILE *file);
sbk_output *syslog_output(sbk_error *error);
/* Only with jansson. */
sbk_output *html_output(FILE *file);
/* Only with libmicrohttpd. */
sbk_output *prometheus_output(const sbk_publish_options *options, sbk_error *error);
/* Only with both. */
sbk_output *console_output(const sbk_publish_options *options, sbk_error *error);

#endif
