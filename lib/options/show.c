/* Options as a command line that a shell would take, without their secrets. */
#include "options/options.h"

#include <ctype.h>

#include "base/memory.h"

void sbk_shell_quote(sbk_buffer *into, const char *word)
{
    const char *at = word;
    while (isalnum((unsigned char)*at) || (*at && strchr("%+,-./:=@_", *at)))
        at++;
    if (*word && !*at) {
        sbk_buffer_append_text(into, word);
        return;
    }
    sbk_buffer_append_text(into, "'");
    for (at = word; *at; at++)
        sbk_buffer_append(into, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    sbk_buffer_append_text(into, "'");
}

char *sbk_options_show(const char *program, const sbk_pairs *options,
                       const sbk_option_group *groups)
{
    /* Nothing is known of an option outside the tables, so it could be a secret. */
    static const sbk_option unknown = {.flags = SBK_OPT_SECRET};
    sbk_buffer line = {0};
    sbk_buffer_append_text(&line, program);
    for (size_t i = 0; i < options->count; i++) {
        const sbk_option *option = sbk_option_find_in(groups, options->items[i].name);
        if (option && option->flags & SBK_OPT_IMPLIED)
            continue;
        char *value = sbk_option_redact(option ? option : &unknown, options->items[i].value);
        const bool looks_like_option = value[0] == '-' && isalpha((unsigned char)value[1]);
        sbk_buffer_printf(&line, looks_like_option ? " --%s=" : " -%s ", options->items[i].name);
        sbk_shell_quote(&line, value);
        free(value);
    }
    return sbk_buffer_text(&line);
}
