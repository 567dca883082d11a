/* Feeds the engine's catalog from a listing or an -object-file, proving what a run would change. */
#include <inttypes.h>

#include "base/memory.h"
#include "s3/store.h"

typedef struct survey {
    s3_store *store;
    sbk_listing *listing;
    bool own_only;
    uint64_t seen, too_short, elsewhere;
    sbk_buffer foreign_key; /* the latest key with a version that is not SBK's */
} survey;

static sbk_item item_of(const s3_store *store, const s3_entry *entry)
{
    const uint32_t maker =
        store->job->partition_count > 1 ? s3_key_maker(store->options.bucket, entry->key) : 0;
    return (sbk_item){sizeof(sbk_item), .name = entry->key, .version = entry->id,
                      .size = entry->size, .maker = maker};
}

/* Whether the run's operations can use the object, and on this node. */
static bool is_wanted(survey *found, const s3_entry *entry)
{
    const s3_store *store = found->store;
    const bool *uses = store->job->uses;
    /* A put would give the key a second place in the live set, and only one would be deleted. */
    if (uses[S3_PUT] && uses[S3_DELETE] && s3_key_is_of_this_run(&store->layout, entry->key))
        return false;
    if (uses[S3_RANGE_GET] && store->options.mixed_read_source != S3_SOURCE_PUBLISHED &&
        entry->size <= store->options.range_offset) {
        found->too_short++;
        return false;
    }
    const sbk_item item = item_of(store, entry);
    const bool wanted = found->listing->wants(found->listing, &item);
    found->elsewhere += !wanted;
    return wanted;
}

/* Returns false once the catalog is full. */
static bool add(const survey *found, const s3_entry *entry)
{
    s3_store *store = found->store;
    if (store->catalog_objects == store->options.catalog_max_objects) {
        store->job->host->finding("catalog-truncated",
                                  "only the first %" PRIu64 " objects were used; "
                                  "-catalog-max-objects raises the limit",
                                  store->catalog_objects);
        return false;
    }
    const sbk_item item = item_of(store, entry);
    store->catalog_objects += found->listing->add(found->listing, &item);
    return true;
}

/* From a listing */

/* Keeps the entries that might join this node's catalog at the front, and counts them. */
static size_t sift_page(survey *found, s3_entry *entries, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const s3_entry entry = entries[i];
        uint64_t run;
        const s3_key_kind kind = s3_classify_key(found->store->options.bucket, entry.key, &run);
        const bool is_folder = entry.size == 0 && entry.key[strlen(entry.key) - 1] == '/';
        if (!entry.is_object || is_folder || kind == S3_WARMUP_KEY || s3_is_description(entry.key))
            continue;
        found->seen++;
        if ((!found->own_only || kind != S3_FOREIGN_KEY) && is_wanted(found, &entry))
            entries[kept++] = entry;
    }
    return kept;
}

/* An update of an old version would go on top of the newer ones, which are listed before it. */
static bool may_change(survey *found, const s3_entry *entry)
{
    if (entry->owner == S3_OWN)
        return !found->store->job->uses[S3_UPDATE] ||
               strcmp(sbk_buffer_text(&found->foreign_key), entry->key) != 0;
    found->foreign_key.size = 0;
    sbk_buffer_append_text(&found->foreign_key, entry->key);
    return false;
}

static int take_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    survey *found = context;
    count = sift_page(found, entries, count);
    if (found->own_only && s3_prove(found->store->prover, entries, count, error))
        return -1;
    found->store->job->host->progress("listing objects", found->seen, 0);
    for (const s3_entry *entry = entries; count--; entry++)
        if ((!found->own_only || may_change(found, entry)) && !add(found, entry))
            return 1;
    return 0;
}

static int add_listed(survey *found, sbk_error *error)
{
    s3_store *store = found->store;
    const char *prefix = store->layout.own_folder;
    const s3_list_query query = {store->options.versioning_enabled ? S3_LIST_VERSIONS
                                                                   : S3_LIST_OBJECTS,
                                 *prefix ? prefix : NULL};
    const int result = s3_list_all(store->call, &query, take_page, found, error);
    sbk_buffer_free(&found->foreign_key);
    /* A run that puts makes its bucket again, if another has just removed it. */
    return store->job->uses[S3_PUT] && s3_reply_lacks_bucket(&store->call->reply) ? 0 : result;
}

