/* The steps of store.h that come before and after the load, each on a connection of its own. */
#include "common/store.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"

#define FIRST_PAUSE_NS (50 * SBK_MILLISECOND)
#define MOST_RETRIES 6 /* in a row, with pauses that double: about three seconds in all */
#define LOCK_RELEASE_NS SBK_SECOND /* the time for a server to notice that a client has gone */

/* Returns false if the wait was abandoned. */
static bool pause_for(const sbk_session *session, uint64_t pause_ns)
{
    for (uint64_t slept = 0; slept < pause_ns; slept += FIRST_PAUSE_NS) {
        if (sbk_session_abandoned(session))
            return false;
        sbk_sleep_ns(FIRST_PAUSE_NS);
    }
    return true;
}

/* A server that was never reached has more likely the wrong address or login than a bad moment. */
static bool is_worth_retrying(const sbk_session *session)
{
    return (session->transient || (session->lost && session->store->reached)) &&
           !sbk_session_overdue(session);
}

sbk_status sbk_session_persist(sbk_session *session, sbk_step *step)
{
    sbk_store *const store = session->store;
    for (unsigned retries = 0;; retries++) {
        const uint64_t removed = store->removed;
        session->transient = false;
        sbk_status status = sbk_session_revive(session);
        if (status == SBK_OK) {
            store->reached = true;
            status = step(session);
        }
        if (store->removed > removed)
            retries = 0;
        if (status != SBK_FAILED || retries == MOST_RETRIES || !is_worth_retrying(session) ||
            !pause_for(session, FIRST_PAUSE_NS << retries))
            return status;
    }
}

int sbk_store_administer(sbk_store *store, sbk_step *step, bool (*abandoned)(void),
                         sbk_error *error)
{
    sbk_session *const session = sbk_session_new(store, abandoned);
    const int result =
        sbk_session_persist(session, step) == SBK_FAILED ? sbk_session_explain(session, error) : 0;
    sbk_store_close_worker(session, error);
    return result;
}

static sbk_claim_outcome renew_claim(void *context)
{
    sbk_session *const session = context;
    session->progressed_ns = sbk_monotonic_ns();
    sbk_status status = sbk_session_revive(session);
    if (status == SBK_OK)
        status = session->store->backend->claim(session);
    if (status != SBK_EMPTY)
        return status == SBK_FAILED ? SBK_CLAIM_FAILED : SBK_CLAIM_HELD;
    session->host->finding("claim-lost", "%s: another run took over the keys that this one uses",
                           session->store->name);
    return SBK_CLAIM_REFUSED;
}

/*
 * The claim of a run that was killed is worth waiting out. A run that removes data does not wait,
 * since it would go on to remove what a live run had only just written.
 */
static sbk_status await_claim(sbk_session *session)
{
    const sbk_backend *const backend = session->store->backend;
    const sbk_job *const job = session->store->job;
    const uint64_t lease_ns = backend->leases ? SBK_CLAIM_LEASE_SECONDS * SBK_SECOND : 0;
    const uint64_t limit_ns = job->cleanup || job->recreate ? 0 : lease_ns + LOCK_RELEASE_NS;
    const uint64_t start_ns = sbk_monotonic_ns();
    sbk_status status = sbk_session_persist(session, backend->claim);
    while (status == SBK_EMPTY && sbk_monotonic_ns() - start_ns < limit_ns &&
           pause_for(session, 2 * FIRST_PAUSE_NS)) {
        session->progressed_ns = sbk_monotonic_ns();
        status = sbk_session_persist(session, backend->claim);
    }
    if (status != SBK_EMPTY)
        return status;
    return sbk_session_fail(session, "claimed",
                            "another run is using SBK's keys here; wait for it to end, or give "
                            "each run a -dataset of its own");
}

bool sbk_store_is_partition(const sbk_store *store)
{
    return store->job->partition_count > 1 && store->backend->find_partitions && !store->leaving;
}

bool sbk_store_needs_claim(const sbk_store *store)
{
    return !store->job->dataset && (store->job->writes || store->job->cleanup_only);
}

static int take_claim(sbk_store *store, sbk_error *error)
{
    const sbk_job *const job = store->job;
    if (store->claim || !store->backend->claim ||
        !(sbk_store_needs_claim(store) || store->backend->shows_use ||
          sbk_store_is_partition(store)))
        return 0;
    sbk_session *const session =
        sbk_session_new(store, store->leaving ? NULL : job->host->stopping);
    if (await_claim(session) == SBK_FAILED) {
        sbk_session_explain(session, error);
    } else {
        /* The clean-up that follows a signal needs the claim too. */
        session->abandoned = NULL;
        store->claim = sbk_claim_keep(renew_claim, session, error);
    }
    if (!store->claim) {
        sbk_store_close_worker(session, error);
        return -1;
    }
    store->claim_session = session;
    return 0;
}

