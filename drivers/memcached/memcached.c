/* memcached, through libmemcached. */
#include <stdatomic.h>

#include <libmemcached/memcached.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "common/settings.h"
#include "common/store.h"
#include "common/url.h"

/* The server cannot list its keys, so removal ends after this many absent ones in a row. */
#define REMOVAL_GAP 10000

typedef struct cache_store {
    sbk_store store;
    const char *address, *user, *password, *settings_text;
    uint64_t port, ttl;
    sbk_url url;
    sbk_buffer configuration;     /* in libmemcached's own language */
    _Atomic uint64_t written_end; /* one past the highest index that this process wrote */
} cache_store;

typedef struct cache_session {
    sbk_session session;
    memcached_st *client;
    memcached_result_st result;
    uint64_t written_end;
} cache_session;

#define AT(field) offsetof(cache_store, field)

static const sbk_option options[] = {
    {"url", SBK_TEXT, AT(address), "HOST", "localhost", "The server, as HOST or HOST:PORT.",
     .flags = SBK_OPT_URL},
    {"port", SBK_COUNT, AT(port), "PORT", "11211", "Its port, unless -url has one.", .min = 1,
     .max = UINT16_MAX},
    {"ttl", SBK_COUNT, AT(ttl), "SECONDS", "3600", "How long a value lives; 0 sets no limit.",
     .max = 30 * 24 * 3600},
    {"user", SBK_TEXT, AT(user), "NAME", NULL, "Who logs in, with SASL."},
    {"password", SBK_TEXT, AT(password), "PASSWORD", NULL, "That user's password.",
     .flags = SBK_OPT_SECRET},
    {"settings", SBK_TEXT, AT(settings_text), "NAME=VALUE,...", NULL,
     "Options of libmemcached's configuration string, as in binary-protocol=true.",
     .flags = SBK_OPT_SETTINGS | SBK_OPT_LIST},
    {0}};

static sbk_status judge(cache_session *self, memcached_return_t code)
{
    sbk_session *const session = &self->session;
    if (code == MEMCACHED_SUCCESS)
        return SBK_OK;
    if (code == MEMCACHED_TIMEOUT)
        return sbk_session_stalled(session);
    const char *const cause = memcached_strerror(NULL, code);
    const int system_error = memcached_last_error_errno(self->client);
    /* The library shuns a server for a while after a fault, so the client is replaced. */
    return sbk_session_lose(session, cause, "%s%s%s", cause, system_error ? ": " : "",
                            system_error ? strerror(system_error) : "");
}

static sbk_status read_value(sbk_session *session, sbk_request *request)
{
    cache_session *const self = (cache_session *)session;
    const char *const key = session->key.text;
    memcached_return_t code = memcached_mget(self->client, &key, &session->key.size, 1);
    if (code != MEMCACHED_SUCCESS)
        return judge(self, code);
    const bool found = memcached_fetch_result(self->client, &self->result, &code) != NULL;
    if (found) {
        sbk_session_deliver(session, request, memcached_result_value(&self->result),
                            memcached_result_length(&self->result));
        memcached_fetch_result(self->client, &self->result, &code);
    }
    if (code != MEMCACHED_END && code != MEMCACHED_NOTFOUND)
        return judge(self, code);
    return found ? SBK_OK : SBK_MISSING;
}

