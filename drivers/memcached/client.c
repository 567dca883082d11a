/* One connection through libmemcached, and the commands on single keys. */
#include "memcached/driver.h"

#include "base/clock.h"
#include "base/memory.h"

/*
 * Nothing can end one of the library's waits early. So those of untimed work are short, and a step
 * that meets silence is repeated on a new connection.
 */
#define LONGEST_UNTIMED_WAIT_MS 3000

static sbk_status judge_silence(sbk_session *session)
{
    if (session->progressed_ns == 0)
        return sbk_session_stalled(session);
    if (sbk_cache_check_deadline(session) == SBK_FAILED)
        return SBK_FAILED;
    session->transient = true;
    return sbk_session_lose(session, "silence", "the server does not answer");
}

bool cache_is_out_of_memory(memcached_return_t code)
{
    return code == MEMCACHED_SERVER_MEMORY_ALLOCATION_FAILURE ||
           code == MEMCACHED_MEMORY_ALLOCATION_FAILURE;
}

sbk_status cache_judge(cache_session *self, memcached_return_t code)
{
    sbk_session *const session = &self->session;
    if (code == MEMCACHED_SUCCESS)
        return SBK_OK;
    if (code == MEMCACHED_TIMEOUT)
        return judge_silence(session);
    const char *const cause = memcached_strerror(NULL, code);
    const int system_error = memcached_last_error_errno(self->client);
    /* The library shuns a server for a while after a fault, so the client is replaced. */
    return sbk_session_lose(session, cause, "%s%s%s", cause, system_error ? ": " : "",
                            system_error ? strerror(system_error) : "");
}

sbk_status cache_read(sbk_session *session, sbk_request *request)
{
    cache_session *const self = (cache_session *)session;
    const char *const key = session->key.text;
    memcached_return_t code = memcached_mget(self->client, &key, &session->key.size, 1);
    if (code != MEMCACHED_SUCCESS)
        return cache_judge(self, code);
    const bool found = memcached_fetch_result(self->client, &self->result, &code) != NULL;
    if (found) {
        sbk_session_deliver(session, request, memcached_result_value(&self->result),
                            memcached_result_length(&self->result));
        memcached_fetch_result(self->client, &self->result, &code);
    }
    if (code != MEMCACHED_END && code != MEMCACHED_NOTFOUND)
        return cache_judge(self, code);
    return found ? SBK_OK : SBK_MISSING;
}

sbk_status cache_write(sbk_session *session, const sbk_request *request)
{
    cache_session *const self = (cache_session *)session;
    if (self->allowance.refused)
        return sbk_cache_refuse(session);
    self->written_end = SBK_MAX(self->written_end, request->index + 1);
    return cache_judge(self, memcached_set(self->client, session->key.text, session->key.size,
                                           request->buffer, (size_t)request->size,
                                           (time_t)((cache_store *)session->store)->ttl, 0));
}

static memcached_return_t log_in(memcached_st *client, const cache_store *store)
{
    const char *const user = store->user ? store->user : store->url.user;
    const char *const password = store->password ? store->password : store->url.password;
    if (!user)
        return MEMCACHED_SUCCESS;
    return memcached_set_sasl_auth_data(client, user, password ? password : "");
}

/* It asks for a key that no data set has, so that the reply is short. */
static memcached_return_t greet(cache_session *self, void *context)
{
    (void)context;
    memcached_return_t code;
    size_t size;
    free(memcached_get(self->client, "sbk:", 4, &size, NULL, &code));
    return code == MEMCACHED_NOTFOUND ? MEMCACHED_SUCCESS : code;
}

/* Returns the timeout that it replaces. */
static uint64_t limit_timeout(memcached_st *client, memcached_behavior_t which)
{
    const uint64_t usual_ms = memcached_behavior_get(client, which);
    memcached_behavior_set(client, which, SBK_MIN(usual_ms, LONGEST_UNTIMED_WAIT_MS));
    return usual_ms;
}

