/* -json and -jsonfile */
#include "stats/json.h"
#include "formats.h"

static int append(const char *text, size_t size, void *out)
{
    sbk_buffer_append(out, text, size);
    return 0;
}

static void put_line(format *self, json_t *object)
{
    json_dump_callback(object, append, &self->out, SBK_JSON_FLAGS);
    sbk_buffer_append_text(&self->out, "\n");
    json_decref(object);
}

static void put_run(format *self, const sbk_results *results)
{
    put_line(self, sbk_json_run(results));
}

static void put_row(format *self, const sbk_results *results, const sbk_period *period,
                    const sbk_row *row)
{
    put_line(self, sbk_json_row(results, period, row));
}

static void put_overall(format *self, const sbk_results *results, const sbk_period *period,
                        const sbk_row *row)
{
    put_line(self, sbk_json_overall(results, period, row));
}

static void put_host(format *self, const sbk_period *period, const sbk_host_row *host)
{
    put_line(self, sbk_json_host(period, host));
}

static void put_end(format *self, const sbk_results *results)
{
    put_line(self, sbk_json_end(results));
}

sbk_output *json_output(FILE *file)
{
    return format_output((format){.file = file,
                                  .begin = put_run,
                                  .row = put_row,
                                  .overall = put_overall,
                                  .host = put_host,
                                  .end = put_end});
}
