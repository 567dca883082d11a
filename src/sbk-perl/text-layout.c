#include "base/memory.h"
#include "base/text.h"
#include "text.h"

/* How many bytes of `text` go on a line with this much room. */
static size_t fitting(const char *text, size_t room)
{
    if (strnlen(text, room + 1) <= room)
        return strlen(text);
    const size_t indent = strspn(text, " ");
    for (size_t length = room; length > indent; length--)
        if (text[length] == ' ')
            return length;
    /* A word is never cut, so that a key or a URL can be copied. */
    return indent + strcspn(text + indent, " ");
}

void text_line(sbk_buffer *out, int hang, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = sbk_vformat(pattern, arguments);
    va_end(arguments);
    sbk_text_make_printable(text);
    int indent = 0;
    for (const char *rest = text; *rest; indent = hang) {
        const size_t length = fitting(rest, (size_t)(TEXT_WIDTH - indent));
        sbk_buffer_printf(out, "%*s%.*s\n", indent, "", (int)length, rest);
        rest += length + strspn(rest + length, " ");
    }
    free(text);
}

size_t text_percentiles(const sbk_settings *settings, const uint32_t **percentiles)
{
    static const uint32_t usual[] = {50 * SBK_PERCENT, 90 * SBK_PERCENT, 99 * SBK_PERCENT,
                                     999 * (SBK_PERCENT / 10), 9999 * (SBK_PERCENT / 100)};
    *percentiles = settings->options.percentiles ? settings->percentiles : usual;
    return settings->options.percentiles ? settings->percentile_count : SBK_COUNT_OF(usual);
}

char *text_label(const char *op, const char *node, const char *endpoint)
{
    node = node ? node : "";
    endpoint = endpoint ? endpoint : "";
    return sbk_format("%s%s%s%s%s", op, *node ? " " : "", node, *endpoint ? " " : "", endpoint);
}

sbk_shown text_number(double number)
{
    int decimals = 0;
    for (double scaled = number; scaled > 0 && scaled < 99.95 && decimals < 5; scaled *= 10)
        decimals++;
    sbk_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.*f", decimals, number);
    return shown;
}
