/* A comparison as text, JSON and a page. */
#ifndef SBK_COMPARE_SHOW_H
#define SBK_COMPARE_SHOW_H

#include "comparison.h"

enum {
    CELL_OP,
    CELL_FIGURE,
    CELL_BASE,
    CELL_NEW,
    CELL_CHANGE,
    CELL_INTERVAL,
    CELL_WORST,
    CELL_VERDICT,
    CELLS
};

typedef struct table_line {
    char cells[CELLS][160];
} table_line;

/* What the text and the page share. */
extern const table_line column_headings;
table_line show_change(const change *each);
const char *show_verdict(verdict which);
/* One sentence each, which the caller frees. */
char *show_conclusion(const comparison *self);
char *show_legend(const comparison *self);

void write_text(FILE *file, const comparison *self);
/* Only with jansson. */
void write_json(FILE *file, const comparison *self);
void write_page(FILE *file, const comparison *self);

#endif