void sbk_store_release(sbk_store *store)
{
    if (!store->claim)
        return;
    sbk_session *const session = store->claim_session;
    sbk_error ignored;
    sbk_claim_end(store->claim);
    store->claim = NULL;
    session->progressed_ns = sbk_monotonic_ns();
    /* A claim that cannot be given back ends by itself. */
    if (store->backend->release && !session->lost)
        store->backend->release(session);
    sbk_store_close_worker(session, &ignored);
}

int sbk_store_prepare(void *store, sbk_error *error)
{
    sbk_store *const self = store;
    sbk_store_end_survey(self);
    if (take_claim(self, error) != 0)
        return -1;
    return sbk_store_administer(self, self->backend->prepare, self->job->host->stopping, error);
}

int sbk_store_open(void *store, sbk_target *target, sbk_error *error)
{
    sbk_store *const self = store;
    sbk_step *const give_facts = self->backend->give_facts;
    (void)target;
    if (take_claim(self, error) != 0)
        return -1;
    return give_facts ? sbk_store_administer(self, give_facts, self->job->host->stopping, error)
                      : 0;
}

bool sbk_store_cleans(const sbk_store *store)
{
    return store->job->writes || store->job->dataset || store->job->cleanup_only;
}

void sbk_session_removed(sbk_session *session, uint64_t count)
{
    session->store->removed += count;
    sbk_session_progress(session, "cleaning up", session->store->removed);
}

/*
 * Sets *obstacle if other partitions may still need the data. Each gives up its own claim before it
 * looks for theirs, so of those that end together the last finds itself alone.
 */
static int leave_partitions(sbk_store *store, const char **obstacle, sbk_error *error)
{
    sbk_store_release(store);
    store->leaving = true;
    sbk_session *const session = sbk_session_new(store, NULL);
    const sbk_status found = sbk_session_persist(session, store->backend->find_partitions);
    if (found == SBK_OK)
        *obstacle = "other partitions are still running";
    else if (found == SBK_EMPTY && !store->job->cleanup_only)
        *obstacle = "the server does not tell whether other partitions are still running";
    const int result = found == SBK_FAILED ? sbk_session_explain(session, error) : 0;
    sbk_store_close_worker(session, error);
    return result;
}

/* Gives no counts unless it knows what is left, and advises another try only if that may help. */
static int report_failure(sbk_session *session, sbk_error *error)
{
    const sbk_store *const store = session->store;
    const char *const things = store->backend->things;
    const bool may_pass = session->lost || session->transient;
    sbk_fail(error, "%s: %s; %" PRIu64 " %s were removed%s", store->name, session->error.text,
             store->removed, things,
             may_pass ? ", and once the server answers, -cleanup only removes the rest" : "");
    if (!may_pass && sbk_session_count_left(session) == SBK_OK)
        session->host->cleaned(things, store->removed, 0);
    return -1;
}

int sbk_store_cleanup(void *store, sbk_error *error)
{
    sbk_store *const self = store;
    const char *const things = self->backend->things;
    self->created = false;
    sbk_store_end_survey(self);
    if (!sbk_store_cleans(self))
        return sbk_store_keep(self, SBK_STORE_ONLY_READS, error);
    if (self->claim && sbk_claim_is_lost(self->claim))
        return sbk_fail(error, "%s: nothing was removed, since another run took over the keys",
                        self->name);
    const char *obstacle = NULL;
    if (sbk_store_is_partition(self) && leave_partitions(self, &obstacle, error) != 0)
        return -1;
    if (obstacle)
        return sbk_store_keep(self, obstacle, error);
    if (take_claim(self, error) != 0)
        return -1;
    sbk_session *const session = sbk_session_new(self, NULL);
    int result = 0;
    if (sbk_session_persist(session, self->backend->remove_keys) == SBK_FAILED)
        result = things ? report_failure(session, error) : sbk_session_explain(session, error);
    else if (things)
        self->job->host->cleaned(things, self->removed, self->left);
    sbk_store_close_worker(session, error);
    return result;
}

int sbk_store_undo(sbk_store *store, sbk_error *error)
{
    return store->created && store->job->cleanup ? sbk_store_cleanup(store, error) : 0;
}

int sbk_store_close(void *store, sbk_error *error)
{
    (void)error;
    sbk_store_end_survey(store);
    sbk_store_release(store);
    free(((sbk_store *)store)->name);
    return 0;
}
