/*
 * MongoDB has no lock that ends with its holder, so a claim is a lease: a document in a collection
 * that exists while any run holds one. Its fields are
 *
 *   _id         the collection's name and the partition index, or else the owner
 *   sbk_claims  the collection's name
 *   owner       the node that holds it
 *   count       the partition count, a number for the run if it has jobs, or 0 where the lease only
 *               shows the collection in use
 *   part_of     the first key of the data set if the node is one of several, or else empty
 *   renewed     by the server's clock
 */
#include "mongodb/mongodb.h"

#include <inttypes.h>

#include "base/memory.h"

#define CLAIMS "sbk-claims"
#define ON "sbk_claims"

/* To be destroyed. Its writes wait for no journal and no other member. */
static mongoc_collection_t *open_claims(const mongo_session *self)
{
    mongoc_collection_t *const claims =
        mongoc_client_get_collection(self->client, mongo_store_of(self)->database, CLAIMS);
    mongoc_write_concern_t *const quick = mongoc_write_concern_new();
    mongoc_write_concern_set_w(quick, 1);
    mongoc_collection_set_write_concern(claims, quick);
    mongoc_write_concern_destroy(quick);
    return claims;
}

static sbk_status remove_expired(mongo_session *self, mongoc_collection_t *claims)
{
    bson_t reply;
    bson_iter_t now;
    sbk_status status = mongo_ask(self, "isMaster", &reply);
    if (status == SBK_OK && mongo_field(&reply, "localTime", &now)) {
        const int64_t expired_ms =
            bson_iter_date_time(&now) - INT64_C(1000) * SBK_CLAIM_LEASE_SECONDS;
        status = mongo_remove(self, claims,
                              BCON_NEW(ON, "{", "$exists", BCON_BOOL(true), "}", "renewed", "{",
                                       "$lt", BCON_DATE_TIME(expired_ms), "}"));
    }
    bson_destroy(&reply);
    return status;
}

static sbk_status remove_own(mongo_session *self, mongoc_collection_t *claims)
{
    return mongo_remove(self, claims, BCON_NEW("owner", BCON_OID(&mongo_store_of(self)->owner)));
}

/* Claims conflict unless this is the same. No count is as large as the value of a run with jobs. */
static int64_t count_of(const sbk_job *job)
{
    return job->name ? (int64_t)(job->claim_id >> 1 | UINT64_C(1) << 62) : job->partition_count;
}

/* SBK_OK if the lease was renewed, SBK_MISSING if it is new, and SBK_EMPTY if it is another's. */
static sbk_status write_lease(mongo_session *self, mongoc_collection_t *claims)
{
    const mongo_store *const store = mongo_store_of(self);
    const sbk_job *const job = store->store.job;
    char owner[25];
    bson_oid_to_string(&store->owner, owner);
    char *const id = !sbk_store_needs_claim(&store->store) || job->name
                         ? sbk_strdup(owner)
                         : sbk_format("%s %" PRIu32, store->collection, job->partition_index);
    bson_t *const filter = BCON_NEW("_id", BCON_UTF8(id), "owner", BCON_OID(&store->owner));
    bson_t *const update = BCON_NEW(
        "$set", "{", ON, BCON_UTF8(store->collection), "count",
        BCON_INT64(!sbk_store_needs_claim(&store->store) ? 0 : count_of(job)), "part_of",
        BCON_UTF8(sbk_store_is_partition(&store->store) ? store->store.first_key.text : ""), "}",
        "$currentDate", "{", "renewed", BCON_BOOL(true), "}");
    bson_t reply;
    bson_iter_t field;
    bson_error_t error;
    sbk_status status;
    if (mongoc_collection_update_one(claims, filter, update, self->upsert, &reply, &error))
        status = mongo_field(&reply, "upsertedId", &field) ? SBK_MISSING : SBK_OK;
    else
        status = error.code == MONGO_DUPLICATE_KEY ? SBK_EMPTY : mongo_judge(self, false, &error);
    bson_destroy(&reply);
    bson_destroy(update);
    bson_destroy(filter);
    free(id);
    return status;
}

static sbk_status take_lease(mongo_session *self, mongoc_collection_t *claims)
{
    const mongo_store *const store = mongo_store_of(self);
    const sbk_job *const job = store->store.job;
    sbk_status status = write_lease(self, claims);
    if (status == SBK_OK || status == SBK_FAILED)
        return status;
    if (remove_expired(self, claims) == SBK_FAILED)
        return SBK_FAILED;
    if (status == SBK_EMPTY)
        status = write_lease(self, claims);
    if (status != SBK_MISSING || !sbk_store_needs_claim(&store->store))
        return status == SBK_MISSING ? SBK_OK : status;
    status = mongo_find_any(self, claims,
                            BCON_NEW(ON, BCON_UTF8(store->collection), "count", "{", "$nin", "[",
                                     BCON_INT64(0), BCON_INT64(count_of(job)), "]", "}"));
    if (status == SBK_MISSING)
        return SBK_OK;
    return remove_own(self, claims) == SBK_FAILED || status == SBK_FAILED ? SBK_FAILED : SBK_EMPTY;
}

sbk_status mongo_claim(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    mongoc_collection_t *const claims = open_claims(self);
    const sbk_status status = take_lease(self, claims);
    mongoc_collection_destroy(claims);
    /* A run that only reads may be on a member that takes no writes. */
    const sbk_job *const job = session->store->job;
    if (status == SBK_FAILED && !session->lost && !job->writes && !job->cleanup)
        return SBK_OK;
    if (status != SBK_FAILED || !mongo_is_forbidden(session))
        return status;
    if (!sbk_store_needs_claim(session->store))
        return SBK_OK;
    return sbk_session_fail(session, "claim",
                            "this user may not write to '" CLAIMS
                            "', where a run claims SBK's keys; "
                            "check the login, or name a -dataset, which needs no claim");
}

sbk_status mongo_release(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    mongoc_collection_t *const claims = open_claims(self);
    sbk_status status = remove_own(self, claims);
    if (status == SBK_OK)
        status = mongo_find_any(self, claims, bson_new());
    /* A lease that arrives just now is lost with the collection, and comes back at its renewal. */
    if (status == SBK_MISSING)
        status = mongo_drop(self, claims);
    mongoc_collection_destroy(claims);
    return status;
}

/* Looks for a lease that has not ended: SBK_EMPTY if this login may not. Destroys the filter. */
static sbk_status find_lease(mongo_session *self, bson_t *filter)
{
    mongoc_collection_t *const claims = open_claims(self);
    BSON_APPEND_UTF8(filter, ON, mongo_store_of(self)->collection);
    sbk_status status = remove_expired(self, claims);
    if (status == SBK_OK)
        status = mongo_find_any(self, claims, filter);
    else
        bson_destroy(filter);
    mongoc_collection_destroy(claims);
    return status == SBK_FAILED && mongo_is_forbidden(&self->session) ? SBK_EMPTY : status;
}

sbk_status mongo_find_partitions(sbk_session *session)
{
    return find_lease((mongo_session *)session,
                      BCON_NEW("part_of", BCON_UTF8(session->store->first_key.text)));
}

sbk_status mongo_is_unused(mongo_session *self)
{
    const bson_oid_t *const owner = &mongo_store_of(self)->owner;
    const sbk_status status = find_lease(self, BCON_NEW("owner", "{", "$ne", BCON_OID(owner), "}"));
    if (status == SBK_FAILED)
        return status;
    return status == SBK_MISSING ? SBK_OK : SBK_MISSING;
}
