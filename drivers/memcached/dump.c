/*
 * Lists the server's keys with `lru_crawler metadump`. libmemcached has no call for it, so it goes
 * over a socket of its own. The binary protocol, and so a server that wants a login, lacks it.
 */
#include "memcached/driver.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "common/census.h"
#include "common/pipeline.h"

#define RECEIVE_BYTES (64 * 1024)
#define LONGEST_LINE 4096

typedef struct dump {
    sbk_session *session;
    const char *prefix; /* libmemcached's namespace, or "" */
    int fd;
    sbk_buffer input, *keys;
    size_t taken; /* of the input */
    uint64_t lines;
    bool *others;
} dump;

static sbk_status await(const dump *self, int events)
{
    while (sbk_cache_check_deadline(self->session) == SBK_OK)
        if (sbk_await_socket(self->fd, events, SBK_PIPELINE_SLICE_NS))
            return SBK_OK;
    return SBK_FAILED;
}

/* SBK_MISSING if nothing listens there. */
static sbk_status connect_to(dump *self, const struct addrinfo *address)
{
    self->fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (self->fd < 0 || sbk_set_nonblocking(self->fd) != 0 ||
        (connect(self->fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS))
        return SBK_MISSING;
    if (await(self, POLLOUT) == SBK_FAILED)
        return SBK_FAILED;
    return sbk_await_socket(self->fd, POLLOUT, 0) == POLLOUT ? SBK_OK : SBK_MISSING;
}

static sbk_status open_socket(dump *self, const sbk_url *url)
{
    char port[8];
    snprintf(port, sizeof port, "%u", url->port);
    struct addrinfo *addresses;
    const int code =
        getaddrinfo(url->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code != 0)
        return sbk_session_lose(self->session, "connection", "%s", gai_strerror(code));
    sbk_status status = SBK_MISSING;
    for (const struct addrinfo *at = addresses; at && status == SBK_MISSING; at = at->ai_next) {
        if (self->fd >= 0)
            close(self->fd);
        status = connect_to(self, at);
    }
    freeaddrinfo(addresses);
    if (status == SBK_MISSING)
        return sbk_session_lose(self->session, "connection", "cannot connect to list the keys");
    return status;
}

/* The line is valid until the next call. SBK_MISSING if the server hangs up or sends no text. */
static sbk_status read_line(dump *self, char **line)
{
    sbk_buffer *const input = &self->input;
    char *end;
    while (!(end = strchr(sbk_buffer_text(input) + self->taken, '\n'))) {
        sbk_buffer_drop(input, self->taken);
        self->taken = 0;
        if (await(self, POLLIN) == SBK_FAILED)
            return SBK_FAILED;
        const ssize_t got =
            sbk_read_some(self->fd, sbk_buffer_reserve(input, RECEIVE_BYTES), RECEIVE_BYTES);
        if (got <= 0 || input->size > LONGEST_LINE)
            return SBK_MISSING;
        input->size += (size_t)got;
    }
    *line = (char *)input->data + self->taken;
    self->taken += (size_t)(end - *line) + 1;
    *end = '\0';
    return SBK_OK;
}

/* The line starts with a key, in which special characters are percent escapes. */
static void add_key(dump *self, char *line)
{
    line[strcspn(line, " ")] = '\0';
    char *const text = sbk_url_decoded(line);
    const size_t skipped = strlen(self->prefix);
    const char *const key = text && strncmp(text, self->prefix, skipped) == 0 ? text + skipped : "";
    if (sbk_census_is_our_name(key))
        sbk_buffer_append(self->keys, key, strlen(key) + 1);
    else
        *self->others = true;
    free(text);
    if (++self->lines % 1000 == 0)
        sbk_session_progress(self->session, "listing keys", self->lines);
}

static sbk_status read_keys(dump *self, char *line)
{
    sbk_status status = SBK_OK;
    while (status == SBK_OK && strncmp(line, "key=", 4) == 0) {
        add_key(self, line + 4);
        status = read_line(self, &line);
    }
    if (status == SBK_FAILED || (status == SBK_OK && strncmp(line, "END", 3) == 0))
        return status;
    if (self->lines == 0)
        return SBK_MISSING;
    return sbk_session_lose(self->session, "connection", "the list of keys broke off");
}

/* Only the walk by `hash` cannot miss a key that is in use, but older servers have only `all`. */
static sbk_status request_keys(dump *self)
{
    const char *command = "lru_crawler metadump hash\r\n";
    for (bool newest = true;;) {
        char *line;
        const sbk_status status = sbk_write_all(self->fd, command, strlen(command)) == 0
                                      ? read_line(self, &line)
                                      : SBK_MISSING;
        if (status != SBK_OK)
            return status;
        if (newest && strncmp(line, "BADCLASS", 8) == 0) {
            command = "lru_crawler metadump all\r\n";
            newest = false;
        } else if (strncmp(line, "BUSY", 4) == 0 || strncmp(line, "ERROR locked", 12) == 0) {
            sbk_sleep_ns(SBK_PIPELINE_SLICE_NS); /* The server makes one list at a time. */
        } else {
            return read_keys(self, line);
        }
    }
}

sbk_status cache_dump_keys(cache_session *self, sbk_buffer *keys, bool *others)
{
    const cache_store *const store = (cache_store *)self->session.store;
    if (store->user || store->url.user)
        return SBK_MISSING;
    const char *const prefix =
        memcached_callback_get(self->client, MEMCACHED_CALLBACK_NAMESPACE, NULL);
    dump state = {&self->session, prefix ? prefix : "", .fd = -1, .keys = keys};
    state.others = others;
    sbk_status status = open_socket(&state, &store->url);
    if (status == SBK_OK) {
        sbk_cache_note_connection(&self->session);
        status = request_keys(&state);
        sbk_cache_note_disconnection(&self->session);
    }
    if (state.fd >= 0)
        close(state.fd);
    sbk_buffer_free(&state.input);
    return status;
}
