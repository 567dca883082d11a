/*
 * Makes a stream out of operations that come in any order. They are held in blocks, each of one
 * worker and one second, and sent in the order of their seconds so that windows come out right.
 */
#ifndef SBK_DUMP_SPOOL_H
#define SBK_DUMP_SPOOL_H

#include "stream/block.h"

typedef struct operation {
    sbk_record record; /* its series is set by the spool */
    uint64_t worker;
    const char *node, *job;
    sbk_series_frame series; /* its id is not used */
} operation;

typedef struct spool spool;

/* Of one run. A live one sends ticks a second behind its latest operation. */
spool *spool_new(const char *class_name, bool live);
int spool_add(spool *self, const operation *given, sbk_error *error);
/* Writes what it holds to stdout. */
int spool_flush(spool *self, sbk_error *error);
/* Flushes and ends the run; `failure` says why it is incomplete, or is NULL. */
int spool_end(spool *self, const char *failure, sbk_error *error);
void spool_free(spool *self);

#endif
