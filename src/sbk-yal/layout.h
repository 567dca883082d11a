/* Where a file keeps its options: those that all runs share, and each run's own. */
#ifndef SBK_YAL_LAYOUT_H
#define SBK_YAL_LAYOUT_H

#include "document.h"

typedef struct layout {
    bool for_gem;
    entries shared;
    entries *runs; /* a file without runs: has one, which is empty */
    size_t run_count;
} layout;

/* A file that has both sbkArgs and sbkGemArgs is read for the one that `for_gem` names. */
int layout_read(layout *found, const document *file, bool for_gem, sbk_error *error);
void layout_free(layout *found);

#endif
