#include "formats.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "stats/csv.h"
#include "stats/json.h"
#include "table.h"

/* The caller frees it. */
static char *show_cell(const json_t *cell, const char *unit)
{
    const double number = json_number_value(cell);
    if (!json_is_number(cell)) {
        char *text = sbk_strdup(json_is_string(cell) ? json_string_value(cell) : *unit ? "-" : "");
        sbk_text_make_printable(text);
        return text;
    }
    if (strcmp(unit, "ns") == 0)
        return sbk_strdup(sbk_show_duration(number).text);
    if (strcmp(unit, "count") == 0)
        return sbk_strdup(sbk_show_count(number).text);
    return sbk_format("%.*f", strcmp(unit, "integer") == 0 || number >= 1000 ? 0 : 2, number);
}

/* In characters, not bytes. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

/* Line 0 is the heading. */
static void append_column(sbk_buffer *lines, const json_t *table, size_t index)
{
    const json_t *rows = json_object_get(table, "rows");
    const json_t *column = json_array_get(json_object_get(table, "columns"), index);
    const char *unit = row_text(column, "unit");
    const size_t count = json_array_size(rows) + 1;
    char **cells = sbk_alloc(count, sizeof *cells);
    size_t width = 0;
    for (size_t i = 0; i < count; i++) {
        cells[i] = i == 0 ? sbk_strdup(row_text(column, "name"))
                          : show_cell(json_array_get(json_array_get(rows, i - 1), index), unit);
        width = SBK_MAX(width, width_of(cells[i]));
    }
    for (size_t i = 0; i < count; i++) {
        const int padding = (int)(width - width_of(cells[i]));
        sbk_buffer_printf(&lines[i], "%*s%s%*s  ", *unit ? padding : 0, "", cells[i],
                          *unit ? 0 : padding, "");
        free(cells[i]);
    }
    free((void *)cells);
}

static void print_aligned(FILE *file, const json_t *table)
{
    const size_t count = json_array_size(json_object_get(table, "rows")) + 1;
    sbk_buffer *lines = sbk_alloc(count, sizeof *lines);
    for (size_t i = 0; i < json_array_size(json_object_get(table, "columns")); i++)
        append_column(lines, table, i);
    for (sbk_buffer *line = lines; line < lines + count; line++) {
        while (line->size > 0 && line->data[line->size - 1] == ' ')
            line->size--;
        fprintf(file, "%s\n", sbk_buffer_text(line));
        sbk_buffer_free(line);
    }
    free(lines);
}

void write_text(FILE *file, const sweep *series)
{
    json_t *table = table_of(series->found.rows, true);
    fprintf(file, "%s\n\n", series->command);
    print_aligned(file, table);
    json_decref(table);
    fprintf(file, "\n%s", table_is_paced(series->found.rows) ? TABLE_PACED_NOTE "\n" : "");
    char *directory = sbk_strdup(series->directory);
    sbk_text_make_printable(directory);
    fprintf(file, "The streams are in %s, as POINT-RUN.sbk.\n", directory);
    free(directory);
    for (size_t i = 0; i < json_array_size(series->found.capacities); i++) {
        char *sentence = table_describe_capacity(json_array_get(series->found.capacities, i));
        fprintf(file, "%s\n", sentence);
        free(sentence);
    }
}

/* The cells of the heading are the columns themselves. */
static void print_csv_line(FILE *file, const json_t *cells)
{
    sbk_buffer line = {0};
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        sbk_buffer_append_text(&line, i > 0 ? "," : "");
        if (json_is_number(cell))
            sbk_buffer_printf(&line, "%.15g", json_number_value(cell));
        else if (!json_is_null(cell))
            sbk_csv_append_text(&line, json_is_string(cell) ? json_string_value(cell)
                                                            : row_text(cell, "name"));
    }
    fprintf(file, "%s\n", sbk_buffer_text(&line));
    sbk_buffer_free(&line);
}

static json_t *all_objects(const sweep_results *found)
{
    json_t *objects = json_copy(found->rows);
    json_array_extend(objects, found->capacities);
    return objects;
}

void write_csv(FILE *file, const sweep *series)
{
    json_t *objects = all_objects(&series->found), *table = table_of(objects, false);
    print_csv_line(file, json_object_get(table, "columns"));
    for (size_t i = 0; i < json_array_size(objects); i++)
        print_csv_line(file, json_array_get(json_object_get(table, "rows"), i));
    json_decref(table);
    json_decref(objects);
}

void write_json(FILE *file, const sweep *series)
{
    json_t *objects = all_objects(&series->found);
    json_array_insert_new(objects, 0,
                          json_pack("{ss si so so}", "type", "sweep", "schema", 1, "command",
                                    sbk_json_text(series->command), "directory",
                                    sbk_json_text(series->directory)));
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_dumpf(json_array_get(objects, i), file, SBK_JSON_FLAGS);
        fputc('\n', file);
    }
    json_decref(objects);
}
