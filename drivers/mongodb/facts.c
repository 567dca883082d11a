/* What an acknowledged write has reached: the URL's write concern, or else the server's default. */
#include "mongodb/mongodb.h"

#include <inttypes.h>

typedef struct concern {
    char members[64]; /* w: a number, "majority" or the name of a tag set; empty if not known */
    bool journal, names_journal;
} concern;

static void read_concern(const bson_t *holder, const char *name, concern *into)
{
    bson_iter_t field, part;
    if (!mongo_field(holder, name, &field) || !bson_iter_recurse(&field, &part))
        return;
    snprintf(into->members, sizeof into->members, "1");
    while (bson_iter_next(&part)) {
        if (strcmp(bson_iter_key(&part), "j") == 0) {
            into->journal = bson_iter_as_bool(&part);
            into->names_journal = true;
        } else if (strcmp(bson_iter_key(&part), "w") == 0 && BSON_ITER_HOLDS_UTF8(&part)) {
            snprintf(into->members, sizeof into->members, "%s", bson_iter_utf8(&part, NULL));
        } else if (strcmp(bson_iter_key(&part), "w") == 0) {
            snprintf(into->members, sizeof into->members, "%" PRId64, bson_iter_as_int64(&part));
        }
    }
}

static concern concern_in_force(mongo_session *self, bool replicated)
{
    concern found = {0};
    bson_t holder = BSON_INITIALIZER;
    mongoc_write_concern_t *const own =
        mongoc_write_concern_copy(mongoc_collection_get_write_concern(self->collection));
    if (!mongoc_write_concern_is_default(own))
        mongoc_write_concern_append(own, &holder);
    read_concern(&holder, "writeConcern", &found);
    mongoc_write_concern_destroy(own);
    bson_destroy(&holder);
    if (*found.members)
        return found;
    if (!replicated)
        return (concern){"1"};
    bson_t reply;
    if (mongo_ask(self, "getDefaultRWConcern", &reply) == SBK_OK) {
        found = (concern){"1"};
        read_concern(&reply, "defaultWriteConcern", &found);
    }
    bson_destroy(&reply);
    return found;
}

/* It does unless a replica set is configured otherwise. */
static bool majority_means_journal(mongo_session *self)
{
    bson_t reply;
    bson_iter_t field;
    const bool is_known = mongo_ask(self, "replSetGetConfig", &reply) == SBK_OK &&
                          mongo_field(&reply, "config.writeConcernMajorityJournalDefault", &field);
    const bool journal = !is_known || bson_iter_as_bool(&field);
    bson_destroy(&reply);
    return journal;
}

sbk_status mongo_give_facts(sbk_session *session)
{
    mongo_session *const self = (mongo_session *)session;
    bson_t reply;
    bson_iter_t field;
    const sbk_status status = mongo_ask(self, "isMaster", &reply);
    /* A router in front of shards says so in "msg". */
    const bool replicated =
        mongo_field(&reply, "setName", &field) || mongo_field(&reply, "msg", &field);
    bson_destroy(&reply);
    if (status == SBK_FAILED)
        return status;
    concern used = concern_in_force(self, replicated);
    if (strcmp(used.members, "majority") == 0 && !used.names_journal)
        used.journal = majority_means_journal(self);
    if (session->lost)
        return SBK_FAILED;
    if (!*used.members)
        session->host->fact("acknowledged", "the server's default write concern, which this user "
                                            "may not read");
    else
        session->host->fact("acknowledged", "%s %s (w=%s)",
                            !replicated                      ? "the server's"
                            : strcmp(used.members, "1") == 0 ? "the primary's"
                                                             : "the members'",
                            used.journal ? "journal on disk" : "memory", used.members);
    return SBK_OK;
}
