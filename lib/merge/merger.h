/*
 * Many record streams in, one out. It does no I/O and reads no clock: an event loop feeds it bytes
 * and the monotonic time, and writes out what it makes.
 *
 *     until sbk_merger_done:
 *         feed each input that sbk_input_wants more; close those that reach their end
 *         sbk_conductor_advance, sbk_merger_advance
 *         write, without blocking, sbk_merger_output and each sbk_input_orders
 *         wait for I/O, at most until the earlier of the times that the two calls returned
 */
#ifndef SBK_MERGER_H
#define SBK_MERGER_H

#include "stream/messages.h"

#define SBK_NEVER UINT64_MAX

typedef struct sbk_merger sbk_merger;
typedef struct sbk_input sbk_input;

typedef struct sbk_merger_config {
    bool reduce;       /* turn Operations into Summaries */
    bool pass_answers; /* copy Ready and Pong from inputs that have no conductor */
    bool inner;        /* the output goes to a listener, which takes one stream and judges clocks */
    bool one_node;     /* the inputs are the jobs of one client, and count as no connections */
    bool notice_failures;   /* `notice` also hears of failed starts and remote failures */
    uint64_t lag_ns;        /* how long windows wait for a slow or silent input */
    const char *class_name; /* turn away streams of other drivers; NULL takes all */
    const char *action;     /* likewise, by Java SBK's name for the workload, such as "Writing" */
    const char *steady;     /* unless NULL, this and the next replace those of each Run */
    uint64_t steady_ns;
    /* Told at once of an input that is lost, turned away or left behind. May be NULL. */
    void (*notice)(const char *text);
} sbk_merger_config;

typedef enum sbk_input_kind {
    SBK_INPUT_FILE,  /* can always be read, so it is always waited for */
    SBK_INPUT_PIPE,  /* ends when it is closed, since another stream may follow an End */
    SBK_INPUT_LINK,  /* a remote client: one stream, which starts with the others */
    SBK_INPUT_JOINER /* the same, but its time counts from when it joins */
} sbk_input_kind;

sbk_merger *sbk_merger_new(const sbk_merger_config *config);
/* Frees the inputs too. Free conductors first. */
void sbk_merger_free(sbk_merger *merger);

/* `name` is copied, and stands for the input in messages. */
sbk_input *sbk_merger_add(sbk_merger *merger, const char *name, sbk_input_kind kind);
/* No more inputs will be added: the stream ends when those it has do. */
void sbk_merger_seal(sbk_merger *merger);
/* Records a failure that belongs to no input, which makes the result incomplete. */
void sbk_merger_fail(sbk_merger *merger, const char *cause, const char *text);
void sbk_merger_fail_for(sbk_merger *merger, sbk_reason reason, const char *cause,
                         const char *text);
/* Writes a Ready or Pong for a parent, unless the stream has ended. */
void sbk_merger_answer(sbk_merger *merger, sbk_frame_type type, const void *body);

/* Merges what it can. Returns when it is next due if nothing arrives, or SBK_NEVER. */
uint64_t sbk_merger_advance(sbk_merger *merger, uint64_t now_ns);
/* The merged stream. Drop what has been written; while much is left, no input is wanted. */
sbk_buffer *sbk_merger_output(sbk_merger *merger);
/* Whether the last End is in the output. */
bool sbk_merger_done(const sbk_merger *merger);
/* Whether every input so far has been whole and has reported success. */
bool sbk_merger_complete(const sbk_merger *merger);
/* Whether a node has refused its options. */
bool sbk_merger_misused(const sbk_merger *merger);

/* Reading only when this is true keeps inputs in time order and memory flat. */
bool sbk_input_wants(const sbk_input *input);
/* Takes any piece of the stream. Damage loses the input. Read `now_ns` after the bytes. */
void sbk_input_feed(sbk_input *input, const void *data, size_t size, uint64_t now_ns);
/*
 * Nothing more will come. If its End has not, the input is lost: named with `cause` (NULL for a
 * plain end of file) and given an End. Closing it again does nothing.
 */
void sbk_input_close(sbk_input *input, const char *cause);
/* Whether it has ended or is lost, so that its connection can be closed. */
bool sbk_input_done(const sbk_input *input);
/* Makes a link of a joiner that has not started. Until then, it could leave without harm. */
void sbk_input_enlist(sbk_input *input);
/* Why it was lost or turned away, or NULL. */
const char *sbk_input_fault(const sbk_input *input);
/* Control bytes for the other end, from its conductor. Drop what has been sent. */
sbk_buffer *sbk_input_orders(sbk_input *input);
/* Frees an input that is done, ahead of the merger. Free its conductor first. */
void sbk_input_free(sbk_input *input);

#endif
