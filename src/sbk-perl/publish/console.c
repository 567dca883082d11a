/* -out WebLogger: sends the page's records to the user's sbk-web, starting it if need be. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "outbox.h"
#include "pipeline/process.h"
#include "publishers.h"
#include "records.h"
#include "web/rendezvous.h"

#define JOIN_SECONDS 10
#define RETRY_NS (50 * SBK_MILLISECOND)

typedef struct console {
    sbk_output output;
    const sbk_publish_options *options;
    outbox *box;
    char url[512]; /* lacks only the id of a run */
    bool browse;
    sbk_buffer lines;
} console;

static bool read_greeting(int fd, char *url, size_t size)
{
    for (size_t length = 0; length < size && sbk_read_some(fd, url + length, 1) == 1; length++)
        if (url[length] == '\n') {
            url[length] = '\0';
            return true;
        }
    return false;
}

/* Returns the connection, or -1 if no console greets. */
static int call(console *self, const struct sockaddr_un *address)
{
    const struct timeval patience = {.tv_sec = JOIN_SECONDS};
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(fd, (const struct sockaddr *)address, sizeof *address) == 0 &&
        read_greeting(fd, self->url, sizeof self->url))
        return fd;
    close(fd);
    return -1;
}

static int start_console(const sbk_publish_options *options, sbk_error *error)
{
    const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nowhere < 0)
        return sbk_fail_errno(error, errno, "cannot open /dev/null");
    char port[24], minutes[32];
    snprintf(port, sizeof port, "%" PRIu64, options->web_port);
    snprintf(minutes, sizeof minutes, "%.17g", options->web_timeout_minutes);
    sbk_pairs arguments = {0};
    sbk_pairs_add(&arguments, "background", "true");
    sbk_pairs_add(&arguments, "webaddress", options->web_address);
    sbk_pairs_add(&arguments, "webport", port);
    sbk_pairs_add(&arguments, "webtimeoutminutes", minutes);
    const sbk_wiring wiring = {.input = nowhere, .output = nowhere};
    sbk_process process;
    const int started = sbk_process_start(&process, "sbk-web", &arguments, &wiring, error);
    sbk_pairs_free(&arguments);
    close(nowhere);
    if (started < 0)
        return -1;
    sbk_process_collect(&process, true);
    return process.status == SBK_EXIT_OK ? 0 : sbk_fail(error, "the web console did not start");
}

/* Another run may be starting a console just now, or an idle one may be leaving: so, a loop. */
static int join(console *self, sbk_error *error)
{
    struct sockaddr_un address;
    if (sbk_rendezvous_address(&address, self->options->web_port, error) < 0)
        return -1;
    const uint64_t deadline_ns = sbk_monotonic_ns() + JOIN_SECONDS * SBK_SECOND;
    for (unsigned attempt = 0;; attempt++) {
        const int fd = call(self, &address);
        if (fd >= 0)
            return fd;
        if (sbk_monotonic_ns() > deadline_ns)
            return sbk_fail(error, "the web console at %s is full or stuck", address.sun_path);
        if (attempt > 0)
            sbk_sleep_ns(RETRY_NS);
        if (start_console(self->options, error) < 0)
            return -1;
    }
}

static bool deliver(int fd, const char *line, size_t size)
{
    return sbk_write_all(fd, line, size) == 0;
}

static int send_begin(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    console *self = (console *)output;
    char id[SBK_SECRET_DIGITS + 1];
    if (sbk_rendezvous_secret(id, error) < 0)
        return -1;
    json_t *head = records_head(results);
    json_object_update_new(head, json_pack("{ss sf sb}", "id", id, "keep_seconds",
                                           self->options->web_snapshot_minutes * 60, "browse",
                                           self->browse));
    records_put(&self->lines, head);
    outbox_post(self->box, &self->lines, true);
    self->browse = false;
    sbk_diag("live results at %s%s", self->url, id);
    return 0;
}

static int send_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    console *self = (console *)output;
    (void)error;
    records_put_window(&self->lines, results);
    outbox_post(self->box, &self->lines, false);
    return 0;
}

static int send_end(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    console *self = (console *)output;
    (void)error;
    records_put_ending(&self->lines, results);
    outbox_post(self->box, &self->lines, true);
    return 0;
}

static int leave(sbk_output *output, sbk_error *error)
{
    console *self = (console *)output;
    (void)error;
    outbox_finish(self->box);
    sbk_buffer_free(&self->lines);
    free(self);
    return 0;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

sbk_output *console_output(const sbk_publish_options *options, sbk_error *error)
{
    console *self = sbk_alloc(1, sizeof *self);
    self->output = (sbk_output){.begin = send_begin,
                                .window = send_window,
                                .end = send_end,
                                .close = leave,
                                .wants_breakdown = true};
    self->options = options;
    self->browse = options->web_open && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"));
    const int fd = join(self, error);
    self->box = fd < 0 ? NULL : outbox_start("the web console", deliver, fd, error);
    if (self->box)
        return &self->output;
    free(self);
    return NULL;
}
