#include "base/text.h"
#include "base/memory.h"
#include "show.h"

/* Takes over the text. */
static void put_line(FILE *file, char *text)
{
    sbk_text_make_printable(text);
    fprintf(file, "%s\n", text);
    free(text);
}

static void put_cells(FILE *file, const table_line *line)
{
    const char(*cells)[sizeof line->cells[0]] = line->cells;
    put_line(file, sbk_format("  %-12s %11s %11s %8s  %-18s %8s  %s", cells[CELL_FIGURE],
                              cells[CELL_BASE], cells[CELL_NEW], cells[CELL_CHANGE],
                              cells[CELL_INTERVAL], cells[CELL_WORST], cells[CELL_VERDICT]));
}

static void put_row(FILE *file, const comparison *self, const char *row)
{
    fputc('\n', file);
    put_line(file, sbk_strdup(row));
    put_cells(file, &column_headings);
    for (size_t i = 0; i < self->change_count; i++) {
        if (self->changes[i].row == row) {
            const table_line line = show_change(&self->changes[i]);
            put_cells(file, &line);
        }
    }
}

void write_text(FILE *file, const comparison *self)
{
    fprintf(file, "Runs: %zu base, %zu new\n", self->runs[BASE], self->runs[NEW]);
    for (size_t i = 0; i < self->rows.count; i++)
        put_row(file, self, self->rows.items[i]);
    fputc('\n', file);
    put_line(file, show_legend(self));
    if (self->difference_count > 0)
        fputs("\nSettings that differ:\n", file);
    for (size_t i = 0; i < self->difference_count; i++) {
        const difference *each = &self->differences[i];
        put_line(file,
                 sbk_format("  %s: %s -> %s", each->name, each->values[BASE], each->values[NEW]));
    }
    fputc('\n', file);
    for (size_t i = 0; i < self->notes.count; i++)
        put_line(file, sbk_strdup(self->notes.items[i]));
    put_line(file, show_conclusion(self));
}
