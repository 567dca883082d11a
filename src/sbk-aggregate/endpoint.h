/* The addresses of -listen and -connect, and the sockets that listen. */
#ifndef AGG_ENDPOINT_H
#define AGG_ENDPOINT_H

#include <stdbool.h>
#include <stdint.h>

#include <sbk/error.h>

#define AGG_MAX_SOCKETS 8

typedef struct agg_endpoint {
    char host[256];
    uint16_t port;
} agg_endpoint;

/* HOST[:PORT], or for listening also a bare PORT, which is on loopback. */
int agg_endpoint_parse(agg_endpoint *endpoint, const char *text, bool listening, sbk_error *error);

/* Returned by value, so that a call can stand in a printf. */
typedef struct agg_endpoint_text {
    char text[272];
} agg_endpoint_text;

agg_endpoint_text agg_endpoint_show(const agg_endpoint *endpoint);

typedef struct agg_sockets {
    int fds[AGG_MAX_SOCKETS];
    size_t count;
} agg_sockets;

/*
 * Listens on each address of the host, and fills in a port of 0. Returns an sbk_exit: an address
 * that others can reach is bad usage unless `has_key`.
 */
int agg_sockets_open(agg_sockets *sockets, agg_endpoint *endpoint, bool has_key, sbk_error *error);
/* Returns a socket that does not block and says where it is from, or -1 with errno set. */
int agg_sockets_accept(int listening_fd, agg_endpoint *peer);
void agg_sockets_close(agg_sockets *sockets);

#endif