/* From an -object-file */

static int compare_entries(const void *one, const void *other)
{
    const s3_entry *a = *(s3_entry *const *)one, *b = *(s3_entry *const *)other;
    const int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->id ? a->id : "", b->id ? b->id : "");
}

/* S3 would delete with success what an -object-file names twice, or names although it is gone. */
static int drop_absent(const s3_store *store, s3_entry *entries, size_t count, sbk_error *error)
{
    s3_entry **sorted = sbk_alloc(count + 1, sizeof(s3_entry *));
    uint64_t dropped = 0;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &entries[i];
    qsort((void *)sorted, count, sizeof(s3_entry *), compare_entries);
    for (size_t i = 1; i < count; i++)
        if (sorted[i]->is_object &&
            compare_entries((void *)&sorted[i - 1], (void *)&sorted[i]) == 0) {
            sorted[i]->is_object = false;
            dropped++;
        }
    free((void *)sorted);
    if (s3_prove_present(store->prover, entries, count, error))
        return -1;
    for (s3_entry *entry = entries; count--; entry++) {
        if (entry->owner == S3_UNREADABLE)
            return sbk_fail(error, "cannot tell whether an object to delete exists: %s",
                            s3_prover_refusal(store->prover));
        entry->is_object &= entry->owner != S3_ABSENT;
        dropped += entry->owner == S3_ABSENT;
    }
    if (dropped)
        store->job->host->count("lines of -object-file with nothing to delete", dropped);
    return 0;
}

static int take_lines(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    survey *found = context;
    const s3_store *store = found->store;
    for (s3_entry *entry = entries; entry < entries + count; entry++)
        entry->is_object = !s3_is_description(entry->key) && is_wanted(found, entry);
    if (store->job->uses[S3_DELETE] && drop_absent(store, entries, count, error))
        return -1;
    store->job->host->progress("listing objects", found->seen += count, 0);
    for (const s3_entry *entry = entries; count--; entry++)
        if (entry->is_object && !add(found, entry))
            return 1;
    return 0;
}

static int add_from_file(survey *found, sbk_error *error)
{
    /* Repeated lines show only within one page. */
    const uint64_t page_size = found->store->job->uses[S3_DELETE] ? UINT64_MAX : S3_PAGE_ENTRIES;
    return s3_object_file_list(&found->store->object_file, page_size, take_lines, found, error);
}

static int explain_empty(const survey *found, sbk_error *error)
{
    const s3_store *store = found->store;
    const char *bucket = store->options.bucket, *folder = store->layout.own_folder;
    const char *share = store->job->partition_count > 1 ? " for this partition" : "";
    if (found->too_short)
        return s3_fail_range(store, error);
    if (s3_given(store->options.object_file))
        return sbk_fail(error, "-object-file lists no object%s%s", share,
                        store->job->uses[S3_DELETE] ? " that exists" : "");
    if (*s3_prover_refusal(store->prover))
        return sbk_fail(
            error,
            "cannot tell which objects were written by SBK; -overwrite true takes them all: %s",
            s3_prover_refusal(store->prover));
    if (found->seen && found->own_only)
        return sbk_fail(error,
                        "none of the objects in %s/%s%s was written by SBK in an earlier run; to "
                        "change them anyway give -overwrite true, or list them in -object-file",
                        bucket, folder, share);
    return sbk_fail(error, "%s/%s holds no object%s; write some first, with -writers", bucket,
                    folder, share);
}

int s3_catalog_list(s3_store *store, sbk_listing *listing, sbk_error *error)
{
    const sbk_job *job = store->job;
    const bool from_file = s3_given(store->options.object_file);
    survey found = {store, listing, s3_store_changes_objects(store) && !job->overwrite};
    if (from_file ? add_from_file(&found, error) : add_listed(&found, error))
        return -1;
    if (store->catalog_objects || found.elsewhere) {
        job->host->fact("catalog objects", "%" PRIu64, store->catalog_objects);
        return 0;
    }
    if (!listing->optional || from_file || found.too_short)
        return explain_empty(&found, error);
    const bool too_short = job->min_size <= store->options.range_offset;
    return job->uses[S3_RANGE_GET] && too_short ? s3_fail_range(store, error) : 0;
}
