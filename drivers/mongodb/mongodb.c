/* MongoDB, through libmongoc. */
#include "mongodb/mongodb.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "common/settings.h"
#include "common/url.h"

#define AT(field) offsetof(mongo_store, field)

static const sbk_option options[] = {
    {"url", SBK_TEXT, AT(url), "URL", "mongodb://localhost:27017", "A MongoDB connection string.",
     .flags = SBK_OPT_URL},
    {"db", SBK_TEXT, AT(database), "NAME", "demo", "The database."},
    {"collection", SBK_TEXT, AT(collection), "NAME", "test", "The collection."},
    {"user", SBK_TEXT, AT(user), "NAME", NULL, "Who logs in, whatever the URL says."},
    {"password", SBK_TEXT, AT(password), "PASSWORD", NULL, "That user's password.",
     .flags = SBK_OPT_SECRET},
    {"settings", SBK_TEXT, AT(settings_text), "NAME=VALUE,...", NULL,
     "More options for the connection string, as in w=majority,journal=true.",
     .flags = SBK_OPT_SETTINGS | SBK_OPT_LIST},
    {0}};

/* The library would print its log, secrets and all. An ignored option is told only there. */
static void note_warning(mongoc_log_level_t level, const char *domain, const char *message,
                         void *warned)
{
    (void)domain;
    if (warned && level <= MONGOC_LOG_LEVEL_WARNING && !strstr(message, "Overwriting"))
        *(bool *)warned = true;
}

/* Replaces self->uri. Its reasons are not passed on, since they quote the text. */
static bool parse_uri(mongo_store *self, const char *text)
{
    bool warned = false;
    mongoc_uri_destroy(self->uri);
    mongoc_log_set_handler(note_warning, &warned);
    self->uri = mongoc_uri_new(text);
    mongoc_log_set_handler(note_warning, NULL);
    return self->uri && !warned;
}

static void append_option(sbk_buffer *url, const sbk_pair *setting)
{
    const char *const hosts = strstr(sbk_buffer_text(url), "://") + 3;
    const char *const separator = strchr(hosts, '?') ? "&" : strchr(hosts, '/') ? "?" : "/?";
    sbk_buffer_printf(url, "%s%s=", separator, setting->name);
    for (const char *at = setting->value; *at; at++)
        sbk_buffer_printf(url, "%%%02X", (unsigned char)*at);
}

static int read_url(mongo_store *self, sbk_error *error)
{
    const char *const plain = sbk_url_without_jdbc(self->url);
    if (sbk_url_check_login(plain, error) != 0)
        return -1;
    if (!parse_uri(self, plain))
        return sbk_fail(error, "-url is not a MongoDB connection string, or has a bad option");
    sbk_pairs settings = {0};
    sbk_buffer url = {0};
    sbk_buffer_append_text(&url, plain);
    int result = sbk_settings_parse(self->settings_text, &settings, error);
    for (size_t i = 0; result == 0 && i < settings.count; i++) {
        append_option(&url, &settings.items[i]);
        if (!parse_uri(self, sbk_buffer_text(&url)))
            result = sbk_fail(error, "libmongoc refuses the setting %s", settings.items[i].name);
    }
    sbk_buffer_free(&url);
    sbk_pairs_free(&settings);
    return result;
}

static int complete_uri(mongo_store *self, sbk_error *error)
{
    static const char *const timeouts[] = {MONGOC_URI_CONNECTTIMEOUTMS, MONGOC_URI_SOCKETTIMEOUTMS,
                                           MONGOC_URI_SERVERSELECTIONTIMEOUTMS};
    mongoc_uri_t *const uri = self->uri;
    for (size_t i = 0; i < SBK_COUNT_OF(timeouts); i++)
        if (mongoc_uri_get_option_as_int32(uri, timeouts[i], 0) == 0)
            mongoc_uri_set_option_as_int32(uri, timeouts[i],
                                           sbk_store_stall(&self->store, SBK_MILLISECOND));
    if ((self->user && !mongoc_uri_set_username(uri, self->user)) ||
        (self->password && !mongoc_uri_set_password(uri, self->password)))
        return sbk_fail(error, "-user and -password must be UTF-8");
    if (self->password && !mongoc_uri_get_username(uri))
        return sbk_fail(error, "-password has no effect without a user; give -user");
    if (!mongoc_write_concern_is_acknowledged(mongoc_uri_get_write_concern(uri)))
        return sbk_fail(error, "w=0 would leave writes unacknowledged");
    if (!*self->database || strchr(self->database, '.') || !*self->collection)
        return sbk_fail(error, "-db needs a name without a dot, and -collection a name");
    if (strcmp(self->collection, MONGO_DESCRIPTIONS) == 0)
        return sbk_fail(error, "-collection cannot be " MONGO_DESCRIPTIONS
                               ", where SBK describes data sets");
    return 0;
}

static char *server_name(const mongoc_uri_t *uri)
{
    const mongoc_host_list_t *const host = mongoc_uri_get_hosts(uri);
    return sbk_strdup(host ? host->host_and_port : "mongodb");
}

static int close_store(void *store, sbk_error *error)
{
    const int result = sbk_store_undo(store, error);
    sbk_store_close(store, error);
    mongoc_uri_destroy(((mongo_store *)store)->uri);
    /* There is no mongoc_cleanup, after which the library could not serve another configure. */
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    mongo_store *const self = store;
    mongoc_init();
    bson_oid_init(&self->owner, NULL);
    if (read_url(self, error) == 0 &&
        sbk_store_configure(store, &mongo_backend, job, can, server_name(self->uri), error) == 0 &&
        complete_uri(self, error) == 0)
        return 0;
    close_store(store, error);
    return -1;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "MongoDB",
        .summary = "A MongoDB collection",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(mongo_store),
        .configure = configure,
        SBK_STORE_SURVEY_HOOKS,
        .prepare = sbk_store_prepare,
        .open = sbk_store_open,
        SBK_STORE_WORKER_HOOKS,
        .sync = sbk_store_sync,
        .cleanup = sbk_store_cleanup,
        .close = close_store,
    };
    return &driver;
}
