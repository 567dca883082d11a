/* The connections and signing key of one thread. */
#ifndef S3_SESSION_H
#define S3_SESSION_H

#include "s3/service.h"

typedef struct s3_session {
    const s3_service *service;
    http_client *http;
    s3_signer *signer;
    uint64_t random;
    bool untimed;      /* its new connections are not the run's */
    bool tearing_down; /* its waits go on although the run has been stopped */
    uint8_t *scratch;
} s3_session;

int s3_session_open(s3_session *session, const s3_service *service, uint64_t seed,
                    sbk_error *error);
/* Its calls must have been freed. Harmless on a zeroed one. */
void s3_session_close(s3_session *session);
/* For untimed steps: serves calls until `*busy` is 0. Fails if the run is stopped meanwhile. */
int s3_session_wait(s3_session *session, const uint32_t *busy, sbk_error *error);

#endif
