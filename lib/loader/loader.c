#include "loader/loader.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <strings.h>

#include "base/memory.h"
#include "base/pairs.h"
#include "base/text.h"
#include "options/options.h"

#define SUFFIX ".so"

/* Known without loading anything, so that -help is quick and a missing driver can be explained. */
static const struct bundled {
    const char *module, *classes, *summary, *packages;
} bundled[] = {
    {"file", "file filestream asyncfile", "files and block devices", NULL},
    {"s3", "minio s3 cephs3 seaweeds3", "S3 object stores",
     "libcurl4-openssl-dev libssl-dev libexpat1-dev libjansson-dev"},
    {"redis", "redis", "Redis lists, channels and keys", "libhiredis-dev"},
    {"memcached", "memcached", "memcached", "libmemcached-dev"},
    {"kafka", "kafka redpanda", "Kafka topics", "librdkafka-dev"},
    {"nats", "nats natsstream", "NATS and JetStream", "libnats-dev"},
    {"rabbitmq", "rabbitmq", "RabbitMQ", "librabbitmq-dev"},
    {"postgresql", "postgresql", "PostgreSQL", "libpq-dev"},
    {"mysql", "mysql mariadb", "MySQL and MariaDB", "libmariadb-dev"},
    {"sqlite", "sqlite", "SQLite", "libsqlite3-dev"},
    {"rocksdb", "rocksdb", "RocksDB", "librocksdb-dev"},
    {"leveldb", "leveldb", "LevelDB", "libleveldb-dev"},
    {"mongodb", "mongodb", "MongoDB", "libmongoc-dev"},
    {"csv", "csv", "rows of a CSV file", NULL},
    {"queue", "queue concurrentq conqueue linkedbq atomicq syncq", "a queue in memory", NULL},
    {"null", "null", "no storage, with a known delay", NULL},
    {"perlbench", "perlbench", "no storage: measures SBK itself", NULL},
};

/* Appends each class, with its module as the value. */
static void add_bundled_classes(sbk_pairs *classes)
{
    for (size_t i = 0; i < SBK_COUNT_OF(bundled); i++) {
        char *names = sbk_strdup(bundled[i].classes), *rest = names;
        for (const char *name; (name = sbk_text_next_item(&rest, " "));)
            sbk_pairs_add(classes, name, bundled[i].module);
        free(names);
    }
}

bool sbk_classes_match(const char *one, const char *other)
{
    sbk_pairs classes = {0};
    add_bundled_classes(&classes);
    const char *modules[] = {one, other};
    for (size_t i = 0; i < classes.count; i++) {
        if (strcasecmp(classes.items[i].name, one) == 0)
            modules[0] = classes.items[i].value;
        if (strcasecmp(classes.items[i].name, other) == 0)
            modules[1] = classes.items[i].value;
    }
    const bool same = strcasecmp(modules[0], modules[1]) == 0;
    sbk_pairs_free(&classes);
    return same;
}

static void add_modules_in(sbk_pairs *modules, const char *directory)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (!suffix || strcmp(suffix, SUFFIX) != 0)
            continue;
        char *name = sbk_strndup(entry->d_name, (size_t)(suffix - entry->d_name));
        char *path = sbk_format("%s/%s", directory, entry->d_name);
        if (!sbk_pairs_get(modules, name))
            sbk_pairs_add(modules, name, path);
        free(name);
        free(path);
    }
    closedir(listing);
}

/* Every module at hand, with its path as the value. */
static sbk_pairs find_modules(void)
{
    sbk_pairs modules = {0};
    const char *extra = getenv("SBK_DRIVER_PATH");
    char *list = sbk_strdup(extra ? extra : ""), *rest = list;
    for (const char *directory; (directory = sbk_text_next_item(&rest, ":"));)
        add_modules_in(&modules, directory);
    char *own = sbk_driver_directory();
    add_modules_in(&modules, own);
    free(own);
    free(list);
    return modules;
}

static sbk_pairs find_classes(const sbk_pairs *modules)
{
    sbk_pairs classes = {0};
    add_bundled_classes(&classes);
    for (size_t i = 0; i < modules->count; i++)
        if (!sbk_pairs_get(&classes, modules->items[i].name))
            sbk_pairs_add(&classes, modules->items[i].name, modules->items[i].name);
    return classes;
}

static const struct bundled *find_bundled(const char *module)
{
    for (size_t i = 0; i < SBK_COUNT_OF(bundled); i++)
        if (strcmp(bundled[i].module, module) == 0)
            return &bundled[i];
    return NULL;
}

static int unknown_class(const sbk_pairs *classes, const char *typed, sbk_error *error)
{
    const char *nearest = NULL;
    size_t least = strlen(typed) > 3 ? 3 : 2; /* two slips make any short name of another */
    for (size_t i = 0; i < classes->count; i++) {
        const size_t distance = sbk_text_distance(typed, classes->items[i].name);
        if (distance < least) {
            least = distance;
            nearest = classes->items[i].name;
        }
    }
    char *shown = sbk_word_redact(typed);
    if (nearest)
        sbk_fail(error, "unknown -class %s; did you mean %s?", shown, nearest);
    else
        sbk_fail(error,
                 "unknown -class %s; -help lists the classes, and sbk-stores(7) those of Java SBK "
                 "that are absent",
                 shown);
    free(shown);
    return -1;
}

