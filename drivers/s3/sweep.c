/*
 * Removes the objects of a scope, with their versions.
 *
 * Deleting can disturb a listing, and a server may refuse single keys of a batch for a while. So
 * the scope is listed in passes, until one finds nothing that is worth another try. That last pass
 * has counted what is left.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "s3/encode.h"
#include "s3/store.h"

#define MOST_PASSES 50
#define MOST_FRUITLESS_PASSES 8
/* A stopped run waits only briefly for each reply, so it asks for less at a time. */
#define HURRIED_BATCH 100

typedef struct pass_counts {
    uint64_t removed, foreign;
    uint64_t failed;    /* SBK's own, or not known to be anyone else's */
    uint64_t transient; /* of those, the ones that another pass may remove */
} pass_counts;

typedef struct sweep {
    s3_store *store;
    const s3_scope *scope;
    uint64_t removed; /* by earlier passes */
    pass_counts pass;
    bool broken;      /* a request failed for good, so the rest is only counted */
    sbk_error reason; /* for the latest failure */

    sbk_buffer batch; /* the document for one DeleteObjects */
    uint64_t batched, refused, refused_for_now;
    char refused_key[200], refusal[48];

    /* A delete marker stays if it hides a foreign version, which comes later in the listing. */
    sbk_buffer key;
    sbk_pairs markers;
    bool key_is_shared;
} sweep;

static void take_refusal(s3_call *call, unsigned depth, const char *name, char *text)
{
    sweep *work = call->owner;
    if (depth == 3 && strcmp(name, "Key") == 0) {
        sbk_text_copy(work->refused_key, sizeof work->refused_key, text);
    } else if (depth == 3 && strcmp(name, "Code") == 0) {
        sbk_text_copy(work->refusal, sizeof work->refusal, text);
    } else if (depth == 2 && strcmp(name, "Error") == 0 &&
               strncmp(work->refusal, "NoSuch", 6) != 0) {
        work->refused++;
        work->refused_for_now += s3_code_is_transient(work->refusal);
        sbk_fail(&work->reason, "cannot remove %s: %s", work->refused_key, work->refusal);
    }
}

static void forget_refusals(s3_call *call)
{
    sweep *work = call->owner;
    work->refused = work->refused_for_now = 0;
}

static void send_batch(sweep *work)
{
    static const s3_reading reading = {"DeleteResult", take_refusal, .restart = forget_refusals};
    s3_call *call = work->store->call;
    if (work->batched == 0)
        return;
    sbk_buffer_append_text(&work->batch, "</Delete>");
    s3_call_begin(call, "POST", work->store->options.bucket, NULL);
    s3_call_query(call, "delete", "");
    s3_call_document(call, &work->batch);
    call->reading = &reading;
    work->refused = work->refused_for_now = 0;
    work->broken = work->broken || s3_call_run(call, work, &work->reason) != 0;
    const uint64_t failed = work->broken ? work->batched : SBK_MIN(work->refused, work->batched);
    work->pass.removed += work->batched - failed;
    work->pass.failed += failed;
    work->pass.transient += work->refused_for_now;
    work->batched = work->batch.size = 0;
    work->store->job->host->progress("removing objects", work->removed + work->pass.removed, 0);
}

static bool fits_in_xml(const char *key)
{
    while ((unsigned char)*key >= ' ')
        key++;
    return !*key;
}

static void remove_object(sweep *work, const char *key, const char *version)
{
    s3_store *store = work->store;
    if (!work->broken && !fits_in_xml(key)) {
        const bool failed =
            s3_delete(store->call, store->options.bucket, key, "versionId", version, &work->reason);
        work->pass.failed += failed;
        work->pass.removed += !failed;
        return;
    }
    if (work->batched++ == 0)
        sbk_buffer_append_text(&work->batch, "<Delete><Quiet>true</Quiet>");
    sbk_buffer_append_text(&work->batch, "<Object>");
    s3_append_element(&work->batch, "Key", key);
    if (version)
        s3_append_element(&work->batch, "VersionId", version);
    sbk_buffer_append_text(&work->batch, "</Object>");
    if (work->batched >= (store->job->host->stopping() ? HURRIED_BATCH : S3_PAGE_ENTRIES))
        send_batch(work);
}

static void settle_markers(sweep *work)
{
    for (size_t i = 0; i < work->markers.count && !work->key_is_shared; i++)
        remove_object(work, work->markers.items[i].name, work->markers.items[i].value);
    work->pass.foreign += work->key_is_shared ? work->markers.count : 0;
    sbk_pairs_free(&work->markers);
    work->markers = (sbk_pairs){0};
    work->key_is_shared = false;
    work->key.size = 0;
}

