#include "outbox.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/memory.h"
#include "base/units.h"

#define MOST_WAITING_BYTES (16 * SBK_MIB)
#define PATIENCE_NS (2 * SBK_SECOND)

struct outbox {
    const char *receiver;
    outbox_deliver *deliver;
    int fd;
    pthread_t thread;
    atomic_uint delivered;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    sbk_buffer waiting;
    bool closing, stopped, dropped;
};

static bool deliver_all(outbox *box, const sbk_buffer *lines)
{
    if (lines->size == 0)
        return box->deliver(box->fd, "\n", 1);
    for (const char *line = (char *)lines->data, *end = line + lines->size; line < end;) {
        const char *next = (const char *)memchr(line, '\n', (size_t)(end - line)) + 1;
        if (!box->deliver(box->fd, line, (size_t)(next - line)))
            return false;
        atomic_fetch_add(&box->delivered, 1);
        line = next;
    }
    return true;
}

static void *carry(void *context)
{
    outbox *box = context;
    bool connected = true;
    pthread_mutex_lock(&box->lock);
    while (connected && (box->waiting.size || !box->closing)) {
        if (!box->waiting.size)
            sbk_cond_wait_ns(&box->changed, &box->lock, SBK_SECOND);
        sbk_buffer lines = box->waiting;
        box->waiting = (sbk_buffer){0};
        pthread_mutex_unlock(&box->lock);
        connected = deliver_all(box, &lines);
        sbk_buffer_free(&lines);
        if (!connected)
            sbk_diag("%s has gone; the run goes on without it", box->receiver);
        pthread_mutex_lock(&box->lock);
    }
    box->stopped = true;
    pthread_cond_broadcast(&box->changed);
    pthread_mutex_unlock(&box->lock);
    return NULL;
}

static void destroy(outbox *box)
{
    if (box->fd >= 0)
        close(box->fd);
    pthread_cond_destroy(&box->changed);
    pthread_mutex_destroy(&box->lock);
    sbk_buffer_free(&box->waiting);
    free(box);
}

outbox *outbox_start(const char *receiver, outbox_deliver *deliver, int fd, sbk_error *error)
{
    outbox *box = sbk_alloc(1, sizeof *box);
    box->receiver = receiver;
    box->deliver = deliver;
    box->fd = fd;
    pthread_mutex_init(&box->lock, NULL);
    sbk_cond_init(&box->changed);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int code = pthread_create(&box->thread, NULL, carry, box);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code == 0)
        return box;
    sbk_fail_errno(error, code, "cannot start a thread for %s", receiver);
    destroy(box);
    return NULL;
}

void outbox_post(outbox *box, sbk_buffer *lines, bool essential)
{
    pthread_mutex_lock(&box->lock);
    if (!essential && box->waiting.size > MOST_WAITING_BYTES)
        box->dropped = true;
    else if (!box->stopped)
        sbk_buffer_append(&box->waiting, lines->data, lines->size);
    pthread_cond_broadcast(&box->changed);
    pthread_mutex_unlock(&box->lock);
    lines->size = 0;
}

/* With the lock held. Returns whether the thread stopped. */
static bool await_stop(outbox *box)
{
    unsigned seen = atomic_load(&box->delivered);
    for (uint64_t progress_ns = sbk_monotonic_ns();
         !box->stopped && sbk_monotonic_ns() - progress_ns < PATIENCE_NS;) {
        sbk_cond_wait_ns(&box->changed, &box->lock, PATIENCE_NS / 8);
        const unsigned delivered = atomic_load(&box->delivered);
        if (delivered != seen)
            progress_ns = sbk_monotonic_ns();
        seen = delivered;
    }
    return box->stopped;
}

void outbox_finish(outbox *box)
{
    pthread_mutex_lock(&box->lock);
    box->closing = true;
    pthread_cond_broadcast(&box->changed);
    const bool stopped = await_stop(box);
    if (box->dropped || !stopped)
        sbk_diag("%s did not keep up, and missed part of the report", box->receiver);
    pthread_mutex_unlock(&box->lock);
    /* A thread that is stuck in its receiver keeps the outbox until the program exits. */
    if (!stopped) {
        pthread_detach(box->thread);
        return;
    }
    pthread_join(box->thread, NULL);
    destroy(box);
}
