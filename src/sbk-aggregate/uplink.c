#include "uplink.h"

#include <unistd.h>

#include "base/clock.h"

#define REDIAL_NS (100 * SBK_MILLISECOND)

void agg_uplink_start(agg_uplink *uplink, const agg_shared *shared, sbk_hello *hello)
{
    gethostname(hello->host, sizeof hello->host - 1);
    sbk_put_hello(&uplink->hello, hello);
    uplink->started = true;
    uplink->give_up_ns = sbk_monotonic_ns() + shared->options->connect_ns;
    sbk_fail(&uplink->dial_error, "no answer in %g s", sbk_seconds(shared->options->connect_ns));
}

void agg_uplink_close(agg_uplink *uplink)
{
    uplink->over = true;
    sbk_dial_free(uplink->dial);
    uplink->dial = NULL;
    agg_link_close(&uplink->link);
    agg_parent_free(&uplink->parent);
    sbk_buffer_free(&uplink->hello);
}

static int give_up(agg_uplink *uplink, sbk_error *error)
{
    agg_uplink_close(uplink);
    return sbk_fail(error, "the listener at %s: %s", agg_endpoint_show(&uplink->endpoint).text,
                    error->text);
}

/* A scheduler may start the clients ahead of the listener, so every failure is tried again. */
static int dial(agg_uplink *uplink, agg_shared *shared, uint64_t now_ns, sbk_error *error)
{
    if (!uplink->dial && now_ns >= uplink->redial_ns)
        uplink->dial = sbk_dial_start(uplink->endpoint.host, uplink->endpoint.port);
    const int fd = uplink->dial ? sbk_dial_advance(uplink->dial, &uplink->dial_error) : -1;
    if (uplink->dial && fd != SBK_DIAL_PENDING) {
        sbk_dial_free(uplink->dial);
        uplink->dial = NULL;
        uplink->redial_ns = now_ns + REDIAL_NS;
    }
    if (fd >= 0) {
        uplink->parent.heard_ns = now_ns;
        uplink->parent.patience_ns = shared->options->lost_ns;
        return agg_link_open(&uplink->link, fd, shared->key, false, error);
    }
    if (now_ns >= uplink->give_up_ns)
        return sbk_fail(error, "%s", uplink->dial_error.text);
    if (uplink->dial) {
        const struct pollfd watched = sbk_dial_watch(uplink->dial);
        agg_wait_for(&shared->waits, watched.fd, watched.events);
    }
    agg_wait_until(&shared->waits, now_ns + REDIAL_NS);
    return 0;
}

/* A failure is left for reading to find, since the listener may have said why. */
static size_t send_bytes(agg_uplink *uplink, const uint8_t *data, size_t size)
{
    sbk_error ignored;
    if (uplink->link.fd < 0 || uplink->link.tls_wants || uplink->cannot_send)
        return 0;
    const ssize_t sent = agg_link_write(&uplink->link, data, size, &ignored);
    uplink->cannot_send = sent < 0;
    return sent < 0 ? 0 : (size_t)sent;
}

size_t agg_uplink_send(agg_uplink *uplink, const uint8_t *data, size_t size)
{
    if (uplink->over)
        return size;
    sbk_buffer_drop(&uplink->hello, send_bytes(uplink, uplink->hello.data, uplink->hello.size));
    return uplink->hello.size > 0 ? 0 : send_bytes(uplink, data, size);
}

int agg_uplink_prepare(agg_uplink *uplink, agg_shared *shared, bool has_unsent, sbk_error *error)
{
    const uint64_t now_ns = sbk_monotonic_ns();
    uplink->slot = 0;
    if (!uplink->started || uplink->over)
        return 0;
    if (uplink->link.fd < 0 && dial(uplink, shared, now_ns, error) != 0)
        return give_up(uplink, error);
    if (agg_parent_watch(&uplink->parent, shared, now_ns, error) != 0)
        return give_up(uplink, error);
    const bool writing = (has_unsent || uplink->hello.size > 0) && !uplink->cannot_send;
    uplink->slot = agg_wait_for(&shared->waits, uplink->link.fd,
                                agg_link_events(&uplink->link, true, writing));
    return 0;
}

int agg_uplink_read(agg_uplink *uplink, agg_shared *shared, sbk_error *error)
{
    if (uplink->over || !agg_waits_result(&shared->waits, uplink->slot))
        return 0;
    const ssize_t got = agg_link_read(&uplink->link, shared->room, sizeof shared->room, error);
    if (got == 0)
        return 0;
    if (got < 0 || agg_parent_feed(&uplink->parent, shared, (size_t)got, error) != 0) {
        if (!shared->key && uplink->parent.deframer.offset == 0)
            sbk_fail(error, "it did not answer as SBK does, or it needs -keyfile");
        return give_up(uplink, error);
    }
    if (uplink->parent.has_receipt)
        agg_uplink_close(uplink);
    return 0;
}
