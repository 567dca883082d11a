/* Builds the catalog, from a listing or an -object-file. A run that changes objects proves each. */
#include <inttypes.h>

#include "base/memory.h"
#include "s3/store.h"

typedef struct survey {
    s3_store *store;
    bool own_only;
    uint64_t seen;
    sbk_buffer foreign_key; /* the latest key with a version that is not SBK's */
} survey;

/* Keeps the entries that might join this node's catalog at the front, and counts them. */
static size_t sift_page(survey *found, s3_entry *entries, size_t count)
{
    s3_store *store = found->store;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const s3_entry entry = entries[i];
        uint64_t run;
        const s3_key_kind kind = s3_classify_key(store->options.bucket, entry.key, &run);
        const bool is_folder = entry.size == 0 && entry.key[strlen(entry.key) - 1] == '/';
        if (!entry.is_object || is_folder || kind == S3_WARMUP_KEY)
            continue;
        found->seen++;
        if (found->own_only && kind == S3_FOREIGN_KEY)
            continue;
        if (s3_falls_to_this_node(&store->layout, entry.key))
            entries[kept++] = entry;
        else
            s3_catalog_offer(&store->catalog, &store->layout, entry.key, entry.id, entry.size);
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
    s3_store *store = found->store;
    count = sift_page(found, entries, count);
    if (found->own_only && s3_prove(store->prover, entries, count, error))
        return -1;
    store->job->host->progress("listing objects", found->seen, 0);
    for (const s3_entry *entry = entries; count--; entry++)
        if ((!found->own_only || may_change(found, entry)) &&
            !s3_catalog_offer(&store->catalog, &store->layout, entry->key, entry->id, entry->size))
            return 1;
    return 0;
}

static int compare_entries(const void *one, const void *other)
{
    const s3_entry *a = one, *b = other;
    const int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->id ? a->id : "", b->id ? b->id : "");
}

static int compare_places(const void *one, const void *other)
{
    const s3_entry *a = one, *b = other;
    return (a->key > b->key) - (a->key < b->key);
}

/* S3 would delete with success what an -object-file names twice, or names although it is gone. */
static int drop_absent(s3_store *store, sbk_error *error)
{
    s3_catalog *catalog = &store->catalog;
    const size_t count = catalog->count;
    s3_entry *entries = sbk_alloc(count + 1, sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i] =
            (s3_entry){s3_object_key(catalog, &catalog->objects[i]),
                       s3_object_version(catalog, &catalog->objects[i]), .is_object = true};
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < count; i++)
        entries[i].is_object = compare_entries(&entries[i - 1], &entries[i]) != 0;
    /* The catalog keeps its names in the order of its objects. */
    qsort(entries, count, sizeof *entries, compare_places);
    int result = s3_prove_present(store->prover, entries, count, error);
    catalog->count = 0;
    for (size_t i = 0; i < count && result == 0; i++) {
        if (entries[i].owner == S3_UNREADABLE)
            result = sbk_fail(error, "cannot tell whether an object to delete exists: %s",
                              s3_prover_refusal(store->prover));
        if (entries[i].is_object && entries[i].owner != S3_ABSENT)
            catalog->objects[catalog->count++] = catalog->objects[i];
    }
    if (result == 0 && catalog->count < count)
        store->job->host->count("lines of -object-file with nothing to delete",
                                count - catalog->count);
    free(entries);
    return result;
}

static int list_catalog(s3_store *store, survey *found, sbk_error *error)
{
    char *prefix = sbk_format("%s%s", store->layout.folder, store->layout.partition_folder);
    const s3_list_query query = {store->options.versioning_enabled ? S3_LIST_VERSIONS
                                                                   : S3_LIST_OBJECTS,
                                 *prefix ? prefix : NULL};
    const int result = s3_list_all(store->call, &query, take_page, found, error);
    free(prefix);
    sbk_buffer_free(&found->foreign_key);
    /* A run that puts makes its bucket again, if another has just removed it. */
    return store->job->uses[S3_PUT] && s3_reply_lacks_bucket(&store->call->reply) ? 0 : result;
}

