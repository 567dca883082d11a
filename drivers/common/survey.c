/* The steps of store.h that find out what a data set holds, and that keep its description. */
#include "common/store.h"

#include <string.h>

#include "base/clock.h"

/* Runs a step on the survey's connection: 1 for SBK_OK, -1 for a failure, and otherwise 0. */
static int ask(sbk_store *store, const sbk_key *key, sbk_step *step, void *context,
               sbk_error *error)
{
    if (!store->survey)
        store->survey = sbk_session_new(store, store->job->host->stopping);
    sbk_session *const session = store->survey;
    session->key = *key;
    session->context = context;
    session->progressed_ns = sbk_monotonic_ns();
    const sbk_status status = sbk_session_persist(session, step);
    return status == SBK_FAILED ? sbk_session_explain(session, error) : status == SBK_OK;
}

static sbk_status probe(sbk_session *session)
{
    uint64_t unwanted;
    session->wants_size = session->context != NULL;
    return session->store->backend->probe(session, session->context ? session->context : &unwanted);
}

int sbk_store_probe(void *store, uint64_t index, uint64_t *size, sbk_error *error)
{
    sbk_key key = ((sbk_store *)store)->first_key;
    sbk_key_set(&key, index);
    return ask(store, &key, probe, size, error);
}

typedef struct key_list {
    sbk_listing *listing; /* NULL if the keys are only counted */
    uint64_t found;
} key_list;

void sbk_session_found(sbk_session *session, const char *key, size_t size)
{
    key_list *const keys = session->context;
    sbk_item item = {sizeof item};
    if (!sbk_key_index(&session->store->first_key, key, size, &item.index))
        return;
    if (keys->listing)
        keys->listing->add(keys->listing, &item);
    keys->found++;
}

sbk_status sbk_session_turn_page(sbk_session *session)
{
    sbk_session_progress(session, "listing keys", ((key_list *)session->context)->found);
    return sbk_session_abandoned(session)
               ? sbk_session_fail(session, "cancelled", "the listing was cancelled")
               : SBK_OK;
}

static sbk_status list(sbk_session *session)
{
    const sbk_status status = session->store->backend->list(session);
    return status == SBK_MISSING ? SBK_OK : status;
}

int sbk_store_list(void *store, sbk_listing *listing, sbk_error *error)
{
    sbk_store *const self = store;
    key_list keys = {listing};
    const int listed = self->backend->list ? ask(self, &self->first_key, list, &keys, error) : 0;
    return listed < 0 ? -1 : !listed;
}

sbk_status sbk_session_count_left(sbk_session *session)
{
    if (!session->store->backend->list)
        return SBK_EMPTY;
    key_list keys = {0};
    session->context = &keys;
    const sbk_status status = list(session);
    session->context = NULL;
    if (status == SBK_OK)
        session->host->cleaned(session->store->backend->things, 0, keys.found);
    return status;
}

int sbk_store_keep(sbk_store *store, const char *why, sbk_error *error)
{
    const sbk_host *const host = store->job->host;
    host->finding("data-kept", "%s: nothing was removed, since %s; -cleanup only removes the data",
                  store->name, why);
    const bool counts = store->backend->things && store->backend->list;
    return counts ? sbk_store_administer(store, sbk_session_count_left, NULL, error) : 0;
}

static sbk_status load(sbk_session *session)
{
    memset(session->context, 0, SBK_DESCRIPTION_BYTES);
    return session->store->backend->load_description(session, session->context);
}

int sbk_store_load_description(void *store, char *text, sbk_error *error)
{
    const sbk_key key = sbk_key_of_description(((sbk_store *)store)->job->dataset);
    return ask(store, &key, load, text, error);
}

static sbk_status save(sbk_session *session)
{
    return session->store->backend->save_description(session, *(const char **)session->context);
}

int sbk_store_save_description(void *store, const char *text, sbk_error *error)
{
    const sbk_key key = sbk_key_of_description(((sbk_store *)store)->job->dataset);
    const int saved = ask(store, &key, save, (void *)&text, error);
    sbk_store_end_survey(store);
    return saved < 0 ? -1 : 0;
}
