/* One request, with what the engine keeps about it while it is in flight. */
#ifndef SBK_SLOT_H
#define SBK_SLOT_H

#include <sbk/driver.h>

#include "base/buffer.h"
#include "verify.h"

/* What has come back through host->receive. */
typedef struct sbk_inbox {
    bool used;
    sbk_buffer bytes; /* not yet examined */
    sbk_buffer ends;  /* a size_t for each value that ends in `bytes` */
    bool continued;   /* the first value in `bytes` began earlier */
    sbk_value_check check;
    sbk_buffer times; /* a size and a write time, as uint64_t, for each message of this run */
    uint64_t earlier; /* values that an earlier run wrote */
    bool wrong;       /* the slot's message says how */
} sbk_inbox;

typedef struct sbk_slot {
    sbk_request request; /* first, so that a request leads back to its slot */
    void *buffer;
    uint32_t flags; /* of the operation */
    bool busy;      /* chosen and not yet recorded */
    uint32_t rereads;
    uint64_t due_ns, start_ns;
    uint64_t claimed; /* of the worker's count limit */
    uint64_t charged; /* to its limit on bytes */
    sbk_payload payload;
    bool buffer_holds_payload;
    sbk_inbox inbox;
    char cause[48];
    char *message;
} sbk_slot;

static inline sbk_slot *sbk_slot_of(sbk_request *request)
{
    return (sbk_slot *)request;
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

void sbk_slot_explain(sbk_slot *slot, const char *cause, const char *message);

/* host->receive and host->discard. */
void sbk_inbox_receive(sbk_request *request, const void *data, size_t size, bool last);
void sbk_inbox_discard(sbk_request *request);
/* After the clock has stopped: verifies what was read, and finds when it was written. */
void sbk_inbox_examine(sbk_slot *slot);

#endif
