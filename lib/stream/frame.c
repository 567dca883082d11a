#include "stream/frame.h"

#include <inttypes.h>
#include <zlib.h>

#include "base/memory.h"

#define MAGIC_SIZE 8
#define CRC_AT 8

static const uint8_t magic[MAGIC_SIZE] = {
    SBK_FRAME_PREAMBLE, 'S', 'B', 'K', '\r', '\n', 0x1A, '\n'};

static void store32(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

static uint32_t load32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static uint32_t checksum(const uint8_t *header, size_t payload_size)
{
    return (uint32_t)crc32(crc32(0, header, CRC_AT), header + SBK_FRAME_HEADER, (uInt)payload_size);
}

void sbk_put_preamble(sbk_buffer *out)
{
    const uint8_t version[] = {SBK_FORMAT_MAJOR, SBK_FORMAT_MINOR, 0xFF - SBK_FORMAT_MAJOR,
                               0xFF - SBK_FORMAT_MINOR};
    sbk_buffer_append(out, magic, sizeof magic);
    sbk_buffer_append(out, version, sizeof version);
}

size_t sbk_frame_begin(sbk_buffer *out, sbk_frame_type type, uint32_t node)
{
    uint8_t header[SBK_FRAME_HEADER] = {(uint8_t)type};
    store32(header + 4, node);
    sbk_buffer_append(out, header, sizeof header);
    return out->size - sizeof header;
}

void sbk_frame_end(sbk_buffer *out, size_t begun)
{
    uint8_t *header = out->data + begun;
    const size_t size = out->size - begun - SBK_FRAME_HEADER;
    store32(header, header[0] | (uint32_t)size << 8);
    store32(header + CRC_AT, checksum(header, size));
}

void sbk_put_frame(sbk_buffer *out, const sbk_frame *frame, uint32_t node)
{
    const size_t begun = sbk_frame_begin(out, frame->type, node);
    sbk_buffer_append(out, frame->payload, frame->size);
    sbk_frame_end(out, begun);
}

uint8_t *sbk_deframer_room(sbk_deframer *deframer, size_t size)
{
    sbk_buffer_drop(&deframer->bytes, deframer->used);
    deframer->used = 0;
    return sbk_buffer_reserve(&deframer->bytes, size);
}

void sbk_deframer_feed(sbk_deframer *deframer, const void *data, size_t size)
{
    sbk_deframer_room(deframer, size);
    sbk_buffer_append(&deframer->bytes, data, size);
}

static int damaged(const sbk_deframer *deframer, const char *how, sbk_error *error)
{
    return sbk_fail(error, "the stream is damaged at byte %" PRIu64 ": %s", deframer->offset, how);
}

static int check_preamble(const sbk_deframer *deframer, const uint8_t *at, size_t available,
                          sbk_error *error)
{
    if (deframer->offset == 0 && available >= 2 && memcmp(at, "\x1F\x8B", 2) == 0)
        return sbk_fail(error,
                        "gzip data is read only from a file: name it, or pass it through zcat");
    if (memcmp(at, magic, SBK_MIN(available, sizeof magic)) != 0)
        return deframer->offset == 0 ? sbk_fail(error, "not an SBK record stream")
                                     : damaged(deframer, "bad frame type", error);
    if (available < SBK_FRAME_HEADER)
        return 0;
    const uint8_t *version = at + MAGIC_SIZE;
    if (version[0] + version[2] != 0xFF || version[1] + version[3] != 0xFF)
        return damaged(deframer, "bad format version", error);
    if (version[0] != SBK_FORMAT_MAJOR)
        return sbk_fail(error, "the stream has format version %u, and this SBK reads version %u",
                        version[0], SBK_FORMAT_MAJOR);
    return 1;
}

static int check_frame(const sbk_deframer *deframer, const uint8_t *at, size_t available,
                       sbk_frame *frame, sbk_error *error)
{
    if (available < SBK_FRAME_HEADER)
        return 0;
    frame->size = load32(at) >> 8;
    frame->node = load32(at + 4);
    if (frame->size > SBK_FRAME_MAX)
        return damaged(deframer, "a frame is longer than 1 MiB", error);
    if (available < SBK_FRAME_HEADER + frame->size)
        return 0;
    if (load32(at + CRC_AT) != checksum(at, frame->size))
        return damaged(deframer, "bad CRC", error);
    if (frame->node > SBK_MAX_NODES)
        return sbk_fail(error, "the stream has more than %d nodes", SBK_MAX_NODES);
    return 1;
}

int sbk_deframer_next(sbk_deframer *deframer, sbk_frame *frame, sbk_error *error)
{
    const size_t available = deframer->bytes.size - deframer->used;
    if (available == 0)
        return 0;
    const uint8_t *at = deframer->bytes.data + deframer->used;
    *frame = (sbk_frame){.type = at[0]};
    const int found = deframer->offset == 0 || at[0] == SBK_FRAME_PREAMBLE
                          ? check_preamble(deframer, at, available, error)
                          : check_frame(deframer, at, available, frame, error);
    if (found == 1) {
        frame->payload = at + SBK_FRAME_HEADER;
        deframer->used += SBK_FRAME_HEADER + frame->size;
        deframer->offset += SBK_FRAME_HEADER + frame->size;
    }
    return found;
}

int sbk_deframer_finish(const sbk_deframer *deframer, sbk_error *error)
{
    if (deframer->used == deframer->bytes.size)
        return 0;
    return sbk_fail(error, "the stream is truncated inside the frame at byte %" PRIu64,
                    deframer->offset);
}

void sbk_deframer_free(sbk_deframer *deframer)
{
    sbk_buffer_free(&deframer->bytes);
    *deframer = (sbk_deframer){0};
}