static void free_client(cache_session *self)
{
    if (!self->client)
        return;
    /* Its farewell must not wait once more for a server that has stalled. */
    memcached_behavior_set(self->client, MEMCACHED_BEHAVIOR_POLL_TIMEOUT, 1);
    memcached_result_free(&self->result);
    memcached_free(self->client);
    self->client = NULL;
}

static sbk_status make_client(cache_session *self)
{
    sbk_session *const session = &self->session;
    const cache_store *const store = (cache_store *)session->store;
    self->client = memcached((const char *)store->configuration.data, store->configuration.size);
    if (!self->client)
        return sbk_session_lose(session, "memory", "out of memory");
    memcached_result_create(self->client, &self->result);
    memcached_return_t code = log_in(self->client, store);
    if (code == MEMCACHED_SUCCESS)
        code = memcached_server_add(self->client, store->url.host, store->url.port);
    if (code != MEMCACHED_SUCCESS)
        return cache_judge(self, code);
    /* The library connects at the first command, which must not be a timed one. */
    if (session->progressed_ns == 0)
        return cache_judge(self, greet(self, NULL));
    limit_timeout(self->client, MEMCACHED_BEHAVIOR_CONNECT_TIMEOUT);
    const uint64_t usual_ms = limit_timeout(self->client, MEMCACHED_BEHAVIOR_POLL_TIMEOUT);
    const sbk_status status = cache_call_in_time(self, greet, NULL);
    if (session->writes || session->reads)
        memcached_behavior_set(self->client, MEMCACHED_BEHAVIOR_POLL_TIMEOUT, usual_ms);
    return status;
}

/* This is where untimed work waits for a silent server, for as long as its deadline allows. */
sbk_status cache_connect(sbk_session *session)
{
    cache_session *const self = (cache_session *)session;
    do {
        free_client(self);
        session->lost = session->transient = false;
        self->greeted = sbk_cache_check_deadline(session) == SBK_OK && make_client(self) == SBK_OK;
    } while (!self->greeted && session->transient);
    if (!self->greeted)
        return SBK_FAILED;
    sbk_cache_note_connection(session);
    return SBK_OK;
}

void cache_disconnect(sbk_session *session)
{
    cache_session *const self = (cache_session *)session;
    cache_store *const store = (cache_store *)session->store;
    uint64_t known = store->written_end;
    while (known < self->written_end &&
           !atomic_compare_exchange_weak(&store->written_end, &known, self->written_end))
        continue;
    if (self->greeted)
        sbk_cache_note_disconnection(session);
    free_client(self);
}

sbk_status cache_delete(sbk_session *session, const char *key)
{
    cache_session *const self = (cache_session *)session;
    if (sbk_cache_check_deadline(session) == SBK_FAILED)
        return SBK_FAILED;
    const memcached_return_t code = memcached_delete(self->client, key, strlen(key), 0);
    return code == MEMCACHED_NOTFOUND ? SBK_MISSING : cache_judge(self, code);
}

static sbk_status get_lease(sbk_session *session, const char *key, char value[SBK_LEASE_VALUE_SIZE])
{
    cache_session *const self = (cache_session *)session;
    memcached_return_t code;
    size_t size = 0;
    char *const found = memcached_get(self->client, key, strlen(key), &size, NULL, &code);
    snprintf(value, SBK_LEASE_VALUE_SIZE, "%.*s", (int)size, found ? found : "");
    free(found);
    return code == MEMCACHED_NOTFOUND ? SBK_MISSING : cache_judge(self, code);
}

static sbk_status put_lease(sbk_session *session, const char *key, const char *value, bool renews)
{
    cache_session *const self = (cache_session *)session;
    const memcached_return_t code = (renews ? memcached_set : memcached_add)(
        self->client, key, strlen(key), value, strlen(value), SBK_CLAIM_LEASE_SECONDS, 0);
    if (code == MEMCACHED_NOTSTORED || code == MEMCACHED_DATA_EXISTS)
        return SBK_EMPTY;
    if (cache_judge(self, code) == SBK_OK)
        return SBK_OK;
    return cache_is_out_of_memory(code) ? sbk_session_revive(session) : SBK_FAILED;
}

const sbk_lease_backend cache_leases = {get_lease, put_lease, cache_delete};
