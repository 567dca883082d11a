/* What one turn of the event loop waits for. */
#ifndef AGG_WAITS_H
#define AGG_WAITS_H

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

typedef struct agg_waits {
    struct pollfd *fds;
    size_t count, capacity;
    uint64_t due_ns;
} agg_waits;

/* Names a descriptor's entry for one turn; 0 is no entry. */
typedef size_t agg_slot;

void agg_waits_clear(agg_waits *waits);
/* With no events, or a negative descriptor, it adds nothing. */
agg_slot agg_wait_for(agg_waits *waits, int fd, int events);
/* The earliest such time, on the monotonic clock, ends the wait. */
void agg_wait_until(agg_waits *waits, uint64_t due_ns);
void agg_waits_sleep(agg_waits *waits);
/* The events that occurred. */
int agg_waits_result(const agg_waits *waits, agg_slot slot);
void agg_waits_free(agg_waits *waits);

#endif
