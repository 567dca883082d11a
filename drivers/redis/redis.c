/* Redis, as a list, a channel or a key-value store. */
#include "redis/redis.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "common/settings.h"

#define DEFAULT_LIST "list-1"
#define AT(field) offsetof(redis_store, field)

static const sbk_option options[] = {
    {"uri", SBK_TEXT, AT(uri), "URI", "localhost",
     "HOST[:PORT], redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE] or unix:///PATH.",
     .flags = SBK_OPT_URL, .alias = "url"},
    {"mode", SBK_CHOICE, AT(mode), "auto|list|pubsub|kv", "auto",
     "What is measured. auto is pubsub when writers and readers run together, and else list."},
    {"list", SBK_TEXT, AT(list), "NAME", DEFAULT_LIST,
     "The list or channel; -dataset adds -NAME to it."},
    {"user", SBK_TEXT, AT(user), "NAME", NULL, "Who logs in, whatever the URI says."},
    {"password", SBK_TEXT, AT(password), "PASSWORD", NULL, "That user's or the server's password.",
     .flags = SBK_OPT_SECRET},
    {"settings", SBK_TEXT, AT(settings_text), "NAME=VALUE,...", NULL,
     "For hiredis: keepalive and maxbuf.", .flags = SBK_OPT_SETTINGS | SBK_OPT_LIST},
    {0}};

static const sbk_backend backend = {
    .session_size = sizeof(redis_session),
    .max_value = 512 * SBK_MIB,
    .connect = redis_connect,
    .disconnect = redis_disconnect,
    .probe = redis_probe,
    .load_description = redis_load_description,
    .save_description = redis_save_description,
    .give_facts = redis_give_facts,
    .claim = redis_claim,
    .release = redis_release,
};

static const struct {
    const char *name, *things;
    sbk_step *prepare, *remove, *list, *find_partitions;
} modes[] = {
    [MODE_LIST] = {"list", "messages", redis_prepare_list, redis_remove_messages,
                   redis_count_messages, redis_find_partitions},
    [MODE_PUBSUB] = {"pubsub", NULL, redis_prepare_channel},
    [MODE_KV] = {"kv", "keys", redis_prepare_keys, redis_remove_keys, redis_list_keys,
                 redis_find_partitions},
};

static int read_settings(redis_store *self, sbk_error *error)
{
    sbk_pairs settings = {0};
    int result = sbk_settings_parse(self->settings_text, &settings, error);
    sbk_pairs_add_all(&settings, &self->url.query);
    for (size_t i = 0; result == 0 && i < settings.count; i++) {
        const sbk_pair *const setting = &settings.items[i];
        if (strcmp(setting->name, "keepalive") == 0)
            result = sbk_setting_flag(setting, &self->keepalive, error);
        else if (strcmp(setting->name, "maxbuf") == 0)
            result = sbk_setting_size(setting, INT32_MAX, &self->maxbuf, error);
        else
            result = sbk_fail(error, "hiredis has no setting %s", setting->name);
    }
    sbk_pairs_free(&settings);
    if (result == 0 && self->keepalive && self->socket_path)
        return sbk_fail(error, "the setting keepalive is for TCP, and -uri names a Unix socket");
    return result;
}

static int read_uri(redis_store *self, sbk_error *error)
{
    sbk_url *const url = &self->url;
    /* No setting holds an @, so what looks like one is part of a password, and must not be named.
     */
    const char *const query = strchr(self->uri, '?');
    if (query && strchr(query, '@'))
        return sbk_fail(error, "in a URL's login, write ? as %%3F");
    if (sbk_url_parse(self->uri, url, error) != 0)
        return -1;
    const char *const scheme = url->scheme ? url->scheme : "redis";
    if (strcasecmp(scheme, "unix") == 0 && url->path && !url->host) {
        self->socket_path = sbk_format("/%s", url->path);
        return 0;
    }
    if (strcasecmp(scheme, "rediss") == 0)
        return sbk_fail(error, "-uri: the redis driver has no TLS");
    if (strcasecmp(scheme, "redis") != 0 || !url->host)
        return sbk_fail(error, "-uri must be HOST[:PORT], redis://HOST[:PORT] or unix:///PATH");
    if (url->path && !sbk_parse_count(url->path, &self->database))
        return sbk_fail(error, "-uri: the database after the host must be a number");
    url->port = url->port ? url->port : 6379;
    return 0;
}

