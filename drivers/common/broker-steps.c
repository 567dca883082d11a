/*
 * What a broker does before and after the load. All of it happens on one connection, the keeper,
 * which lasts for the whole run and holds the run's claim on the topic. Runs that only write or
 * only read share a topic. Removing messages needs the topic alone.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "base/random.h"
#include "common/broker.h"

/* The pauses add up to about a second, in which a server notices that a client has gone. */
#define CLAIM_TRIES 6
#define CLAIM_PAUSE_NS (30 * SBK_MILLISECOND)

static sbk_status ask_for_claim(sbk_session *session)
{
    const sbk_broker *broker = (sbk_broker *)session->store;
    return broker->transport->claim((sbk_link *)session, broker->role);
}

/* The pauses are random, so that of two runs which ask at the same moment one succeeds. */
static sbk_status claim(sbk_broker *broker, sbk_role role)
{
    sbk_session *keeper = broker->keeper;
    uint64_t random = sbk_random_id();
    broker->role = role;
    for (unsigned tries = 1;; tries++) {
        const sbk_status status = sbk_session_persist(keeper, ask_for_claim);
        broker->claimed = status == SBK_OK;
        if (status != SBK_EMPTY || tries == CLAIM_TRIES || sbk_session_abandoned(keeper))
            return status;
        sbk_sleep_ns(sbk_random_below(&random, CLAIM_PAUSE_NS << tries));
    }
}

static sbk_status refuse_sharing(sbk_broker *broker, const char *consequence)
{
    return sbk_session_fail(broker->keeper, "claimed",
                            "another run is using the topic %s, so %s: wait for it to end, or give "
                            "each run a -topic or -dataset of its own",
                            broker->topic, consequence);
}

static sbk_session *wake_keeper(sbk_broker *broker, bool (*abandoned)(void))
{
    if (!broker->keeper)
        broker->keeper = sbk_session_new(&broker->store, abandoned);
    broker->keeper->abandoned = abandoned;
    broker->keeper->progressed_ns = sbk_monotonic_ns();
    return broker->keeper;
}

/* A claim ends with its connection, so a step that is retried on a new one claims again. */
static sbk_status claimed_step(sbk_session *session)
{
    sbk_broker *broker = (sbk_broker *)session->store;
    sbk_status status = broker->claimed ? SBK_OK : ask_for_claim(session);
    if (status == SBK_EMPTY)
        return refuse_sharing(broker, "this run cannot go on");
    broker->claimed = status == SBK_OK;
    if (status == SBK_OK)
        status = broker->step(session);
    broker->claimed &= !session->lost;
    return status;
}

static sbk_status run_step(sbk_broker *broker, sbk_step *step)
{
    broker->step = step;
    return sbk_session_persist(broker->keeper, claimed_step);
}

static sbk_role role_in_load(const sbk_job *job)
{
    return job->mixed ? SBK_ROLE_BOTH : job->writes ? SBK_ROLE_WRITE : SBK_ROLE_READ;
}

/* Whoever else uses the topic may then be a node of this run that was started by hand. */
static bool shares_with_nodes(const sbk_broker *broker)
{
    return broker->store.job->partition_count > 1 && !broker->transport->topic_per_node;
}

static sbk_status take_part(sbk_broker *broker, sbk_role role, sbk_step *step)
{
    const sbk_job *job = broker->store.job;
    sbk_status status = broker->claimed && broker->role == role ? SBK_OK : claim(broker, role);
    if (status == SBK_EMPTY && role == SBK_ROLE_REMOVE && shares_with_nodes(broker)) {
        job->host->finding("not-emptied",
                           "partition %" PRIu32 " did not empty the topic %s, since another "
                           "partition or run was already writing to it",
                           job->partition_index, broker->topic);
        status = claim(broker, role_in_load(job));
    }
    if (status == SBK_EMPTY)
        return refuse_sharing(broker, role == SBK_ROLE_REMOVE
                                          ? "it cannot be emptied"
                                          : "the two would take each other's messages");
    return status == SBK_OK ? run_step(broker, step) : status;
}

int sbk_broker_prepare(void *store, sbk_error *error)
{
    sbk_broker *broker = store;
    const sbk_job *job = broker->store.job;
    sbk_session *keeper = wake_keeper(broker, job->host->stopping);
    const sbk_role role = job->recreate || broker->replaces ? SBK_ROLE_REMOVE : role_in_load(job);
    if (take_part(broker, role, broker->store.backend->prepare) == SBK_FAILED)
        return sbk_session_explain(keeper, error);
    return 0;
}

int sbk_broker_open(void *store, sbk_target *target, sbk_error *error)
{
    (void)target;
    sbk_broker *broker = store;
    const sbk_job *job = broker->store.job;
    sbk_session *keeper = wake_keeper(broker, job->host->stopping);
    if (take_part(broker, role_in_load(job), broker->transport->open) == SBK_FAILED)
        return sbk_session_explain(keeper, error);
    /* Readers that find nothing stored are taken to be waiting for writers in another process. */
    const bool counted = job->records > 0 || job->bytes > 0;
    broker->readers_end =
        !job->mixed && !broker->follow && (job->once || (counted && broker->stored > 0));
    broker->opened = true;
    job->host->fact("topic", "%s", broker->topic);
    return 0;
}

/* Nodes that share a topic and were started by hand leave it to the last one that finishes. */
static sbk_status leave_to_others(sbk_broker *broker)
{
    if (sbk_session_persist(broker->keeper, broker->transport->count) == SBK_FAILED)
        return SBK_FAILED;
    broker->store.left = broker->stored;
    if (shares_with_nodes(broker))
        return SBK_OK;
    char consequence[64];
    snprintf(consequence, sizeof consequence, "its %" PRIu64 " messages were left", broker->stored);
    return refuse_sharing(broker, consequence);
}

int sbk_broker_cleanup(void *store, sbk_error *error)
{
    sbk_broker *broker = store;
    const sbk_host *host = broker->store.job->host;
    sbk_session *keeper = wake_keeper(broker, NULL);
    sbk_status status = SBK_OK;
    if (!broker->stores_nothing)
        status = claim(broker, SBK_ROLE_REMOVE);
    if (status == SBK_EMPTY)
        status = leave_to_others(broker);
    else if (status == SBK_OK && !broker->stores_nothing)
        status = run_step(broker, broker->store.backend->remove_keys);
    host->cleaned("messages", broker->store.removed, broker->store.left);
    return status == SBK_FAILED ? sbk_session_explain(keeper, error) : 0;
}

void sbk_broker_leave(sbk_broker *broker)
{
    sbk_error ignored;
    if (!broker->keeper)
        return;
    /* The engine calls for no clean-up unless the target was opened. */
    if (broker->created && !broker->opened && broker->store.job->cleanup)
        sbk_broker_cleanup(broker, &ignored);
    sbk_session *keeper = wake_keeper(broker, NULL);
    /* A server that has failed the workers is not waited for again. */
    keeper->lost |= broker->worker_lost;
    if (!keeper->lost && broker->claimed && broker->transport->leave)
        broker->transport->leave(keeper);
    sbk_store_close_worker(keeper, &ignored);
    broker->keeper = NULL;
}
