/* Name and value pairs to typed fields. */
#include "options/options.h"

#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

/* Room for a field of any type. */
typedef union any_field {
    bool boolean;
    sbk_tristate tristate;
    uint64_t count;
    double number;
    int choice;
    const char *text;
} any_field;

static size_t field_size(sbk_option_type type)
{
    static const size_t sizes[] = {
        [SBK_BOOL] = sizeof(bool),       [SBK_TRISTATE] = sizeof(sbk_tristate),
        [SBK_COUNT] = sizeof(uint64_t),  [SBK_SIZE] = sizeof(uint64_t),
        [SBK_NUMBER] = sizeof(double),   [SBK_SECONDS] = sizeof(uint64_t),
        [SBK_CHOICE] = sizeof(int),      [SBK_TEXT] = sizeof(const char *),
        [SBK_TEXTS] = sizeof(sbk_texts), [SBK_IGNORED] = 0};
    return sizes[type];
}

/* The position of `value` in "a|b|c", or -1. */
static int choose(const char *choices, const char *value)
{
    for (int position = 0;; position++) {
        const size_t length = strcspn(choices, "|");
        if (strlen(value) == length && strncasecmp(choices, value, length) == 0)
            return position;
        if (choices[length] == '\0')
            return -1;
        choices += length + 1;
    }
}

bool sbk_option_is_switch(const sbk_option *option)
{
    return option->type == SBK_BOOL || option->type == SBK_TRISTATE ||
           (option->type == SBK_CHOICE && choose(option->value, "true") >= 0);
}

static bool parse(const sbk_option *option, const char *value, any_field *field)
{
    switch (option->type) {
    case SBK_BOOL:
        field->boolean = strcasecmp(value, "true") == 0;
        return choose("false|true", value) >= 0;
    case SBK_TRISTATE:
        field->tristate = (sbk_tristate)SBK_MAX(choose("auto|false|true", value), 0);
        return choose("auto|false|true", value) >= 0;
    case SBK_COUNT:
        return sbk_parse_count(value, &field->count);
    case SBK_SIZE:
        return sbk_parse_size(value, &field->count);
    case SBK_NUMBER:
        return sbk_parse_number(value, &field->number);
    case SBK_SECONDS:
        return sbk_parse_duration(value, SBK_SECOND, &field->count);
    case SBK_CHOICE:
        field->choice = choose(option->value, *value ? value : "none"); /* as Java SBK spells it */
        return field->choice >= 0;
    default:
        field->text = value;
        return *value || option->flags & SBK_OPT_EMPTY_IS_NONE ||
               !(option->flags & (SBK_OPT_INPUT | SBK_OPT_TARGET | SBK_OPT_OUTPUT));
    }
}

static const char *expectation(const sbk_option *option)
{
    static const char *const expected[] = {[SBK_BOOL] = "true or false",
                                           [SBK_TRISTATE] = "true, false or auto",
                                           [SBK_COUNT] = "a whole number, 0 or more",
                                           [SBK_SIZE] = "a size such as 4096, 4k or 16MiB",
                                           [SBK_NUMBER] = "a number",
                                           [SBK_SECONDS] = "seconds, such as 10 or 0.5",
                                           [SBK_TEXT] = "a file name",
                                           [SBK_TEXTS] = "a file name",
                                           [SBK_IGNORED] = "a file name"};
    return option->type == SBK_CHOICE ? option->value : expected[option->type];
}

static int check_range(const sbk_option *option, const char *value, const any_field *field,
                       sbk_error *error)
{
    double number;
    if (option->type == SBK_NUMBER)
        number = field->number;
    else if (option->type == SBK_SECONDS)
        number = sbk_seconds(field->count);
    else if (option->type == SBK_COUNT || option->type == SBK_SIZE)
        number = (double)field->count;
    else
        return 0;
    if (number < option->min)
        return sbk_fail(error, "-%s must be at least %.15g, not %s", option->name, option->min,
                        value);
    /* Timeouts reach libraries in milliseconds, where 0 means that there is none. */
    if (option->type == SBK_SECONDS && field->count > 0 && field->count < SBK_MILLISECOND)
        return sbk_fail(error, "-%s must be 0 or at least 0.001, not %s", option->name, value);
    if (option->max != 0 && number > option->max)
        return sbk_fail(error, "-%s must be at most %.15g, not %s", option->name, option->max,
                        value);
    return 0;
}

static int read_value(const sbk_option *option, const char *value, any_field *field,
                      sbk_error *error)
{
    if (parse(option, value, field))
        return check_range(option, value, field, error);
    char *shown = sbk_option_redact(option, value);
    sbk_fail(error, "-%s takes %s, not '%s'", option->name, expectation(option), shown);
    free(shown);
    return -1;
}

int sbk_options_check(const sbk_option *table, const sbk_pairs *options, sbk_error *error)
{
    for (size_t i = 0; i < options->count; i++) {
        const sbk_option *option = sbk_option_find(table, options->items[i].name);
        any_field unused;
        if (option && read_value(option, options->items[i].value, &unused, error) != 0)
            return -1;
    }
    for (const sbk_option *option = table; option && option->name; option++)
        if (option->flags & SBK_OPT_REQUIRED && !sbk_pairs_get(options, option->name))
            return sbk_fail(error, "-%s %s is required", option->name, option->value);
    return 0;
}

static sbk_texts collect(const sbk_option *option, const sbk_pairs *options)
{
    sbk_texts texts = {0};
    if (!sbk_pairs_get(options, option->name) && !option->fallback)
        return texts;
    texts.items = sbk_alloc(options->count + 1, sizeof *texts.items);
    for (size_t i = 0; i < options->count; i++)
        if (strcmp(options->items[i].name, option->name) == 0)
            texts.items[texts.count++] = options->items[i].value;
    if (texts.count == 0)
        texts.items[texts.count++] = option->fallback;
    return texts;
}

int sbk_options_apply(const sbk_option *table, const sbk_pairs *options, void *into,
                      sbk_error *error)
{
    if (sbk_options_check(table, options, error) != 0)
        return -1;
    for (const sbk_option *option = table; option && option->name; option++) {
        if (option->type == SBK_IGNORED)
            continue;
        char *place = (char *)into + option->offset;
        if (option->type == SBK_TEXTS) {
            const sbk_texts texts = collect(option, options);
            memcpy(place, &texts, sizeof texts);
            continue;
        }
        const char *given = sbk_pairs_get(options, option->name);
        const char *value = given ? given : option->fallback;
        any_field field = {.count = 0};
        if (value && !parse(option, value, &field))
            return sbk_fail(error, "the default of -%s is not %s", option->name,
                            expectation(option));
        memcpy(place, &field, field_size(option->type));
    }
    return 0;
}

void sbk_options_release(const sbk_option *table, void *filled)
{
    for (const sbk_option *option = table; option && option->name; option++) {
        if (option->type == SBK_TEXTS) {
            sbk_texts *texts = (void *)((char *)filled + option->offset);
            free((void *)texts->items);
            *texts = (sbk_texts){0};
        }
    }
}

bool sbk_options_true(const sbk_pairs *options, const char *name)
{
    const char *value = sbk_pairs_get(options, name);
    return value && strcasecmp(value, "true") == 0;
}
