/* HTTP/1.1 transfers, many at once, for one thread at a time. Only this layer knows libcurl. */
#ifndef S3_HTTP_H
#define S3_HTTP_H

#include <stdbool.h>
#include <stdint.h>

#include <sbk/error.h>

#define HTTP_MAX_HEADERS 48

typedef struct http_settings {
    uint64_t (*now)(void);
    bool insecure;
    const char *cacert;
    uint64_t connect_ns, read_ns, write_ns; /* how long a server may be silent; 0: for ever */
    uint64_t keepalive_seconds;
    size_t large_buffer_bytes; /* for each transfer of a large body */
} http_settings;

/* What it points to must last until the transfer is done. */
typedef struct http_request {
    const char *method;
    const char *origin; /* scheme://host[:port] */
    const char *target; /* the path and query, sent as they are */
    char *headers;      /* "name: value" strings, one after another, ended by an empty one */
    bool has_body;
    const void *body; /* or NULL, to have it from the fill handler */
    uint64_t body_size;
    uint64_t expected_size; /* of the reply; a guess will do */
    bool bounded;           /* the limit on silence is on the whole request, however it trickles */
} http_request;

typedef struct http_result {
    const char *cause;  /* NULL if a whole reply arrived, whatever its status */
    const char *detail; /* goes with the cause */
    bool transient;     /* another attempt might succeed */
    bool stale;         /* a kept connection closed under the request, before any reply */
    uint32_t connections, resends;
    uint64_t first_byte_ns, completed_ns;
} http_result;

/* `done` and `wake` run only within http_wait, and may start or abandon any transfer. */
typedef struct http_handlers {
    void (*status)(void *context, int status);
    void (*header)(void *context, const char *line, size_t size);
    bool (*body)(void *context, const char *data, size_t size); /* false ends the transfer */
    void (*fill)(void *context, uint64_t position, void *into, size_t size);
    void (*done)(void *context, const http_result *result);
    void (*wake)(void *context);
} http_handlers;

typedef struct http_client http_client;
typedef struct http_transfer http_transfer;

/* Once, before any thread uses a client. */
int http_start_library(sbk_error *error);
/* Splits a URL that names only a server. `host` is as in a Host header. The caller frees it. */
int http_parse_origin(const char *url, bool *tls, char **host, sbk_error *error);

http_client *http_client_new(const http_settings *settings, sbk_error *error);
/* Frees its transfers too, calling no handler. */
void http_client_free(http_client *client);
/* Runs the handlers of whatever happens next. May return before the time is up. */
void http_wait(http_client *client, uint64_t timeout_ns);

/* A transfer carries one request after another. Returns NULL when descriptors have run out. */
http_transfer *http_transfer_new(http_client *client, const http_handlers *handlers, void *context);
/* Sends at once as much as the connection takes. */
void http_start(http_transfer *transfer, const http_request *request);
/* Has `wake` called after a delay. */
void http_sleep(http_transfer *transfer, uint64_t delay_ns);
/* Ends a request or a sleep, if there is one, calling no handler. */
void http_abandon(http_transfer *transfer);

#endif
