/* -out SystemLogger */
#include "formats.h"
#include "stats/java.h"

static void put_row(format *self, const sbk_results *results, const sbk_period *period,
                    const sbk_row *row)
{
    sbk_java_line(&self->out, results, period, row, false);
    sbk_buffer_append_text(&self->out, "\n\n");
}

static void put_overall(format *self, const sbk_results *results, const sbk_period *period,
                        const sbk_row *row)
{
    sbk_java_line(&self->out, results, period, row, true);
    sbk_buffer_append_text(&self->out, "\n\n");
}

sbk_output *system_output(FILE *file)
{
    return format_output((format){.file = file, .row = put_row, .overall = put_overall});
}
