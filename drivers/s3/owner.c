#include "s3/owner.h"

#include "base/memory.h"

#define MOST_IN_FLIGHT 32
#define MARK_RANGE "bytes=0-31"
_Static_assert(SBK_MARK_BYTES == 32, "MARK_RANGE must cover the mark");
/* One byte in 256 starts like a payload by chance. */
#define SHORTEST_PROOF 2

/* Looks into one object after another. */
typedef struct inspector {
    s3_prover *prover;
    s3_call *call;
    s3_entry *entry;
    uint8_t start[SBK_MARK_BYTES];
    size_t size;
} inspector;

struct s3_prover {
    const s3_call *model;
    const s3_layout *layout;
    inspector inspectors[MOST_IN_FLIGHT];
    sbk_error refusal;

    /* The entries in hand. */
    s3_entry *next, *end;
    bool presence_only, failed;
    uint32_t busy;
    sbk_error *error;
};

void s3_mark_as_own(s3_call *call)
{
    s3_call_header(call, S3_MARK_HEADER, S3_MARK_VALUE);
}

static void take_start(s3_call *call, const char *data, size_t size)
{
    inspector *each = call->owner;
    const size_t taken = SBK_MIN(size, sizeof each->start - each->size);
    memcpy(each->start + each->size, data, taken);
    each->size += taken;
}

static void drop_start(s3_call *call)
{
    ((inspector *)call->owner)->size = 0;
}

static void inspect_next(inspector *each);

static void on_reply(s3_call *call)
{
    inspector *each = call->owner;
    s3_prover *prover = each->prover;
    const sbk_host *host = prover->layout->job->host;
    const s3_reply *reply = &call->reply;
    if (!call->failed) {
        const bool is_payload =
            each->size >= SHORTEST_PROOF && host->is_ours(each->start, each->size);
        each->entry->owner = reply->marked || is_payload ? S3_OWN : S3_FOREIGN;
    } else if (reply->status == 404) {
        each->entry->owner = S3_ABSENT;
    } else if (reply->status / 100 == 4 && !s3_reply_is_transient(reply)) {
        each->entry->owner = S3_UNREADABLE;
        s3_call_error(call, &prover->refusal);
    } else if (!prover->failed) {
        prover->failed = true;
        s3_call_error(call, prover->error);
    }
    host->progress(NULL, 0, 0);
    prover->busy--;
    inspect_next(each);
}

/* Settles the entries that need no request. Returns whether one that does is next. */
static bool has_work(s3_prover *prover)
{
    for (; !prover->failed && prover->next < prover->end; prover->next++) {
        s3_entry *entry = prover->next;
        if (!entry->is_object)
            continue;
        if (prover->presence_only || !s3_key_proves_itself(prover->layout, entry->key))
            return true;
        entry->owner = S3_OWN;
    }
    return false;
}

static void inspect_next(inspector *each)
{
    /* A server that ignores the range must not send a terabyte. */
    static const s3_reading reading = {
        .data = take_start, .restart = drop_start, .enough = SBK_MARK_BYTES};
    s3_prover *prover = each->prover;
    if (!has_work(prover))
        return;
    const s3_entry *entry = each->entry = prover->next++;
    /* No range of an empty object can be read. */
    const bool reads = entry->size && !prover->presence_only;
    s3_call_begin(each->call, reads ? "GET" : "HEAD", prover->layout->options->bucket, entry->key);
    s3_call_query(each->call, "versionId", entry->id);
    if (reads) {
        s3_call_header(each->call, "range", MARK_RANGE);
        each->call->reading = &reading;
    }
    each->size = 0;
    prover->busy++;
    s3_call_start(each->call, on_reply, each);
}

static int inspect_all(s3_prover *prover, s3_entry *entries, size_t count, sbk_error *error)
{
    s3_session *session = prover->model->session;
    if (count == 0)
        return 0;
    prover->next = entries;
    prover->end = entries + count;
    prover->failed = false;
    prover->busy = 0;
    prover->error = error;
    for (size_t i = 0; i < MOST_IN_FLIGHT && has_work(prover); i++) {
        inspector *each = &prover->inspectors[i];
        each->prover = prover;
        if (!each->call)
            each->call = s3_call_new(session, prover->model->endpoint, error);
        if (each->call)
            inspect_next(each);
        else if (i == 0)
            return -1;
    }
    if (s3_session_wait(session, &prover->busy, error) == 0)
        return prover->failed ? -1 : 0;
    for (size_t i = 0; i < MOST_IN_FLIGHT; i++)
        if (prover->inspectors[i].call)
            s3_call_abandon(prover->inspectors[i].call);
    return -1;
}

int s3_prove(s3_prover *prover, s3_entry *entries, size_t count, sbk_error *error)
{
    prover->presence_only = false;
    return inspect_all(prover, entries, count, error);
}

int s3_prove_present(s3_prover *prover, s3_entry *entries, size_t count, sbk_error *error)
{
    prover->presence_only = true;
    return inspect_all(prover, entries, count, error);
}

const char *s3_prover_refusal(const s3_prover *prover)
{
    return prover->refusal.text;
}

s3_prover *s3_prover_new(const s3_call *model, const s3_layout *layout)
{
    s3_prover *prover = sbk_alloc(1, sizeof *prover);
    prover->model = model;
    prover->layout = layout;
    return prover;
}

void s3_prover_free(s3_prover *prover)
{
    for (size_t i = 0; prover && i < MOST_IN_FLIGHT; i++)
        s3_call_free(prover->inspectors[i].call);
    free(prover);
}
