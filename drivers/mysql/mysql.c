/* MySQL and MariaDB, through MariaDB Connector/C. */
#include "mysql/mysql_driver.h"

#include <strings.h>

#define MYSQL_URL "mysql://localhost:3306/social"
#define MARIADB_URL "mariadb://localhost/mysql"

static const sbk_option options[] = {
    {"url", SBK_TEXT, SBK_SQL_AT(url), "URL", NULL,
     "The server and database, which may follow jdbc:. Without it the class mysql uses " MYSQL_URL
     " and mariadb uses " MARIADB_URL ".",
     .flags = SBK_OPT_URL},
    SBK_SQL_LOGIN_OPTIONS,
    SBK_SQL_OPTIONS("Options of the client library, as in ssl=true."),
    {0}};

static bool is_mariadb(const sbk_job *job)
{
    return strcmp(job->class_name, "mariadb") == 0;
}

static int read_url(my_store *self, const sbk_job *job, sbk_error *error)
{
    sbk_url *const url = &self->url;
    const char *const fallback = is_mariadb(job) ? MARIADB_URL : MYSQL_URL;
    if (sbk_url_parse(self->sql.url ? self->sql.url : fallback, url, error) != 0)
        return -1;
    if (!url->host || !url->path ||
        (url->scheme && strcasecmp(url->scheme, "mysql") != 0 &&
         strcasecmp(url->scheme, "mariadb") != 0))
        return sbk_fail(error, "-url must be %s://HOST[:PORT]/DATABASE", job->class_name);
    url->port = url->port ? url->port : 3306;
    sbk_pairs_add_all(&self->sql.settings, &url->query);
    return 0;
}

/* This also starts the library, which has to happen before there are several threads. */
static int check_settings(const my_store *self, sbk_error *error)
{
    MYSQL *const trial = mysql_init(NULL);
    if (!trial)
        return sbk_fail(error, "the MariaDB client library cannot start");
    bool wants_tls = false;
    const int result = my_apply_settings(trial, &self->sql.settings, &wants_tls, error);
    mysql_close(trial);
    return result;
}

static int close_store(void *store, sbk_error *error)
{
    const int result = sbk_sql_close(store, error);
    sbk_url_free(&((my_store *)store)->url);
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    my_store *const self = store;
    can->title = is_mariadb(job) ? "MariaDB" : NULL;
    if (read_url(self, job, error) == 0 &&
        sbk_sql_configure(store, &my_backend, &my_dialect, job, can, sbk_url_address(&self->url),
                          error) == 0 &&
        check_settings(self, error) == 0)
        return 0;
    close_store(store, error);
    return -1;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "MySQL",
        .summary = "A MySQL or MariaDB table",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(my_store),
        .configure = configure,
        SBK_STORE_SURVEY_HOOKS,
        .prepare = sbk_store_prepare,
        .open = sbk_sql_open,
        SBK_STORE_WORKER_HOOKS,
        .sync = sbk_store_sync,
        .cleanup = sbk_store_cleanup,
        .close = close_store,
    };
    return &driver;
}
