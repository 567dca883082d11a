/* Words to name and value pairs. */
#include "options/options.h"

#include <strings.h>

#include "base/memory.h"

typedef struct words {
    char **next, **end;
} words;

/* What follows the one or two dashes of an option, or NULL for any other word. */
static const char *after_dashes(const char *word)
{
    if (word[0] != '-')
        return NULL;
    const char *name = word + (word[1] == '-' ? 2 : 1);
    return *name ? name : NULL;
}

static const sbk_option *option_of(const char *word, const sbk_option_group *groups)
{
    const char *text = after_dashes(word);
    if (!text)
        return NULL;
    char *name = sbk_strndup(text, strcspn(text, "="));
    const sbk_option *option = sbk_option_find_in(groups, name);
    free(name);
    return option;
}

const char *sbk_command_peek(int argc, char **argv, const char *name)
{
    const size_t length = strlen(name);
    const char *value = NULL;
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const char *text = after_dashes(argv[i]);
        if (!text || strncmp(text, name, length) != 0)
            continue;
        if (text[length] == '=')
            value = text + length + 1;
        else if (text[length] == '\0' && i + 1 < argc)
            value = argv[++i];
    }
    return value;
}

static sbk_question question_of(const char *text)
{
    static const struct {
        const char *text;
        sbk_question question;
    } questions[] = {{"help", SBK_ASK_HELP},       {"h", SBK_ASK_HELP},
                     {"version", SBK_ASK_VERSION}, {"v", SBK_ASK_VERSION},
                     {"help=man", SBK_ASK_MAN},    {"help=names", SBK_ASK_NAMES}};
    for (size_t i = 0; i < SBK_COUNT_OF(questions); i++)
        if (strcmp(text, questions[i].text) == 0)
            return questions[i].question;
    return SBK_ASK_NOTHING;
}

/* Near misses count too, so that "-overwrite no" is refused and never read as true. */
static bool is_meant_as_boolean(const char *word)
{
    static const char *const meant[] = {"true", "false", "auto", "yes", "no",
                                        "on",   "off",   "1",    "0",   "only"};
    for (size_t i = 0; i < SBK_COUNT_OF(meant); i++)
        if (strcasecmp(word, meant[i]) == 0)
            return true;
    return false;
}

/* NULL if the value is missing. */
static const char *take_value(const sbk_option *option, words *line, const sbk_option_group *groups)
{
    const char *word = line->next < line->end ? *line->next : NULL;
    if (sbk_option_is_switch(option))
        return word && is_meant_as_boolean(word) ? *line->next++ : "true";
    return word && !option_of(word, groups) ? *line->next++ : NULL;
}

static void add_word(sbk_texts *texts, const char *word, int most)
{
    if (!texts->items)
        texts->items = sbk_alloc((size_t)most + 1, sizeof *texts->items);
    texts->items[texts->count++] = word;
}

static int take_option(sbk_command *command, const char *word, words *line,
                       const sbk_option_group *groups, sbk_error *error)
{
    const sbk_option *option = option_of(word, groups);
    if (!option) {
        command->question = question_of(after_dashes(word));
        return command->question ? 0 : sbk_option_unknown(groups, after_dashes(word), error);
    }
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : take_value(option, line, groups);
    if (!value)
        return sbk_fail(error, "-%s needs a value: -%s %s", option->name, option->name,
                        option->value ? option->value : "VALUE");
    sbk_pairs_add(&command->options, option->name, value);
    if (command->operands.count == 0)
        command->before_operands = option;
    return 0;
}

int sbk_command_parse(sbk_command *command, int argc, char **argv, const sbk_option_group *groups,
                      sbk_error *error)
{
    *command = (sbk_command){0};
    words line = {argv + 1, argv + argc};
    while (line.next < line.end) {
        const char *word = *line.next++;
        if (strcmp(word, "--") == 0) {
            while (line.next < line.end)
                add_word(&command->rest, *line.next++, argc);
        } else if (!after_dashes(word)) {
            add_word(&command->operands, word, argc);
        } else if (take_option(command, word, &line, groups, error) != 0) {
            sbk_command_free(command);
            return -1;
        }
    }
    return 0;
}

int sbk_command_refuse_operands(const sbk_command *command, sbk_error *error)
{
    if (command->rest.count > 0)
        return sbk_fail(error, "unexpected words after --");
    if (command->operands.count == 0)
        return 0;
    const sbk_option *before = command->before_operands;
    if (before && before->flags & (SBK_OPT_SECRET | SBK_OPT_URL | SBK_OPT_SETTINGS))
        return sbk_fail(error, "unexpected word after the value of -%s; quote a value with spaces",
                        before->name);
    char *word = sbk_word_redact(command->operands.items[0]);
    if (before && sbk_option_is_switch(before))
        sbk_fail(error, "unexpected word '%s' after -%s, which takes true or false", word,
                 before->name);
    else
        sbk_fail(error, "unexpected word '%s'; options are written -name value", word);
    free(word);
    return -1;
}

void sbk_command_free(sbk_command *command)
{
    sbk_pairs_free(&command->options);
    free((void *)command->operands.items);
    free((void *)command->rest.items);
    *command = (sbk_command){0};
}
