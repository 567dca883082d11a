/* Small string helpers. */
#ifndef SBK_TEXT_H
#define SBK_TEXT_H

#include <stddef.h>

/* Replaces with '?' whatever a terminal would obey, and bytes that are not UTF-8. */
void sbk_text_make_printable(char *text);

/* Copies as much as fits, always ending with a NUL. */
void sbk_text_copy(char *into, size_t size, const char *text);

/* Cuts white space from both ends, in place. */
char *sbk_text_trim(char *text);

/*
 * Cuts the next item, trimmed, off a list that it changes, skipping empty ones. Returns NULL at the
 * end: for (char *item; (item = sbk_text_next_item(&rest, ","));)
 */
char *sbk_text_next_item(char **rest, const char *separators);

/* As strcmp, but a longer run of digits sorts later, so that node2 comes before node10. */
int sbk_text_order(const char *a, const char *b);

/* How many slips of the hand (a letter added, dropped, changed, or two swapped) lie between them.
 */
size_t sbk_text_distance(const char *a, const char *b);

#endif
