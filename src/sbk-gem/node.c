#include "node.h"

#include "base/diag.h"
#include "base/memory.h"
#include "base/text.h"
#include "options/options.h"

/* More than this without a line break counts as a line, so that no buffer grows for ever. */
#define MAX_LINE 16384
#define LAST_LINES 3

char *gem_take_line(sbk_buffer *text)
{
    const uint8_t *end = text->size ? memchr(text->data, '\n', text->size) : NULL;
    if (!end && text->size < MAX_LINE)
        return NULL;
    const size_t length = end ? (size_t)(end - text->data) : text->size;
    char *line = sbk_strndup((const char *)text->data, length);
    sbk_buffer_drop(text, length + (end != NULL));
    return line;
}

/* Skips blank lines. The caller frees the result. */
static char *take_error(gem_node *node, const sbk_pairs *secrets)
{
    char *shown = NULL;
    for (char *line; !shown && (line = gem_take_line(&node->link->errors)); free(line)) {
        const char *text = sbk_text_trim(line);
        if (*text)
            shown = sbk_options_scrub(text, secrets);
    }
    return shown;
}

void gem_node_show_errors(gem_node *node, const sbk_pairs *secrets, bool all)
{
    if (all && node->link->errors.size > 0)
        sbk_buffer_append_text(&node->link->errors, "\n");
    for (char *line; (line = take_error(node, secrets)); free(line))
        sbk_diag("%s: %s", node->address->name, line);
}

char *gem_node_last_words(gem_node *node, const sbk_pairs *secrets)
{
    char *lines[LAST_LINES] = {0};
    size_t count = 0;
    sbk_buffer_append_text(&node->link->errors, "\n");
    for (char *line; (line = take_error(node, secrets)); count++) {
        free(lines[count % LAST_LINES]);
        lines[count % LAST_LINES] = line;
    }
    sbk_buffer words = {0};
    for (size_t i = count - SBK_MIN(count, LAST_LINES); i < count; i++) {
        sbk_buffer_printf(&words, "%s%s", words.size ? "; " : "", lines[i % LAST_LINES]);
        free(lines[i % LAST_LINES]);
    }
    if (count == 0 || node->link->state == GEM_LINK_BROKEN)
        sbk_buffer_printf(&words, "%s%s", words.size ? "; " : "", node->link->ending.text);
    return sbk_buffer_text(&words);
}
