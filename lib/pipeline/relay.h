/*
 * A thread that passes the stream to the report and to -save. It holds the stream back until a run
 * has begun, so that a command which fails sooner leaves earlier results as they were.
 */
#ifndef SBK_RELAY_H
#define SBK_RELAY_H

#include <pthread.h>
#include <stdatomic.h>

#include "pipeline/save.h"

/* Set the first four fields and zero the rest. */
typedef struct sbk_relay {
    int input, output; /* pipes, which the thread closes; `output` may be -1 */
    sbk_saver *saver;  /* or NULL */
    int control;       /* where it orders a stop if saving fails */
    atomic_bool saving_failed;
    bool started;
    pthread_t thread;
} sbk_relay;

/* If the file or the output fails, the other is served to the end. */
int sbk_relay_start(sbk_relay *relay, sbk_error *error);
/* Waits for the end of the input. */
void sbk_relay_join(sbk_relay *relay);

#endif
