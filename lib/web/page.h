/*
 * SBK's one web page, which needs no other file. It shows the records embedded in it or, with none,
 * those of the sbk-web that serves it.
 */
#ifndef SBK_PAGE_H
#define SBK_PAGE_H

/* UTF-8, ending with a NUL. Made at build time from lib/web/page. */
extern const unsigned char sbk_page_markup[];

#ifdef HAVE_JANSSON
#include <jansson.h>
#include <stdio.h>

#include "base/buffer.h"

/*
 * Writes a page that shows a document. The caller checks `file` for errors. Members marked with
 * a question mark may be absent, and no string is ever read as markup.
 *
 *   document  {"title", "subtitle"?, "sections": [section...]}
 *   section   {"title"?, "text", "tone"?}                                         a notice
 *             {"title", "text"?, "table": {"columns": [column...], "rows": [[cell...]...]}}
 *             {"title", "chart": {"x": axis, "y": axis, "series": [series...]}}
 *   column    {"name", "unit"?, "bars"?: true, "tone"?}      the tone is for numbers above 0
 *   cell      a string, a number in the column's unit, null, or {"text", "tone"?}
 *   axis      {"label", "unit"?, "log"?: true}
 *   series    {"name", "points": [[x, y, "note"?]...]}      joined in the order given
 *   unit      "ns", "bytes", "count" (12.3 k), "integer", "number", "percent" or "seconds"
 *   tone      "good", "warn" or "bad"
 */
void sbk_page_write(FILE *file, const json_t *document);

/* The same in steps, for the records of runs: begin, lines made by sbk_page_record, end. */
void sbk_page_begin(FILE *file);
void sbk_page_end(FILE *file);
/* Appends a line of JSON that is safe inside the page. */
void sbk_page_record(sbk_buffer *out, const json_t *record);
#endif

#endif
