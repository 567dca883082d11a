#include "publish.h"

int publish_check(const sbk_settings *settings, const sbk_publish_options *options,
                  sbk_error *error)
{
    if (options->html || options->hlog ||
        sbk_publisher_named(settings->options.out) != SBK_PUBLISH_NOTHING)
        return sbk_fail(error, "this SBK was built without that output");
    return 0;
}

int publish_open(output_list *list, const sbk_settings *settings,
                 const sbk_publish_options *options, sbk_error *error)
{
    (void)list;
    return publish_check(settings, options, error);
}
