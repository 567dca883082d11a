#include "base/diag.h"
#include "formats.h"

static int remark(sbk_output *self, const sbk_results *results, sbk_error *error)
{
    (void)self;
    (void)error;
    const sbk_ending *ending = &results->ending;
    const sbk_report_format shown = results->settings->format;
    const bool rows_only = shown == SBK_REPORT_CSV || shown == SBK_REPORT_SYSTEM;
    for (size_t i = 0; rows_only && i < ending->findings.count; i++)
        sbk_diag("%s: %s", ending->findings.items[i].name, ending->findings.items[i].value);
    if (rows_only && results->settings->steady_band > 0 && !ending->steady)
        sbk_diag("the run never became steady");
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
