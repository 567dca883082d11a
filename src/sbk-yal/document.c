#include "document.h"

#include <errno.h>

#include "base/memory.h"

enum {
    MOST_BYTES = 1 << 20,
    MOST_LEVELS = 32,
    MOST_NODES = 10000
};

typedef struct tally {
    size_t nodes, bytes;
} tally;

static int fail_at(const document *file, yaml_mark_t mark, const char *text, sbk_error *error)
{
    return sbk_fail(error, "%s, line %zu: %s", file->path, mark.line + 1, text);
}

int document_locate(const document *file, const yaml_node_t *node, sbk_error *error)
{
    return fail_at(file, node->start_mark, error->text, error);
}

static const char *invisible_cause(const yaml_parser_t *parser)
{
    if (parser->buffer.pointer && *parser->buffer.pointer == '\t')
        return "; YAML is indented with spaces, not tabs";
    if (strstr((const char *)parser->input.string.start, "\xC2\xA0"))
        return "; the file has no-break spaces, which YAML does not take for spaces";
    return "";
}

static int fail_parsing(const document *file, const yaml_parser_t *parser, sbk_error *error)
{
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR)
        return sbk_fail(error, "%s, byte %zu: %s; save the file as UTF-8", file->path,
                        parser->problem_offset + 1, problem);
    sbk_fail(error, "%s%s%s%s", problem, parser->context ? " " : "",
             parser->context ? parser->context : "", invisible_cause(parser));
    return fail_at(file, parser->problem_mark, error->text, error);
}

static int check_limits(const document *file, yaml_mark_t mark, const tally *seen, int levels,
                        sbk_error *error)
{
    const char *excess = levels > MOST_LEVELS       ? "nested more than 32 levels deep"
                         : seen->nodes > MOST_NODES ? "more than 10,000 nodes, counting aliases"
                         : seen->bytes > MOST_BYTES ? "more than 1 MiB of text, counting aliases"
                                                    : NULL;
    return excess ? fail_at(file, mark, excess, error) : 0;
}

