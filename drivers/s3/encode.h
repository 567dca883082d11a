/* The spellings that S3 requests and replies use. */
#ifndef S3_ENCODE_H
#define S3_ENCODE_H

#include <stdbool.h>

#include "base/buffer.h"

/* Percent-encodes as Signature Version 4 demands. */
void s3_append_encoded(sbk_buffer *buffer, const char *text, bool keep_slashes);
/* Undoes the URL encoding of a listing, in place. Returns false if the text would hold a NUL. */
bool s3_decode(char *text);
/* Appends <name>text</name>, with the text escaped. */
void s3_append_element(sbk_buffer *buffer, const char *name, const char *text);
/* In lower case, for a base of up to 36. */
void s3_append_number(sbk_buffer *buffer, uint64_t number, unsigned base);
/* Writes 2 * size lower-case digits and a NUL. */
void s3_hex(char *into, const uint8_t *data, size_t size);
void s3_lower_case(char *text);
bool s3_is_utf8(const char *text);

#endif
