#include "web/page.h"
#include "base/memory.h"
#include "show.h"
#include "stats/json.h"

#define MOST_CHARTS 12

/* Takes over the text. */
static json_t *text_of(char *text)
{
    json_t *value = sbk_json_text(text);
    free(text);
    return value;
}

static const char *tone_of(verdict which)
{
    return which == REGRESSION ? "bad" : which >= SLIGHTLY_WORSE ? "warn" : "good";
}

static json_t *row_of(const change *each)
{
    const table_line line = show_change(each);
    json_t *row = json_array();
    for (size_t i = 0; i < CELL_VERDICT; i++)
        json_array_append_new(row, sbk_json_text(line.cells[i]));
    json_array_append_new(row, json_pack("{ss ss*}", "text", line.cells[CELL_VERDICT], "tone",
                                         each->gated ? tone_of(each->result.verdict) : NULL));
    return row;
}

static json_t *changes_of(const comparison *self)
{
    json_t *columns = json_array(), *rows = json_array();
    for (size_t i = 0; i < CELLS; i++)
        json_array_append_new(columns,
                              json_pack("{ss ss*}", "name", column_headings.cells[i], "unit",
                                        i >= CELL_BASE && i < CELL_VERDICT ? "number" : NULL));
    for (size_t i = 0; i < self->change_count; i++)
        json_array_append_new(rows, row_of(&self->changes[i]));
    return json_pack("{ss so s{so so}}", "title", "Changes", "text", text_of(show_legend(self)),
                     "table", "columns", columns, "rows", rows);
}

static json_t *settings_of(const comparison *self)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < self->difference_count; i++) {
        const difference *each = &self->differences[i];
        json_array_append_new(rows, json_pack("[ooo]", sbk_json_text(each->name),
                                              sbk_json_text(each->values[BASE]),
                                              sbk_json_text(each->values[NEW])));
    }
    return json_pack("{ss s{s[{ss}{ss}{ss}] so}}", "title", "Settings that differ", "table",
                     "columns", "name", "Setting", "name", "Base", "name", "New", "rows", rows);
}

static json_t *chart_of(const change *each)
{
    const sbk_shown name = sbk_metric_name(&each->metric);
    const bool is_time = sbk_metric_is_time(&each->metric);
    const char *per_second = each->metric.figure == SBK_FIGURE_RATE ? "Records/s" : "MB/s";
    json_t *series = json_array();
    for (size_t side = 0; side < SIDES; side++) {
        json_t *points = json_array();
        for (size_t i = 0; i < each->sides[side].count; i++)
            json_array_append_new(points, json_pack("[oo]", sbk_json_count(i + 1),
                                                    sbk_json_real(each->sides[side].values[i])));
        json_array_append_new(series,
                              json_pack("{ss so}", "name", side_names[side], "points", points));
    }
    return json_pack("{so s{s{ss ss} s{ss ss} so}}", "title",
                     text_of(sbk_format("%s %s, run by run", each->row, name.text)), "chart", "x",
                     "label", "Run", "unit", "number", "y", "label",
                     is_time ? name.text : per_second, "unit", is_time ? "ns" : "count", "series",
                     series);
}

void write_page(FILE *file, const comparison *self)
{
    json_t *sections = json_pack("[{so ss}]", "text", text_of(show_conclusion(self)), "tone",
                                 tone_of(self->verdict));
    json_array_append_new(sections, changes_of(self));
    for (size_t i = 0; i < self->notes.count; i++)
        json_array_append_new(sections,
                              json_pack("{so}", "text", sbk_json_text(self->notes.items[i])));
    if (self->difference_count > 0)
        json_array_append_new(sections, settings_of(self));
    for (size_t i = 0, charts = 0; i < self->change_count && charts < MOST_CHARTS; i++) {
        if (self->changes[i].gated) {
            json_array_append_new(sections, chart_of(&self->changes[i]));
            charts++;
        }
    }
    json_t *document =
        json_pack("{ss so so}", "title", "SBK comparison", "subtitle",
                  text_of(sbk_format("Runs: %zu base, %zu new", self->runs[BASE], self->runs[NEW])),
                  "sections", sections);
    sbk_page_write(file, document);
    json_decref(document);
}
