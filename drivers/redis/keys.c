/* The untimed commands on keys: telling SBK's values from anyone else's, and removing them. */
#include "redis/redis.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "common/census.h"

typedef sbk_status page_visitor(sbk_census *census, const redisReply *keys);

static sbk_status examine(sbk_census *census, const char *const *keys, size_t count)
{
    redis_session *const self = (redis_session *)census->session;
    const char *removal[1 + SBK_CENSUS_BATCH] = {"UNLINK"};
    size_t words = 1;
    char last[8];
    snprintf(last, sizeof last, "%d", SBK_MARK_BYTES - 1);
    /* GETRANGE gives the same for an empty value as for none, so EXISTS goes before it. */
    for (size_t i = 0; i < count; i++) {
        redis_queue_command(self, (const char *[]){"EXISTS", keys[i]}, 2);
        redis_queue_command(self, (const char *[]){"GETRANGE", keys[i], "0", last}, 4);
    }
    for (size_t i = 0; i < count; i++) {
        if (!redis_await(self, REDIS_REPLY_INTEGER))
            return redis_abandon_replies(self);
        const bool exists = self->reply->integer > 0;
        const redisReply *const start = redis_await(self, REDIS_REPLY_STRING);
        if (!start && !redis_failed_with(self, "WRONGTYPE"))
            return redis_abandon_replies(self);
        if (exists &&
            sbk_census_judge(census, keys[i], start ? start->str : NULL, start ? start->len : 0))
            removal[words++] = keys[i];
    }
    if (words == 1)
        return SBK_OK;
    redis_queue_command(self, removal, words);
    if (!redis_await(self, REDIS_REPLY_INTEGER))
        return SBK_FAILED;
    sbk_census_removed(census, (uint64_t)self->reply->integer);
    return SBK_OK;
}

/* Returns SBK_MISSING if the server does not list its keys. */
static sbk_status scan(sbk_census *census, size_t server, const char *pattern, page_visitor *visit)
{
    redis_session *const self = (redis_session *)census->session;
    uint64_t cursor = 0;
    sbk_status status;
    do {
        char text[24];
        snprintf(text, sizeof text, "%" PRIu64, cursor);
        const char *const words[] = {"SCAN", text, "MATCH", pattern, "COUNT", "1000", NULL};
        status = redis_ask(self, server, REDIS_REPLY_ARRAY, words);
        if (status != SBK_OK)
            return status == SBK_MISSING && cursor == 0 ? SBK_MISSING : SBK_FAILED;
        redisReply *const page = self->reply;
        if (page->elements != 2 || page->element[0]->type != REDIS_REPLY_STRING ||
            !sbk_parse_count(page->element[0]->str, &cursor))
            return redis_refused(self, page);
        self->reply = NULL; /* The page must outlast the visitor's commands. */
        status = visit(census, page->element[1]);
        freeReplyObject(page);
    } while (status == SBK_OK && cursor != 0 && !sbk_census_is_settled(census));
    return status;
}

static sbk_status take_matching(sbk_census *census, const redisReply *keys,
                                bool (*matches)(const sbk_census *, const redisReply *))
{
    const char *batch[SBK_CENSUS_BATCH];
    size_t count = 0;
    for (size_t i = 0; i < keys->elements; i++) {
        if (keys->element[i]->str && matches(census, keys->element[i]))
            batch[count++] = keys->element[i]->str;
        if (count < SBK_CENSUS_BATCH)
            continue;
        if (sbk_census_take(census, batch, count) == SBK_FAILED)
            return SBK_FAILED;
        count = 0;
    }
    return sbk_census_take(census, batch, count);
}

static bool is_of_dataset(const sbk_census *census, const redisReply *key)
{
    return sbk_key_matches(&census->session->key, key->str, key->len);
}

static sbk_status visit_dataset(sbk_census *census, const redisReply *keys)
{
    return take_matching(census, keys, is_of_dataset);
}

static sbk_status scan_dataset(sbk_census *census, page_visitor *visit)
{
    const redis_session *const self = (redis_session *)census->session;
    const sbk_key *const key = &census->session->key;
    /* The prefix holds nothing that a pattern treats specially. */
    char *const pattern = sbk_format("%.*s*", (int)key->prefix_size, key->text);
    sbk_status status = SBK_OK;
    for (size_t server = 0; status == SBK_OK && server < redis_server_count(self); server++)
        status = scan(census, server, pattern, visit);
    free(pattern);
    return status;
}

static sbk_status take_census(sbk_census *census)
{
    const sbk_status status = scan_dataset(census, visit_dataset);
    return status == SBK_MISSING ? sbk_census_walk(census, 0, 0, 0) : status;
}

static sbk_status report_keys(sbk_census *census, const redisReply *keys)
{
    for (size_t i = 0; i < keys->elements; i++)
        sbk_session_found(census->session, keys->element[i]->str, keys->element[i]->len);
    return sbk_session_turn_page(census->session);
}

sbk_status redis_list_keys(sbk_session *session)
{
    const sbk_status status = scan_dataset(&(sbk_census){session}, report_keys);
    return status == SBK_MISSING ? SBK_EMPTY : status;
}

sbk_status redis_prepare_keys(sbk_session *session)
{
    return sbk_census_prepare(session, examine, take_census);
}

sbk_status redis_remove_keys(sbk_session *session)
{
    return sbk_census_clean(session, examine, take_census);
}

static bool is_named_like_ours(const sbk_census *census, const redisReply *key)
{
    (void)census;
    return strlen(key->str) == key->len && sbk_census_is_our_name(key->str);
}

static sbk_status trust_names(sbk_census *census, const char *const *keys, size_t count)
{
    (void)keys;
    census->ours += count;
    return SBK_OK;
}

/* A key of any other name is SBK's only if it is a list of SBK's messages. */
static sbk_status visit_all(sbk_census *census, const redisReply *keys)
{
    const uint64_t most = census->examine == trust_names ? 1 : UINT64_MAX;
    for (size_t i = 0; i < keys->elements && census->foreign == 0; i++) {
        const redisReply *const key = keys->element[i];
        bool ours = key->str && strlen(key->str) == key->len;
        if (ours && is_named_like_ours(census, key))
            continue;
        if (ours &&
            redis_list_is_ours((redis_session *)census->session, key->str, most, &ours) != SBK_OK)
            return SBK_FAILED;
        *(ours ? &census->ours : &census->foreign) += 1;
    }
    return census->foreign > 0 ? SBK_OK : take_matching(census, keys, is_named_like_ours);
}

sbk_status redis_find_others(sbk_session *session, bool by_name, bool *found)
{
    redis_session *const self = (redis_session *)session;
    *found = false;
    for (size_t server = 0; !*found && server < redis_server_count(self); server++) {
        redis_exposure exposure;
        if (redis_read_exposure(self, server, &exposure) == SBK_FAILED)
            return SBK_FAILED;
        *found = exposure == EXPOSES_OTHERS;
        if (exposure != EXPOSES_ONE_DATABASE)
            continue;
        sbk_census census = {session, SBK_CENSUS_COUNT, by_name ? trust_names : examine};
        if (scan(&census, server, "*", visit_all) == SBK_FAILED)
            return SBK_FAILED;
        /* If it saw no key at all before the load, the server or its proxy hides them. */
        *found = census.foreign > 0 || (census.ours == 0 && !by_name);
    }
    return SBK_OK;
}
