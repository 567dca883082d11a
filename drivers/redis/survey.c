/* The steps of the survey that address one key: an item, or the description of the data set. */
#include "redis/redis.h"

#include "base/text.h"

/* STRLEN gives the same for an empty value as for none, so then EXISTS decides. */
sbk_status redis_probe(sbk_session *session, uint64_t *size)
{
    redis_session *const self = (redis_session *)session;
    if (redis_call(self, REDIS_REPLY_INTEGER, "STRLEN %s", session->key.text)) {
        *size = (uint64_t)self->reply->integer;
        if (*size > 0)
            return SBK_OK;
    } else if (!redis_failed_with(self, "WRONGTYPE") && !redis_failed_with(self, "NOPERM")) {
        return SBK_FAILED;
    }
    if (!redis_call(self, REDIS_REPLY_INTEGER, "EXISTS %s", session->key.text))
        return SBK_FAILED;
    return self->reply->integer > 0 ? SBK_OK : SBK_MISSING;
}

sbk_status redis_load_description(sbk_session *session, char *text)
{
    redis_session *const self = (redis_session *)session;
    if (redis_call(self, REDIS_REPLY_STRING, "GET %s", session->key.text)) {
        sbk_text_copy(text, SBK_DESCRIPTION_BYTES, self->reply->str);
        return SBK_OK;
    }
    if (redis_failed_with(self, "nil") || redis_failed_with(self, "NOPERM"))
        return SBK_MISSING;
    /* A key of another type exists, and its empty text is no description. */
    return redis_failed_with(self, "WRONGTYPE") ? SBK_OK : SBK_FAILED;
}

sbk_status redis_save_description(sbk_session *session, const char *text)
{
    redis_session *const self = (redis_session *)session;
    if (redis_call(self, REDIS_REPLY_STATUS, "SET %s %s", session->key.text, text))
        return SBK_OK;
    /* A server that is full is left with no description, rather than an outdated one. */
    if (redis_failed_with(self, "OOM") &&
        redis_call(self, REDIS_REPLY_INTEGER, "UNLINK %s", session->key.text))
        return SBK_MISSING;
    return redis_failed_with(self, "NOPERM") ? SBK_MISSING : SBK_FAILED;
}
