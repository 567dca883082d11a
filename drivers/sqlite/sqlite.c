/* SQLite. Each worker has its own connection to the database file. */
#include "sqlite/lite.h"

#include <strings.h>

#include "base/memory.h"
#include "common/url.h"

static const sbk_option options[] = {
    {"url", SBK_TEXT, SBK_SQL_AT(url), "URL", "jdbc:sqlite:test.db",
     "The database file, which may follow jdbc:sqlite: or sqlite:.", .flags = SBK_OPT_TARGET},
    {"user", SBK_IGNORED, 0, "NAME", NULL, SBK_SQL_JDBC_ONLY},
    {"password", SBK_IGNORED, 0, "PASSWORD", NULL, SBK_SQL_JDBC_ONLY, .flags = SBK_OPT_SECRET},
    SBK_SQL_OPTIONS("Pragmas for each connection, as in journal_mode=wal,synchronous=normal."),
    {0}};

static bool is_pragma(const char *name)
{
    sqlite3 *scratch = NULL;
    sqlite3_stmt *lookup = NULL;
    sqlite3_open(":memory:", &scratch);
    sqlite3_prepare_v2(scratch, "SELECT 1 FROM pragma_pragma_list WHERE name = lower(?)", -1,
                       &lookup, NULL);
    sqlite3_bind_text(lookup, 1, name, -1, SQLITE_STATIC);
    const bool found = sqlite3_step(lookup) == SQLITE_ROW;
    sqlite3_finalize(lookup);
    sqlite3_close(scratch);
    return found;
}

static bool is_among(const char *word, const char *words)
{
    for (size_t size; *words; words += size + (words[size] != '\0')) {
        size = strcspn(words, " ");
        if (size == strlen(word) && strncasecmp(words, word, size) == 0)
            return true;
    }
    return false;
}

/* SQLite ignores a pragma that it does not know, and takes a default for a word that it does not.
 */
static int check_pragma(const sbk_pair *setting, sbk_error *error)
{
    static const struct {
        const char *name, *words;
    } choices[] = {
        {"synchronous", "off normal full extra 0 1 2 3 on no yes false true"},
        {"journal_mode", "delete truncate persist memory wal off"},
        {"locking_mode", "normal exclusive"},
        {"auto_vacuum", "none full incremental 0 1 2"},
        {"temp_store", "default file memory 0 1 2"},
    };
    if (!is_pragma(setting->name))
        return sbk_fail(error, "SQLite has no pragma %s", setting->name);
    for (size_t i = 0; i < SBK_COUNT_OF(choices); i++)
        if (strcasecmp(setting->name, choices[i].name) == 0 &&
            !is_among(setting->value, choices[i].words))
            return sbk_fail(error, "the pragma %s takes one of: %s", setting->name,
                            choices[i].words);
    return 0;
}

/* SQLite ignores others, among them the passwords of builds that encrypt. */
static int check_parameters(const char *address, sbk_error *error)
{
    static const char known[] = "vfs mode cache psow nolock immutable modeof";
    const char *at = strncmp(address, "file:", 5) == 0 ? strchr(address, '?') : NULL;
    for (; at && at[1]; at = strchr(at + 1, '&')) {
        char *const name = sbk_strndup(at + 1, strcspn(at + 1, "=&"));
        const bool is_known = is_among(name, known);
        free(name);
        if (!is_known)
            return sbk_fail(error, "-url: SQLite takes no parameters but these: %s", known);
    }
    return 0;
}

static int close_store(void *store, sbk_error *error)
{
    const int result = sbk_sql_close(store, error);
    lite_file_close(&((lite_store *)store)->file);
    return result;
}

static int configure(void *store, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    lite_store *const self = store;
    self->writers = (turnstile){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0};
    can->local = true;
    self->address = sbk_url_without_jdbc(self->sql.url);
    if (strncmp(self->address, "sqlite:", 7) == 0)
        self->address += 7;
    else if (self->address != self->sql.url)
        return sbk_fail(error, "-url must be a file, or jdbc:sqlite: and a file");
    if (check_parameters(self->address, error) != 0)
        return -1;
    /* The statistics take a lock that all workers would share, at each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    self->file = lite_file_named(self->address);
    int result = sbk_sql_configure(store, &lite_backend, &lite_dialect, job, can,
                                   sbk_strdup(self->file.path), error);
    for (size_t i = 0; result == 0 && i < self->sql.settings.count; i++)
        result = check_pragma(&self->sql.settings.items[i], error);
    if (result != 0)
        close_store(store, error);
    return result;
}

/* These two come before prepare, and connecting would create the file. */
static int probe(void *store, uint64_t index, uint64_t *size, sbk_error *error)
{
    return lite_file_is_absent(&((lite_store *)store)->file)
               ? 0
               : sbk_store_probe(store, index, size, error);
}

static int load_description(void *store, char *text, sbk_error *error)
{
    return lite_file_is_absent(&((lite_store *)store)->file)
               ? 0
               : sbk_store_load_description(store, text, error);
}

static int open_store(void *store, sbk_target *target, sbk_error *error)
{
    const lite_store *const self = store;
    const sbk_job *const job = self->sql.store.job;
    if (job->reads)
        job->host->finding("page-cache", "%s is read through the page cache", self->file.path);
    return sbk_sql_open(store, target, error);
}

static int clean_up(void *store, sbk_error *error)
{
    lite_store *const self = store;
    if (!lite_file_is_absent(&self->file))
        return sbk_store_cleanup(store, error);
    self->sql.store.created = false;
    self->sql.store.job->host->cleaned("rows", 0, 0);
    return 0;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "SQLite",
        .summary = "A table in an SQLite file",
        .operations = sbk_store_operations,
        .options = options,
        .store_size = sizeof(lite_store),
        .configure = configure,
        .probe = probe,
        .load_description = load_description,
        .list = sbk_store_list,
        .save_description = sbk_store_save_description,
        .prepare = sbk_store_prepare,
        .open = open_store,
        SBK_STORE_WORKER_HOOKS,
        .sync = sbk_store_sync,
        .cleanup = clean_up,
        .close = close_store,
    };
    return &driver;
}
