#include "common/store.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

const sbk_operation sbk_store_operations[] = {
    [SBK_STORE_WRITE] = {"write", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
    [SBK_STORE_READ] = {"read", SBK_READS, SBK_OP_RECEIVES},
    {0}};

int sbk_store_configure(sbk_store *store, const sbk_backend *backend, const sbk_job *job,
                        sbk_capabilities *can, char *name, sbk_error *error)
{
    if (job->dataset && strlen(job->dataset) > SBK_KEY_MAX_DATASET) {
        sbk_fail(error, "-dataset may have %d characters at most", SBK_KEY_MAX_DATASET);
    } else if (job->writes && job->max_size > backend->max_value) {
        sbk_fail(error, "-size is too large: %s takes values of up to %s", job->class_name,
                 sbk_show_size((double)backend->max_value).text);
    } else {
        *store = (sbk_store){backend, job, name, sbk_key_first(job->dataset)};
        can->addressing = SBK_KEYS;
        return 0;
    }
    free(name);
    return -1;
}

sbk_key sbk_store_end_of_writes(const sbk_store *store)
{
    sbk_key end = store->first_key;
    sbk_key_set(&end, store->job->keys);
    /* Longer keys are not in the order of their numbers. */
    return store->job->keys > 0 && end.size == store->first_key.size ? end : sbk_key_end(&end);
}

int sbk_store_stall(const sbk_store *store, uint64_t unit_ns)
{
    const uint64_t units = (store->job->stall_ns + unit_ns - 1) / unit_ns;
    return units == 0 || units > INT32_MAX ? INT32_MAX : (int)units;
}

/* Client libraries spread a message over indented lines. */
static void join_lines(char *text)
{
    char *into = text;
    for (const char *from = text; *from;) {
        const size_t gap = strspn(from, " \t\r\n");
        if (gap == 0)
            *into++ = *from++;
        else if (*(from += gap))
            *into++ = ' ';
    }
    *into = '\0';
}

SBK_PRINTF(3, 0)
static void note_failure(sbk_session *session, const char *cause, const char *format,
                         va_list arguments)
{
    char *const text = sbk_vformat(format, arguments);
    join_lines(text);
    sbk_text_copy(session->error.text, sizeof session->error.text, text);
    sbk_text_copy(session->cause, sizeof session->cause, cause);
    free(text);
}

sbk_status sbk_session_fail(sbk_session *session, const char *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_failure(session, cause, format, arguments);
    va_end(arguments);
    return SBK_FAILED;
}

sbk_status sbk_session_lose(sbk_session *session, const char *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_failure(session, cause, format, arguments);
    va_end(arguments);
    session->lost = true;
    return SBK_FAILED;
}

sbk_status sbk_session_stalled(sbk_session *session)
{
    return sbk_session_lose(session, "timeout", "no answer for %g s (-stall-seconds)",
                            sbk_seconds(session->store->job->stall_ns));
}

sbk_status sbk_session_foreign(sbk_session *session, const char *key, size_t key_size)
{
    return sbk_session_fail(
        session, "foreign",
        "the key %.*s holds data that SBK did not write; name another -dataset, "
        "or replace the data with -overwrite true",
        (int)key_size, key);
}

sbk_status sbk_session_refuse_recreate(sbk_session *session, const char *place)
{
    return sbk_session_fail(session, "claimed",
                            "another run is using the %s that -recreate would drop; wait for it to "
                            "end, or name a -dataset to empty that alone",
                            place);
}

void sbk_session_progress(sbk_session *session, const char *step, uint64_t done)
{
    session->progressed_ns = sbk_monotonic_ns();
    session->host->progress(step, done, 0);
}

bool sbk_session_overdue(const sbk_session *session)
{
    const uint64_t stall_ns = session->store->job->stall_ns;
    return stall_ns && session->progressed_ns &&
           sbk_monotonic_ns() - session->progressed_ns >= stall_ns;
}

int sbk_session_explain(const sbk_session *session, sbk_error *error)
{
    return sbk_fail(error, "%s: %s", session->store->name, session->error.text);
}

sbk_status sbk_session_deliver(sbk_session *session, sbk_request *request, const void *value,
                               size_t size)
{
    request->bytes = size;
    if (session->store->job->wants_data) {
        /* Examining the value is no part of the latency. */
        if (request->completed_ns == 0)
            request->completed_ns = session->host->now();
        session->host->receive(request, value, size, true);
    }
    return SBK_OK;
}

void sbk_session_finish(sbk_session *session, sbk_request *request, sbk_status status)
{
    if (status != SBK_FAILED) {
        request->status = status;
        return;
    }
    session->failed_since_sync = true;
    session->host->fail(request, session->cause, "%s: %s", session->store->name,
                        session->error.text);
}

static void disconnect(sbk_session *session)
{
    if (session->connected && session->store->backend->disconnect)
        session->store->backend->disconnect(session);
    session->connected = false;
}

sbk_status sbk_session_revive(sbk_session *session)
{
    if (session->connected && !session->lost)
        return SBK_OK;
    const bool again = session->connected;
    disconnect(session);
    session->connected = true;
    session->lost = false;
    sbk_step *const connect = session->store->backend->connect;
    if (connect && connect(session) == SBK_FAILED) {
        session->lost = true;
        return SBK_FAILED;
    }
    if (again && (session->writes || session->reads))
        session->host->count("reconnections", 1);
    return SBK_OK;
}

sbk_session *sbk_session_new(sbk_store *store, bool (*abandoned)(void))
{
    /* Cache lines of its own, since every operation writes to it. */
    sbk_session *const session = sbk_alloc_aligned(128, store->backend->session_size + 128);
    session->store = store;
    session->host = store->job->host;
    session->abandoned = abandoned;
    session->key = store->first_key;
    session->progressed_ns = sbk_monotonic_ns();
    return session;
}

void sbk_store_end_survey(sbk_store *store)
{
    sbk_error ignored;
    /* Every worker calls this as it opens. */
    sbk_session *const session = atomic_exchange(&store->survey, NULL);
    if (session)
        sbk_store_close_worker(session, &ignored);
}

int sbk_store_open_worker(void *store, sbk_worker_info *info, void **worker, sbk_error *error)
{
    const sbk_host *const host = ((sbk_store *)store)->job->host;
    sbk_store_end_survey(store);
    sbk_session *const session = sbk_session_new(store, host->stopping);
    session->writes = info->writes;
    session->reads = info->reads;
    if (sbk_session_revive(session) == SBK_FAILED) {
        sbk_session_explain(session, error);
        sbk_store_close_worker(session, error);
        return -1;
    }
    session->abandoned = host->cancelled;
    session->progressed_ns = 0;
    *worker = session;
    return 0;
}

void sbk_store_execute(void *worker, sbk_request *request)
{
    sbk_session *const session = worker;
    const sbk_backend *const backend = session->store->backend;
    sbk_status status = sbk_session_revive(session);
    if (status == SBK_OK) {
        sbk_key_set(&session->key, request->index);
        status = request->op == SBK_STORE_WRITE ? backend->write(session, request)
                                                : backend->read(session, request);
    }
    sbk_session_finish(session, request, status);
}

void sbk_store_sync(void *worker, sbk_request *request)
{
    sbk_session *const session = worker;
    const sbk_status status =
        session->lost ? sbk_session_fail(session, "connection", "the connection was lost")
                      : session->store->backend->sync(session);
    sbk_session_finish(session, request, status);
    session->failed_since_sync = false;
}

void sbk_store_describe(void *worker, const sbk_request *request, sbk_label *label)
{
    sbk_key key = ((sbk_session *)worker)->key;
    sbk_key_set(&key, request->index);
    sbk_text_copy(label->key, sizeof label->key, key.text);
}

int sbk_store_close_worker(void *worker, sbk_error *error)
{
    (void)error;
    disconnect(worker);
    free(worker);
    return 0;
}
