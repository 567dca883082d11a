/*
 * libmemcached limits each wait for bytes, but not a whole call, and cannot be interrupted. So an
 * untimed call with a long reply runs in a thread of its own. If its deadline passes, the caller
 * cuts the library's timeout to a millisecond, which ends the call at its next wait.
 */
#include "memcached/driver.h"

#include "common/pipeline.h"

typedef struct call {
    cache_call *function;
    cache_session *session;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool done; /* under the lock */
    memcached_return_t code;
} call;

static void *make_call(void *opaque)
{
    call *const self = opaque;
    self->code = self->function(self->session, self->context);
    pthread_mutex_lock(&self->lock);
    self->done = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static sbk_status await_call(call *self)
{
    sbk_status status = SBK_OK;
    pthread_mutex_lock(&self->lock);
    while (!self->done && (status = sbk_cache_check_deadline(&self->session->session)) == SBK_OK)
        sbk_cond_wait_ns(&self->changed, &self->lock, SBK_PIPELINE_SLICE_NS);
    pthread_mutex_unlock(&self->lock);
    if (status == SBK_FAILED)
        memcached_behavior_set(self->session->client, MEMCACHED_BEHAVIOR_POLL_TIMEOUT, 1);
    return status;
}

sbk_status cache_call_in_time(cache_session *session, cache_call *function, void *context)
{
    call self = {function, session, context};
    sbk_status status = SBK_OK;
    pthread_t thread;
    pthread_mutex_init(&self.lock, NULL);
    sbk_cond_init(&self.changed);
    if (pthread_create(&thread, NULL, make_call, &self) == 0) {
        status = await_call(&self);
        pthread_join(thread, NULL);
    } else {
        make_call(&self); /* Better without a deadline than not at all. */
    }
    pthread_cond_destroy(&self.changed);
    pthread_mutex_destroy(&self.lock);
    return status == SBK_OK ? cache_judge(session, self.code) : status;
}
