/* Text in CSV. */
#ifndef SBK_CSV_H
#define SBK_CSV_H

#include "base/buffer.h"

/* Appends a field of other people's text: quoted where needed, never a formula to a spreadsheet. */
void sbk_csv_append_text(sbk_buffer *out, const char *text);
/* The text of an unquoted field, without the apostrophe that kept it from being a formula. */
const char *sbk_csv_unguard(const char *field);

#endif
