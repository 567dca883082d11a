/*
 * Proves, for each object, that SBK wrote it.
 *
 * A name's shape proves nothing, and neither does a neighbour. There are three proofs: the key
 * holds this run's random id, the content starts with a payload's header, or the object has the
 * metadata that SBK gives to what cannot hold such a header. All but the first take one small
 * request, which is untimed, and many of which are in flight together.
 */
#ifndef S3_OWNER_H
#define S3_OWNER_H

#include "s3/keys.h"
#include "s3/list.h"

typedef struct s3_prover s3_prover;

/* Its requests are made in the session of `model`, and to the same server. */
s3_prover *s3_prover_new(const s3_call *model, const s3_layout *layout);
/* Takes NULL too. */
void s3_prover_free(s3_prover *prover);

/* Sets the owner of each entry that is an object. */
int s3_prove(s3_prover *prover, s3_entry *entries, size_t count, sbk_error *error);
/* Only finds out which of them are S3_ABSENT. */
int s3_prove_present(s3_prover *prover, s3_entry *entries, size_t count, sbk_error *error);
/* Why the latest S3_UNREADABLE object could not be read. */
const char *s3_prover_refusal(const s3_prover *prover);

/* Adds the metadata that marks a new object as SBK's. */
void s3_mark_as_own(s3_call *call);

#endif
