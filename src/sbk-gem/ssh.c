/* The built-in transport: one libssh2 session per link, and a channel per shell. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pwd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "hostkeys.h"
#include "link.h"
#include "login.h"
#include "net/dial.h"

#define DEFAULT_PORT 22

/* What a step returns, beside libssh2's own codes. */
enum {
    DONE = 0,
    EXPLAINED = 1, /* failed, and link->ending says why */
    WAITING = LIBSSH2_ERROR_EAGAIN
};

typedef enum phase {
    DIALING,
    GREETING,
    LOGGING_IN,
    OPENING,
    STARTING,
    RELAYING,
    ENDING,
    RELEASING
} phase;

typedef struct ssh_link {
    gem_link link;
    phase phase;
    sbk_dial *dial;
    int fd; /* valid while there is a session */
    LIBSSH2_SESSION *session;
    gem_login *login;
    LIBSSH2_CHANNEL *channel;
    size_t next_move;
    bool input_closed;
} ssh_link;

/* Shared by all links. */
static gem_hostkeys *host_keys;
static char *local_user;

static uint16_t port_of(const ssh_link *ssh)
{
    return ssh->link.address->port ? ssh->link.address->port : DEFAULT_PORT;
}

/* libssh2 is given only names it knows: 1.10 can garble the list when it strikes one out. */
static int ask_for_recorded_key(ssh_link *ssh)
{
    const char **known = NULL;
    const int count = libssh2_session_supported_algs(ssh->session, LIBSSH2_METHOD_HOSTKEY, &known);
    if (count < 0)
        return count;
    char *wanted = gem_hostkeys_algorithms(host_keys, ssh->link.address->host, port_of(ssh));
    sbk_buffer list = {0};
    for (char *rest = wanted, *name; (name = sbk_text_next_item(&rest, ","));)
        for (int i = 0; i < count; i++)
            if (strcmp(name, known[i]) == 0)
                sbk_buffer_printf(&list, "%s%s", list.size ? "," : "", name);
    const int code =
        libssh2_session_method_pref(ssh->session, LIBSSH2_METHOD_HOSTKEY, sbk_buffer_text(&list));
    sbk_buffer_free(&list);
    free(wanted);
    libssh2_free(ssh->session, known);
    return code;
}

static int dial(ssh_link *ssh)
{
    ssh->fd = sbk_dial_advance(ssh->dial, &ssh->link.ending);
    if (ssh->fd < 0)
        return ssh->fd == SBK_DIAL_PENDING ? WAITING : EXPLAINED;
    sbk_dial_free(ssh->dial);
    ssh->dial = NULL;
    ssh->session = libssh2_session_init();
    if (!ssh->session) {
        close(ssh->fd);
        sbk_fail(&ssh->link.ending, "libssh2 cannot start a session");
        return EXPLAINED;
    }
    libssh2_session_set_blocking(ssh->session, 0);
    return host_keys ? ask_for_recorded_key(ssh) : DONE;
}

static int greet(ssh_link *ssh)
{
    gem_link *link = &ssh->link;
    const int code = libssh2_session_handshake(ssh->session, ssh->fd);
    if (code == WAITING)
        return code;
    const char *greeting = libssh2_session_banner_get(ssh->session);
    if (code != 0 && (!greeting || strncmp(greeting, "SSH-", 4) != 0)) {
        link->turned_away = true;
        sbk_fail(&link->ending, "port %u hung up without an SSH greeting", port_of(ssh));
        return EXPLAINED;
    }
    if (code != 0) {
        sbk_fail(&link->ending,
                 "the key exchange failed; if the server has only an RSA host key, or ciphers "
                 "that libssh2 %s lacks, use -rsh ssh",
                 libssh2_version(0));
        return EXPLAINED;
    }
    size_t size = 0;
    const char *key = libssh2_session_hostkey(ssh->session, &size, NULL);
    if (host_keys && gem_hostkeys_check(host_keys, link->address->host, port_of(ssh),
                                        (const uint8_t *)key, size, &link->ending) < 0)
        return EXPLAINED;
    ssh->login = gem_login_start(
        ssh->session, link->address->user ? link->address->user : local_user, link->options);
    return DONE;
}

