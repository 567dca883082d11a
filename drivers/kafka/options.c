/* The driver's options: which are refused, and what an acknowledgement means under them. */
#include <inttypes.h>

#include "base/memory.h"
#include "kafka/kafka.h"

#define LONGEST_TOPIC 249
#define TOPIC_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

#define AT(field) offsetof(kafka_store, field)

const sbk_option kafka_options[] = {
    {"broker", SBK_TEXT, AT(servers), "HOST:PORT,...", "127.0.0.1:9092",
     "Brokers from which to discover the cluster.", .flags = SBK_OPT_LIST | SBK_OPT_URL},
    {"topic", SBK_TEXT, AT(broker.topic_option), "NAME", NULL,
     "The topic: test, or redpanda-1 for that class, unless given."},
    {"create", SBK_BOOL, AT(create), NULL, NULL,
     "Writers delete the topic and create it anew. A missing one is created in any case."},
    {"partitions", SBK_COUNT, AT(new_partitions), "N", "1", "The partitions of a new topic.",
     .min = 1, .max = 100000},
    {"replica", SBK_COUNT, AT(replicas), "N", "1", "Its copies of each.", .min = 1, .max = 1000},
    {"insync", SBK_COUNT, AT(insync), "N", "1", "The copies that a write must reach.", .min = 1,
     .max = 1000},
    SBK_BROKER_OPTIONS,
    {0}};

/* How many replicas the producers wait for, as librdkafka spells it: -1 stands for all in sync. */
static long find_acks(const kafka_store *store)
{
    const sbk_pairs *settings = &store->broker.settings;
    long acks = -1;
    for (size_t i = 0; i < settings->count; i++) {
        const char *name = settings->items[i].name, *value = settings->items[i].value;
        if (strncmp(name, "topic.", 6) == 0)
            name += 6;
        if (strcmp(name, "acks") == 0 || strcmp(name, "request.required.acks") == 0)
            acks = *value == 'a' || *value == 'A' ? -1 : strtol(value, NULL, 0);
    }
    return acks;
}

static int check_settings(const sbk_pairs *settings, sbk_error *error)
{
    static const char groups[] = "readers join no group, so that no one's offsets move";
    static const char partitions[] = "SBK chooses the partitions itself";
    static const char needed[] = "SBK depends on its own choice";
    static const struct {
        const char *name, *because;
    } refused[] = {{"group.id", groups},
                   {"group.instance.id", groups},
                   {"enable.auto.commit", groups},
                   {"auto.commit.enable", groups},
                   {"enable.auto.offset.store", groups},
                   {"partitioner", partitions},
                   {"sticky.partitioning.linger.ms", partitions},
                   {"transactional.id", "SBK makes no transactions"},
                   {"bootstrap.servers", "give -broker instead"},
                   {"metadata.broker.list", "give -broker instead"},
                   {"delivery.report.only.error", needed},
                   {"enable.partition.eof", needed}};
    for (size_t i = 0; i < SBK_COUNT_OF(refused); i++)
        if (sbk_pairs_get(settings, refused[i].name))
            return sbk_fail(error, "-settings cannot take %s: %s", refused[i].name,
                            refused[i].because);
    return 0;
}

int kafka_check_options(const kafka_store *store, sbk_error *error)
{
    const char *topic = store->broker.topic;
    if (topic[strspn(topic, TOPIC_LETTERS)] != '\0' || strlen(topic) > LONGEST_TOPIC)
        return sbk_fail(error, "a Kafka -topic is up to %d letters, digits, '.', '_' and '-'",
                        LONGEST_TOPIC);
    if (store->insync > store->replicas)
        return sbk_fail(error, "-insync is more than -replica");
    if (store->insync > 1 && find_acks(store) >= 0)
        return sbk_fail(error, "-insync has no effect unless the setting acks is all");
    if (store->create && !store->broker.store.job->writes)
        return sbk_fail(error, "-create has no effect: this run does not write");
    if (check_settings(&store->broker.settings, error) != 0)
        return -1;
    if (!store->broker.user != !store->broker.password)
        return sbk_fail(error, "-user and -password go together");
    rd_kafka_conf_t *configuration = kafka_configuration(store, RD_KAFKA_PRODUCER, error);
    if (!configuration)
        return -1;
    rd_kafka_conf_destroy(configuration);
    return 0;
}

sbk_status kafka_give_promise(kafka_link *self)
{
    const kafka_store *store = kafka_store_of(self);
    const sbk_host *host = self->link.session.host;
    const long acks = find_acks(store);
    kafka_settings settings;
    if (kafka_find_settings(self, &settings) != SBK_OK)
        return SBK_FAILED;
    const bool synced = settings.syncs || (settings.flushes_for_all && acks < 0);
    const char *place = synced ? "disk, synced," : "the page cache";
    const char *proviso = settings.known ? "" : ", unless the topic is set to flush";
    if (acks == 0)
        host->fact("acknowledged", "only the client's socket (acks=0)");
    else if (acks > 0)
        host->fact("acknowledged", "%s on the leader%s", place, proviso);
    else if (settings.flushes_for_all)
        host->fact("acknowledged", "%s on %" PRIu64 " of %" PRIu64 " replicas", place,
                   store->replicas_found / 2 + 1, store->replicas_found);
    else
        host->fact("acknowledged",
                   "%s on the replicas in sync, at least %" PRIu64 " of %" PRIu64 "%s", place,
                   SBK_MIN(SBK_MAX(settings.insync, 1), store->replicas_found),
                   store->replicas_found, proviso);
    return SBK_OK;
}
