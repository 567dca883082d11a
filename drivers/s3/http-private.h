/* Shared by the event loop (http-loop.c) and the single transfer (http-transfer.c). */
#ifndef S3_HTTP_PRIVATE_H
#define S3_HTTP_PRIVATE_H

#include <curl/curl.h>

#include "s3/http.h"

typedef struct http_lane http_lane;

typedef enum http_state {
    HTTP_IDLE,
    HTTP_RUNNING,
    HTTP_FINISHED, /* its done handler is due */
    HTTP_SLEEPING
} http_state;

struct http_transfer {
    const http_settings *settings;
    const http_handlers *handlers;
    void *context;

    /* The loop's. */
    http_lane *lane;
    http_state state;
    http_transfer *next_waiting;
    uint64_t due_ns, heard_ns;
    bool heard; /* its socket has stirred since heard_ns was set */

    /* The transfer's own. */
    CURL *easy;
    bool configured;
    char *origin;
    http_request request;
    uint64_t sent, received;
    uint32_t attempts;
    bool final_reply; /* the headers now arriving are not those of a 1xx reply */
    http_result result;
    struct curl_slist headers[HTTP_MAX_HEADERS + 3];
    char detail[CURL_ERROR_SIZE + 128];
};

/* Sets the options for a request. Returns true if the handle was reset, and lost the loop's. */
bool http_transfer_prepare(http_transfer *transfer, const http_request *request);
/* Fills in the result. */
void http_transfer_conclude(http_transfer *transfer, CURLcode code);
/* How much of the reply is worth waiting for, and sure to come; 0 if any byte should be read. */
size_t http_transfer_batch_bytes(const http_transfer *transfer);
/* How long the server may stay silent at this stage; 0 for ever. */
uint64_t http_transfer_patience_ns(const http_transfer *transfer);

#endif
