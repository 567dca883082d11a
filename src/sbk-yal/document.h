/* A YAML file, loaded within limits. */
#ifndef SBK_YAL_DOCUMENT_H
#define SBK_YAL_DOCUMENT_H

#include <stdbool.h>
#include <yaml.h>

#include <sbk/error.h>

typedef struct document {
    const char *path;
    yaml_document_t yaml;
} document;

typedef struct entry {
    const yaml_node_t *key, *value;
    const yaml_node_t *mapping; /* in which it is written */
} entry;

typedef struct entries {
    entry *items; /* the caller frees it */
    size_t count, capacity;
} entries;

/* "-" is stdin. Afterwards all keys are scalars, and no mapping repeats one. */
int document_load(document *file, const char *path, sbk_error *error);
void document_free(document *file);

/* NULL if the file is empty. */
const yaml_node_t *document_root(const document *file);
const yaml_node_t *document_node(const document *file, int index);
/* Appends the entries of a mapping, then those that its "<<" key merges in. */
int document_entries(const document *file, const yaml_node_t *mapping, entries *into,
                     sbk_error *error);
/* Puts the file and the node's line before the error's text. Returns -1. */
int document_locate(const document *file, const yaml_node_t *node, sbk_error *error);

static inline const char *node_text(const yaml_node_t *scalar)
{
    return (const char *)scalar->data.scalar.value;
}

/* Whether nothing at all stands there, as after "name:". */
bool node_is_blank(const yaml_node_t *node);

#endif
