#include "common/claim.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/memory.h"

struct sbk_claim {
    sbk_claim_outcome (*renew)(void *context);
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool ending; /* under the lock */
    atomic_bool lost;
};

/* Returns false once the renewals are to end. */
static bool await_renewal(sbk_claim *claim)
{
    pthread_mutex_lock(&claim->lock);
    if (!claim->ending)
        sbk_cond_wait_ns(&claim->changed, &claim->lock, SBK_SECOND);
    const bool goes_on = !claim->ending;
    pthread_mutex_unlock(&claim->lock);
    return goes_on;
}

static void *keep(void *opaque)
{
    sbk_claim *const claim = opaque;
    while (!atomic_load(&claim->lost) && await_renewal(claim))
        atomic_store(&claim->lost, claim->renew(claim->context) == SBK_CLAIM_REFUSED);
    return NULL;
}

static void destroy(sbk_claim *claim)
{
    pthread_cond_destroy(&claim->changed);
    pthread_mutex_destroy(&claim->lock);
    free(claim);
}

sbk_claim *sbk_claim_keep(sbk_claim_outcome (*renew)(void *context), void *context,
                          sbk_error *error)
{
    sbk_claim *const claim = sbk_alloc(1, sizeof *claim);
    claim->renew = renew;
    claim->context = context;
    pthread_mutex_init(&claim->lock, NULL);
    sbk_cond_init(&claim->changed);
    const int code = pthread_create(&claim->thread, NULL, keep, claim);
    if (code == 0)
        return claim;
    destroy(claim);
    sbk_fail_errno(error, code, "cannot start a thread");
    return NULL;
}

bool sbk_claim_is_lost(sbk_claim *claim)
{
    return atomic_load(&claim->lost);
}

void sbk_claim_end(sbk_claim *claim)
{
    pthread_mutex_lock(&claim->lock);
    claim->ending = true;
    pthread_cond_signal(&claim->changed);
    pthread_mutex_unlock(&claim->lock);
    pthread_join(claim->thread, NULL);
    destroy(claim);
}
