/* How redact.c tells scrub.c what the options hold. */
#ifndef SBK_OPTIONS_SCRUB_H
#define SBK_OPTIONS_SCRUB_H

#include "options/options.h"

#define SBK_HIDDEN "***"

/* Whether a name such as "sslpassword" or "x-api-key" is that of a secret. */
bool sbk_names_a_secret(const char *start, const char *end);

void sbk_scrub_note_secret(sbk_pairs *notes, const char *start, const char *end);
/* An option's value as reports show it. */
void sbk_scrub_note_shown(sbk_pairs *notes, const char *value);
/* Text that SBK itself has written, which stands for the words that its messages use. */
void sbk_scrub_note_wording(sbk_pairs *notes, const char *text);

#endif
