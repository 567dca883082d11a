/* Checks every byte that was read against what its own headers say it should be. */
#ifndef SBK_VERIFY_H
#define SBK_VERIFY_H

#include <sbk/error.h>

#include "workload/payload.h"

/* The first piece of a value must be this long, unless it is the only one. */
#define SBK_VERIFY_LEAD (2 * SBK_UNIT + SBK_UNIT_HEADER)

/* The check of one value, or of a range of one. Set the first three; the rest starts zeroed. */
typedef struct sbk_value_check {
    uint64_t identity; /* as in sbk_request */
    bool partial;
    uint64_t position;
    bool known;
    sbk_payload payload;
} sbk_value_check;

/* The place that the value with this identity carries. */
uint64_t sbk_place_of(uint64_t identity);

/* Returns 0, 1 for a range too short to hold a header, or -1 with what is wrong. */
int sbk_verify_value(sbk_value_check *check, const uint8_t *data, size_t size, bool last,
                     sbk_error *error);

/* A part of a file, in which any write may have replaced any unit. */
int sbk_verify_range(uint64_t offset, const uint8_t *data, size_t size, bool zeros_allowed,
                     sbk_error *error);

#endif