/* Goes through the events first, because building a huge or deep document takes quadratic time. */
static int check_events(const document *file, yaml_parser_t *parser, sbk_error *error)
{
    tally seen = {0};
    int levels = 0, documents = 0;
    for (;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return fail_parsing(file, parser, error);
        const yaml_event_type_t type = event.type;
        const yaml_mark_t mark = event.start_mark;
        const bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        const bool has_text = type == YAML_SCALAR_EVENT && event.data.scalar.length > 0;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            return 0;
        documents += type == YAML_DOCUMENT_START_EVENT;
        if (documents > 1 && (opens || has_text))
            return fail_at(file, mark, "a second document; list several runs under runs:", error);
        levels += opens - (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
        seen.nodes += opens || type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT;
        if (check_limits(file, mark, &seen, levels, error) != 0)
            return -1;
    }
}

static int check_key(const document *file, const yaml_node_t *mapping, const yaml_node_pair_t *pair,
                     sbk_error *error)
{
    const yaml_node_t *key = document_node(file, pair->key);
    if (key->type != YAML_SCALAR_NODE)
        return fail_at(file, key->start_mark, "a key must be a plain name", error);
    for (const yaml_node_pair_t *earlier = mapping->data.mapping.pairs.start; earlier < pair;
         earlier++) {
        const yaml_node_t *other = document_node(file, earlier->key);
        if (strcmp(node_text(other), node_text(key)) == 0) {
            sbk_fail(error, "the key %.64s is repeated from line %zu", node_text(key),
                     other->start_mark.line + 1);
            return document_locate(file, key, error);
        }
    }
    return 0;
}

/* Follows aliases. The limit on levels bounds the recursion, and ends any cycle. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int check_node(const document *file, const yaml_node_t *node, tally *seen, int levels,
                      sbk_error *error)
{
    const bool is_scalar = node->type == YAML_SCALAR_NODE;
    seen->nodes++;
    seen->bytes += is_scalar ? node->data.scalar.length : 0;
    if (check_limits(file, node->start_mark, seen, levels + !is_scalar, error) != 0)
        return -1;
    if (is_scalar && strlen(node_text(node)) != node->data.scalar.length)
        return fail_at(file, node->start_mark, "a NUL character cannot be part of an option",
                       error);
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const int *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            if (check_node(file, document_node(file, *item), seen, levels + 1, error) != 0)
                return -1;
    } else if (node->type == YAML_MAPPING_NODE) {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++)
            if (check_key(file, node, pair, error) != 0 ||
                check_node(file, document_node(file, pair->key), seen, levels + 1, error) != 0 ||
                check_node(file, document_node(file, pair->value), seen, levels + 1, error) != 0)
                return -1;
    }
    return 0;
}

static int build(document *file, yaml_parser_t *parser, sbk_error *error)
{
    if (!yaml_parser_load(parser, &file->yaml))
        return fail_parsing(file, parser, error);
    const yaml_node_t *root = document_root(file);
    return root ? check_node(file, root, &(tally){0}, 0, error) : 0;
}

static int parse(document *file, const unsigned char *text, size_t size, sbk_error *error)
{
    int result = 0;
    for (int pass = 0; pass < 2 && result == 0; pass++) {
        yaml_parser_t parser;
        if (!yaml_parser_initialize(&parser))
            return sbk_fail_errno(error, ENOMEM, "%s", file->path);
        yaml_parser_set_input_string(&parser, text, size);
        result = pass == 0 ? check_events(file, &parser, error) : build(file, &parser, error);
        yaml_parser_delete(&parser);
    }
    return result;
}

int document_load(document *file, const char *path, sbk_error *error)
{
    *file = (document){.path = path};
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!stream)
        return sbk_fail_errno(error, errno, "%s", path);
    unsigned char *text = sbk_alloc(MOST_BYTES + 1, 1);
    const size_t size = fread(text, 1, MOST_BYTES + 1, stream);
    const int result = ferror(stream)      ? sbk_fail_errno(error, errno, "%s", path)
                       : size > MOST_BYTES ? sbk_fail(error, "%s is larger than 1 MiB", path)
                                           : parse(file, text, size, error);
    free(text);
    if (stream != stdin)
        fclose(stream);
    return result;
}

void document_free(document *file)
{
    yaml_document_delete(&file->yaml);
}

const yaml_node_t *document_root(const document *file)
{
    return file->yaml.nodes.top > file->yaml.nodes.start ? file->yaml.nodes.start : NULL;
}

const yaml_node_t *document_node(const document *file, int index)
{
    return file->yaml.nodes.start + index - 1;
}

bool node_is_blank(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0 &&
           node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static void add_unless_present(entries *into, entry added)
{
    for (size_t i = 0; i < into->count; i++)
        if (strcmp(node_text(into->items[i].key), node_text(added.key)) == 0)
            return;
    into->items = sbk_grow(into->items, &into->capacity, into->count + 1, sizeof added);
    into->items[into->count++] = added;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the limit on levels */
int document_entries(const document *file, const yaml_node_t *mapping, entries *into,
                     sbk_error *error)
{
    if (node_is_blank(mapping))
        return 0;
    if (mapping->type != YAML_MAPPING_NODE)
        return fail_at(file, mapping->start_mark,
                       "expected lines of the form 'name: value', with a space after the colon",
                       error);
    const yaml_node_t *merged = NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const entry found = {document_node(file, pair->key), document_node(file, pair->value),
                             mapping};
        if (strcmp(node_text(found.key), "<<") == 0)
            merged = found.value;
        else
            add_unless_present(into, found);
    }
    if (!merged || merged->type != YAML_SEQUENCE_NODE)
        return merged ? document_entries(file, merged, into, error) : 0;
    for (const int *item = merged->data.sequence.items.start;
         item < merged->data.sequence.items.top; item++)
        if (document_entries(file, document_node(file, *item), into, error) != 0)
            return -1;
    return 0;
}
