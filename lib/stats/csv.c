#include "stats/csv.h"

#include "base/memory.h"
#include "base/text.h"

static int is_formula(const char *text)
{
    return strspn(text + strspn(text, " "), "=+-@") > 0;
}

const char *sbk_csv_unguard(const char *field)
{
    return field[0] == '\'' && is_formula(field + 1) ? field + 1 : field;
}

void sbk_csv_append_text(sbk_buffer *out, const char *text)
{
    char *printable = sbk_strdup(text);
    sbk_text_make_printable(printable);
    const char *quote = strpbrk(printable, ",;\"") ? "\"" : "";
    sbk_buffer_append_text(out, quote);
    if (is_formula(printable))
        sbk_buffer_append_text(out, "'");
    for (const char *at = printable; *at; at++)
        sbk_buffer_append(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    sbk_buffer_append_text(out, quote);
    free(printable);
}
