#include "listener.h"

#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/memory.h"

/* Beyond this many, or when descriptors run out, the stranger that came first makes way. */
#define MAX_STRANGERS 4096
#define MAX_COMPLAINTS 20
#define ACCEPTS_PER_TURN 256
#define ACCEPT_PAUSE_NS (50 * SBK_MILLISECOND)

int agg_listener_open(agg_listener *listener, const agg_shared *shared, sbk_error *error)
{
    agg_endpoint endpoint;
    if (agg_endpoint_parse(&endpoint, shared->options->listen, true, error) != 0) {
        sbk_fail(error, "-listen: %s", error->text);
        return SBK_EXIT_USAGE;
    }
    const int status = agg_sockets_open(&listener->sockets, &endpoint, shared->key != NULL, error);
    if (status == SBK_EXIT_OK)
        sbk_diag("listening on %s", agg_endpoint_show(&endpoint).text);
    listener->waiting_since_ns = sbk_monotonic_ns();
    return status;
}

static void complain(agg_listener *listener, const agg_client *client, const char *reason)
{
    if (++listener->complaints <= MAX_COMPLAINTS)
        sbk_diag("turned away %s: %s%s", agg_endpoint_show(&client->peer).text, reason,
                 listener->complaints == MAX_COMPLAINTS ? " (no more will be mentioned)" : "");
}

static void fill_barrier(agg_listener *listener, agg_shared *shared)
{
    listener->full = true;
    listener->lowest_rank = SBK_NO_RANK;
    for (size_t i = 0; i < listener->count; i++) {
        const agg_client *client = listener->clients[i];
        if (client->state != AGG_ADMITTED)
            continue;
        sbk_input_enlist(client->input);
        listener->lowest_rank = SBK_MIN(listener->lowest_rank, client->hello.rank);
    }
    sbk_merger_seal(shared->merger);
    sbk_conductor_begin(shared->conductor);
}

static const char *objection(const agg_listener *listener, const agg_shared *shared)
{
    const uint64_t barrier = shared->options->clients;
    if (listener->stopped)
        return "the listener is stopping";
    if (barrier && (listener->full || listener->admitted == barrier))
        return "the listener has all the -clients that it was waiting for";
    if (!barrier && listener->admitted == shared->options->max_clients)
        return "the listener has as many clients as -max-clients allows";
    return NULL;
}

static void decide_on(agg_listener *listener, agg_shared *shared, agg_client *client)
{
    const char *reason = objection(listener, shared);
    if (reason) {
        complain(listener, client, reason);
        agg_client_dismiss(client, reason);
        return;
    }
    agg_client_admit(client, shared);
    listener->admitted++;
    if (shared->options->clients)
        sbk_diag("%s is here, %" PRIu64 " of %" PRIu64, client->hello.host, listener->admitted,
                 shared->options->clients);
    listener->waiting_since_ns = sbk_monotonic_ns();
}

static void see_off(agg_listener *listener, agg_shared *shared, agg_client *client)
{
    agg_client_dismiss(client, sbk_input_fault(client->input));
    listener->admitted--;
    if (!shared->conductor)
        listener->waiting_since_ns = sbk_monotonic_ns();
    else if (!listener->full)
        sbk_conductor_remove(shared->conductor, client->input);
    sbk_conductor_free(client->conductor);
    if (!listener->full)
        sbk_input_free(client->input);
    client->conductor = NULL;
    client->input = NULL;
}

static void give_up_waiting(const agg_listener *listener, agg_shared *shared, sbk_reason reason,
                            const char *why)
{
    const uint64_t barrier = shared->options->clients;
    char *text = barrier ? sbk_format("%s, with %" PRIu64 " of %" PRIu64 " clients connected", why,
                                      listener->admitted, barrier)
                         : sbk_strdup(why);
    sbk_diag("%s", text);
    sbk_merger_fail_for(shared->merger, reason, "missing-clients", text);
    free(text);
}

static void stop_clients(agg_listener *listener, agg_shared *shared, uint64_t reason)
{
    listener->stopped = true;
    sbk_merger_seal(shared->merger);
    if (shared->conductor)
        sbk_conductor_stop(shared->conductor, reason);
    for (size_t i = 0; i < listener->count; i++)
        if (listener->clients[i]->conductor)
            sbk_conductor_stop(listener->clients[i]->conductor, reason);
}

void agg_listener_stop(agg_listener *listener, agg_shared *shared, uint64_t reason)
{
    if (!listener->stopped && shared->options->clients && !listener->full)
        give_up_waiting(listener, shared, SBK_REASON_STOP, "stopped");
    stop_clients(listener, shared, reason);
}