static int choose_mode(redis_store *self, const sbk_job *job, sbk_error *error)
{
    if (self->mode == MODE_AUTO)
        self->mode = job->mixed ? MODE_PUBSUB : MODE_LIST;
    /* A worker that waits for a message cannot also be the one to send it. */
    if (self->mode != MODE_KV && job->writes && job->reads && !job->mixed)
        return sbk_fail(error, "-mix needs -mode kv; for messages give -writers and -readers");
    return 0;
}

static int check_mode(const redis_store *self, const sbk_job *job, sbk_error *error)
{
    if (self->mode == MODE_KV)
        return strcmp(self->list, DEFAULT_LIST) == 0
                   ? 0
                   : sbk_fail(error, "-list has no effect with -mode kv; -dataset names its keys");
    if (job->keys || job->access != SBK_SEQUENTIAL)
        return sbk_fail(error, "-%s needs -mode kv: the messages of -mode %s have no keys",
                        job->keys ? "keys" : "access", modes[self->mode].name);
    const char *const idle = job->cleanup ? "cleanup" : job->recreate ? "recreate" : "once";
    if (self->mode == MODE_PUBSUB && (job->cleanup || job->recreate || job->once))
        return sbk_fail(error, "-%s needs -mode list or kv: a channel (-mode pubsub) keeps nothing",
                        idle);
    return 0;
}

static int close_store(void *store, sbk_error *error)
{
    redis_store *const self = store;
    const int result = sbk_cache_close(store, error);
    sbk_url_free(&self->url);
    sbk_pairs_free(&self->routes);
    for (size_t i = 0; i < SBK_COUNT_OF(self->claim_channels); i++)
        free(self->claim_channels[i]);
    sbk_buffer_free(&self->strays);
    pthread_mutex_destroy(&self->strays_lock);
    free(self->lease_name);
    free(self->name);
    free(self->socket_path);
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    static const sbk_cache_backend guard = {redis_read_memory, redis_find_others};
    redis_store *const self = store;
    pthread_mutex_init(&self->strays_lock, NULL);
    if (choose_mode(self, job, error) == 0 && check_mode(self, job, error) == 0 &&
        read_uri(self, error) == 0 && read_settings(self, error) == 0) {
        self->name =
            job->dataset ? sbk_format("%s-%s", self->list, job->dataset) : sbk_strdup(self->list);
        redis_name_claim(self, job);
        self->cache.backend = &guard;
        self->backend = backend;
        self->backend.prepare = modes[self->mode].prepare;
        self->backend.remove_keys = modes[self->mode].remove;
        self->backend.list = modes[self->mode].list;
        self->backend.find_partitions = modes[self->mode].find_partitions;
        self->backend.things = modes[self->mode].things;
        char *const name =
            self->socket_path ? sbk_strdup(self->socket_path) : sbk_url_address(&self->url);
        if (sbk_store_configure(store, &self->backend, job, can, name, error) == 0) {
            can->addressing = self->mode == MODE_KV ? SBK_KEYS : SBK_MESSAGES;
            can->fanout = self->mode == MODE_PUBSUB;
            return 0;
        }
    }
    close_store(store, error);
    return -1;
}

static int open_store(void *store, sbk_target *target, sbk_error *error)
{
    const redis_store *const self = store;
    self->cache.store.job->host->fact("mode", "%s", modes[self->mode].name);
    return sbk_cache_open(store, target, error);
}

static void describe(void *worker, const sbk_request *request, sbk_label *label)
{
    const redis_store *const store = redis_store_of(worker);
    if (store->mode == MODE_KV)
        sbk_store_describe(worker, request, label);
    else
        sbk_text_copy(label->key, sizeof label->key, store->name);
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "Redis",
        .summary = "Redis lists, channels and keys",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(redis_store),
        .configure = configure,
        .prepare = sbk_cache_prepare,
        .open = open_store,
        SBK_STORE_SURVEY_HOOKS,
        SBK_PIPELINE_WORKER_HOOKS,
        .close_worker = redis_close_worker,
        .identify = redis_identify,
        .describe = describe,
        .cleanup = sbk_cache_cleanup,
        .close = close_store,
    };
    return &driver;
}
