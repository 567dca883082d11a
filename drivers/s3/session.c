#include "s3/session.h"

#include <stdlib.h>

#include "base/clock.h"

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
    while (*busy) {
        if (!session->tearing_down && session->service->host->stopping())
            return sbk_fail(error, "stopped before the run began");
        http_wait(session->http, 100 * SBK_MILLISECOND);
    }
    return 0;
}
