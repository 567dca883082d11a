#include "pipeline/relay.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "pipeline/orders.h"
#include "stream/messages.h"

enum {
    CHUNK = 1 << 17,
    MOST_HELD = 1 << 22
};

/* Of several, the last in this order counts. */
typedef enum opening {
    OPENING_UNSEEN,
    OPENING_FAILED,
    OPENING_REFUSED, /* for bad usage, which has been told on stderr and needs no report */
    OPENING_BEGUN
} opening;

static opening judge(const sbk_frame *frame)
{
    sbk_message message;
    sbk_error unused;
    if (frame->type == SBK_FRAME_RUN)
        return OPENING_BEGUN;
    if (frame->type != SBK_FRAME_END || sbk_message_decode(&message, frame, &unused) != 0)
        return OPENING_UNSEEN;
    const bool refused = sbk_pairs_get(&message.end.failures, SBK_CAUSE_USAGE) != NULL;
    sbk_message_free(&message);
    return refused ? OPENING_REFUSED : OPENING_FAILED;
}

static bool read_more(const sbk_relay *relay, sbk_buffer *held)
{
    const ssize_t size = sbk_read_some(relay->input, sbk_buffer_reserve(held, CHUNK), CHUNK);
    held->size += size > 0 ? (size_t)size : 0;
    return size > 0;
}

/* Reads up to the first Run frame. A damaged stream is let through, for the report to name. */
static opening await_run(const sbk_relay *relay, sbk_buffer *held)
{
    sbk_deframer deframer = {0};
    opening seen = OPENING_UNSEEN;
    for (size_t fed = 0; seen != OPENING_BEGUN && read_more(relay, held); fed = held->size) {
        sbk_deframer_feed(&deframer, held->data + fed, held->size - fed);
        sbk_frame frame;
        sbk_error unused;
        int found;
        while ((found = sbk_deframer_next(&deframer, &frame, &unused)) > 0) {
            const opening told = judge(&frame);
            seen = SBK_MAX(seen, told);
        }
        if (found < 0 || held->size > MOST_HELD)
            seen = OPENING_BEGUN;
    }
    sbk_deframer_free(&deframer);
    return seen;
}

static void close_output(sbk_relay *relay)
{
    if (relay->output >= 0)
        close(relay->output);
    relay->output = -1;
}

/* A report that stops reading says why itself, or is named for it. */
static void pass_on(sbk_relay *relay, const sbk_buffer *held)
{
    if (relay->output >= 0 && sbk_write_all(relay->output, held->data, held->size) != 0)
        close_output(relay);
}

static void save(sbk_relay *relay, const sbk_buffer *held)
{
    if (relay->saver && !relay->saving_failed &&
        sbk_saver_write(relay->saver, held->data, held->size) != 0) {
        relay->saving_failed = true;
        sbk_order_stop(relay->control);
    }
}

/* Moves pages from pipe to pipe instead of copying them, for as long as that works. */
static void pass_on_in_kernel(const sbk_relay *relay)
{
#ifdef SBK_LINUX
    while (!relay->saver && splice(relay->input, NULL, relay->output, NULL, MOST_HELD, 0) > 0)
        continue;
#else
    (void)relay;
#endif
}

static void *run_relay(void *argument)
{
    sbk_relay *relay = argument;
    sbk_buffer held = {0};
    const opening seen = await_run(relay, &held);
    if (seen == OPENING_FAILED)
        pass_on(relay, &held);
    for (bool more = seen == OPENING_BEGUN; more; more = read_more(relay, &held)) {
        save(relay, &held);
        pass_on(relay, &held);
        pass_on_in_kernel(relay);
        held.size = 0;
    }
    sbk_buffer_free(&held);
    close(relay->input);
    close_output(relay);
    return NULL;
}

int sbk_relay_start(sbk_relay *relay, sbk_error *error)
{
    const int code = pthread_create(&relay->thread, NULL, run_relay, relay);
    relay->started = code == 0;
    if (relay->started)
        return 0;
    close(relay->input);
    close_output(relay);
    return sbk_fail_errno(error, code, "cannot start a thread");
}

void sbk_relay_join(sbk_relay *relay)
{
    if (relay->started)
        pthread_join(relay->thread, NULL);
}
