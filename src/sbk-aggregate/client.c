#include "client.h"

#include "base/clock.h"
#include "base/memory.h"

#define READ_SIZE (64U << 10)
/* Closing first could destroy the receipt on its way, so the client is given time to. */
#define FAREWELL_NS SBK_SECOND

agg_client *agg_client_new(const agg_shared *shared, int fd, const agg_endpoint *peer)
{
    sbk_error ignored;
    agg_client *client = sbk_alloc(1, sizeof *client);
    client->peer = *peer;
    client->deadline_ns = sbk_monotonic_ns() + shared->options->lost_ns;
    if (agg_link_open(&client->link, fd, shared->key, true, &ignored) != 0)
        client->state = AGG_GONE;
    return client;
}

void agg_client_free(agg_client *client)
{
    agg_link_close(&client->link);
    sbk_buffer_free(&client->bytes);
    free(client);
}

void agg_client_admit(agg_client *client, agg_shared *shared)
{
    const uint64_t now_ns = sbk_monotonic_ns();
    char *name = sbk_format("%s (%s)", client->hello.host, agg_endpoint_show(&client->peer).text);
    client->input = sbk_merger_add(shared->merger, name, SBK_INPUT_JOINER);
    free(name);
    if (!shared->conductor) {
        sbk_conductor_config alone = shared->timing;
        alone.keep_places = true;
        client->conductor = sbk_conductor_new(shared->merger, &alone);
    }
    sbk_conductor *conductor = shared->conductor ? shared->conductor : client->conductor;
    const sbk_hello *hello = &client->hello;
    if (hello->roster.count > 0)
        sbk_conductor_add_jobs(conductor, client->input, hello->rank, hello->roster.jobs,
                               hello->roster.count, now_ns);
    else
        sbk_conductor_add(conductor, client->input, hello->rank, hello->nodes, now_ns);
    if (client->conductor)
        sbk_conductor_begin(client->conductor);
    sbk_input_feed(client->input, client->bytes.data, client->bytes.size, now_ns);
    sbk_buffer_free(&client->bytes);
    client->state = AGG_ADMITTED;
}

void agg_client_dismiss(agg_client *client, const char *fault)
{
    client->bytes.size = 0;
    if (client->input) {
        const sbk_buffer *unsent = sbk_input_orders(client->input);
        sbk_buffer_append(&client->bytes, unsent->data, unsent->size);
    } else {
        sbk_put_preamble(&client->bytes);
    }
    sbk_end_frame receipt = {.reason = fault ? SBK_REASON_ERROR : SBK_REASON_END_OF_DATA,
                             .complete = !fault};
    if (fault)
        sbk_pairs_add(&receipt.failures, "refused", fault);
    sbk_put_message(&client->bytes, SBK_FRAME_END, SBK_WHOLE_STREAM, &receipt);
    sbk_pairs_free(&receipt.failures);
    client->deadline_ns = sbk_monotonic_ns() + FAREWELL_NS;
    client->state = AGG_LEAVING;
}

/* A failure is left for reading to find, so that what the client did send is kept. */
static bool send_from(agg_client *client, sbk_buffer *unsent)
{
    sbk_error ignored;
    const ssize_t sent = agg_link_write(&client->link, unsent->data, unsent->size, &ignored);
    sbk_buffer_drop(unsent, sent < 0 ? unsent->size : (size_t)sent);
    return unsent->size > 0;
}

int agg_client_prepare(agg_client *client, agg_shared *shared, uint64_t now_ns, sbk_error *error)
{
    bool reading = true, writing = false;
    client->slot = 0;
    if (client->state == AGG_ADMITTED) {
        reading = sbk_input_wants(client->input);
        writing = send_from(client, sbk_input_orders(client->input));
    } else if (client->state == AGG_LEAVING) {
        writing = send_from(client, &client->bytes);
    }
    if (client->state != AGG_ADMITTED && now_ns >= client->deadline_ns) {
        const bool was_stranger = client->state == AGG_STRANGER;
        client->state = AGG_GONE;
        return was_stranger ? sbk_fail(error, "it did not say who it is") : 0;
    }
    if (client->state != AGG_ADMITTED)
        agg_wait_until(&shared->waits, client->deadline_ns);
    client->slot = agg_wait_for(&shared->waits, client->link.fd,
                                agg_link_events(&client->link, reading, writing));
    return 0;
}

static int take_greeting(agg_client *client, const uint8_t *data, size_t size, sbk_error *error)
{
    sbk_buffer_append(&client->bytes, data, size);
    const ssize_t used =
        sbk_hello_parse(&client->hello, client->bytes.data, client->bytes.size, error);
    if (used > 0) {
        sbk_buffer_drop(&client->bytes, (size_t)used);
        client->state = AGG_GREETED;
    }
    return used < 0 ? -1 : 0;
}

int agg_client_read(agg_client *client, agg_shared *shared, sbk_error *error)
{
    if (!agg_waits_result(&shared->waits, client->slot) || client->state == AGG_GONE)
        return 0;
    const ssize_t got = agg_link_read(&client->link, shared->room, READ_SIZE, error);
    if (client->state == AGG_ADMITTED) {
        if (got < 0)
            sbk_input_close(client->input, error->text);
        else
            sbk_input_feed(client->input, shared->room, (size_t)got, sbk_monotonic_ns());
        return 0;
    }
    const bool is_stranger = client->state == AGG_STRANGER;
    if (got >= 0 && (!is_stranger || take_greeting(client, shared->room, (size_t)got, error) == 0))
        return 0;
    client->state = AGG_GONE;
    return is_stranger ? -1 : 0;
}