static void take_entry(sweep *work, const s3_entry *entry)
{
    if (strcmp(sbk_buffer_text(&work->key), entry->key) != 0) {
        settle_markers(work);
        sbk_buffer_append_text(&work->key, entry->key);
    }
    if (!entry->is_object) {
        if (entry->id)
            sbk_pairs_add(&work->markers, entry->key, entry->id);
    } else if (entry->owner == S3_OWN || work->scope->kind == S3_EVERYTHING) {
        remove_object(work, entry->key, entry->id);
    } else if (entry->owner != S3_ABSENT) {
        work->key_is_shared = true;
        work->pass.foreign += entry->owner == S3_FOREIGN;
        work->pass.failed += entry->owner != S3_FOREIGN;
        if (entry->owner == S3_UNREADABLE)
            sbk_fail(&work->reason, "%s", s3_prover_refusal(work->store->prover));
    }
}

static int take_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    (void)error;
    sweep *work = context;
    const s3_store *store = work->store;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (s3_in_scope(&store->layout, work->scope, entries[i].key))
            entries[kept++] = entries[i];
        else /* Only a dataset has its folder to itself. */
            work->pass.foreign += work->scope->kind == S3_THE_DATASET;
    }
    if (work->scope->kind != S3_EVERYTHING && !work->broken)
        work->broken = s3_prove(store->prover, entries, kept, &work->reason) != 0;
    for (size_t i = 0; i < kept; i++)
        take_entry(work, &entries[i]);
    send_batch(work);
    store->job->host->progress(NULL, 0, 0);
    return 0;
}

static void take_versioning(s3_call *call, unsigned depth, const char *name, char *text)
{
    if (depth == 2 && strcmp(name, "Status") == 0 && *text)
        *(s3_list_kind *)call->owner = S3_LIST_VERSIONS;
}

/* A server or a login that cannot tell is taken to have no versions, unless the user said so. */
static int choose_listing(s3_store *store, s3_list_kind *kind, sbk_error *error)
{
    static const s3_reading reading = {"VersioningConfiguration", take_versioning};
    *kind = store->options.versioning_enabled ? S3_LIST_VERSIONS : S3_LIST_OBJECTS;
    s3_call_begin(store->call, "GET", store->options.bucket, NULL);
    s3_call_query(store->call, "versioning", "");
    store->call->reading = &reading;
    const int result = s3_call_run(store->call, kind, error);
    const int status = store->call->reply.status;
    return status == 403 || status == 405 || status == 501 ? 0 : result;
}

/* Fails if the scope could not be listed to its end. */
static int make_passes(sweep *work, sbk_error *error)
{
    s3_store *store = work->store;
    const char *prefix = work->scope->prefix;
    s3_list_query query = {.prefix = *prefix ? prefix : NULL};
    if (choose_listing(store, &query.kind, error))
        return -1;
    for (uint32_t passes = 1, fruitless = 0;; passes++) {
        work->pass = (pass_counts){0};
        const int result = s3_list_all(store->call, &query, take_page, work, error);
        if (result == 0) {
            settle_markers(work);
            send_batch(work);
        }
        work->removed += work->pass.removed;
        fruitless = work->pass.removed ? 0 : fruitless + 1;
        if (result || work->broken ||
            (fruitless && (!work->pass.transient || fruitless == MOST_FRUITLESS_PASSES)))
            return result;
        if (passes == MOST_PASSES)
            return sbk_fail(error, "objects keep appearing as they are removed");
        if (work->pass.transient)
            store->call->delay_ns = s3_session_backoff_ns(&store->session, fruitless + 1);
    }
}

int s3_sweep_objects(s3_store *store, const s3_scope *scope, s3_removal *counts, sbk_error *error)
{
    sweep work = {store, scope};
    const int listed = make_passes(&work, error);
    sbk_buffer_free(&work.batch);
    sbk_buffer_free(&work.key);
    sbk_pairs_free(&work.markers);
    counts->removed += work.removed;
    if (s3_reply_lacks_bucket(&store->call->reply))
        return 0;
    counts->left += work.pass.foreign + work.pass.failed;
    if (work.pass.failed)
        return sbk_fail(error, "%s%" PRIu64 " objects are left in %s/%s: %s",
                        listed ? "at least " : "", work.pass.failed, store->options.bucket,
                        scope->prefix, work.reason.text);
    if (listed)
        return sbk_fail(error, "objects may be left in %s/%s: %s", store->options.bucket,
                        scope->prefix, error->text);
    return 0;
}
