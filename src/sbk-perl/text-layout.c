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

static bool is_about_client(const char *name)
{
    static const char *const names[] = {"host",  "kernel",        "cpus", "version",
                                        "clock", "clock-cost-ns", "seed"};
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

void text_facts(sbk_buffer *out, const sbk_pairs *facts, bool of_client)
{
    sbk_buffer line = {0};
    for (size_t i = 0; i < facts->count; i++) {
        const sbk_pair *fact = &facts->items[i];
        if (is_about_client(fact->name) != of_client)
            continue;
        if (line.size + strlen(fact->name) + strlen(fact->value) + 4 > TEXT_WIDTH) {
            text_line(out, 4, "%s", sbk_buffer_text(&line));
            line.size = 0;
        }
        sbk_buffer_printf(&line, "%s%s: %s", line.size ? ", " : "  ", fact->name, fact->value);
    }
    text_line(out, 4, "%s", sbk_buffer_text(&line));
    sbk_buffer_free(&line);
}

size_t text_percentiles(const sbk_settings *settings, const uint32_t **percentiles)
{
    static const uint32_t usual[] = {SBK_P(50), SBK_P(90), SBK_P(99), SBK_P(99.9), SBK_P(99.99)};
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