static int explain_empty(const s3_store *store, const survey *found, sbk_error *error)
{
    const s3_layout *layout = &store->layout;
    const char *share = store->job->partition_count > 1 ? " for this partition" : "";
    if (s3_given(store->options.object_file))
        return sbk_fail(error, "-object-file lists no object%s",
                        store->job->uses[S3_DELETE] ? " that exists" : "");
    if (*s3_prover_refusal(store->prover))
        return sbk_fail(
            error,
            "cannot tell which objects were written by SBK; -overwrite true takes them all: %s",
            s3_prover_refusal(store->prover));
    if (found->seen && found->own_only)
        return sbk_fail(error,
                        "none of the objects in %s/%s%s%s was written by SBK; to change "
                        "them anyway give -overwrite true, or list them in -object-file",
                        store->options.bucket, layout->folder, layout->partition_folder, share);
    return sbk_fail(error, "%s/%s%s holds no object%s; write some first, with -writers",
                    store->options.bucket, layout->folder, layout->partition_folder, share);
}

int s3_fail_range(const s3_store *store, sbk_error *error)
{
    return sbk_fail(error, "range-get needs objects longer than -range-offset %" PRIu64,
                    store->options.range_offset);
}

static int finish_catalog(s3_store *store, sbk_target *target, sbk_error *error)
{
    const sbk_job *job = store->job;
    s3_catalog *catalog = &store->catalog;
    const bool reads =
        !store->published && s3_store_uses(store, SBK_OP_WRITE | SBK_OP_EXISTING, SBK_OP_EXISTING);
    const bool contended =
        job->uses[S3_DELETE] && (reads || job->uses[S3_UPDATE] || job->uses[S3_COPY] ||
                                 job->uses[S3_TAG_SET] || job->uses[S3_TAG_DELETE]);
    if (catalog->truncated)
        job->host->finding("catalog-truncated",
                           "only the first %" PRIu64 " objects were used; -catalog-max-objects "
                           "raises the limit",
                           store->options.catalog_max_objects);
    if (job->uses[S3_RANGE_GET] && reads && catalog->count) {
        s3_catalog_find_ranged(catalog, store->options.range_offset);
        if (catalog->ranged_count == 0)
            return s3_fail_range(store, error);
        if (contended || !s3_store_uses_existing_beside(store, S3_RANGE_GET))
            catalog->count = catalog->ranged_count;
    }
    if (contended)
        s3_catalog_start_claims(catalog);
    job->host->fact("catalog objects", "%zu", catalog->count);
    target->listed = true;
    target->listed_keys = catalog->count;
    return 0;
}

/* A few objects hash unevenly, and an idle node would fall short of the records or the rate. */
static void settle_empty_share(s3_store *store)
{
    const sbk_job *job = store->job;
    if (job->once)
        return;
    if (!s3_store_changes_objects(store) && !store->options.partition_by_prefix)
        s3_catalog_borrow(&store->catalog);
    else
        job->host->finding("targets-exhausted", "no object fell to this partition, so it was idle");
}

int s3_build_catalog(s3_store *store, bool may_follow, sbk_target *target, sbk_error *error)
{
    const bool from_file = s3_given(store->options.object_file);
    survey found = {store, s3_store_changes_objects(store) && !store->job->overwrite};
    if (!from_file && list_catalog(store, &found, error))
        return -1;
    if (from_file && store->job->uses[S3_DELETE] && drop_absent(store, error))
        return -1;
    if (store->catalog.count == 0 && store->catalog.shared)
        settle_empty_share(store);
    if (store->catalog.count || store->catalog.shared)
        return finish_catalog(store, target, error);
    if (!may_follow || from_file)
        return explain_empty(store, &found, error);
    store->published = true;
    return 0;
}
