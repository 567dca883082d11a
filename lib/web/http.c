#include "web/http.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <strings.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"

#define MOST_CONNECTIONS 256U
#define SILENCE_SECONDS 30U

static bool is_loopback_number(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == 127;
    return inet_pton(AF_INET6, host, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

/* Any port will do, since a tunnel may bring the server to another one. */
bool sbk_http_host_is_loopback(const char *host)
{
    char name[INET6_ADDRSTRLEN];
    const bool bracketed = host[0] == '[';
    const size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    if (length >= sizeof name)
        return false;
    sbk_text_copy(name, length + 1, host + bracketed);
    return strcasecmp(name, "localhost") == 0 || is_loopback_number(name);
}

static void describe(sbk_http_server *server, const struct addrinfo *address, const char *port)
{
    char host[256] = "";
    getnameinfo(address->ai_addr, address->ai_addrlen, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    server->on_loopback = is_loopback_number(host);
    if (strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0)
        gethostname(host, sizeof host - 1);
    snprintf(server->origin, sizeof server->origin,
             strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

/* Returns 0 or an errno value. */
static int listen_on(sbk_http_server *server, const struct addrinfo *address)
{
    const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), yes = 1;
    if (fd < 0)
        return errno;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    if (bind(fd, address->ai_addr, address->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0 ||
        sbk_set_nonblocking(fd) < 0) {
        const int code = errno;
        close(fd);
        return code;
    }
    server->fd = fd;
    return 0;
}

int sbk_http_listen(sbk_http_server *server, const char *address, uint16_t port, sbk_error *error)
{
    char service[8];
    snprintf(service, sizeof service, "%u", port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int status = getaddrinfo(address, service, &hints, &found);
    if (status != 0)
        return sbk_fail(error, "cannot listen on '%s': %s", address, gai_strerror(status));
    const int code = listen_on(server, found);
    describe(server, found, service);
    freeaddrinfo(found);
    return code ? sbk_fail_errno(error, code, "cannot listen on %s port %u", address, port) : 0;
}

const char *sbk_http_argument(const sbk_http_exchange *exchange, const char *name)
{
    const char *value =
        MHD_lookup_connection_value(exchange->connection, MHD_GET_ARGUMENT_KIND, name);
    return value ? value : "";
}

unsigned sbk_http_refuse(sbk_http_exchange *exchange, unsigned status, const char *reason)
{
    sbk_buffer_printf(&exchange->body, "%s\n", reason);
    return status;
}

static enum MHD_Result reply(sbk_http_exchange *exchange, unsigned status)
{
    sbk_buffer *body = &exchange->body;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        sbk_buffer_free(body);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", exchange->type);
    MHD_add_response_header(response, "Allow", "GET, HEAD");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "X-Frame-Options", "DENY");
    const enum MHD_Result result = MHD_queue_response(exchange->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request_state)
{
    const sbk_http_server *server = context;
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    sbk_http_exchange exchange = {.path = path,
                                  .host = host ? host : "",
                                  .type = "text/plain; charset=utf-8",
                                  .connection = connection};
    (void)version, (void)upload;
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return reply(&exchange, sbk_http_refuse(&exchange, MHD_HTTP_METHOD_NOT_ALLOWED,
                                                "Only GET and HEAD are served."));
    /* A reply before the request's last call would close the connection after it. */
    if (!*request_state || *upload_size) {
        *request_state = context;
        *upload_size = 0;
        return MHD_YES;
    }
    return reply(&exchange, server->handler(server->context, &exchange));
}

int sbk_http_serve(sbk_http_server *server, sbk_error *error)
{
    /* The new thread inherits the mask, which leaves signals to the program's own. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, server,
        MHD_OPTION_LISTEN_SOCKET, server->fd, MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, SILENCE_SECONDS, MHD_OPTION_END);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return server->daemon ? 0 : sbk_fail(error, "cannot start a server at %s", server->origin);
}

void sbk_http_stop(sbk_http_server *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    server->daemon = NULL;
}
