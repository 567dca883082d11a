/* Payloads that describe themselves. PAYLOADS in sbk-run(1) gives the layout. */
#ifndef SBK_PAYLOAD_H
#define SBK_PAYLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SBK_UNIT 512
#define SBK_UNIT_HEADER 32
/* A remainder too short for a header joins the unit before it. */
#define SBK_UNIT_MAX (SBK_UNIT + SBK_UNIT_HEADER - 1)
#define SBK_SMALLEST_TIMED 8

/* Determines every byte of one value. */
typedef struct sbk_payload {
    uint64_t place; /* of its first byte: a file offset, or a number that stands for its key */
    uint64_t stamp; /* tells writes apart */
    uint64_t size;
    uint8_t compressibility;
    bool timed;    /* the stamp is the time of the write */
    bool anywhere; /* the same payload is written everywhere, so `place` says nothing */
} sbk_payload;

/* Call once, before any other. */
void sbk_payload_start(void);
/* Makes any part of a payload. */
void sbk_payload_fill(const sbk_payload *payload, uint64_t position, void *into, size_t size);
/* The same for a file, which must start with a whole header however small its records are. */
void sbk_payload_fill_file(const sbk_payload *payload, void *into);
/* What a file starts with until its first record is written. */
extern const sbk_payload sbk_file_mark;

/* A unit's header: `rest` is the value from this unit on. */
typedef struct sbk_unit {
    sbk_payload rest;
    bool first;
} sbk_unit;

/* Returns false unless `data` starts with a sound header. */
bool sbk_unit_read(sbk_unit *unit, const uint8_t *data, size_t size);
size_t sbk_unit_size(uint64_t remaining);
/* Makes a unit again from its header, in room for SBK_UNIT_MAX bytes. */
void sbk_unit_fill(const sbk_unit *unit, uint8_t *into);
/* How many bytes of `data` are this unit and those after it. It may stop early, even at 0. */
size_t sbk_units_match(const sbk_unit *unit, const uint8_t *data, size_t size);

bool sbk_payload_is_ours(const void *data, size_t size);
/* Finds when a timed payload of any size was written; `now` is on the same clock. */
bool sbk_payload_time(const uint8_t *data, size_t size, uint64_t now, uint64_t *written);

#endif
