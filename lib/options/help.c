/* The answers to -help and -version: for people, for the manual and for shell completion. */
#include "options/options.h"

#include "base/diag.h"
#include "base/memory.h"

enum {
    PAGE_WIDTH = 100,
    TEXT_COLUMN = 32,
    ROFF_WIDTH = 76
};

static const char *value_name(const sbk_option *option)
{
    if (option->type == SBK_BOOL)
        return "true|false";
    if (option->type == SBK_TRISTATE)
        return "true|false|auto";
    return option->value ? option->value : "VALUE";
}

/* The caller frees it. */
static char *describe(const sbk_option *option)
{
    sbk_buffer text = {0};
    sbk_buffer_append_text(&text, option->help ? option->help : "");
    if (option->flags & SBK_OPT_REQUIRED)
        sbk_buffer_append_text(&text, " Required.");
    if (option->type == SBK_TEXTS && !strstr(sbk_buffer_text(&text), "epeat"))
        sbk_buffer_append_text(&text, " May be repeated.");
    if (option->alias)
        sbk_buffer_printf(&text, " Also -%s.", option->alias);
    if (option->fallback && *option->fallback && !(option->flags & SBK_OPT_SECRET)) {
        char *fallback = sbk_option_redact(option, option->fallback);
        sbk_buffer_printf(&text, " Default: %s.", fallback);
        free(fallback);
    }
    return sbk_buffer_text(&text);
}

/* How much of the text goes on a line: whole words, and at least one. */
static size_t line_length(const char *text, size_t width)
{
    if (strlen(text) <= width)
        return strlen(text);
    size_t length = width;
    while (length > 0 && text[length] != ' ')
        length--;
    return length > 0 ? length : strcspn(text, " ");
}

static void print_for_people(const sbk_option *option)
{
    int column = printf("  -%s ", option->name);
    const char *value = value_name(option);
    /* A long list of choices breaks after a bar. */
    for (const int indent = column; *value;) {
        const int length = (int)strcspn(value, "|") + (strchr(value, '|') != NULL);
        if (column > indent && column + length > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%.*s", length, value);
        value += length;
    }
    if (column > TEXT_COLUMN - 2) {
        putchar('\n');
        column = 0;
    }
    char *text = describe(option);
    const char *at = text;
    do {
        const size_t length = line_length(at, PAGE_WIDTH - TEXT_COLUMN);
        printf("%*s%.*s\n", TEXT_COLUMN - column, "", (int)length, at);
        at += length + strspn(at + length, " ");
        column = 0;
    } while (*at);
    free(text);
}

static void print_roff(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const char *escape = text[i] == '-'    ? "\\-"
                             : text[i] == '\\' ? "\\e"
                             : text[i] == '\'' ? "\\(aq"
                             : text[i] == '^'  ? "\\(ha"
                             : text[i] == '~'  ? "\\(ti"
                             : text[i] == '|'  ? "|\\:"
                                               : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(text[i]);
    }
}

static void print_for_manual(const sbk_option *option)
{
    fputs(".TP\n\\fB\\-", stdout);
    print_roff(option->name, strlen(option->name));
    fputs("\\fR \\fI", stdout);
    print_roff(value_name(option), strlen(value_name(option)));
    fputs("\\fR\n", stdout);
    char *text = describe(option);
    for (const char *at = text; *at;) {
        const size_t length = line_length(at, ROFF_WIDTH - 16); /* escapes lengthen the line */
        if (*at == '.')
            fputs("\\&", stdout);
        print_roff(at, length);
        putchar('\n');
        at += length + strspn(at + length, " ");
    }
    free(text);
}

/* The name, a tab, then "file", "value", or "choice", a tab and the choices. */
static void print_for_completion(const sbk_option *option)
{
    const bool is_choice =
        option->type == SBK_BOOL || option->type == SBK_TRISTATE || option->type == SBK_CHOICE;
    const bool is_file = option->flags & (SBK_OPT_INPUT | SBK_OPT_TARGET | SBK_OPT_OUTPUT);
    const char *names[] = {option->name, option->alias};
    for (size_t i = 0; i < SBK_COUNT_OF(names) && names[i]; i++) {
        if (is_choice)
            printf("-%s\tchoice\t%s\n", names[i], value_name(option));
        else
            printf("-%s\t%s\n", names[i], is_file ? "file" : "value");
    }
}

static void print_groups(const sbk_option_group *groups, void (*print)(const sbk_option *))
{
    for (const sbk_option_group *group = groups; group->table; group++) {
        if (!group->heading || !group->table->name)
            continue;
        const size_t length = strlen(group->heading);
        if (print == print_for_people && length > 0)
            printf("\n%s%s\n", group->heading, group->heading[length - 1] == ':' ? "" : ":");
        for (const sbk_option *option = group->table; option->name; option++)
            print(option);
    }
}

bool sbk_command_answer(const sbk_command *command, const char *usage,
                        const sbk_option_group *groups)
{
    switch (command->question) {
    case SBK_ASK_NOTHING:
        return false;
    case SBK_ASK_VERSION:
        printf("%s (SBK) %s\n", sbk_program_name(), PACKAGE_VERSION);
        break;
    case SBK_ASK_HELP:
        printf("%s%s", usage, *usage && usage[strlen(usage) - 1] != '\n' ? "\n" : "");
        print_groups(groups, print_for_people);
        break;
    case SBK_ASK_MAN:
        print_groups(groups, print_for_manual);
        break;
    case SBK_ASK_NAMES:
        print_groups(groups, print_for_completion);
        fputs("-help\tflag\n-version\tflag\n", stdout);
        break;
    }
    return true;
}
