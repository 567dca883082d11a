/*
 * The sections of a command: the shared options, which go by the empty name here, and then each
 * -job with its own.
 */
#ifndef SBK_SWEEP_SECTIONS_H
#define SBK_SWEEP_SECTIONS_H

#include "base/pairs.h"

typedef struct section {
    size_t first, end;
} section;

/* The job must be there. */
section section_of(const sbk_pairs *options, const char *job);
/* As sbk_pairs_get and sbk_pairs_set, within one section. */
const char *section_get(const sbk_pairs *options, const char *job, const char *name);
void section_set(sbk_pairs *options, const char *job, const char *name, const char *value);

/* Where the section ends among words as a main function gets them, or -1 if there is none. */
int section_end_in_words(int argc, char *const *argv, const char *job);

#endif
