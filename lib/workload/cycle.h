/* An exact weighted cycle, with each choice spread evenly through it. */
#ifndef SBK_CYCLE_H
#define SBK_CYCLE_H

#include <stdint.h>

#include <sbk/error.h>

#include "base/pairs.h"

#define SBK_CYCLE_CHOICES 256
#define SBK_CYCLE_LENGTH 1000000

typedef struct sbk_cycle {
    uint8_t *order; /* each entry is the position of a choice in the list given */
    uint32_t length;
} sbk_cycle;

/* Reads "name=weight,..." into `choices`, without those of weight 0, and orders them. */
int sbk_cycle_parse(sbk_cycle *cycle, sbk_pairs *choices, const char *text, sbk_error *error);

uint64_t sbk_common_divisor(uint64_t a, uint64_t b);

#endif
