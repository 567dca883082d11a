#include "s3/worker.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

/* Workers take the servers in turn. When there are too few for that, their slots do. */
static const s3_endpoint *endpoint_for(const s3_store *store, uint32_t worker, uint32_t slot)
{
    const uint32_t count = store->service.endpoint_count;
    const uint64_t turn = worker + (store->worker_count < count ? slot * store->worker_count : 0);
    const uint64_t earlier_nodes = (uint64_t)store->job->partition_index * store->worker_count;
    return &store->service.endpoints[(earlier_nodes + turn) % count];
}

static int create_worker(s3_store *store, uint32_t position, sbk_error *error)
{
    const sbk_job *job = store->job;
    s3_worker *worker = &store->workers[position];
    *worker = (s3_worker){store, .slots = sbk_alloc(store->depth, sizeof(s3_slot)),
                          .expected_size = job->size,
                          .finished = sbk_alloc(store->depth, sizeof(sbk_request *))};
    const uint64_t place = (uint64_t)position * job->partition_count + job->partition_index;
    if (s3_session_open(&worker->session, &store->service, sbk_mix(job->seed + place), error))
        return -1;
    for (uint32_t i = 0; i < store->depth; i++) {
        s3_slot *slot = &worker->slots[i];
        slot->worker = worker;
        slot->call = s3_call_new(&worker->session, endpoint_for(store, position, i), error);
        if (!slot->call)
            return -1;
    }
    return 0;
}

int s3_workers_create(s3_store *store, sbk_error *error)
{
    store->worker_count = store->job->writers + store->job->readers;
    store->workers = sbk_alloc(store->worker_count, sizeof(s3_worker));
    for (uint32_t i = 0; i < store->worker_count; i++)
        if (create_worker(store, i, error))
            return -1;
    return 0;
}

static void free_slot(s3_slot *slot)
{
    s3_upload_free(slot->upload);
    s3_call_free(slot->call);
    s3_list_free(&slot->list);
    sbk_buffer_free(&slot->name);
    sbk_buffer_free(&slot->source);
    sbk_buffer_free(&slot->text);
}

void s3_workers_free(s3_store *store)
{
    for (uint32_t i = 0; i < store->worker_count; i++) {
        s3_worker *worker = &store->workers[i];
        for (uint32_t slot = 0; worker->slots && slot < store->depth; slot++)
            free_slot(&worker->slots[slot]);
        s3_session_close(&worker->session);
        free(worker->slots);
        free(worker->finished);
    }
    free(store->workers);
}

bool s3_workers_started(const s3_store *store)
{
    for (uint32_t i = 0; i < store->worker_count; i++)
        for (uint32_t at = 0; store->workers[i].slots && at < store->depth; at++) {
            const s3_slot *slot = &store->workers[i].slots[at];
            if (slot->request || slot->operations || slot->failures)
                return true;
        }
    return false;
}

uint32_t s3_worker_reap(s3_worker *worker, sbk_request **done, uint64_t timeout_ns)
{
    uint64_t (*const now)(void) = worker->store->job->host->now;
    const uint64_t start = now();
    uint64_t waited_ns = 0;
    do {
        http_wait(worker->session.http, worker->finished_count ? 0 : timeout_ns - waited_ns);
    } while (!worker->finished_count && (waited_ns = now() - start) < timeout_ns);
    const uint32_t count = worker->finished_count;
    memcpy(done, worker->finished, count * sizeof(sbk_request *));
    worker->finished_count = 0;
    return count;
}

static void report_endpoint(const s3_slot *slot)
{
    const struct {
        const char *name;
        uint64_t amount;
    } counters[] = {{"operations", slot->operations},
                    {"bytes", slot->bytes},
                    {"retries", slot->retries + slot->call->retries},
                    {"failures", slot->failures}};
    for (size_t i = 0; i < SBK_COUNT_OF(counters); i++) {
        char *name = sbk_format("%s %s", slot->call->endpoint->url, counters[i].name);
        slot->worker->store->job->host->count(name, counters[i].amount);
        free(name);
    }
}

void s3_worker_stop(s3_worker *worker)
{
    for (uint32_t i = 0; i < worker->store->depth; i++) {
        s3_slot *slot = &worker->slots[i];
        s3_call_abandon(slot->call);
        s3_upload_abandon(slot->upload);
        if (slot->request && slot->request->op == S3_BUCKET_CREATE)
            s3_slot_note_bucket(slot);
        if (worker->store->options.endpoint_metrics)
            report_endpoint(slot);
    }
    if (worker->store->job->uses[S3_LIST])
        worker->store->job->host->count("entries listed", worker->entries_listed);
}

void s3_slot_fail(s3_slot *slot, const s3_call *call)
{
    sbk_request *request = slot->request;
    sbk_error error;
    s3_call_error(call, &error);
    slot->worker->store->job->host->fail(request, call->cause, "%s", error.text);
    if (sbk_needs_item(s3_operations[request->op].effect) && s3_reply_is_miss(&call->reply))
        request->status = SBK_MISSING;
    sbk_text_copy(slot->request_id, sizeof slot->request_id, call->reply.request_id);
}

void s3_slot_finish(s3_slot *slot, const s3_call *call)
{
    s3_worker *worker = slot->worker;
    s3_store *store = worker->store;
    sbk_request *request = slot->request;
    if (call) {
        request->first_byte_ns =
            request->first_byte_ns ? request->first_byte_ns : call->first_byte_ns;
        request->completed_ns = call->completed_ns;
        if (call->failed)
            s3_slot_fail(slot, call);
        else
            sbk_text_copy(slot->request_id, sizeof slot->request_id, call->reply.request_id);
    }
    request->endpoint = (uint32_t)(slot->call->endpoint - store->service.endpoints);
    slot->operations += request->status == SBK_OK;
    slot->bytes += request->status == SBK_OK ? request->bytes : 0;
    slot->failures += request->status == SBK_FAILED || request->status == SBK_MISSING;
    slot->request = NULL;
    worker->finished[worker->finished_count++] = request;
}
