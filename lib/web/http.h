/* A small read-only HTTP server with a thread of its own. Only with libmicrohttpd. */
#ifndef SBK_HTTP_H
#define SBK_HTTP_H

#include <stdbool.h>

#include "base/buffer.h"

enum sbk_http_status {
    SBK_HTTP_OK = 200,
    SBK_HTTP_FORBIDDEN = 403,
    SBK_HTTP_NOT_FOUND = 404
};

/* A GET or HEAD request, and the reply to it. */
typedef struct sbk_http_exchange {
    const char *path;
    const char *host; /* the header; empty if absent */
    const char *type; /* of the body: plain text unless the handler changes it */
    sbk_buffer body;
    void *connection;
} sbk_http_exchange;

/* Fills in the reply and returns its status. Sending it then holds up no one. */
typedef unsigned sbk_http_handler(void *context, sbk_http_exchange *exchange);

typedef struct sbk_http_server {
    sbk_http_handler *handler;
    void *context;
    /* Set by sbk_http_listen. */
    int fd;
    bool on_loopback;
    char origin[320]; /* "http://127.0.0.1:9720"; a wildcard address gives way to the host's name */
    void *daemon;
} sbk_http_server;

/* These are two steps so that a program can fork between them. */
int sbk_http_listen(sbk_http_server *server, const char *address, uint16_t port, sbk_error *error);
int sbk_http_serve(sbk_http_server *server, sbk_error *error);
void sbk_http_stop(sbk_http_server *server);

/* A value from the query string; empty if absent. */
const char *sbk_http_argument(const sbk_http_exchange *exchange, const char *name);
/* Whether a Host header names this machine in a way that no outside name server can forge. */
bool sbk_http_host_is_loopback(const char *host);
/* Makes `reason` the body and returns `status`. */
unsigned sbk_http_refuse(sbk_http_exchange *exchange, unsigned status, const char *reason);

#endif
