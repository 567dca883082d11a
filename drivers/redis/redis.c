/* Redis, as a list, a channel or a key-value store. */
#include "redis/redis.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "common/settings.h"

#define AT(field) offsetof(redis_store, field)

static const sbk_option options[] = {
    {"uri", SBK_TEXT, AT(uri), "URI", "localhost",
     "HOST[:PORT], redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE] or unix:///PATH.",
     .flags = SBK_OPT_URL, .alias = "url"},
    {"mode", SBK_CHOICE, AT(mode), "auto|list|pubsub|kv", "auto",
     "What is measured. auto is pubsub when writers and readers run together, and else list."},
    {"list", SBK_TEXT, AT(list), "NAME", "list-1", "The list or channel."},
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
    .read = redis_exists,
    .prepare = redis_prepare,
    .remove_keys = redis_remove,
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
    return result;
}

static int read_uri(redis_store *self, sbk_error *error)
{
    sbk_url *const url = &self->url;
    uint64_t database = 0;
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
    if (url->path && !sbk_parse_count(url->path, &database))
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

static int close_store(void *store, sbk_error *error)
{
    redis_store *const self = store;
    sbk_url_free(&self->url);
    free(self->socket_path);
    return sbk_store_close(store, error);
}

static int configure(void *store, sbk_job *job, sbk_error *error)
{
    redis_store *const self = store;
    if (choose_mode(self, job, error) == 0 && read_uri(self, error) == 0 &&
        read_settings(self, error) == 0) {
        char *const name =
            self->socket_path ? sbk_strdup(self->socket_path) : sbk_url_address(&self->url);
        if (sbk_store_configure(store, &backend, job, name, error) == 0)
            return 0;
    }
    close_store(store, error);
    return -1;
}

static int open_store(void *store, sbk_target *target, sbk_error *error)
{
    (void)error;
    const redis_store *const self = store;
    static const char *const modes[] = {
        [MODE_LIST] = "list", [MODE_PUBSUB] = "pubsub", [MODE_KV] = "kv"};
    self->store.job->host->fact("mode", "%s", modes[self->mode]);
    target->addressing = self->mode == MODE_KV ? SBK_KEYS : SBK_MESSAGES;
    target->fanout = self->mode == MODE_PUBSUB;
    return 0;
}

static void describe(void *worker, const sbk_request *request, sbk_description *description)
{
    const redis_store *const store = redis_store_of(worker);
    if (store->mode == MODE_KV)
        sbk_store_describe(worker, request, description);
    else
        sbk_text_copy(description->key, sizeof description->key, store->list);
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        .abi = SBK_DRIVER_ABI,
        .size = sizeof driver,
        .title = "Redis",
        .summary = "Redis lists, channels and keys",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(redis_store),
        .configure = configure,
        .prepare = sbk_store_prepare,
        .open = open_store,
        SBK_PIPELINE_WORKER_HOOKS,
        .describe = describe,
        .cleanup = sbk_store_cleanup,
        .close = close_store,
    };
    return &driver;
}
