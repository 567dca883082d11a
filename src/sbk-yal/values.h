/* YAML values as option values. */
#ifndef SBK_YAL_VALUES_H
#define SBK_YAL_VALUES_H

#include "document.h"
#include "options/options.h"

/*
 * Appends the checked pairs that a value stands for: none for null, several for a list given to an
 * option that may be repeated, and otherwise one.
 */
int values_add(const document *file, const sbk_option *option, const yaml_node_t *value,
               sbk_pairs *into, sbk_error *error);
/* Whether the value is a null, which leaves the option out. */
bool values_withdraws(const sbk_option *option, const yaml_node_t *value);

#endif
