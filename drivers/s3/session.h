/* The connections and signing key of one thread. */
#ifndef S3_SESSION_H
#define S3_SESSION_H

#include "base/clock.h"
#include "s3/service.h"

/* Values for grace_ns: for a step of the start-up that must be undone, and for the clean-up. */
#define S3_START_GRACE_NS (3 * SBK_SECOND)
#define S3_CLEANUP_GRACE_NS (8 * SBK_SECOND)

typedef struct s3_session {
    const s3_service *service;
    http_client *http;
    s3_signer *signer;
    uint64_t random;
    bool untimed;      /* its calls retry by themselves, and are not counted as the run's */
    uint64_t grace_ns; /* once the run is stopped, how long a wait for the next reply may last */
    uint64_t replies;  /* how many have come whole */
    bool gave_up;      /* a wait with grace found the server gone, so later ones fail at once */
    uint8_t *scratch;
} s3_session;

int s3_session_open(s3_session *session, const s3_service *service, uint64_t seed,
                    sbk_error *error);
/* Its calls must have been freed. Harmless on a zeroed one. */
void s3_session_close(s3_session *session);
/* For untimed steps: serves calls until `*busy` is 0. After a failure, abandon the calls. */
int s3_session_wait(s3_session *session, const uint32_t *busy, sbk_error *error);
/* How long an untimed step waits after that many failed attempts. */
uint64_t s3_session_backoff_ns(s3_session *session, uint32_t attempts);

#endif
