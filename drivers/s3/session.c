#include "s3/session.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

#define FIRST_BACKOFF_NS (80 * SBK_MILLISECOND)
#define LONGEST_BACKOFF_NS (2 * SBK_SECOND)

int s3_session_open(s3_session *session, const s3_service *service, uint64_t seed, sbk_error *error)
{
    *session = (s3_session){service, http_client_new(&service->http, error), .random = seed};
    if (!session->http)
        return -1;
    session->signer = s3_signer_new(&service->login);
    return 0;
}

void s3_session_close(s3_session *session)
{
    if (!session->http)
        return;
    http_client_free(session->http);
    s3_signer_free(session->signer);
    free(session->scratch);
    *session = (s3_session){0};
}

int s3_session_wait(s3_session *session, const uint32_t *busy, sbk_error *error)
{
    const sbk_host *host = session->service->host;
    uint64_t replies = session->replies, since_ns = host->now();
    while (*busy && !session->gave_up) {
        const bool stopping = host->stopping();
        if (stopping && !session->grace_ns)
            return sbk_fail(error, "stopped before the run began");
        if (!stopping || session->replies != replies)
            since_ns = host->now();
        replies = session->replies;
        session->gave_up = stopping && host->now() - since_ns > session->grace_ns;
        http_wait(session->http, 100 * SBK_MILLISECOND);
    }
    return *busy ? sbk_fail(error, "the server has stopped answering") : 0;
}

uint64_t s3_session_backoff_ns(s3_session *session, uint32_t attempts)
{
    const uint64_t ns = SBK_MIN(FIRST_BACKOFF_NS << SBK_MIN(attempts - 1, 20), LONGEST_BACKOFF_NS);
    return ns / 2 + sbk_random_below(&session->random, ns / 2);
}