static int log_in(ssh_link *ssh)
{
    const int code = gem_login_advance(ssh->login, &ssh->link.ending);
    if (code == WAITING)
        return code;
    gem_login_free(ssh->login);
    ssh->login = NULL;
    return code == 0 ? DONE : EXPLAINED;
}

static int open_channel(ssh_link *ssh)
{
    ssh->channel = libssh2_channel_open_session(ssh->session);
    ssh->input_closed = false;
    return ssh->channel ? DONE : libssh2_session_last_errno(ssh->session);
}

static int start_shell(ssh_link *ssh)
{
    return libssh2_channel_exec(ssh->channel, "sh");
}

static int send_input(ssh_link *ssh)
{
    sbk_buffer *input = &ssh->link.input;
    size_t done = 0;
    ssize_t sent = 1;
    while (!ssh->input_closed && done < input->size && sent > 0) {
        sent = libssh2_channel_write(ssh->channel, (char *)input->data + done, input->size - done);
        done += sent > 0 ? (size_t)sent : 0;
        ssh->input_closed = sent == LIBSSH2_ERROR_CHANNEL_CLOSED;
    }
    sbk_buffer_drop(input, ssh->input_closed ? input->size : done);
    return sent >= 0 || ssh->input_closed ? DONE : (int)sent;
}

static int end_input(ssh_link *ssh)
{
    if (!ssh->link.input_ends || ssh->link.input.size > 0 || ssh->input_closed)
        return DONE;
    const int code = libssh2_channel_send_eof(ssh->channel);
    ssh->input_closed = code == 0;
    return code;
}

static int receive(ssh_link *ssh, int stream, sbk_buffer *into)
{
    char piece[GEM_READ_SIZE];
    const ssize_t got = libssh2_channel_read_ex(ssh->channel, stream, piece, sizeof piece);
    if (got > 0)
        sbk_buffer_append(into, piece, (size_t)got);
    return got >= 0 ? DONE : (int)got;
}

static bool is_sending(const ssh_link *ssh)
{
    return libssh2_session_block_directions(ssh->session) & LIBSSH2_SESSION_BLOCK_OUTBOUND;
}

static int receive_output(ssh_link *ssh)
{
    return ssh->link.paused && !is_sending(ssh) ? DONE : receive(ssh, 0, &ssh->link.output);
}

static int receive_errors(ssh_link *ssh)
{
    return receive(ssh, SSH_EXTENDED_DATA_STDERR, &ssh->link.errors);
}

static int relay(ssh_link *ssh)
{
    static int (*const moves[])(ssh_link *) = {send_input, end_input, receive_output,
                                               receive_errors};
    for (size_t turn = 0; turn < SBK_COUNT_OF(moves); turn++) {
        const int code = moves[ssh->next_move](ssh);
        /* libssh2 insists that the call which began a packet is the one to finish it. */
        if (code == WAITING ? is_sending(ssh) : code != DONE)
            return code;
        ssh->next_move = (ssh->next_move + 1) % SBK_COUNT_OF(moves);
    }
    return libssh2_channel_eof(ssh->channel) ? DONE : WAITING;
}

static int await_exit(ssh_link *ssh)
{
    const int code = libssh2_channel_wait_closed(ssh->channel);
    if (code != 0)
        return code;
    char *signal_name = NULL;
    libssh2_channel_get_exit_signal(ssh->channel, &signal_name, NULL, NULL, NULL, NULL, NULL);
    if (signal_name)
        sbk_fail(&ssh->link.ending, "the remote shell was ended by SIG%s", signal_name);
    else
        sbk_fail(&ssh->link.ending, "the remote shell ended with status %d",
                 libssh2_channel_get_exit_status(ssh->channel));
    libssh2_free(ssh->session, signal_name);
    return DONE;
}

static int release_channel(ssh_link *ssh)
{
    const int code = libssh2_channel_free(ssh->channel);
    if (code == 0) {
        ssh->channel = NULL;
        ssh->link.state = GEM_LINK_IDLE;
    }
    return code;
}

static const struct {
    int (*step)(ssh_link *ssh);
    const char *awaited;
} phases[] = {
    [DIALING] = {dial, "the connection"},           [GREETING] = {greet, "the SSH greeting"},
    [LOGGING_IN] = {log_in, "the login"},           [OPENING] = {open_channel, "the session"},
    [STARTING] = {start_shell, "the remote shell"}, [RELAYING] = {relay, "the remote shell"},
    [ENDING] = {await_exit, "the remote shell"},    [RELEASING] = {release_channel, "the session"},
};