static void limit_waiting(agg_listener *listener, agg_shared *shared, uint64_t now_ns)
{
    const uint64_t wait_ns = shared->options->wait_ns;
    const bool awaits = shared->options->clients ? !listener->full : listener->admitted == 0;
    if (!awaits || wait_ns == 0 || listener->stopped)
        return;
    agg_wait_until(&shared->waits, listener->waiting_since_ns + wait_ns);
    if (now_ns < listener->waiting_since_ns + wait_ns)
        return;
    char *why = sbk_format("no client came for %g s", sbk_seconds(wait_ns));
    give_up_waiting(listener, shared, SBK_REASON_IDLE_TIMEOUT, why);
    free(why);
    stop_clients(listener, shared, SBK_REASON_STOP);
}

void agg_listener_advance(agg_listener *listener, agg_shared *shared, uint64_t now_ns)
{
    for (size_t i = 0; i < listener->count; i++) {
        agg_client *client = listener->clients[i];
        if (client->conductor)
            agg_wait_until(&shared->waits, sbk_conductor_advance(client->conductor, now_ns));
        if (client->state == AGG_ADMITTED && sbk_input_done(client->input))
            see_off(listener, shared, client);
    }
    if (shared->conductor && !listener->full && !listener->stopped &&
        listener->admitted == shared->options->clients)
        fill_barrier(listener, shared);
    limit_waiting(listener, shared, now_ns);
}

void agg_listener_prepare(agg_listener *listener, agg_shared *shared, uint64_t now_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < listener->count; i++) {
        agg_client *client = listener->clients[i];
        sbk_error error;
        if (client->state != AGG_GONE && agg_client_prepare(client, shared, now_ns, &error) != 0)
            complain(listener, client, error.text);
        if (client->state == AGG_ADMITTED && sbk_input_done(client->input))
            agg_wait_until(&shared->waits, now_ns);
        if (client->state == AGG_GONE)
            agg_client_free(client);
        else
            listener->clients[kept++] = client;
    }
    listener->count = kept;
    const bool accepting = now_ns >= listener->accept_from_ns;
    if (!accepting)
        agg_wait_until(&shared->waits, listener->accept_from_ns);
    for (size_t i = 0; i < listener->sockets.count; i++)
        listener->slots[i] =
            agg_wait_for(&shared->waits, listener->sockets.fds[i], accepting ? POLLIN : 0);
}

/* Returns whether there was one to evict. */
static bool evict_strangers(agg_listener *listener, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < listener->count && count > 0; i++) {
        agg_client *client = listener->clients[i];
        if (client->state != AGG_STRANGER)
            continue;
        complain(listener, client, "its place was needed before it said who it is");
        client->state = AGG_GONE;
        any = true;
        count--;
    }
    return any;
}

/* Returns false if descriptors or memory have run out. */
static bool accept_from(agg_listener *listener, const agg_shared *shared, int listening_fd,
                        size_t *accepted)
{
    agg_endpoint peer;
    for (int fd; *accepted < ACCEPTS_PER_TURN; ++*accepted) {
        fd = agg_sockets_accept(listening_fd, &peer);
        if (fd < 0)
            return errno != EMFILE && errno != ENFILE && errno != ENOMEM && errno != ENOBUFS;
        listener->clients = sbk_grow(listener->clients, &listener->capacity, listener->count + 1,
                                     sizeof(agg_client *));
        listener->clients[listener->count++] = agg_client_new(shared, fd, &peer);
    }
    return true;
}

static void accept_clients(agg_listener *listener, const agg_shared *shared)
{
    size_t accepted = 0;
    bool has_room = true;
    for (size_t i = 0; i < listener->sockets.count; i++)
        if (agg_waits_result(&shared->waits, listener->slots[i]))
            has_room &= accept_from(listener, shared, listener->sockets.fds[i], &accepted);
    const size_t others = listener->count - (size_t)listener->admitted;
    if (others > MAX_STRANGERS + shared->options->clients)
        evict_strangers(listener, accepted);
    /* Those that were just accepted first get a turn to speak. */
    if (!has_room && accepted == 0 && !evict_strangers(listener, 1))
        listener->accept_from_ns = sbk_monotonic_ns() + ACCEPT_PAUSE_NS;
}

void agg_listener_read(agg_listener *listener, agg_shared *shared)
{
    for (size_t i = 0; i < listener->count; i++) {
        agg_client *client = listener->clients[i];
        sbk_error error;
        if (agg_client_read(client, shared, &error) != 0)
            complain(listener, client, error.text);
        if (client->state == AGG_GREETED)
            decide_on(listener, shared, client);
    }
    accept_clients(listener, shared);
}

bool agg_listener_is_busy(const agg_listener *listener)
{
    for (size_t i = 0; i < listener->count; i++)
        if (listener->clients[i]->state == AGG_ADMITTED ||
            listener->clients[i]->state == AGG_LEAVING)
            return true;
    return false;
}

void agg_listener_close(agg_listener *listener)
{
    for (size_t i = 0; i < listener->count; i++) {
        sbk_conductor_free(listener->clients[i]->conductor);
        agg_client_free(listener->clients[i]);
    }
    free(listener->clients);
    agg_sockets_close(&listener->sockets);
}
