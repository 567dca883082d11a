#include "parent.h"

#include "base/clock.h"

static void answer_ping(agg_parent *parent, const agg_shared *shared, const sbk_ping_frame *ping)
{
    const uint64_t wall_ns = sbk_wall_at(&shared->timing, parent->heard_ns);
    parent->patience_ns = ping->patience_ns;
    sbk_merger_answer(shared->merger, SBK_FRAME_PONG, &(sbk_pong_frame){ping->token, wall_ns});
}

static int obey(agg_parent *parent, agg_shared *shared, sbk_message *order, sbk_error *error)
{
    switch (order->type) {
    case SBK_FRAME_PING:
        answer_ping(parent, shared, &order->ping);
        return 0;
    case SBK_FRAME_STOP:
        if (order->stop.reason == SBK_REASON_SECONDS) /* for one job, under -until */
            break;
        parent->wants_stop = true;
        parent->stop_reason = order->stop.reason;
        return 0;
    case SBK_FRAME_END:
        parent->has_receipt = order->end.failures.count == 0;
        if (parent->has_receipt)
            return 0;
        return sbk_fail(error, "it turned this client away: %s",
                        order->end.failures.items[0].value);
    default:
        break;
    }
    if (!parent->leads || !shared->conductor)
        return 0;
    if (order->type == SBK_FRAME_OPTIONS &&
        agg_place_settle(parent->place, &order->options.options, error) != 0)
        return -1;
    sbk_conductor_order(shared->conductor, order, parent->heard_ns);
    return 0;
}

int agg_parent_feed(agg_parent *parent, agg_shared *shared, size_t size, sbk_error *error)
{
    parent->heard_ns = sbk_monotonic_ns();
    sbk_deframer_feed(&parent->deframer, shared->room, size);
    sbk_frame frame;
    int found;
    while ((found = sbk_deframer_next(&parent->deframer, &frame, error)) > 0) {
        sbk_message order;
        if (sbk_message_decode(&order, &frame, error) != 0)
            return -1;
        const int result = obey(parent, shared, &order, error);
        sbk_message_free(&order);
        if (result != 0)
            return -1;
    }
    return found;
}

int agg_parent_watch(const agg_parent *parent, agg_shared *shared, uint64_t now_ns,
                     sbk_error *error)
{
    if (parent->patience_ns == 0)
        return 0;
    agg_wait_until(&shared->waits, parent->heard_ns + parent->patience_ns);
    if (now_ns < parent->heard_ns + parent->patience_ns)
        return 0;
    return sbk_fail(error, "it was silent for %g s", sbk_seconds(parent->patience_ns));
}

void agg_parent_free(agg_parent *parent)
{
    sbk_deframer_free(&parent->deframer);
}
