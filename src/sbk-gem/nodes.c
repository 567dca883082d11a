#include "nodes.h"

#include <ctype.h>
#include <stdbool.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/ranges.h"
#include "base/text.h"
#include "base/units.h"
#include "files.h"
#include "net/address.h"

#define SEPARATORS ", \t\r\n"
#define MAX_ENTRY 1024
#define MAX_LIST_FILE (4 * SBK_MIB)

typedef struct parser {
    gem_nodes *nodes;
    const char *user;
    uint16_t port;
    sbk_error *error;
} parser;

/* Names reach the command line of -rsh, so none may look like an option or hold shell syntax. */
static bool is_name(const char *text, const char *punctuation)
{
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(punctuation, *at))
            return false;
    return *text && *text != '-';
}

static int add_node(void *context, const char *entry, sbk_error *error)
{
    const parser *list = context;
    char copy[MAX_ENTRY + 1];
    sbk_text_copy(copy, sizeof copy, entry);
    const char *user = list->user;
    char *host = strrchr(copy, '@');
    if (host) {
        *host++ = '\0';
        user = copy;
    } else {
        host = copy;
    }
    if (user && !is_name(user, "._-@\\$"))
        return sbk_fail(error, "the user name for '%s' is not valid", host);

    uint64_t port = list->port;
    const char *port_text = sbk_address_cut_port(&host);
    if (port_text && (!sbk_parse_count(port_text, &port) || port < 1 || port > UINT16_MAX))
        return sbk_fail(error, "the port of '%s' is not a number from 1 to 65535", entry);
    if (!is_name(host, sbk_address_is_ipv6(host) ? ":.%_-" : "._-/"))
        return sbk_fail(error, "'%s' is not a host name or address", entry);

    gem_nodes *nodes = list->nodes;
    if (nodes->count == GEM_MAX_NODES)
        return sbk_fail(error, "there are more than %d nodes", GEM_MAX_NODES);
    nodes->items = sbk_grow(nodes->items, &nodes->capacity, nodes->count + 1, sizeof *nodes->items);
    nodes->items[nodes->count++] = (gem_address){.user = user ? sbk_strdup(user) : NULL,
                                                 .host = sbk_strdup(host),
                                                 .port = (uint16_t)port,
                                                 .name = sbk_strdup(entry)};
    return 0;
}

static bool begins_address(const char *entry, const char *open)
{
    return open == strchr(entry, '[') && sbk_address_is_ipv6(open + 1);
}

/* As sbk_text_next_item, except that nothing separates inside brackets, nor spaces in @FILE. */
static char *next_entry(char **rest)
{
    char *entry = *rest + strspn(*rest, SEPARATORS), *end = entry;
    const char *separators = *entry == '@' ? ",\r\n" : SEPARATORS;
    for (bool inside = false; *end && (inside || !strchr(separators, *end)); end++)
        inside = *end == '[' || (inside && *end != ']');
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return *entry ? sbk_text_trim(entry) : NULL;
}

static int add_entry(parser *list, const char *entry)
{
    if (strlen(entry) > MAX_ENTRY)
        return sbk_fail(list->error, "'%.40s...' is longer than %d bytes", entry, MAX_ENTRY);
    return sbk_ranges_expand(entry, &(sbk_range_reader){begins_address, add_node, list},
                             list->error);
}

static int add_lines(parser *list, const char *path, char *text)
{
    for (unsigned number = 1; *text; number++) {
        char *line = text;
        text += strcspn(text, "\r\n");
        text += strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0';
        line[strcspn(line, "#\r\n")] = '\0';
        for (char *entry; (entry = next_entry(&line));)
            if (add_entry(list, entry) < 0)
                return sbk_fail(list->error, "%s, line %u: %s", path, number, list->error->text);
    }
    return 0;
}

static int add_file(parser *list, const char *path)
{
    sbk_buffer contents = {0};
    int result = gem_read_file(path, MAX_LIST_FILE, &contents, list->error);
    char *text = sbk_buffer_text(&contents);
    if (result == 0 && strlen(text) != contents.size)
        result = sbk_fail(list->error, "%s is not plain text; save it as UTF-8", path);
    if (result == 0)
        result = add_lines(list, path, text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));
    sbk_buffer_free(&contents);
    return result;
}

static int compare_logins(const gem_address *a, const gem_address *b)
{
    int order = strcasecmp(a->host, b->host);
    if (order == 0)
        order = a->port - b->port;
    return order ? order : strcmp(a->user ? a->user : "", b->user ? b->user : "");
}

static int compare_for_sorting(const void *left, const void *right)
{
    const gem_address *a = *(gem_address *const *)left, *b = *(gem_address *const *)right;
    const int order = compare_logins(a, b);
    return order ? order : (a > b) - (a < b);
}

/* The nodes from `added` on are those of a new job, and have yet to be told apart. */
static void mark_repeats(gem_nodes *nodes, size_t added)
{
    gem_address **sorted = sbk_alloc(nodes->count, sizeof(gem_address *));
    for (size_t i = 0; i < nodes->count; i++)
        sorted[i] = &nodes->items[i];
    qsort(sorted, nodes->count, sizeof(gem_address *), compare_for_sorting);
    for (size_t i = 0, first = 0, first_in_job = 0; i < nodes->count; i++) {
        if (compare_logins(sorted[first], sorted[i]) != 0)
            first = first_in_job = i;
        if (sorted[first_in_job]->job != sorted[i]->job)
            first_in_job = i;
        sorted[i]->first = (size_t)(sorted[first] - nodes->items);
        if (i > first_in_job && sorted[i] >= nodes->items + added) {
            free(sorted[i]->name);
            sorted[i]->name =
                sbk_format("%s#%zu", sorted[first_in_job]->name, i - first_in_job + 1);
        }
    }
    free(sorted);
}

int gem_nodes_add(gem_nodes *nodes, size_t job, const char *list, const char *user, uint16_t port,
                  sbk_error *error)
{
    const size_t added = nodes->count;
    parser reading = {nodes, user, port, error};
    char *copy = sbk_strdup(list), *rest = copy;
    int result = 0;
    for (char *entry; result == 0 && (entry = next_entry(&rest));)
        result = *entry == '@' ? add_file(&reading, entry + 1) : add_entry(&reading, entry);
    free(copy);
    if (result < 0)
        return sbk_fail(error, "-nodes: %s", error->text);
    if (nodes->count == added)
        return sbk_fail(error, "-nodes names no host");
    for (size_t i = added; i < nodes->count; i++) {
        nodes->items[i].job = job;
        nodes->items[i].place = i - added;
    }
    mark_repeats(nodes, added);
    return 0;
}

void gem_nodes_free(gem_nodes *nodes)
{
    for (size_t i = 0; i < nodes->count; i++) {
        free(nodes->items[i].user);
        free(nodes->items[i].host);
        free(nodes->items[i].name);
    }
    free(nodes->items);
    *nodes = (gem_nodes){0};
}
