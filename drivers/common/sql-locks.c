/*
 * All of this rests on exclusive locks that end with their holder, since MySQL has no other kind.
 * A table has these:
 *
 * - A place for each partition index. It is the claim of claim.h on that share of the keys.
 * - Two for each bit of the partition count, one for either value. A run takes those that spell
 *   its own count, and is refused if anyone holds one of the others.
 * - Seats, of which each run takes one, so that nobody drops the table under it.
 * - One for each run with jobs, which a job that has its place takes for the others to find.
 * - For each data set, one for each partition index, which shows that the partition is running.
 *
 * A run that finds a lock of the last four kinds taken is covered by its holder, and tries again
 * at each renewal in case that holder has gone.
 */
#include "common/sql-locks.h"

#include "base/clock.h"
#include "base/random.h"

#define COUNT_BITS 17
#define SEATS 8

/* The numbers of the locks. Those up to PLACE are also the bits of locks_held. */
enum {
    FIRST_SEAT = 2 * COUNT_BITS,
    PRESENCE = FIRST_SEAT + SEATS,
    RUN,
    PLACE
};
#define ANY_SEAT (((UINT64_C(1) << SEATS) - 1) << FIRST_SEAT)

static bool holds(const sbk_session *session, unsigned lock)
{
    return atomic_load(&sbk_sql_of(session)->locks_held) >> lock & 1;
}

/* Names the locks of the data set's partitions, which are numbered by their index. */
static uint32_t dataset_space(const sbk_session *session)
{
    uint64_t hash = sbk_sql_of(session)->rows.hash;
    for (const char *at = session->store->first_key.text; *at; at++)
        hash = sbk_mix(hash + (unsigned char)*at);
    return (uint32_t)(hash >> 33) | 1;
}

static sbk_status act(sbk_session *session, sbk_lock_action action, unsigned lock)
{
    sbk_sql_store *const sql = sbk_sql_of(session);
    if (action != SBK_LOCK_GIVE_BACK && holds(session, lock))
        return SBK_OK;
    const uint32_t index = sql->store.job->partition_index;
    const uint32_t run_space =
        (uint32_t)(sbk_mix(sql->rows.hash ^ sbk_mix(sql->store.job->claim_id)) >> 33) | 1;
    const sbk_status status =
        lock == PRESENCE ? sql->dialect->lock(session, action, dataset_space(session), index)
        : lock == RUN    ? sql->dialect->lock(session, action, run_space, 0)
                         : sql->dialect->lock(session, action, sql->rows.hash,
                                           lock == PLACE ? PLACE + index : lock);
    if (action == SBK_LOCK_GIVE_BACK)
        atomic_fetch_and(&sql->locks_held, ~(UINT64_C(1) << lock));
    else if (action == SBK_LOCK_TAKE && status == SBK_OK)
        atomic_fetch_or(&sql->locks_held, UINT64_C(1) << lock);
    return status;
}

static sbk_status take_seat(sbk_session *session)
{
    sbk_status status =
        atomic_load(&sbk_sql_of(session)->locks_held) & ANY_SEAT ? SBK_OK : SBK_MISSING;
    for (unsigned seat = 0; status == SBK_MISSING && seat < SEATS; seat++)
        status = act(session, SBK_LOCK_TAKE, FIRST_SEAT + seat);
    return status == SBK_FAILED ? status : SBK_OK;
}

/* SBK_MISSING if another run is in the way. */
static sbk_status take_place(sbk_session *session)
{
    const uint32_t count = session->store->job->partition_count;
    const bool is_new = !holds(session, PLACE);
    sbk_status status = act(session, SBK_LOCK_TAKE, PLACE);
    for (unsigned bit = 0; status == SBK_OK && bit < COUNT_BITS; bit++) {
        const unsigned own = 2 * bit + (count >> bit & 1);
        if (act(session, SBK_LOCK_TAKE, own) == SBK_FAILED)
            return SBK_FAILED;
        if (is_new)
            status = act(session, SBK_LOCK_TEST, own ^ 1);
    }
    return status;
}

