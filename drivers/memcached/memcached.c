/* memcached, through libmemcached. */
#include "memcached/driver.h"

#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "common/settings.h"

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

static sbk_status claim(sbk_session *session)
{
    cache_store *const store = (cache_store *)session->store;
    const bool full = sbk_cache_avoids_leases(&store->cache);
    const sbk_status status = sbk_store_needs_claim(session->store)
                                  ? sbk_lease_take(&store->lease, session, full)
                                  : SBK_OK;
    if (status != SBK_OK || full || !sbk_store_is_partition(session->store))
        return status;
    return sbk_lease_show(&store->lease, session);
}

static sbk_status release(sbk_session *session)
{
    const sbk_lease *const lease = &((cache_store *)session->store)->lease;
    if (sbk_store_is_partition(session->store) && sbk_lease_hide(lease, session) == SBK_FAILED)
        return SBK_FAILED;
    return sbk_store_needs_claim(session->store) ? sbk_lease_release(lease, session) : SBK_OK;
}

static sbk_status find_partitions(sbk_session *session)
{
    const cache_store *const store = (cache_store *)session->store;
    const sbk_status status = sbk_lease_find_partitions(&store->lease, session);
    return status == SBK_MISSING && sbk_cache_avoids_leases(&store->cache) ? SBK_EMPTY : status;
}

static const sbk_backend backend = {
    .session_size = sizeof(cache_session),
    .max_value = SBK_GIB,
    .connect = cache_connect,
    .disconnect = cache_disconnect,
    .write = cache_write,
    .read = cache_read,
    .probe = cache_probe,
    .list = cache_list_keys,
    .load_description = cache_load_description,
    .save_description = cache_save_description,
    .prepare = cache_prepare,
    .remove_keys = cache_remove_keys,
    .things = "keys",
    .claim = claim,
    .release = release,
    .leases = true,
    .find_partitions = find_partitions,
};

/* These add servers, which would escape every check, or choose among several. */
static bool is_for_many_servers(const char *setting)
{
    static const char *const names[] = {"configure-file",
                                        "distribution",
                                        "hash",
                                        "hash-with-namespace",
                                        "number-of-replicas",
                                        "pool-max",
                                        "pool-min",
                                        "randomize-replica-read",
                                        "remove-failed-servers",
                                        "retry-timeout",
                                        "server",
                                        "server-failure-limit",
                                        "socket",
                                        "sort-hosts"};
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++)
        if (strcasecmp(setting, names[i]) == 0)
            return true;
    return false;
}

/* Appends " --NAME=VALUE", or " --NAME" for true. */
static int add_setting(sbk_buffer *configuration, const sbk_pair *setting, sbk_error *error)
{
    if (strcmp(setting->value, "false") == 0)
        return 0;
    if (is_for_many_servers(setting->name))
        return sbk_fail(
            error,
            "the setting %s is for a pool of servers, and SBK talks to the one that -url names",
            setting->name);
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
    const int stall_ms = sbk_store_stall(&self->cache.store, SBK_MILLISECOND);
    sbk_buffer_printf(&self->configuration, "--TCP-NODELAY --CONNECT-TIMEOUT=%d --POLL-TIMEOUT=%d",
                      stall_ms, stall_ms);
    sbk_pairs settings = {0};
    int result = sbk_settings_parse(self->settings_text, &settings, error);
    for (size_t i = 0; result == 0 && i < settings.count; i++)
        result = add_setting(&self->configuration, &settings.items[i], error);
    sbk_pairs_free(&settings);
    return result;
}

static int read_address(cache_store *self, const sbk_job *job, sbk_error *error)
{
    sbk_url *const url = &self->url;
    if (sbk_url_parse(self->address, url, error) != 0)
        return -1;
    if (!url->host || url->path || url->query.count > 0)
        return sbk_fail(error, "-url must be HOST or HOST:PORT");
    if (url->scheme && strcasecmp(url->scheme, "memcached") != 0 &&
        strcasecmp(url->scheme, "tcp") != 0)
        return sbk_fail(error, "-url must be HOST or HOST:PORT: the driver has only plain TCP");
    if (url->port && url->port != self->port && job->host->given("port"))
        return sbk_fail(error, "-port and -url name different ports");
    if (self->password && !self->user && !url->user)
        return sbk_fail(error, "-password needs -user");
    url->port = url->port ? url->port : (uint16_t)self->port;
    return 0;
}

static int close_store(void *store, sbk_error *error)
{
    cache_store *const self = store;
    const int result = sbk_cache_close(store, error);
    sbk_url_free(&self->url);
    sbk_buffer_free(&self->configuration);
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    static const sbk_cache_backend guard = {cache_read_memory, cache_find_others};
    cache_store *const self = store;
    self->cache.backend = &guard;
    self->lease = (sbk_lease){&cache_leases, SBK_LEASE_NAME};
    if (read_address(self, job, error) == 0 &&
        sbk_store_configure(store, &backend, job, can, sbk_url_address(&self->url), error) == 0 &&
        read_settings(self, error) == 0)
        return 0;
    close_store(store, error);
    return -1;
}

static int open_store(void *store, sbk_target *target, sbk_error *error)
{
    ((sbk_store *)store)->job->host->fact("acknowledged", "the server's memory");
    return sbk_cache_open(store, target, error);
}

static void identify(void *worker, sbk_request *request)
{
    sbk_cache_charge(worker, &((cache_session *)worker)->allowance, request);
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "Memcached",
        .summary = "A memcached server",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(cache_store),
        .configure = configure,
        .prepare = sbk_cache_prepare,
        .open = open_store,
        SBK_STORE_SURVEY_HOOKS,
        SBK_STORE_WORKER_HOOKS,
        .identify = identify,
        .cleanup = sbk_cache_cleanup,
        .close = close_store,
    };
    return &driver;
}
