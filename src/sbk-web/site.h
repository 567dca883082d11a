/* What the console serves to browsers, and to which of them. */
#ifndef SBK_WEB_SITE_H
#define SBK_WEB_SITE_H

#include <stdatomic.h>

#include "board.h"
#include "web/http.h"
#include "web/rendezvous.h"

typedef struct site {
    sbk_http_server server;
    board runs;
    char token[SBK_SECRET_DIGITS + 1]; /* empty on loopback */
    char url[400];
    atomic_bool visited; /* set by every request that is let in */
} site;

/* Takes the port. sbk_http_serve then starts to answer. */
int site_open(site *console, const char *address, uint16_t port, sbk_error *error);
/* The URL of a run, or its beginning if `id` is empty. The caller frees it. */
char *site_run_url(const site *console, const char *id);
void site_close(site *console);

#endif
