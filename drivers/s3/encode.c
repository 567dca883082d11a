#include "s3/encode.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";

static bool is_unreserved(uint8_t c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || c == '-' ||
           c == '_' || c == '.' || c == '~';
}

void s3_append_encoded(sbk_buffer *buffer, const char *text, bool keep_slashes)
{
    uint8_t *out = sbk_buffer_reserve(buffer, 3 * strlen(text));
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        if (is_unreserved(*at) || (*at == '/' && keep_slashes)) {
            *out++ = *at;
        } else {
            *out++ = '%';
            *out++ = (uint8_t)toupper(digits[*at >> 4]);
            *out++ = (uint8_t)toupper(digits[*at & 15]);
        }
    }
    buffer->size = (size_t)(out - buffer->data);
}

bool s3_decode(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++, out++) {
        if (*at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            *out = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
            if (!*out)
                return false;
        } else {
            *out = (char)(*at == '+' ? ' ' : *at);
        }
    }
    *out = '\0';
    return true;
}

void s3_append_element(sbk_buffer *buffer, const char *name, const char *text)
{
    sbk_buffer_printf(buffer, "<%s>", name);
    for (; *text; text++) {
        if (strchr("<>&\t\r\n", *text))
            sbk_buffer_printf(buffer, "&#%d;", *text);
        else
            sbk_buffer_append(buffer, text, 1);
    }
    sbk_buffer_printf(buffer, "</%s>", name);
}

void s3_append_number(sbk_buffer *buffer, uint64_t number, unsigned base)
{
    char text[64];
    size_t at = sizeof text;
    do {
        text[--at] = digits[number % base];
    } while (number /= base);
    sbk_buffer_append(buffer, text + at, sizeof text - at);
}

void s3_hex(char *into, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        *into++ = digits[data[i] >> 4];
        *into++ = digits[data[i] & 15];
    }
    *into = '\0';
}

void s3_lower_case(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

bool s3_is_utf8(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    if (!*text)
        return true;
    char *checked = sbk_strdup(text);
    sbk_text_make_printable(checked);
    size_t at = 0;
    while (text[at] && ((unsigned char)text[at] < 0x80 || checked[at] == text[at]))
        at++;
    free(checked);
    return !text[at];
}
