/* What a data set records about itself, and its form as text. sbk-run(1) gives the format. */
#ifndef SBK_DESCRIPTION_H
#define SBK_DESCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

#include <sbk/error.h>

#include "base/pairs.h"

/* A zeroed one says nothing. */
typedef struct sbk_description {
    uint64_t items;    /* items 0 to items - 1 were all written; 0 if that is not known */
    bool gaps;         /* any item may be absent, so only a listing tells which exist */
    sbk_pairs options; /* that decide the sizes, contents and names of the items */
} sbk_description;

/* Whether a value that starts with these bytes is a description. */
bool sbk_description_is_one(const void *data, size_t size);
/* Lines that it does not know are passed over. The options need freeing either way. */
int sbk_description_parse(sbk_description *description, const char *text, sbk_error *error);
/* The caller frees it. */
char *sbk_description_text(const sbk_description *description);

#endif
