#include "stats/cell.h"

#include <stdbool.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

static bool is_formula(const char *text)
{
    return strspn(text + strspn(text, " "), "=+-@") > 0;
}

char *sbk_cell_text(const char *text, const char *separators)
{
    char *printable = sbk_strdup(text);
    sbk_text_make_printable(printable);
    const char *quote = strpbrk(printable, separators) || strchr(printable, '"') ? "\"" : "";
    sbk_buffer cell = {0};
    sbk_buffer_append_text(&cell, quote);
    sbk_buffer_append_text(&cell, is_formula(printable) ? "'" : "");
    for (const char *at = printable; *at; at++)
        sbk_buffer_append(&cell, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    sbk_buffer_append_text(&cell, quote);
    free(printable);
    return sbk_buffer_text(&cell);
}

const char *sbk_cell_unguard(const char *cell)
{
    return cell[0] == '\'' && is_formula(cell + 1) ? cell + 1 : cell;
}
