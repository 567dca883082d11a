/*
 * Counts the requests that librdkafka repeats without telling anyone. Every produce request ends
 * either in one delivery report or in a retry, so the retries are the requests that have ended less
 * the reports. The library does not pass on the code with which a broker refused one.
 */
#include "base/memory.h"
#include "kafka/kafka.h"

#define API_PRODUCE 0
#define API_FETCH 1

static bool is_given_up(rd_kafka_resp_err_t code)
{
    return code == RD_KAFKA_RESP_ERR__DESTROY || code == RD_KAFKA_RESP_ERR__PURGE_QUEUE ||
           code == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT;
}

/* Runs in the library's threads. `code` tells only whether an answer came. */
static rd_kafka_resp_err_t count_request(rd_kafka_t *handle, int socket, const char *broker_name,
                                         int32_t broker, int16_t api, int16_t version,
                                         int32_t number, size_t size, int64_t round_trip,
                                         rd_kafka_resp_err_t code, void *context)
{
    (void)handle, (void)socket, (void)broker_name, (void)broker, (void)version, (void)number;
    (void)size, (void)round_trip;
    kafka_retries *retries = context;
    const bool unanswered = code != RD_KAFKA_RESP_ERR_NO_ERROR;
    if (is_given_up(code) || !(api == API_PRODUCE || (api == API_FETCH && unanswered)))
        return RD_KAFKA_RESP_ERR_NO_ERROR;
    atomic_fetch_add_explicit(&retries->ended, 1, memory_order_relaxed);
    if (unanswered)
        retries->unanswered++;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static rd_kafka_resp_err_t attach(rd_kafka_t *handle, const rd_kafka_conf_t *configuration,
                                  void *context, char *complaint, size_t size)
{
    (void)configuration, (void)complaint, (void)size;
    return rd_kafka_interceptor_add_on_response_received(handle, "sbk", count_request, context);
}

void kafka_retries_watch(kafka_retries *retries, rd_kafka_conf_t *configuration)
{
    rd_kafka_conf_interceptor_add_on_new(configuration, "sbk", attach, retries);
}

void kafka_retries_note_report(kafka_retries *retries, rd_kafka_resp_err_t code)
{
    /* A message that times out in the library's queue was in no request at that moment. */
    retries->reported += !is_given_up(code) && code != RD_KAFKA_RESP_ERR__MSG_TIMED_OUT;
}

uint64_t kafka_retries_report(const kafka_retries *retries, const sbk_host *host)
{
    const uint64_t ended = retries->ended;
    const uint64_t all = ended - SBK_MIN(retries->reported, ended);
    const uint64_t unanswered = SBK_MIN((uint64_t)retries->unanswered, all);
    if (all > 0)
        host->count("retries", all);
    if (unanswered > 0)
        host->count("retries after no answer", unanswered);
    if (all > unanswered)
        host->count("retries after refusal", all - unanswered);
    return unanswered;
}
