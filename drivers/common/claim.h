/*
 * The claim on the unnamed data set, whose keys are the same for every run. It keeps two runs from
 * writing or removing those keys at the same time. Each node claims its own place, partition_index
 * of partition_count, so two claims conflict if their counts differ or their indexes are equal.
 * The jobs of one run share their claims.
 */
#ifndef SBK_COMMON_CLAIM_H
#define SBK_COMMON_CLAIM_H

#include <stdbool.h>

#include <sbk/error.h>

/* How long a lease must outlive its latest renewal. */
#define SBK_CLAIM_LEASE_SECONDS 5

typedef enum sbk_claim_outcome {
    SBK_CLAIM_HELD,
    SBK_CLAIM_REFUSED, /* another run has it */
    SBK_CLAIM_FAILED   /* the storage gave no answer */
} sbk_claim_outcome;

typedef struct sbk_claim sbk_claim;

/* Calls `renew` about once a second, in a thread of its own, until it is refused. NULL on error. */
sbk_claim *sbk_claim_keep(sbk_claim_outcome (*renew)(void *context), void *context,
                          sbk_error *error);
/* Whether a renewal was refused. */
bool sbk_claim_is_lost(sbk_claim *claim);
/* Ends the renewals, and frees the claim. */
void sbk_claim_end(sbk_claim *claim);

#endif
