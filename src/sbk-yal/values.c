#include "values.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0)
            return true;
    return false;
}

static bool is_null(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           is_one_of(node_text(node), (const char *const[]){"~", "null", NULL});
}

/* `*at` points past the "${", and is moved past the brace that closes it. */
static int append_variable(sbk_buffer *into, const char **at, sbk_error *error)
{
    const char *end = *at;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (end == *at || *end != '}')
        return sbk_fail(error, "${ must begin a variable, as in ${NAME}; $${ stands for ${ itself");
    char *name = sbk_strndup(*at, (size_t)(end - *at));
    const char *value = getenv(name);
    if (value)
        sbk_buffer_append_text(into, value);
    else
        sbk_fail(error, "the environment variable %s is not set", name);
    free(name);
    *at = end + 1;
    return value ? 0 : -1;
}

/* As in Java SBK, the lines of a value are joined with spaces. */
static int append_scalar(sbk_buffer *into, const yaml_node_t *node, sbk_error *error)
{
    if (node->type != YAML_SCALAR_NODE)
        return sbk_fail(error, "a list or map cannot hold another");
    if (node_is_blank(node))
        return sbk_fail(error, "a value is missing");
    for (const char *at = node_text(node); at[strspn(at, "\n")] != '\0';) {
        if (strncmp(at, "$${", 3) == 0) {
            sbk_buffer_append_text(into, "${");
            at += 3;
        } else if (strncmp(at, "${", 2) == 0) {
            at += 2;
            if (append_variable(into, &at, error) != 0)
                return -1;
        } else {
            sbk_buffer_append(into, *at == '\n' ? " " : at, 1);
            at++;
        }
    }
    return 0;
}

static void drop_digit_separators(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++)
        if (*at != '_' || out == text || !isdigit((unsigned char)out[-1]))
            *out++ = *at;
    *out = '\0';
}

/* YAML's ways to write booleans and numbers. The text may be changed. */
static const char *respell(const sbk_option *option, char *text)
{
    const bool is_yes = is_one_of(text, (const char *const[]){"true", "yes", "y", "on", NULL});
    const bool is_no = is_one_of(text, (const char *const[]){"false", "no", "n", "off", NULL});
    const sbk_option_type type = option->type;
    if (sbk_option_is_switch(option))
        return is_yes ? "true" : is_no ? "false" : text;
    if (type == SBK_COUNT || type == SBK_SIZE || type == SBK_NUMBER || type == SBK_SECONDS)
        drop_digit_separators(text);
    /* Tools that rewrite YAML turn the "no" of these two into false. */
    if (is_no && is_one_of(option->name, (const char *const[]){"csvfile", "context", NULL}))
        return "no";
    return text;
}

/* Empties `text`. */
static int add_pair(const sbk_option *option, sbk_buffer *text, sbk_pairs *into, sbk_error *error)
{
    sbk_pairs_add(into, option->name, respell(option, sbk_buffer_text(text)));
    text->size = 0;
    const sbk_pairs added = {&into->items[into->count - 1], 1, 1};
    return sbk_options_check((const sbk_option[]){*option, {0}}, &added, error);
}

static int add_list(const document *file, const sbk_option *option, const yaml_node_t *list,
                    sbk_buffer *text, sbk_pairs *into, sbk_error *error)
{
    const int *first = list->data.sequence.items.start, *end = list->data.sequence.items.top;
    for (const int *item = first; item < end; item++) {
        if (append_scalar(text, document_node(file, *item), error) != 0)
            return -1;
        if (item + 1 < end && option->type != SBK_TEXTS)
            sbk_buffer_append_text(text, ",");
        else if (add_pair(option, text, into, error) != 0)
            return -1;
    }
    return 0;
}

/* {read: 70, write: 30} is read=70,write=30. */
static int add_map(const document *file, const sbk_option *option, const yaml_node_t *map,
                   sbk_buffer *text, sbk_pairs *into, sbk_error *error)
{
    entries items = {0};
    int result = document_entries(file, map, &items, error);
    for (size_t i = 0; i < items.count && result == 0; i++) {
        sbk_buffer_printf(text, "%s%s=", i > 0 ? "," : "", node_text(items.items[i].key));
        result = append_scalar(text, items.items[i].value, error);
    }
    free(items.items);
    return result == 0 && items.count > 0 ? add_pair(option, text, into, error) : result;
}

/* No run can do without a class, and one of them is called null. */
bool values_withdraws(const sbk_option *option, const yaml_node_t *value)
{
    return is_null(value) && strcmp(option->name, "class") != 0;
}

int values_add(const document *file, const sbk_option *option, const yaml_node_t *value,
               sbk_pairs *into, sbk_error *error)
{
    if (values_withdraws(option, value))
        return 0;
    if (node_is_blank(value))
        return sbk_fail(error, "%s has no value; quote one that begins with #", option->name);
    const bool takes_many =
        option->type == SBK_TEXTS || option->flags & (SBK_OPT_LIST | SBK_OPT_SETTINGS);
    if (value->type != YAML_SCALAR_NODE && !takes_many)
        return sbk_fail(error, "%s takes one value, not a list or map", option->name);
    sbk_buffer text = {0};
    int result;
    if (value->type == YAML_SEQUENCE_NODE)
        result = add_list(file, option, value, &text, into, error);
    else if (value->type == YAML_MAPPING_NODE)
        result = add_map(file, option, value, &text, into, error);
    else
        result =
            append_scalar(&text, value, error) == 0 ? add_pair(option, &text, into, error) : -1;
    sbk_buffer_free(&text);
    return result;
}
