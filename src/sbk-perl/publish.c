#include "publish.h"

#include "base/diag.h"
#include "publish/publishers.h"

static int open_services(output_list *list, const sbk_publish_options *options, sbk_error *error)
{
#ifdef HAVE_MICROHTTPD
    if (options->metrics.port && outputs_add(list, prometheus_output(options, error)) < 0) {
        if (!options->metrics.optional)
            return -1;
        sbk_diag("no metrics are served: %s", error->text);
    }
#ifdef HAVE_JANSSON
    if (options->publisher == SBK_PUBLISH_WEB)
        return outputs_add(list, console_output(options, error));
#endif
#endif
    return options->publisher == SBK_PUBLISH_SYSLOG ? outputs_add(list, syslog_output(error)) : 0;
}

static int open_files(output_list *list, const sbk_publish_options *options, sbk_error *error)
{
    if (options->hlog) {
        FILE *file = outputs_file(list, options->hlog, error);
        if (!file)
            return -1;
        outputs_add(list, hlog_output(file));
    }
#ifdef HAVE_JANSSON
    if (options->html) {
        FILE *file = outputs_file(list, options->html, error);
        if (!file)
            return -1;
        outputs_add(list, html_output(file, options));
    }
#endif
    return 0;
}

/* Services come first, so that a port that is taken costs no earlier report. */
int publish_open(output_list *list, const sbk_publish_options *options, sbk_error *error)
{
    return open_services(list, options, error) < 0 ? -1 : open_files(list, options, error);
}