/* Any call may take packets off the socket that are another's to use, and poll misses those. */
static bool has_work_at_hand(const ssh_link *ssh)
{
    if (ssh->link.state != GEM_LINK_BUSY || ssh->phase != RELAYING || is_sending(ssh))
        return false;
    unsigned long unread = 0;
    libssh2_channel_window_read_ex(ssh->channel, &unread, NULL);
    if (unread > 0 && !ssh->link.paused)
        return true;
    if (ssh->link.input.size > 0)
        return libssh2_channel_window_write(ssh->channel) > 0;
    return ssh->link.input_ends && !ssh->input_closed;
}

/* sshd holds each small packet back until the one before is acknowledged, up to 40 ms later. */
static void acknowledge_promptly(const ssh_link *ssh)
{
#ifdef SBK_LINUX
    if (ssh->session)
        setsockopt(ssh->fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
#else
    (void)ssh;
#endif
}

static gem_haste advance(gem_link *link)
{
    ssh_link *ssh = (ssh_link *)link;
    int code = DONE;
    while (link->state == GEM_LINK_BUSY && code == DONE) {
        link->awaited = phases[ssh->phase].awaited;
        code = phases[ssh->phase].step(ssh);
        if (code == DONE)
            ssh->phase = ssh->phase == RELEASING ? OPENING : ssh->phase + 1;
    }
    if (code != DONE && code != WAITING) {
        link->state = GEM_LINK_BROKEN;
        char *text = NULL;
        if (code == LIBSSH2_ERROR_SOCKET_RECV || code == LIBSSH2_ERROR_SOCKET_SEND ||
            code == LIBSSH2_ERROR_SOCKET_DISCONNECT)
            sbk_fail(&link->ending, "the connection was lost");
        else if (code != EXPLAINED && libssh2_session_last_error(ssh->session, &text, NULL, 0))
            sbk_fail(&link->ending, "%s failed: %s", link->awaited, text);
    }
    acknowledge_promptly(ssh);
    return has_work_at_hand(ssh) ? GEM_AT_ONCE : GEM_WHEN_READY;
}

static void start(gem_link *link)
{
    ssh_link *ssh = (ssh_link *)link;
    if (ssh->phase == DIALING)
        ssh->dial = sbk_dial_start(link->address->host, port_of(ssh));
}

static void watch(const gem_link *link, struct pollfd *fds)
{
    const ssh_link *ssh = (const ssh_link *)link;
    if (ssh->phase == DIALING)
        *fds = sbk_dial_watch(ssh->dial);
    else if (is_sending(ssh))
        *fds = (struct pollfd){.fd = ssh->fd, .events = POLLOUT};
    else if (!link->paused)
        *fds = (struct pollfd){.fd = ssh->fd, .events = POLLIN};
}

static void close_link(gem_link *link)
{
    ssh_link *ssh = (ssh_link *)link;
    sbk_dial_free(ssh->dial);
    gem_login_free(ssh->login);
    if (!ssh->session)
        return;
    if (link->state == GEM_LINK_IDLE)
        libssh2_session_disconnect(ssh->session, "done");
    /* On a dead socket, libssh2 cannot wait for the server to agree. */
    shutdown(ssh->fd, SHUT_RDWR);
    libssh2_session_free(ssh->session);
    close(ssh->fd);
}

static int set_up(const sbk_gem_options *options, sbk_error *error)
{
    const struct passwd *user = getpwuid(getuid());
    const char *name = user ? user->pw_name : getenv("USER");
    local_user = sbk_strdup(name ? name : "");
    if (libssh2_init(0) != 0)
        return sbk_fail(error, "libssh2 cannot start");
    for (size_t i = 0; i < options->identities.count; i++)
        if (access(options->identities.items[i], R_OK) < 0)
            return sbk_fail_errno(error, errno, "-identity %s", options->identities.items[i]);
    if (options->check_host_keys && !(host_keys = gem_hostkeys_load(options->known_hosts, error)))
        return -1;
    return 0;
}

const gem_transport gem_ssh_transport = {sizeof(ssh_link), set_up,    start, watch,
                                         advance,          close_link};
