#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

/* The length of the printable UTF-8 character at `at`, or 0. */
static size_t printable_length(const uint8_t *at)
{
    static const uint32_t lowest[] = {0, 0, 0xA0, 0x800, 0x10000};
    if (at[0] < 0x80)
        return at[0] >= ' ' && at[0] != 0x7F;
    if (at[0] < 0xC0 || at[0] > 0xF4)
        return 0;
    const size_t length = at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : 4;
    uint32_t code = at[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3FU);
    }
    const int surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= lowest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void sbk_text_make_printable(char *text)
{
    while (*text) {
        const size_t length = printable_length((const uint8_t *)text);
        if (length == 0)
            *text++ = '?';
        text += length;
    }
}

void sbk_text_copy(char *into, size_t size, const char *text)
{
    const size_t length = strnlen(text, size - 1);
    memcpy(into, text, length);
    into[length] = '\0';
}

char *sbk_text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text;
}

char *sbk_text_next_item(char **rest, const char *separators)
{
    while (**rest) {
        char *item = *rest;
        *rest += strcspn(item, separators);
        if (**rest)
            *(*rest)++ = '\0';
        item = sbk_text_trim(item);
        if (*item)
            return item;
    }
    return NULL;
}

size_t sbk_text_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 48
    };
    const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                const int same =
                    tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
                best = SBK_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = SBK_MIN(best, cost[i - 1][j - 1] + !same);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = SBK_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

int sbk_text_order(const char *a, const char *b)
{
    for (;; a++, b++) {
        const size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
        if (a_digits > 0 && b_digits > 0 && a_digits != b_digits)
            return a_digits < b_digits ? -1 : 1;
        if (*a != *b || !*a)
            return (unsigned char)*a - (unsigned char)*b;
    }
}
