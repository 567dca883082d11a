/* A broker's options and refusals. broker-steps.c sets it up, and link.c moves the messages. */
#include "common/broker.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "common/settings.h"

const sbk_operation sbk_broker_operations[] = {
    [SBK_STORE_WRITE] = {"write", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
    [SBK_STORE_READ] = {"read", SBK_READS, SBK_OP_RECEIVES},
    {0}};

static char *full_topic(const char *topic, const sbk_job *job, bool per_node)
{
    sbk_buffer name = {0};
    sbk_buffer_append_text(&name, topic);
    if (job->dataset)
        sbk_buffer_printf(&name, "-%s", job->dataset);
    if (per_node && job->partition_count > 1)
        sbk_buffer_printf(&name, "-p%" PRIu32, job->partition_index);
    return sbk_buffer_text(&name);
}

bool sbk_broker_uses_tls(const sbk_broker *broker)
{
    return broker->tls || broker->cacert || broker->cert || broker->insecure;
}

static int check_options(const sbk_broker *broker, const sbk_job *job, sbk_error *error)
{
    if (job->writes && job->reads && !job->mixed)
        return sbk_fail(error, "a broker has no -mix: give -writers and -readers instead");
    if (job->writes && job->min_size == 0)
        return sbk_fail(error, "a message needs a size of at least 1, to be known as SBK's");
    if (!*broker->topic_option)
        return sbk_fail(error, "-topic is empty");
    if (broker->key && !broker->cert)
        return sbk_fail(error, "-key needs -cert");
    if (broker->follow && job->once)
        return sbk_fail(error, "-follow and -once contradict each other");
    if (strchr(broker->topic_option, ','))
        return sbk_fail(error, "-topic takes one name, not a list: start a run for each topic");
    if (broker->follow && (job->mixed || !job->reads))
        return sbk_fail(error, "-follow has no effect: it is for readers without writers");
    if (broker->insecure && broker->cacert)
        return sbk_fail(error, "-cacert has no effect: -insecure accepts any certificate");
    if (job->depth > 1 && !job->writes)
        return sbk_fail(error, "-async-depth has no effect: it is for writers, since a broker "
                               "sends messages ahead to its readers anyway");
    if (job->cleanup && job->reads && !job->writes && !job->dataset)
        return sbk_fail(error, "-cleanup has no effect: readers alone remove only a -dataset, so "
                               "name one, or follow this run with -cleanup only");
    return 0;
}

int sbk_broker_configure(sbk_broker *broker, const sbk_transport *transport, const sbk_job *job,
                         sbk_capabilities *can, const char *address, sbk_error *error)
{
    if (check_options(broker, job, error) != 0)
        return -1;
    if (sbk_settings_parse(broker->settings_option, &broker->settings, error) != 0 ||
        sbk_store_configure(&broker->store, &transport->backend, job, can,
                            sbk_format("%s at %s", job->class_name, address), error) != 0) {
        sbk_pairs_free(&broker->settings);
        return -1;
    }
    broker->transport = transport;
    broker->tls = sbk_broker_uses_tls(broker);
    broker->key = broker->key ? broker->key : broker->cert;
    /* Brokers prefetch, so further reads in flight would only wait behind the first. */
    can->read_depth = 1;
    can->addressing = SBK_MESSAGES;
    can->local = transport->topic_per_node;
    broker->topic = full_topic(broker->topic_option, job, can->local);
    return 0;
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

sbk_status sbk_broker_mismatch(sbk_session *session, const char *kind, const char *name,
                               const char *option, const char *remedy)
{
    return sbk_session_fail(session, "settings",
                            "%s %s exists, and is not as -%s asks: leave that out, or %s", kind,
                            name, option, remedy);
}

int sbk_broker_close(void *store, sbk_error *error)
{
    sbk_broker *broker = store;
    free(broker->topic);
    sbk_pairs_free(&broker->settings);
    return sbk_store_close(store, error);
}
