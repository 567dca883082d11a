/* The steps of the survey: which keys a data set has, and its description. */
#include "memcached/driver.h"

#include "base/memory.h"

typedef struct lookup {
    char *value; /* NULL if there is none, or it is empty */
    size_t size;
    bool found;
} lookup;

static memcached_return_t get(cache_session *self, void *context)
{
    lookup *const result = context;
    const sbk_key *const key = &self->session.key;
    memcached_return_t code;
    result->value = memcached_get(self->client, key->text, key->size, &result->size, NULL, &code);
    result->found = code == MEMCACHED_SUCCESS;
    return code == MEMCACHED_NOTFOUND ? MEMCACHED_SUCCESS : code;
}

static sbk_status look_up(sbk_session *session, lookup *result)
{
    const sbk_status status = cache_call_in_time((cache_session *)session, get, result);
    return status == SBK_OK && !result->found ? SBK_MISSING : status;
}

sbk_status cache_probe(sbk_session *session, uint64_t *size)
{
    lookup result = {0};
    const sbk_status status = look_up(session, &result);
    *size = result.size;
    free(result.value);
    return status;
}

sbk_status cache_list_keys(sbk_session *session)
{
    sbk_buffer keys = {0};
    bool others = false;
    const sbk_status status = cache_dump_keys((cache_session *)session, &keys, &others);
    for (size_t at = 0, size; status == SBK_OK && at < keys.size; at += size + 1) {
        size = strlen((const char *)keys.data + at);
        sbk_session_found(session, (const char *)keys.data + at, size);
    }
    sbk_buffer_free(&keys);
    return status == SBK_MISSING ? SBK_EMPTY : status;
}

sbk_status cache_load_description(sbk_session *session, char *text)
{
    lookup result = {0};
    const sbk_status status = look_up(session, &result);
    if (result.value)
        memcpy(text, result.value, SBK_MIN(result.size, SBK_DESCRIPTION_BYTES));
    free(result.value);
    return status;
}

static memcached_return_t set(cache_session *self, void *context)
{
    const char *const text = *(const char **)context;
    const sbk_key *const key = &self->session.key;
    const memcached_return_t code =
        memcached_set(self->client, key->text, key->size, text, strlen(text),
                      (time_t)((cache_store *)self->session.store)->ttl, 0);
    /* The server drops the old value when it has no memory for the new one. */
    return cache_is_out_of_memory(code) ? MEMCACHED_SUCCESS : code;
}

/* If it could evict others' data, the data set is left with none rather than an outdated one. */
sbk_status cache_save_description(sbk_session *session, const char *text)
{
    sbk_cache_memory memory = {0};
    if (((sbk_cache *)session->store)->guarded && cache_read_memory(session, &memory) == SBK_FAILED)
        return SBK_FAILED;
    if (memory.cramped)
        return cache_delete(session, session->key.text);
    return cache_call_in_time((cache_session *)session, set, (void *)&text);
}
