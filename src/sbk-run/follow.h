/*
 * Lets the readers of a mixed run read each key or offset once it has been written. A reader makes
 * the writer's choices again from a copy of its picker, so only a count passes between them.
 */
#ifndef SBK_FOLLOW_H
#define SBK_FOLLOW_H

#include "worker.h"

typedef enum sbk_choice {
    SBK_CHOSEN,
    SBK_NOT_YET,
    SBK_NONE_LEFT
} sbk_choice;

void sbk_follow_assign(sbk_run *run);

/* Writer: makes known all writes before the first that is still in flight. */
void sbk_follow_publish(sbk_worker *writer);
/* Writer: after its state has become SBK_WORKER_FINISHED. */
void sbk_follow_finish(sbk_worker *writer);

/* Reader: places a request on the next write that it has not read. */
sbk_choice sbk_follow_next(sbk_worker *reader, sbk_request *request);
/* Reader: waits until there may be one. */
void sbk_follow_wait(sbk_worker *reader);

#endif
