/* Examines what a read brings: verifies it, and finds when it was written. */
#ifndef SBK_INBOX_H
#define SBK_INBOX_H

#include <sbk/driver.h>

#include "base/buffer.h"
#include "sbk-run/worker/verify.h"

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

/* host->receive. */
void sbk_inbox_receive(sbk_request *request, const void *data, size_t size, bool last);
/* Once the clock has stopped. */
void sbk_inbox_examine(sbk_request *request);
void sbk_inbox_empty(sbk_inbox *inbox);

#endif
