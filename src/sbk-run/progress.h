/* A line on the terminal that says how far a long step has come. Elsewhere it shows nothing. */
#ifndef SBK_PROGRESS_H
#define SBK_PROGRESS_H

#include <stdint.h>

/* From any thread. `total` may be 0. */
void sbk_progress_set(const char *step, uint64_t done, uint64_t total);
/* From the main thread, as often as it likes. */
void sbk_progress_show(void);
void sbk_progress_end(void);

#endif
