/* PostgreSQL, through libpq. */
#include "postgresql/postgresql.h"

#include "base/memory.h"
#include "common/settings.h"
#include "common/url.h"

static const sbk_option options[] = {
    {"url", SBK_TEXT, SBK_SQL_AT(url), "URL", "postgresql://localhost:5432/postgres",
     "A libpq connection URI, which may start with jdbc:.", .flags = SBK_OPT_URL},
    SBK_SQL_LOGIN_OPTIONS,
    SBK_SQL_OPTIONS("libpq connection parameters, as in sslmode=require."),
    {0}};

/* libpq quotes the text it stumbles on. Only a parameter's name is safe to repeat. */
static int refuse_url(char *problem, sbk_error *error)
{
    const char *const text = problem ? problem : "out of memory";
    const bool names_parameter = strncmp(text, "invalid URI query parameter", 27) == 0;
    sbk_fail(error, "-url: %.*s", (int)strcspn(text, names_parameter ? "\n" : ":\"\n"), text);
    PQfreemem(problem);
    return -1;
}

static int read_url(pg_store *self, sbk_error *error)
{
    const char *const url = sbk_url_without_jdbc(self->sql.url);
    if (strncmp(url, "postgresql://", 13) != 0 && strncmp(url, "postgres://", 11) != 0)
        return sbk_fail(error, "-url must start with postgresql:// or jdbc:postgresql://");
    if (sbk_url_check_login(url, error) != 0)
        return -1;
    char *problem = NULL;
    PQconninfoOption *const parsed = PQconninfoParse(url, &problem);
    if (!parsed)
        return refuse_url(problem, error);
    for (const PQconninfoOption *option = parsed; option->keyword; option++)
        if (option->val)
            sbk_pairs_set(&self->parameters, option->keyword, option->val);
    PQconninfoFree(parsed);
    return 0;
}

static bool is_parameter(const char *name)
{
    PQconninfoOption *const known = PQconninfoParse("", NULL);
    bool found = false;
    for (const PQconninfoOption *option = known; option && option->keyword && !found; option++)
        found = strcmp(option->keyword, name) == 0;
    PQconninfoFree(known);
    return found;
}

/* Where a parameter is repeated, libpq takes the last. */
static int add_options(pg_store *self, sbk_error *error)
{
    const sbk_sql_store *const sql = &self->sql;
    for (size_t i = 0; i < sql->settings.count; i++)
        if (!is_parameter(sql->settings.items[i].name))
            return sbk_fail(error, "libpq has no setting %s", sql->settings.items[i].name);
    sbk_pairs_add_all(&self->parameters, &sql->settings);
    if (sql->user)
        sbk_pairs_add(&self->parameters, "user", sql->user);
    if (sql->password)
        sbk_pairs_add(&self->parameters, "password", sql->password);
    /* In some other encodings a quote can hide inside a character. */
    sbk_pairs_add(&self->parameters, "client_encoding", "UTF8");
    sbk_pairs_add(&self->parameters, "fallback_application_name", "sbk");
    if (!sbk_pairs_get(&self->parameters, "connect_timeout") && sql->store.job->stall_ns > 0) {
        char seconds[16];
        snprintf(seconds, sizeof seconds, "%d", sbk_store_stall(&sql->store, SBK_SECOND));
        sbk_pairs_add(&self->parameters, "connect_timeout", seconds);
    }
    return 0;
}

static void list_parameters(pg_store *self)
{
    self->keywords = sbk_alloc(self->parameters.count + 1, sizeof(char *));
    self->values = sbk_alloc(self->parameters.count + 1, sizeof(char *));
    for (size_t i = 0; i < self->parameters.count; i++) {
        self->keywords[i] = self->parameters.items[i].name;
        self->values[i] = self->parameters.items[i].value;
    }
}

static char *server_name(const sbk_pairs *parameters)
{
    const char *const host = sbk_pairs_get(parameters, "host");
    const char *const port = sbk_pairs_get(parameters, "port");
    return sbk_format("%s%s%s", host ? host : "postgresql", port ? ":" : "", port ? port : "");
}

static int close_store(void *store, sbk_error *error)
{
    pg_store *const self = store;
    const int result = sbk_sql_close(store, error);
    free(self->keywords);
    free(self->values);
    sbk_pairs_free(&self->parameters);
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    pg_store *const self = store;
    if (read_url(self, error) == 0 &&
        sbk_sql_configure(store, &pg_backend, &pg_dialect, job, can, server_name(&self->parameters),
                          error) == 0 &&
        add_options(self, error) == 0) {
        list_parameters(self);
        return 0;
    }
    close_store(store, error);
    return -1;
}

/* libpq would find this login by itself, but not on the nodes of a cluster. */
static int export_options(void *store, sbk_option_setter *set, void *context, sbk_error *error)
{
    pg_store *const self = store;
    sbk_pairs *const named = &self->parameters;
    const char *const user = getenv("PGUSER"), *const password = getenv("PGPASSWORD");
    /* What is wrong with the options is for configure to say. */
    if (read_url(self, error) == 0 &&
        sbk_settings_parse(self->sql.settings_text, named, error) == 0 &&
        !sbk_pairs_get(named, "service") && !getenv("PGSERVICE")) {
        if (user && !self->sql.user && !sbk_pairs_get(named, "user"))
            set(context, "user", user);
        if (password && !self->sql.password && !sbk_pairs_get(named, "password"))
            set(context, "password", password);
    }
    sbk_pairs_free(named);
    return 0;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "PostgreSQL",
        .summary = "A PostgreSQL table",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(pg_store),
        .export_options = export_options,
        .configure = configure,
        SBK_STORE_SURVEY_HOOKS,
        .prepare = sbk_store_prepare,
        .open = sbk_sql_open,
        SBK_PIPELINE_WORKER_HOOKS,
        .sync = sbk_store_sync,
        .describe = sbk_store_describe,
        .cleanup = sbk_store_cleanup,
        .close = close_store,
    };
    return &driver;
}