static sbk_status write_value(sbk_session *session, const sbk_request *request)
{
    cache_session *const self = (cache_session *)session;
    self->written_end = SBK_MAX(self->written_end, request->index + 1);
    return judge(self, memcached_set(self->client, session->key.text, session->key.size,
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

static sbk_status connect_client(sbk_session *session)
{
    cache_session *const self = (cache_session *)session;
    const cache_store *const store = (cache_store *)session->store;
    self->client = memcached((const char *)store->configuration.data, store->configuration.size);
    if (!self->client)
        return sbk_session_lose(session, "memory", "out of memory");
    memcached_result_create(self->client, &self->result);
    memcached_return_t code = log_in(self->client, store);
    if (code == MEMCACHED_SUCCESS)
        code = memcached_server_add(self->client, store->url.host, store->url.port);
    /* The library connects at the first command, which must not be a timed one. */
    return code == MEMCACHED_SUCCESS ? read_value(session, NULL) : judge(self, code);
}

static void disconnect_client(sbk_session *session)
{
    cache_session *const self = (cache_session *)session;
    cache_store *const store = (cache_store *)session->store;
    uint64_t known = store->written_end;
    while (known < self->written_end &&
           !atomic_compare_exchange_weak(&store->written_end, &known, self->written_end))
        continue;
    if (!self->client)
        return;
    /* Its farewell must not wait once more for a server that has stalled. */
    memcached_behavior_set(self->client, MEMCACHED_BEHAVIOR_POLL_TIMEOUT, 1);
    memcached_result_free(&self->result);
    memcached_free(self->client);
}

static sbk_status remove_keys(sbk_session *session)
{
    cache_session *const self = (cache_session *)session;
    uint64_t end = ((cache_store *)session->store)->written_end + REMOVAL_GAP;
    for (uint64_t index = 0; index < end; index++) {
        sbk_key_set(&session->key, index);
        const memcached_return_t code =
            memcached_delete(self->client, session->key.text, session->key.size, 0);
        if (code == MEMCACHED_SUCCESS)
            end = SBK_MAX(end, index + 1 + REMOVAL_GAP);
        else if (code != MEMCACHED_NOTFOUND)
            return judge(self, code);
        if (index % 1000 == 0)
            session->host->progress("removing keys", index, 0);
    }
    return SBK_OK;
}

static sbk_status prepare(sbk_session *session)
{
    const sbk_job *const job = session->store->job;
    return job->recreate && job->writes ? remove_keys(session) : SBK_OK;
}

static const sbk_backend backend = {
    .session_size = sizeof(cache_session),
    .max_value = SBK_GIB,
    .connect = connect_client,
    .disconnect = disconnect_client,
    .write = write_value,
    .read = read_value,
    .prepare = prepare,
    .remove_keys = remove_keys,
};

/* Appends " --NAME=VALUE", or " --NAME" for true. */
static int add_setting(sbk_buffer *configuration, const sbk_pair *setting, sbk_error *error)
{
    if (strcmp(setting->value, "false") == 0)
        return 0;
    const bool is_switch = strcmp(setting->value, "true") == 0;
    sbk_buffer_printf(configuration, " --%s%s%s", setting->name, is_switch ? "" : "=",
                      is_switch ? "" : setting->value);
    memcached_st *const trial = memcached((const char *)configuration->data, configuration->size);
    if (!trial)
        return sbk_fail(error, "libmemcached refuses the setting %s", setting->name);
    const bool unacknowledged = memcached_behavior_get(trial, MEMCACHED_BEHAVIOR_NOREPLY) ||
                                memcached_behavior_get(trial, MEMCACHED_BEHAVIOR_BUFFER_REQUESTS) ||
                                memcached_behavior_get(trial, MEMCACHED_BEHAVIOR_USE_UDP);
    memcached_free(trial);
    if (unacknowledged)
        return sbk_fail(error, "the setting %s would leave writes unacknowledged", setting->name);
    return 0;
}

static int read_settings(cache_store *self, sbk_error *error)
{
    const int stall_ms = sbk_store_stall(&self->store, SBK_MILLISECOND);
    sbk_buffer_printf(&self->configuration, "--TCP-NODELAY --CONNECT-TIMEOUT=%d --POLL-TIMEOUT=%d",
                      stall_ms, stall_ms);
    sbk_pairs settings = {0};
    int result = sbk_settings_parse(self->settings_text, &settings, error);
    for (size_t i = 0; result == 0 && i < settings.count; i++)
        result = add_setting(&self->configuration, &settings.items[i], error);
    sbk_pairs_free(&settings);
    return result;
}

static int read_address(cache_store *self, sbk_error *error)
{
    sbk_url *const url = &self->url;
    if (sbk_url_parse(self->address, url, error) != 0)
        return -1;
    if (!url->host || url->path || url->query.count > 0)
        return sbk_fail(error, "-url must be HOST or HOST:PORT");
    if (self->password && !self->user && !url->user)
        return sbk_fail(error, "-password needs -user");
    url->port = url->port ? url->port : (uint16_t)self->port;
    return 0;
}

static int close_store(void *store, sbk_error *error)
{
    cache_store *const self = store;
    sbk_url_free(&self->url);
    sbk_buffer_free(&self->configuration);
    return sbk_store_close(store, error);
}

static int configure(void *store, sbk_job *job, sbk_error *error)
{
    cache_store *const self = store;
    if (read_address(self, error) == 0 &&
        sbk_store_configure(store, &backend, job, sbk_url_address(&self->url), error) == 0 &&
        read_settings(self, error) == 0)
        return 0;
    close_store(store, error);
    return -1;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        .abi = SBK_DRIVER_ABI,
        .size = sizeof driver,
        .title = "Memcached",
        .summary = "A memcached server",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(cache_store),
        .configure = configure,
        .prepare = sbk_store_prepare,
        .open = sbk_store_open,
        SBK_STORE_WORKER_HOOKS,
        .cleanup = sbk_store_cleanup,
        .close = close_store,
    };
    return &driver;
}
