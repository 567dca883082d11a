/* Framing, shared by the record stream and the control channel. */
#ifndef SBK_FRAME_H
#define SBK_FRAME_H

#include "stream/wire.h"

#define SBK_FORMAT_MAJOR 1
#define SBK_FORMAT_MINOR 2
#define SBK_FRAME_HEADER 12
#define SBK_FRAME_MAX (1U << 20)
#define SBK_MAX_NODES 100000
#define SBK_MAX_SERIES 65536 /* per node */
#define SBK_TIME_MAX (UINT64_C(1) << 62)

/* Nodes count from 1. A Tick or End of node 0 speaks for the whole stream. */
#define SBK_WHOLE_STREAM 0

typedef enum sbk_frame_type {
    SBK_FRAME_RUN = 1,
    SBK_FRAME_SERIES,
    SBK_FRAME_OPERATIONS,
    SBK_FRAME_SUMMARY,
    SBK_FRAME_TICK,
    SBK_FRAME_PHASE,
    SBK_FRAME_COUNTER,
    SBK_FRAME_EXEMPLAR,
    SBK_FRAME_FINDING,
    SBK_FRAME_END,
    SBK_FRAME_HOST = 12,
    /* Control, from a parent. */
    SBK_FRAME_OPTIONS = 32,
    SBK_FRAME_FILE,
    SBK_FRAME_PREPARE,
    SBK_FRAME_GO,
    SBK_FRAME_PING,
    SBK_FRAME_STOP,
    /* Answers to control, which travel in the record stream. */
    SBK_FRAME_READY = 48,
    SBK_FRAME_PONG,
    /* The first byte of the magic: a stream begins here. It has no payload. */
    SBK_FRAME_PREAMBLE = 0x89
} sbk_frame_type;

typedef struct sbk_frame {
    uint8_t type;
    uint32_t node;
    const uint8_t *payload;
    size_t size;
} sbk_frame;

void sbk_put_preamble(sbk_buffer *out);
/* Starts a frame; the payload is appended to `out`, then the result is given to sbk_frame_end. */
size_t sbk_frame_begin(sbk_buffer *out, sbk_frame_type type, uint32_t node);
void sbk_frame_end(sbk_buffer *out, size_t begun);
/* Copies a frame, under a node number of the caller's choice. */
void sbk_put_frame(sbk_buffer *out, const sbk_frame *frame, uint32_t node);

static inline sbk_cursor sbk_frame_cursor(const sbk_frame *frame)
{
    return (sbk_cursor){frame->payload, frame->payload + frame->size, false};
}

/* Cuts frames out of bytes that arrive in any pieces. A zeroed one is ready. */
typedef struct sbk_deframer {
    sbk_buffer bytes;
    size_t used;
    uint64_t offset; /* in the stream, of the next frame */
} sbk_deframer;

/* Room for `size` more bytes; add those received to bytes.size. Invalidates earlier frames. */
uint8_t *sbk_deframer_room(sbk_deframer *deframer, size_t size);
void sbk_deframer_feed(sbk_deframer *deframer, const void *data, size_t size);
/* Returns 1 with a checked frame, 0 if more bytes are needed, or -1 if the stream is damaged. */
int sbk_deframer_next(sbk_deframer *deframer, sbk_frame *frame, sbk_error *error);
/* At end of file: fails if part of a frame is left over. */
int sbk_deframer_finish(const sbk_deframer *deframer, sbk_error *error);
void sbk_deframer_free(sbk_deframer *deframer);

#endif
