/* Other people's text in a table that a spreadsheet may open. */
#ifndef SBK_CELL_H
#define SBK_CELL_H

/*
 * Printable, quoted if it holds a quote or one of `separators`, and led by an apostrophe if it
 * would be taken for a formula. The caller frees it.
 */
char *sbk_cell_text(const char *text, const char *separators);
/* The text of an unquoted cell without that apostrophe. */
const char *sbk_cell_unguard(const char *cell);

#endif
