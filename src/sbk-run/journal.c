#include "sbk-run/journal.h"

#include <pthread.h>

#include "base/diag.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "options/options.h"

#define SERIES_BUCKETS 1024
#define MOST_FAILURE_SERIES 4096
#define EXAMPLES_PER_SERIES 3
#define MOST_EXAMPLES 30
#define MOST_FAILURES 10

typedef struct series_entry {
    sbk_series_frame frame;
    uint32_t examples;
    struct series_entry *next;
} series_entry;

typedef struct counter {
    char *name;
    uint64_t unsent;
    bool announced;
} counter;

typedef struct slow_operation {
    sbk_exemplar_frame frame; /* its latency is 0 until there is one */
    sbk_label label;          /* holds the frame's texts */
    bool blamed;
} slow_operation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    const sbk_pairs *secrets;
    const char *job; /* its name, or NULL */
    bool begun;
    sbk_buffer waiting, held; /* the second, until the Run has gone */
    series_entry *series[SBK_MAX_SERIES], *buckets[SERIES_BUCKETS];
    uint32_t series_count, example_count;
    counter *counters;
    size_t counter_count;
    slow_operation *slowest;
    size_t slowest_count;
    sbk_pairs facts, findings, failures;
} journal;

void sbk_journal_configure(const sbk_pairs *secrets, const char *job, size_t slowest_count)
{
    pthread_mutex_lock(&lock);
    journal.secrets = secrets;
    journal.job = job;
    journal.slowest_count = slowest_count;
    journal.slowest = sbk_alloc(slowest_count, sizeof *journal.slowest);
    pthread_mutex_unlock(&lock);
}

static char *scrubbed(const char *text)
{
    return journal.secrets ? sbk_options_scrub(text, journal.secrets) : sbk_strdup(text);
}

static void put(sbk_frame_type type, const void *body)
{
    sbk_put_message(journal.begun ? &journal.waiting : &journal.held, type, SBK_THIS_NODE, body);
}

static bool same_series(const sbk_series_frame *a, const sbk_series_frame *b)
{
    return a->role == b->role && a->outcome == b->outcome && strcmp(a->op, b->op) == 0 &&
           strcmp(a->endpoint, b->endpoint) == 0 && strcmp(a->cause, b->cause) == 0;
}

static series_entry **bucket_of(const sbk_series_frame *series)
{
    const uint64_t hash = sbk_hash(series->endpoint, strlen(series->endpoint));
    return &journal.buckets[hash % SERIES_BUCKETS];
}

static series_entry *find_series(const sbk_series_frame *series)
{
    series_entry *entry = *bucket_of(series);
    while (entry && !same_series(&entry->frame, series))
        entry = entry->next;
    return entry;
}

static series_entry *add_series(const sbk_series_frame *series)
{
    series_entry *entry = sbk_alloc(1, sizeof *entry), **bucket = bucket_of(series);
    *entry = (series_entry){.frame = *series, .next = *bucket};
    entry->frame.id = journal.series_count;
    entry->frame.cause = sbk_strdup(series->cause);
    entry->frame.endpoint = sbk_strdup(series->endpoint);
    *bucket = journal.series[journal.series_count++] = entry;
    sbk_series_frame shown = entry->frame;
    char *cause = scrubbed(series->cause);
    shown.cause = cause;
    put(SBK_FRAME_SERIES, &shown);
    free(cause);
    return entry;
}

uint32_t sbk_journal_series(const sbk_series_frame *series)
{
    sbk_series_frame wanted = *series;
    pthread_mutex_lock(&lock);
    series_entry *entry = find_series(&wanted);
    /* A server that invents causes without end must not use up the numbers. */
    if (!entry && *wanted.cause && journal.series_count >= MOST_FAILURE_SERIES) {
        wanted.cause = "other";
        wanted.endpoint = "";
        entry = find_series(&wanted);
    }
    const uint32_t id = (uint32_t)(entry ? entry : add_series(&wanted))->frame.id;
    pthread_mutex_unlock(&lock);
    return id;
}

const sbk_series_frame *sbk_journal_series_at(uint64_t id)
{
    return &journal.series[id]->frame;
}

void sbk_journal_count(const char *name, uint64_t amount)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < journal.counter_count && strcmp(journal.counters[i].name, name) != 0)
        i++;
    if (i == journal.counter_count) {
        journal.counters = sbk_resize(journal.counters, ++journal.counter_count, sizeof(counter));
        journal.counters[i] = (counter){.name = sbk_strdup(name)};
    }
    journal.counters[i].unsent += amount;
    pthread_mutex_unlock(&lock);
}

SBK_PRINTF(1, 0) static char *format_scrubbed(const char *format, va_list arguments)
{
    char *raw = sbk_vformat(format, arguments);
    char *text = scrubbed(raw);
    free(raw);
    return text;
}

void sbk_journal_fact(const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    char *text = format_scrubbed(format, arguments);
    sbk_pairs_set(&journal.facts, name, text);
    pthread_mutex_unlock(&lock);
    free(text);
    va_end(arguments);
}