/* A job whose place another job of its run has is covered by that job. */
static sbk_status take_place_of_job(sbk_session *session)
{
    const sbk_status place = take_place(session);
    if (place == SBK_FAILED)
        return place;
    const sbk_status run = act(session, place == SBK_OK ? SBK_LOCK_TAKE : SBK_LOCK_TEST, RUN);
    if (run == SBK_FAILED)
        return run;
    return run == SBK_MISSING ? SBK_OK : place;
}

sbk_status sbk_sql_release(sbk_session *session)
{
    /* The place goes last, so that the next run to get it finds the rest free. */
    for (unsigned lock = 0; lock <= PLACE; lock++)
        if (holds(session, lock))
            act(session, SBK_LOCK_GIVE_BACK, lock);
    return SBK_OK;
}

sbk_status sbk_sql_claim(sbk_session *session)
{
    const bool needed = sbk_store_needs_claim(session->store);
    /* The locks end with the connection. Using it finds that out, and keeps it from idling. */
    sbk_status status = sbk_sql_run(session, NULL, "SELECT 1");
    if (status == SBK_OK && needed)
        status = session->store->job->name ? take_place_of_job(session) : take_place(session);
    if (status == SBK_OK)
        status = take_seat(session);
    if (status == SBK_OK && sbk_store_is_partition(session->store) &&
        act(session, SBK_LOCK_TAKE, PRESENCE) == SBK_FAILED)
        status = SBK_FAILED;
    if (status == SBK_OK)
        return status;
    const sbk_error cause = session->error;
    sbk_sql_release(session);
    if (status == SBK_MISSING)
        return SBK_EMPTY;
    if (session->lost)
        return SBK_FAILED;
    /* Some servers that speak these protocols have no such locks. */
    return !needed ? SBK_OK
                   : sbk_session_fail(session, "claim",
                                      "cannot lock SBK's keys against other runs (%s); name a "
                                      "-dataset, which needs no lock",
                                      cause.text);
}

sbk_status sbk_sql_find_partitions(sbk_session *session)
{
    const sbk_dialect *const dialect = sbk_sql_of(session)->dialect;
    const uint32_t space = dataset_space(session);
    sbk_status status = SBK_OK;
    for (uint32_t index = 0; status == SBK_OK && index < session->store->job->partition_count;
         index++)
        status = dialect->lock(session, SBK_LOCK_TEST, space, index);
    if (status == SBK_FAILED)
        return session->lost ? status : SBK_EMPTY;
    return status == SBK_OK ? SBK_MISSING : SBK_OK;
}

sbk_status sbk_sql_exclusively(sbk_session *session, sbk_step *step)
{
    const sbk_dialect *const dialect = sbk_sql_of(session)->dialect;
    sbk_status locked;
    while ((locked = dialect->lock(session, SBK_LOCK_TAKE, 0, 0)) == SBK_MISSING) {
        if (sbk_session_overdue(session) || sbk_session_abandoned(session))
            return sbk_session_fail(session, "busy", "another run is creating or dropping a table");
        sbk_sleep_ns(10 * SBK_MILLISECOND);
    }
    const sbk_status status = session->lost ? SBK_FAILED : step(session);
    const sbk_error outcome = session->error;
    if (locked == SBK_OK)
        dialect->lock(session, SBK_LOCK_GIVE_BACK, 0, 0);
    session->error = outcome;
    return status;
}

sbk_status sbk_sql_is_alone(sbk_session *session)
{
    sbk_status status = SBK_OK;
    for (unsigned seat = 0; status == SBK_OK && seat < SEATS; seat++)
        status = act(session, SBK_LOCK_TEST, FIRST_SEAT + seat);
    /* On a server without locks there is no telling. */
    return status == SBK_FAILED && !session->lost ? SBK_MISSING : status;
}
