/* What the embedded key-value stores share: a directory that SBK must not take from anyone. */
#ifndef SBK_COMMON_EMBEDDED_H
#define SBK_COMMON_EMBEDDED_H

#include "common/directory.h"
#include "common/store.h"

/* Returns whether to go on to the next key. */
typedef bool sbk_entry_visitor(void *context, const char *key, size_t key_size, const char *value,
                               size_t value_size);

/* Each takes the driver's store. Those that return text give NULL, or an error to be freed. */
typedef struct sbk_library {
    char *(*open)(void *store);
    char *(*open_read_only)(void *store); /* needs no free space; may be NULL */
    /* Goes through the keys from `first` on, in order, and keeps them out of the block cache. */
    char *(*walk)(void *store, const char *first, sbk_entry_visitor *visit, void *context);
    char *(*remove)(void *store, const char *key, size_t size); /* does not wait for the device */
    void (*close)(void *store);
    char *(*destroy)(void *store); /* removes the files of a closed database, and no others */
} sbk_library;

/* Starts the store of such a driver. */
typedef struct sbk_embedded_store {
    sbk_store store;
    const char *directory, *settings_text; /* the options */
    bool fsync;
    const sbk_library *library;
    bool direct_reads;        /* reads bypass the page cache */
    const char *acknowledged; /* what a write without -fsync has reached */
    sbk_directory home;
    bool opened;
} sbk_embedded_store;

#define SBK_EMBEDDED_AT(field) offsetof(sbk_embedded_store, field)

/* clang-format off */
#define SBK_EMBEDDED_OPTIONS(directory_option, fallback, settings_help)                            \
    {directory_option, SBK_TEXT, SBK_EMBEDDED_AT(directory), "DIRECTORY", fallback,                \
     "Where the database is.", .flags = SBK_OPT_TARGET},                                           \
    {"fsync", SBK_BOOL, SBK_EMBEDDED_AT(fsync), NULL, "false",                                     \
     "Each write waits until the log is on the device."},                                          \
    {"settings", SBK_TEXT, SBK_EMBEDDED_AT(settings_text), "NAME=VALUE,...", NULL, settings_help,  \
     .flags = SBK_OPT_SETTINGS | SBK_OPT_LIST}
/* clang-format on */

/* As sbk_store_configure. */
int sbk_embedded_configure(sbk_embedded_store *self, const sbk_backend *backend,
                           const sbk_library *library, const sbk_job *job, sbk_capabilities *can,
                           sbk_error *error);

/* Refuses an option that only writers, or only readers, could make use of. Returns -1. */
int sbk_embedded_refuse(const char *option, const char *verb, sbk_error *error);

/* The outcome of a call that left `problem`, which is NULL or a message to be freed. */
sbk_status sbk_embedded_outcome(sbk_session *session, char *problem);

/* Removes the description of a data set, or with NULL of all. In embedded-description.c. */
void sbk_embedded_forget(const sbk_embedded_store *self, const char *dataset);

/* For sbk_backend. */
sbk_status sbk_embedded_find_key(sbk_session *session, uint64_t *size);
sbk_status sbk_embedded_list_keys(sbk_session *session);

#define SBK_EMBEDDED_STEPS                                                                         \
    .probe = sbk_embedded_find_key, .list = sbk_embedded_list_keys, .things = "keys"

/* The hooks of sbk_driver. */
int sbk_embedded_probe(void *store, uint64_t index, uint64_t *size, sbk_error *error);
int sbk_embedded_load_description(void *store, char *text, sbk_error *error);
int sbk_embedded_save_description(void *store, const char *text, sbk_error *error);
int sbk_embedded_open(void *store, sbk_target *target, sbk_error *error);
int sbk_embedded_cleanup(void *store, sbk_error *error);
int sbk_embedded_close(void *store, sbk_error *error);

#define SBK_EMBEDDED_HOOKS                                                                         \
    .operations = sbk_store_operations, .open = sbk_embedded_open, SBK_STORE_WORKER_HOOKS,         \
    .probe = sbk_embedded_probe, .list = sbk_store_list,                                           \
    .load_description = sbk_embedded_load_description,                                             \
    .save_description = sbk_embedded_save_description, .sync = sbk_store_sync,                     \
    .cleanup = sbk_embedded_cleanup

#endif