void sbk_journal_finding(const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    if (!sbk_pairs_get(&journal.findings, code)) {
        char *text = format_scrubbed(format, arguments);
        sbk_pairs_add(&journal.findings, code, text);
        put(SBK_FRAME_FINDING, &(sbk_finding_frame){code, text});
        free(text);
    }
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

bool sbk_journal_wants_example(uint32_t series)
{
    pthread_mutex_lock(&lock);
    series_entry *entry = journal.series[series];
    const bool wanted =
        entry->examples < EXAMPLES_PER_SERIES && journal.example_count < MOST_EXAMPLES;
    entry->examples += wanted;
    journal.example_count += wanted;
    pthread_mutex_unlock(&lock);
    return wanted;
}

/* The message and the request's id are a server's words. */
static void put_exemplar(sbk_buffer *into, const sbk_exemplar_frame *exemplar)
{
    sbk_exemplar_frame shown = *exemplar;
    char *message = scrubbed(exemplar->message ? exemplar->message : "");
    char *request_id = scrubbed(exemplar->request_id);
    shown.message = message;
    shown.request_id = request_id;
    sbk_put_message(into, SBK_FRAME_EXEMPLAR, SBK_THIS_NODE, &shown);
    free(request_id);
    free(message);
}

void sbk_journal_example(const sbk_exemplar_frame *exemplar)
{
    pthread_mutex_lock(&lock);
    put_exemplar(journal.begun ? &journal.waiting : &journal.held, exemplar);
    pthread_mutex_unlock(&lock);
}

static slow_operation *least_slow(void)
{
    slow_operation *least = journal.slowest;
    for (size_t i = 1; i < journal.slowest_count; i++)
        if (journal.slowest[i].frame.latency_ns < least->frame.latency_ns)
            least = &journal.slowest[i];
    return least;
}

uint64_t sbk_journal_slow(const sbk_exemplar_frame *exemplar)
{
    if (journal.slowest_count == 0)
        return UINT64_MAX;
    pthread_mutex_lock(&lock);
    slow_operation *least = least_slow();
    if (exemplar->latency_ns > least->frame.latency_ns) {
        least->frame = *exemplar;
        least->frame.key = least->label.key;
        least->frame.request_id = least->label.request_id;
        sbk_text_copy(least->label.key, sizeof least->label.key, exemplar->key);
        sbk_text_copy(least->label.request_id, sizeof least->label.request_id,
                      exemplar->request_id);
        least->blamed = false;
    }
    const uint64_t to_exceed = least_slow()->frame.latency_ns;
    pthread_mutex_unlock(&lock);
    return to_exceed;
}

void sbk_journal_blame_slowest(uint64_t time_ns,
                               sbk_holder (*blame)(uint64_t end_ns, uint64_t latency_ns))
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < journal.slowest_count; i++) {
        slow_operation *each = &journal.slowest[i];
        if (each->blamed || each->frame.end_ns > time_ns)
            continue;
        each->frame.held_by = blame(each->frame.end_ns, each->frame.latency_ns);
        each->blamed = true;
    }
    pthread_mutex_unlock(&lock);
}

void sbk_journal_host(const sbk_host_frame *host)
{
    pthread_mutex_lock(&lock);
    put(SBK_FRAME_HOST, host);
    pthread_mutex_unlock(&lock);
}

void sbk_journal_failure(const char *cause, const char *text)
{
    pthread_mutex_lock(&lock);
    char *label = scrubbed(cause);
    if (!sbk_pairs_get(&journal.failures, label) && journal.failures.count < MOST_FAILURES) {
        char *shown = scrubbed(text);
        sbk_pairs_add(&journal.failures, label, shown);
        if (journal.job)
            sbk_diag("job %s: %s", journal.job, shown);
        else
            sbk_diag("%s", shown);
        free(shown);
    }
    free(label);
    pthread_mutex_unlock(&lock);
}

bool sbk_journal_failed(void)
{
    pthread_mutex_lock(&lock);
    const bool failed = journal.failures.count > 0;
    pthread_mutex_unlock(&lock);
    return failed;
}

void sbk_journal_answer(sbk_frame_type type, const void *body)
{
    pthread_mutex_lock(&lock);
    sbk_put_message(&journal.waiting, type, SBK_THIS_NODE, body);
    pthread_mutex_unlock(&lock);
}

void sbk_journal_begin(sbk_run_frame *run)
{
    pthread_mutex_lock(&lock);
    journal.begun = true;
    run->facts = journal.facts;
    put(SBK_FRAME_RUN, run);
    sbk_buffer_append(&journal.waiting, journal.held.data, journal.held.size);
    sbk_buffer_free(&journal.held);
    pthread_mutex_unlock(&lock);
}

void sbk_journal_take(sbk_buffer *out, bool counters)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; counters && i < journal.counter_count; i++) {
        counter *each = &journal.counters[i];
        if (each->unsent || !each->announced) {
            /* A name of several words, such as "retries after CAUSE", may quote a server. */
            char *name = strchr(each->name, ' ') ? scrubbed(each->name) : sbk_strdup(each->name);
            /* Not held for the Run: a node that never starts still tells what it cleaned up. */
            sbk_put_message(&journal.waiting, SBK_FRAME_COUNTER, SBK_THIS_NODE,
                            &(sbk_counter_frame){name, each->unsent});
            free(name);
        }
        *each = (counter){each->name, 0, true};
    }
    sbk_buffer_append(out, journal.waiting.data, journal.waiting.size);
    journal.waiting.size = 0;
    pthread_mutex_unlock(&lock);
}

void sbk_journal_end(sbk_buffer *out, sbk_end_frame *end)
{
    sbk_journal_take(out, true);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < journal.slowest_count; i++)
        if (journal.slowest[i].frame.latency_ns > 0)
            put_exemplar(out, &journal.slowest[i].frame);
    /* Not on stderr: whoever stopped it knows, and a cluster's echoes would bury the cause. */
    if (!journal.begun && journal.failures.count == 0)
        sbk_pairs_add(&journal.failures, "stop", "stopped before the load began");
    end->failures = journal.failures;
    end->complete = journal.failures.count == 0;
    sbk_put_message(out, SBK_FRAME_END, SBK_THIS_NODE, end);
    pthread_mutex_unlock(&lock);
    const sbk_end_frame whole = {end->reason, end->complete, end->time_ns};
    sbk_put_message(out, SBK_FRAME_END, SBK_WHOLE_STREAM, &whole);
}
