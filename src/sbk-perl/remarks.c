#include "base/diag.h"
#include "base/text.h"
#include "formats.h"
#include "text.h"

static int remark(sbk_output *self, const sbk_results *results, sbk_error *error)
{
    (void)self;
    (void)error;
    const sbk_ending *ending = &results->ending;
    const sbk_report_format shown = results->settings->format;
    const bool rows_only = shown == SBK_REPORT_CSV || shown == SBK_REPORT_SYSTEM;
    for (size_t i = 0; rows_only && i < ending->findings.count; i++)
        sbk_diag("%s: %s", ending->findings.items[i].name, ending->findings.items[i].value);
    for (size_t i = 0; rows_only && i < ending->shortfalls.count; i++)
        sbk_diag("%s", ending->shortfalls.items[i].value);
    sbk_buffer cleanup = {0};
    text_cleanup(&cleanup, ending);
    if (rows_only && cleanup.size > 0)
        sbk_diag("%s", sbk_text_trim(sbk_buffer_text(&cleanup)));
    sbk_buffer_free(&cleanup);
    for (size_t i = 0; rows_only && i < ending->verdict_count; i++) {
        const sbk_verdict *verdict = &ending->verdicts[i];
        sbk_diag("%s %s: %s", verdict->passed ? "PASS" : "FAIL", verdict->goal, verdict->text);
    }
    return 0;
}

sbk_output *remarks_output(void)
{
    static sbk_output output = {.end = remark};
    return &output;
}
