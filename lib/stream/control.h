/* The child's end of the control channel. */
#ifndef SBK_CONTROL_H
#define SBK_CONTROL_H

#include "stream/messages.h"

/* In an Options frame, not an option but the command that the report is to show. */
#define SBK_CONTROL_COMMAND ":command"

typedef struct sbk_control {
    int fd;
    sbk_deframer deframer;
} sbk_control;

typedef enum sbk_control_event {
    SBK_CONTROL_BROKEN = -1, /* see the error */
    SBK_CONTROL_CLOSED,      /* end of file, which means stop */
    SBK_CONTROL_MESSAGE,     /* valid until the next call; release it with sbk_message_free */
    SBK_CONTROL_QUIET
} sbk_control_event;

/*
 * Waits up to `timeout_ms` (as for poll) for more bytes, unless a message is already at hand. An
 * event loop calls it with 0 until the answer is SBK_CONTROL_QUIET.
 */
sbk_control_event sbk_control_next(sbk_control *control, int timeout_ms, sbk_message *message,
                                   sbk_error *error);
/* Lays the options of a frame over `options`, replacing by name. */
void sbk_control_take_options(sbk_pairs *options, const sbk_options_frame *frame);
void sbk_control_free(sbk_control *control);

#endif
