#include "show.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

const table_line column_headings = {
    {"Operation", "Figure", "Base", "New", "Change", "Interval", "At worst", "Verdict"}};

const char *show_verdict(verdict which)
{
    static const char *const names[] = {[UNCHANGED] = "no detectable change",
                                        [BETTER] = "better",
                                        [SLIGHTLY_WORSE] = "slightly worse",
                                        [INCONCLUSIVE] = "inconclusive",
                                        [REGRESSION] = "regression"};
    return names[which];
}

static sbk_shown show_percent(double fraction)
{
    sbk_shown shown;
    snprintf(shown.text, sizeof shown.text, "%+.*f%%", fabs(fraction) < 1, fraction * 100);
    return shown;
}

table_line show_change(const change *each)
{
    const judgement *result = &each->result;
    table_line line = {{"", "", "-", "-", "-", "-", "-"}};
    const size_t size = sizeof line.cells[0];
    sbk_text_copy(line.cells[CELL_OP], size, each->row);
    snprintf(line.cells[CELL_FIGURE], size, "%s%s", sbk_metric_name(&each->metric).text,
             each->gated ? " *" : "");
    for (size_t side = 0; side < SIDES; side++)
        if (each->sides[side].count)
            sbk_text_copy(line.cells[CELL_BASE + side], size,
                          sbk_metric_show(&each->metric, result->means[side]).text);
    if (each->sides[BASE].count && each->sides[NEW].count)
        sbk_text_copy(line.cells[CELL_CHANGE], size, show_percent(result->change).text);
    if (result->has_interval) {
        snprintf(line.cells[CELL_INTERVAL], size, "%s to %s", show_percent(result->low).text,
                 show_percent(result->high).text);
        sbk_text_copy(line.cells[CELL_WORST], size, show_percent(result->worst).text);
    }
    /* A figure that decides nothing raises no alarm either. */
    const bool muted = !each->gated && result->verdict == REGRESSION;
    sbk_text_copy(line.cells[CELL_VERDICT], size, muted ? "worse" : show_verdict(result->verdict));
    return line;
}

char *show_conclusion(const comparison *self)
{
    const double percent = self->threshold * 100;
    switch (self->verdict) {
    case REGRESSION:
        return sbk_format("Result: regression beyond %g%%.", percent);
    case INCONCLUSIVE:
        return sbk_format(
            "Result: inconclusive. These runs neither show nor rule out a loss of more than %g%%.",
            percent);
    case SLIGHTLY_WORSE:
        return sbk_format("Result: slightly worse, by less than the threshold of %g%%.", percent);
    default:
        return sbk_format("Result: %s.", show_verdict(self->verdict));
    }
}

char *show_legend(const comparison *self)
{
    return sbk_format("* decides the result. Intervals are at %g%% confidence for all %zu such "
                      "figures together.",
                      CONFIDENCE * 100, self->tests);
}
