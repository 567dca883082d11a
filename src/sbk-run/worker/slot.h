/* One request, with what the engine keeps about it while it is in flight. */
#ifndef SBK_SLOT_H
#define SBK_SLOT_H

#include "base/hot.h"
#include "sbk-run/items/distinct.h"
#include "sbk-run/items/live.h"
#include "sbk-run/source/quota.h"
#include "sbk-run/worker/inbox.h"
#include "stream/messages.h"

/* The engine's own operation, numbered after the driver's. */
#define SBK_OP_SYNC SBK_MAX_OPERATIONS

/* One of a group's operations, with all that was settled about it at the start. */
typedef struct sbk_kind {
    uint32_t op, flags;
    sbk_effect effect;
    sbk_role role;
    uint64_t series;      /* of its successes at the first endpoint */
    uint64_t writes;      /* 1 if it counts toward the next sync, or else 0 */
    uint32_t followed_up; /* not 0 if even a plain success needs more than its record */
    bool finds_size;      /* it reads an item or a message, at whatever size that has */
    sbk_distinct *read;   /* where it counts the places that it has read, or NULL */
} sbk_kind;

typedef struct sbk_slot {
    sbk_request request; /* first, so that a request leads back to its slot */
    const sbk_kind *kind;
    /* For other threads: from when the operation is chosen until it is recorded, its role and size.
     */
    _Atomic bool busy;
    _Atomic uint64_t shape;
    uint64_t due_ns, start_ns;
    sbk_claim claim;
    sbk_lease lease;
    uint64_t sequence; /* how many of its kind the worker chose before it */
    void *buffer;
    sbk_payload payload;
    bool buffer_holds_payload;
    uint32_t rereads;
    sbk_inbox inbox;
    char cause[48];
    sbk_error *message; /* made at the first failure */
} sbk_slot;

static inline sbk_slot *sbk_slot_of(sbk_request *request)
{
    return (sbk_slot *)request;
}

SBK_HOT void sbk_slot_set_busy(sbk_slot *slot, bool busy)
{
    atomic_store_explicit(&slot->busy, busy, memory_order_relaxed);
}

static inline bool sbk_slot_is_busy(const sbk_slot *slot)
{
    return atomic_load_explicit(&slot->busy, memory_order_relaxed);
}

/* Makes the request describe a plain success, as the driver expects to find it. */
static inline void sbk_request_reset(sbk_request *request)
{
    request->status = SBK_OK;
    request->endpoint = 0;
    request->bytes = request->size;
    request->records = 1;
    request->first_byte_ns = request->completed_ns = 0;
}

/* Whether the driver has left it so. */
SBK_HOT bool sbk_request_is_plain(const sbk_request *request)
{
    return ((uint64_t)request->status | (uint64_t)request->endpoint << 32 |
            (request->bytes ^ request->size) | (request->records ^ 1) | request->first_byte_ns |
            request->completed_ns) == 0;
}

/* Notes the cause of a failure, and returns the room for its message. */
sbk_error *sbk_slot_blame(sbk_slot *slot, const char *cause);

#endif
