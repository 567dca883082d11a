/* Connections to NATS: their options and their errors. */
#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "common/settings.h"
#include "common/url.h"
#include "nats/driver.h"

#define DEFAULT_PORT 4222
#define PENDING_MESSAGES (256 * 1024) /* and as many KiB, that wait for a slow subscriber */

static bool is_same_text(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

/* The library has one login for all servers. A token with a comma is the start of a list. */
static bool has_common_login(const nats_store *store, const sbk_url *url, bool first)
{
    if (url->user && !url->password && strchr(url->user, ','))
        return false;
    return first || (is_same_text(url->user, store->login.user) &&
                     is_same_text(url->password, store->login.password));
}

/* Moves any login out of the address, so that no message of the library can repeat it. */
static int add_address(nats_store *store, const char *text, sbk_buffer *list, sbk_error *error)
{
    sbk_url url = {0};
    int result = sbk_url_parse(text, &url, error);
    if (result == 0 && url.scheme && strcmp(url.scheme, "nats") != 0 &&
        strcmp(url.scheme, "tls") != 0)
        result = sbk_fail(error, "-uri must start with nats:// or tls://");
    if (result == 0 && (!url.host || url.path || url.query.count > 0))
        result = sbk_fail(error, "-uri is [nats://][USER:PASSWORD@|TOKEN@]HOST[:PORT]");
    if (result == 0 && !has_common_login(store, &url, list->size == 0))
        result = sbk_fail(error, "the addresses in -uri must all have the same login, or none: "
                                 "-user and -password, or -token, give one to all");
    if (result == 0) {
        store->broker.tls |= url.scheme && strcmp(url.scheme, "tls") == 0;
        if (url.user && !store->login.user)
            store->login = (sbk_url){.user = sbk_strdup(url.user),
                                     .password = url.password ? sbk_strdup(url.password) : NULL};
        url.port = url.port ? url.port : DEFAULT_PORT;
        char *address = sbk_url_address(&url);
        sbk_buffer_printf(list, "%s%s", list->size > 0 ? "," : "", address);
        free(address);
    }
    sbk_url_free(&url);
    return result;
}

/* A comma in a login is no separator, unless a scheme follows it. */
static size_t address_length(const char *list)
{
    const char *const login_end = strchr(list, '@');
    const char *comma = list + strcspn(list, ",");
    while (login_end && comma < login_end && strncmp(comma, ",nats://", 8) != 0 &&
           strncmp(comma, ",tls://", 7) != 0)
        comma += 1 + strcspn(comma + 1, ",");
    return (size_t)(comma - list);
}

int nats_parse_uri(nats_store *store, sbk_error *error)
{
    sbk_buffer list = {0};
    int result = 0;
    for (const char *rest = store->uri; result == 0 && *(rest += strspn(rest, ", "));) {
        const size_t length = address_length(rest);
        char *const address = sbk_strndup(rest, length);
        result = add_address(store, sbk_text_trim(address), &list, error);
        free(address);
        rest += length;
    }
    store->addresses = sbk_buffer_text(&list);
    return result == 0 && list.size == 0 ? sbk_fail(error, "-uri is empty") : result;
}

static natsStatus set_servers(const nats_store *store, natsOptions *options)
{
    char *const copy = sbk_strdup(store->addresses);
    const char **servers = sbk_alloc(strlen(copy), sizeof *servers);
    int count = 0;
    for (char *item, *rest = copy; (item = sbk_text_next_item(&rest, ","));)
        servers[count++] = item;
    const natsStatus status = natsOptions_SetServers(options, servers, count);
    free(servers);
    free(copy);
    return status;
}

/* In an address, a name without a password is a token. */
static natsStatus set_login(const nats_store *store, natsOptions *options)
{
    const char *user = store->broker.user ? store->broker.user : store->login.user;
    const char *password = store->broker.password ? store->broker.password : store->login.password;
    if (store->credentials)
        return natsOptions_SetUserCredentialsFromFiles(options, store->credentials, NULL);
    if (store->token || (user && !password && !store->broker.user))
        return natsOptions_SetToken(options, store->token ? store->token : user);
    return natsOptions_SetUserInfo(options, user, password);
}

static natsStatus set_tls(const sbk_broker *broker, natsOptions *options)
{
    natsStatus status = broker->tls ? natsOptions_SetSecure(options, true) : NATS_OK;
    if (status == NATS_OK && broker->cacert)
        status = natsOptions_LoadCATrustedCertificates(options, broker->cacert);
    if (status == NATS_OK && broker->cert)
        status = natsOptions_LoadCertificatesChain(options, broker->cert, broker->key);
    if (status == NATS_OK && broker->insecure)
        status = natsOptions_SkipServerVerification(options, true);
    return status;
}

static int apply_setting(nats_store *store, const sbk_pair *setting, sbk_error *error)
{
    static const struct {
        const char *name;
        natsStatus (*text)(natsOptions *, const char *);
        natsStatus (*number)(natsOptions *, int);
        natsStatus (*flag)(natsOptions *, bool);
    } known[] = {{"name", natsOptions_SetName},
                 {"ciphers", natsOptions_SetCiphers},
                 {"cipher_suites", natsOptions_SetCipherSuites},
                 {"expected_hostname", natsOptions_SetExpectedHostname},
                 {"inbox_prefix", natsOptions_SetCustomInboxPrefix},
                 {"io_buf_size", .number = natsOptions_SetIOBufSize},
                 {"max_pending_msgs", .number = natsOptions_SetMaxPendingMsgs},
                 {"no_randomize", .flag = natsOptions_SetNoRandomize},
                 {"pedantic", .flag = natsOptions_SetPedantic},
                 {"send_asap", .flag = natsOptions_SetSendAsap}};
    for (size_t i = 0; i < SBK_COUNT_OF(known); i++) {
        if (strcmp(setting->name, known[i].name) != 0)
            continue;
        uint64_t number = 0;
        bool flag = false;
        if ((known[i].number && sbk_setting_size(setting, INT32_MAX, &number, error) != 0) ||
            (known[i].flag && sbk_setting_flag(setting, &flag, error) != 0))
            return -1;
        const natsStatus status = known[i].text     ? known[i].text(store->options, setting->value)
                                  : known[i].number ? known[i].number(store->options, (int)number)
                                                    : known[i].flag(store->options, flag);
        return status == NATS_OK
                   ? 0
                   : sbk_fail(error, "libnats refuses the value of %s", setting->name);
    }
    return sbk_fail(error, "unknown setting %s: sbk-nats(7) lists them", setting->name);
}

/* The library's default prints to stderr. Whatever matters also comes back from a call. */
static void ignore_error(natsConnection *connection, natsSubscription *subscription,
                         natsStatus status, void *context)
{
    (void)connection, (void)subscription, (void)status, (void)context;
}

/* The library's text, without the place in its source that it starts with. */
static const char *last_error(natsStatus status)
{
    natsStatus noted = NATS_OK;
    const char *text = nats_GetLastError(&noted);
    const char *after_place = text ? strstr(text, "): ") : NULL;
    return noted == status && after_place ? after_place + 3 : natsStatus_GetText(status);
}

int nats_make_options(nats_store *store, sbk_error *error)
{
    const sbk_job *job = store->broker.store.job;
    natsStatus status = natsOptions_Create(&store->options);
    if (status == NATS_OK) {
        natsOptions *options = store->options;
        const int64_t stall_ms = sbk_store_stall(&store->broker.store, SBK_MILLISECOND);
        natsOptions_SetName(options, "sbk");
        natsOptions_SetTimeout(options, stall_ms);
        natsOptions_SetWriteDeadline(options, stall_ms);
        /* Reconnecting would buffer writes and call them sent. */
        natsOptions_SetAllowReconnect(options, false);
        /* No connection reads what it writes, and a claim must not answer its own question. */
        natsOptions_SetNoEcho(options, true);
        natsOptions_SetErrorHandler(options, ignore_error, NULL);
        natsOptions_SetMaxPendingMsgs(options, PENDING_MESSAGES);
        /* Otherwise a message waits 1 ms for company, unless a ping follows to push it out. */
        natsOptions_SetSendAsap(options, store->jetstream || job->depth == 1);
        status = set_servers(store, options);
    }
    if (status == NATS_OK)
        status = set_login(store, store->options);
    if (status == NATS_OK)
        status = set_tls(&store->broker, store->options);
    if (status != NATS_OK)
        return sbk_fail(error, "%s", last_error(status));
    for (size_t i = 0; i < store->broker.settings.count; i++)
        if (apply_setting(store, &store->broker.settings.items[i], error) != 0)
            return -1;
    return 0;
}

const char *nats_subject_for_json(nats_store *store)
{
    store->escaped_subject.size = 0;
    for (const char *at = store->broker.topic; *at; at++)
        sbk_buffer_printf(&store->escaped_subject, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    return sbk_buffer_text(&store->escaped_subject);
}

int64_t nats_stall_ms(const nats_link *self)
{
    return sbk_store_stall(self->link.session.store, SBK_MILLISECOND);
}

sbk_status nats_check(nats_link *self, natsStatus status, const char *doing)
{
    sbk_session *session = &self->link.session;
    if (status == NATS_OK)
        return SBK_OK;
    if (status == NATS_TIMEOUT)
        return sbk_session_stalled(session);
    /* JetStream says this while it chooses a leader, and the library passes on only the text. */
    session->transient = strstr(last_error(status), "temporarily unavailable") != NULL;
    natsConnection *connection = self->client->connection;
    const bool closed = !connection || natsConnection_IsClosed(connection);
    return (closed ? sbk_session_lose : sbk_session_fail)(
        session, natsStatus_GetText(status), "cannot %s: %s", doing, last_error(status));
}

sbk_status nats_client_open(nats_link *self, nats_client *client, jsPubAckHandler on_ack,
                            void *context)
{
    const nats_store *store = nats_store_of(self);
    self->client = client;
    natsStatus status = natsConnection_Connect(&client->connection, store->options);
    jsOptions options;
    jsOptions_Init(&options);
    options.Domain = store->domain;
    options.Wait = nats_stall_ms(self);
    options.PublishAsync.AckHandler = on_ack;
    options.PublishAsync.AckHandlerClosure = context;
    if (status == NATS_OK)
        status = natsConnection_JetStream(&client->jetstream, client->connection, &options);
    return nats_check(self, status, "connect");
}

/* An ordered consumer is private, needs no acknowledgements, and vanishes by itself. */
natsStatus nats_client_subscribe(nats_client *client, const char *stream, const char *subject,
                                 jsDeliverPolicy from)
{
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = stream;
    options.Ordered = true;
    options.Config.DeliverPolicy = from;
    const natsStatus status =
        js_SubscribeSync(&client->subscription, client->jetstream, subject, NULL, &options, NULL);
    /* The server's flow control bounds what is pending. */
    return status == NATS_OK ? natsSubscription_SetPendingLimits(client->subscription, -1, -1)
                             : status;
}

/* The connection goes first, so that nothing else waits for a server that may be frozen. */
void nats_client_close(nats_client *client)
{
    if (client->connection)
        natsConnection_Close(client->connection);
    natsSubscription_Destroy(client->subscription);
    jsCtx_Destroy(client->jetstream);
    natsConnection_Destroy(client->connection);
    *client = (nats_client){0};
}