static int missing_module(const char *module, sbk_error *error)
{
    const struct bundled *known = find_bundled(module);
    char *directory = sbk_driver_directory();
    if (known && known->packages)
        sbk_fail(error,
                 "the %s driver was not built: install %s, then configure and make SBK again",
                 module, known->packages);
    else
        sbk_fail(error, "the %s driver is not in %s; is SBK_HOME right?", module, directory);
    free(directory);
    return -1;
}

static const char *missing_part(const sbk_driver *hooks)
{
    if (!hooks->title)
        return "a title";
    if (!hooks->operations[0].name)
        return "operations";
    if (!hooks->submit != !hooks->reap)
        return hooks->submit ? "reap" : "submit";
    return hooks->execute || hooks->submit ? NULL : "execute, or submit and reap";
}

/*
 * Copies a structure of the driver's size into one of ours, which is zeroed. Returns false if the
 * driver has set a field that this engine does not know.
 */
static bool adopt(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    memcpy(ours, theirs, SBK_MIN(our_size, their_size));
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return false;
    return true;
}

/* The same for a table whose entries start with a name, which is NULL in the last. */
static void *adopt_table(size_t our_size, const char *theirs, size_t their_size, bool *known)
{
    size_t count = 0;
    for (const char *name; theirs; count++) {
        memcpy(&name, theirs + count * their_size, sizeof name);
        if (!name)
            break;
    }
    char *ours = sbk_alloc(count + 1, our_size);
    for (size_t i = 0; i < count; i++)
        *known &= adopt(ours + i * our_size, our_size, theirs + i * their_size, their_size);
    return ours;
}

static int adopt_driver(sbk_driver *ours, const sbk_driver *theirs, const char *path,
                        sbk_error *error)
{
    if (theirs->abi < SBK_DRIVER_ABI)
        return sbk_fail(error,
                        "%s has driver interface %u, and this SBK has %d: change it as UPGRADING "
                        "in sbk-driver(7) says, and build it against this <sbk/driver.h>",
                        path, (unsigned)theirs->abi, SBK_DRIVER_ABI);
    bool known = theirs->abi == SBK_DRIVER_ABI;
    if (known && (theirs->operation_size < sizeof(char *) || theirs->option_size < sizeof(char *)))
        return sbk_fail(error, "%s lacks SBK_DRIVER_SIZES", path);
    known = known && adopt(ours, sizeof *ours, theirs, theirs->struct_size);
    if (known) {
        ours->operations = adopt_table(sizeof(sbk_operation), (const char *)ours->operations,
                                       ours->operation_size, &known);
        ours->options =
            adopt_table(sizeof(sbk_option), (const char *)ours->options, ours->option_size, &known);
    }
    if (!known)
        return sbk_fail(error, "%s needs a later version of SBK", path);
    return missing_part(ours) ? sbk_fail(error, "%s lacks %s", path, missing_part(ours)) : 0;
}

static int load_module(sbk_loaded_driver *driver, const char *path, sbk_error *error)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = module ? dlsym(module, "sbk_driver_entry") : NULL;
    if (!symbol)
        return sbk_fail(error, "cannot load the %s driver: %s", driver->class_name, dlerror());
    const sbk_driver *(*entry)(void);
    memcpy(&entry, &symbol, sizeof entry);
    if (adopt_driver(&driver->hooks, entry(), path, error) != 0)
        return -1;
    driver->path = sbk_strdup(path);
    return 0;
}

int sbk_driver_load(sbk_loaded_driver *driver, const char *class_name, sbk_error *error)
{
    *driver = (sbk_loaded_driver){0};
    sbk_text_copy(driver->class_name, sizeof driver->class_name, class_name);
    for (char *letter = driver->class_name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);

    sbk_pairs modules = find_modules();
    sbk_pairs classes = find_classes(&modules);
    const char *module = sbk_pairs_get(&classes, driver->class_name);
    const char *path = module ? sbk_pairs_get(&modules, module) : NULL;
    const int result = path     ? load_module(driver, path, error)
                       : module ? missing_module(module, error)
                                : unknown_class(&classes, class_name, error);
    sbk_pairs_free(&classes);
    sbk_pairs_free(&modules);
    return result;
}

static void print_described(const sbk_pairs *modules)
{
    for (size_t i = 0; i < SBK_COUNT_OF(bundled); i++)
        printf("  %-50s %s%s\n", bundled[i].classes, bundled[i].summary,
               sbk_pairs_get(modules, bundled[i].module) ? "" : " (not built)");
    for (size_t i = 0; i < modules->count; i++)
        if (!find_bundled(modules->items[i].name))
            printf("  %s\n", modules->items[i].name);
}

void sbk_driver_list(bool names_only)
{
    sbk_pairs modules = find_modules();
    sbk_pairs classes = find_classes(&modules);
    if (!names_only)
        print_described(&modules);
    for (size_t i = 0; names_only && i < classes.count; i++)
        if (sbk_pairs_get(&modules, classes.items[i].value))
            puts(classes.items[i].name);
    sbk_pairs_free(&classes);
    sbk_pairs_free(&modules);
}
