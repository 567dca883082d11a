/*
 * The keys of a data set: "sbk:" or "sbk.DATASET:", then the index in at least 12 digits, so that
 * sequential access is in key order. No data set's keys sort among another's.
 */
#ifndef SBK_COMMON_KEY_H
#define SBK_COMMON_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SBK_KEY_MAX_DATASET 160
#define SBK_KEY_MAX 191 /* MySQL's shortest limit on an indexed text */

typedef struct sbk_key {
    char text[SBK_KEY_MAX + 1]; /* ends with a NUL */
    size_t size, prefix_size;
} sbk_key;

/* The key of index 0. `dataset` is NULL or within SBK_KEY_MAX_DATASET. */
sbk_key sbk_key_first(const char *dataset);
/* The text that sorts just after every key of the same data set, in any collation. */
sbk_key sbk_key_end(const sbk_key *key);
/* Where a store of plain keys keeps the description of a named data set: "sbk-dataset:NAME". */
sbk_key sbk_key_of_description(const char *dataset);
void sbk_key_set(sbk_key *key, uint64_t index);
/* Whether `text` is a key of the same data set. */
bool sbk_key_matches(const sbk_key *key, const char *text, size_t size);
/* Whether `text` is exactly what sbk_key_set makes of some index, which it then gives. */
bool sbk_key_index(const sbk_key *key, const char *text, size_t size, uint64_t *index);
bool sbk_key_of_any_dataset(const char *text);

#endif
