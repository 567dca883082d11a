/* Setting a broker up and taking it down. link.c moves the messages. */
#include "common/broker.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "common/settings.h"

const sbk_operation sbk_broker_operations[] = {
    [SBK_STORE_WRITE] = {"write", SBK_OP_WRITE | SBK_OP_SENDS},
    [SBK_STORE_READ] = {"read", SBK_OP_RECEIVES},
    {0}};

static void select_topic(sbk_broker *broker, uint32_t node)
{
    const sbk_job *job = broker->store.job;
    sbk_buffer name = {0};
    sbk_buffer_append_text(&name, broker->topic_option);
    if (job->dataset)
        sbk_buffer_printf(&name, "-%s", job->dataset);
    if (broker->transport->topic_per_node && job->partition_count > 1)
        sbk_buffer_printf(&name, "-p%" PRIu32, node);
    free(broker->topic);
    broker->topic = sbk_buffer_text(&name);
}

bool sbk_broker_uses_tls(const sbk_broker *broker)
{
    return broker->tls || broker->cacert || broker->cert || broker->insecure;
}

int sbk_broker_configure(sbk_broker *broker, const sbk_transport *transport, const sbk_job *job,
                         const char *address, sbk_error *error)
{
    if (job->writes && job->reads && !job->mixed)
        return sbk_fail(error, "a broker has no -mix: give -writers and -readers instead");
    if (!*broker->topic_option)
        return sbk_fail(error, "-topic is empty");
    if (broker->key && !broker->cert)
        return sbk_fail(error, "-key needs -cert");
    if (broker->follow && job->once)
        return sbk_fail(error, "-follow and -once contradict each other");
    if (sbk_settings_parse(broker->settings_option, &broker->settings, error) != 0 ||
        sbk_store_configure(&broker->store, &transport->backend, job,
                            sbk_format("%s at %s", job->class_name, address), error) != 0) {
        sbk_pairs_free(&broker->settings);
        return -1;
    }
    broker->transport = transport;
    broker->tls = sbk_broker_uses_tls(broker);
    broker->key = broker->key ? broker->key : broker->cert;
    select_topic(broker, job->partition_index);
    return 0;
}

/* Readers that find nothing stored are taken to be waiting for writers in another process. */
void sbk_broker_opened(sbk_broker *broker, sbk_target *target, bool has_messages)
{
    const sbk_job *job = broker->store.job;
    const bool counted = job->records > 0 || job->bytes > 0;
    broker->readers_end =
        !job->mixed && !broker->follow && (job->once || (counted && has_messages));
    target->addressing = SBK_MESSAGES;
    job->host->fact("topic", "%s", broker->topic);
}

bool sbk_broker_may_overwrite(const sbk_broker *broker)
{
    const sbk_job *job = broker->store.job;
    return job->overwrite || (job->recreate && job->writes);
}

sbk_status sbk_broker_refuse(sbk_session *session, const char *kind, const char *name)
{
    return sbk_session_fail(session, "foreign data",
                            "%s %s is not SBK's alone: choose another -topic, or "
                            "allow using it with -overwrite true",
                            kind, name);
}

static sbk_status for_each_topic(sbk_session *session, sbk_step *step)
{
    sbk_broker *broker = (sbk_broker *)session->store;
    const sbk_job *job = broker->store.job;
    const uint32_t topics = broker->transport->topic_per_node ? job->partition_count : 1;
    sbk_status status = SBK_OK;
    for (uint32_t node = 0; node < topics && status != SBK_FAILED; node++) {
        select_topic(broker, node);
        status = step(session);
    }
    select_topic(broker, job->partition_index);
    return status;
}

static sbk_status prepare_topics(sbk_session *session)
{
    return for_each_topic(session, session->store->backend->prepare);
}

static sbk_status remove_topics(sbk_session *session)
{
    return for_each_topic(session, session->store->backend->remove_keys);
}

int sbk_broker_prepare(void *store, sbk_error *error)
{
    sbk_store *self = store;
    return sbk_store_administer(self, prepare_topics, self->job->host->stopping, error);
}

int sbk_broker_cleanup(void *store, sbk_error *error)
{
    return sbk_store_cleans(store) ? sbk_store_administer(store, remove_topics, NULL, error) : 0;
}

int sbk_broker_close(void *store, sbk_error *error)
{
    sbk_broker *broker = store;
    free(broker->topic);
    sbk_pairs_free(&broker->settings);
    return sbk_store_close(store, error);
}
