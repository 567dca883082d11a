/* Turns signals into events that a launcher can wait for. */
#ifndef SBK_SIGNALS_H
#define SBK_SIGNALS_H

#include <sbk/error.h>

/* Returns a descriptor that is readable after a child has ended or the user has interrupted. */
int sbk_signals_watch(sbk_error *error);
/* Empties that descriptor, and returns how often the user has interrupted so far. */
int sbk_signals_interruptions(void);

#endif
