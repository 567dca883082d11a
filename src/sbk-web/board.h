/* The runs that the console holds, each with a bounded history. Any thread may call these. */
#ifndef SBK_WEB_BOARD_H
#define SBK_WEB_BOARD_H

#include <jansson.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/clock.h"

/* A run that is silent for this long is abandoned, until it is heard again. */
#define BOARD_SILENCE_NS (10 * SBK_SECOND)

typedef struct board_run board_run;

/* A zeroed one, with its lock initialised, is empty. */
typedef struct board {
    pthread_mutex_t lock;
    board_run *newest;
} board;

/* Takes a "run" record. Returns NULL if it has no id. The run lasts until it is released. */
board_run *board_open(board *runs, const json_t *head);
/* Takes any later record, or NULL for a mere sign of life. */
void board_add(board *runs, board_run *run, const json_t *record);
/* Its publisher has gone. The run stays listed until newer ones push it out. */
void board_release(board *runs, board_run *run);

/* Appends a JSON array of the runs, the newest first. */
void board_list(board *runs, sbk_buffer *out);
/*
 * Appends a line with the `next` value to ask from, then the records that are held from number
 * `from` on. Returns false if there is no such run.
 */
bool board_read(board *runs, const char *id, uint64_t from, sbk_buffer *out);

void board_free(board *runs);

#endif
