#include "sbk-run/items/description.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#define HEADING "SBK data set, format "
#define MOST_ITEMS (UINT64_C(1) << 62)

bool sbk_description_is_one(const void *data, size_t size)
{
    return size >= strlen(HEADING) && memcmp(data, HEADING, strlen(HEADING)) == 0;
}

static bool take_line(sbk_description *description, char *line)
{
    char *value = strchr(line, '=');
    if (!value)
        return false;
    *value = '\0';
    value = sbk_text_trim(value + 1);
    const char *name = sbk_text_trim(line);
    if (*name == '-')
        sbk_pairs_add(&description->options, name + 1, value);
    if (strcmp(name, "gaps") == 0)
        description->gaps = strcmp(value, "false") != 0;
    return strcmp(name, "items") != 0 ||
           (sbk_parse_count(value, &description->items) && description->items <= MOST_ITEMS);
}

int sbk_description_parse(sbk_description *description, const char *text, sbk_error *error)
{
    *description = (sbk_description){0};
    if (!sbk_description_is_one(text, strlen(text)))
        return sbk_fail(error, "something that SBK did not write is in its place");
    char *copy = sbk_strdup(text), *rest = copy;
    int result = 0;
    if (strcmp(sbk_text_next_item(&rest, "\r\n"), HEADING "1") != 0)
        result = sbk_fail(error, "it is in the format of a later version of SBK");
    unsigned number = 2;
    for (char *line; result == 0 && (line = sbk_text_next_item(&rest, "\r\n")); number++)
        if (!take_line(description, line))
            result = sbk_fail(error, "its line %u is damaged", number);
    free(copy);
    return result;
}

char *sbk_description_text(const sbk_description *description)
{
    sbk_buffer text = {0};
    sbk_buffer_printf(&text, HEADING "1\ngaps=%s\n", description->gaps ? "true" : "false");
    if (description->items > 0)
        sbk_buffer_printf(&text, "items=%" PRIu64 "\n", description->items);
    for (size_t i = 0; i < description->options.count; i++) {
        const sbk_pair *option = &description->options.items[i];
        const size_t start = text.size;
        sbk_buffer_printf(&text, "-%s=%s\n", option->name, option->value);
        /* A list may have been typed over several lines. */
        for (size_t at = start; at + 1 < text.size; at++)
            if (text.data[at] == '\n' || text.data[at] == '\r')
                text.data[at] = ' ';
    }
    return sbk_buffer_text(&text);
}
