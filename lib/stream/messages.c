#include "stream/messages.h"

#include "base/memory.h"
#include "base/random.h"
#include "stream/adapter.h"

/* One list of fields per frame kind drives both directions, so the two cannot disagree. */
typedef enum field_kind {
    LAST,
    NUMBER, /* uint64_t, at most `max` */
    SIGNED,
    REAL,
    TEXT,
    PAIRS,
    REST,
    ADDED /* no field: those after it came with a later minor version, and may be missing */
} field_kind;

typedef struct field {
    field_kind kind;
    size_t offset;
    uint64_t max;
} field;

/* clang-format off */
#define FIELD(kind, frame, member) {kind, offsetof(sbk_##frame##_frame, member), UINT64_MAX}
#define UP_TO(max, frame, member) {NUMBER, offsetof(sbk_##frame##_frame, member), max}
#define TIME(frame, member) UP_TO(SBK_TIME_MAX, frame, member)
#define SERIES_ID(frame, member) UP_TO(SBK_MAX_SERIES - 1, frame, member)
#define GAUGE(direction, member) FIELD(NUMBER, tick, gauges[direction].member)
#define GAUGES(d) \
    GAUGE(d, workers), GAUGE(d, max_workers), GAUGE(d, issued), GAUGE(d, issued_bytes), \
    GAUGE(d, pending), GAUGE(d, pending_bytes), GAUGE(d, timeouts), GAUGE(d, backlog)
#define LOAD(i) \
    FIELD(NUMBER, run, loads[i].kind), FIELD(NUMBER, run, loads[i].workers), \
    TIME(run, loads[i].ramp_ns), UP_TO(1, run, loads[i].misses_allowed)
#define LAYOUT(name, ...) {name, (const field[]){__VA_ARGS__, {LAST}}}

static const struct layout {
    const char *name;
    const field *fields;
} layouts[] = {
    [SBK_FRAME_RUN] = LAYOUT("Run",
        FIELD(TEXT, run, node_name), FIELD(TEXT, run, class_name), FIELD(TEXT, run, title),
        FIELD(TEXT, run, command), TIME(run, wall_start_ns), TIME(run, warmup_ns),
        UP_TO(1, run, read_only), FIELD(NUMBER, run, depth),
        FIELD(REAL, run, loads[0].offered_rate), FIELD(REAL, run, loads[1].offered_rate),
        FIELD(REAL, run, loads[0].offered_bytes), FIELD(REAL, run, loads[1].offered_bytes),
        TIME(run, clock_error_ns), FIELD(PAIRS, run, options), FIELD(PAIRS, run, facts),
        {ADDED}, FIELD(TEXT, run, job), TIME(run, start_ns), FIELD(NUMBER, run, slowest),
        FIELD(NUMBER, run, limits), UP_TO(1, run, adapted), LOAD(0), LOAD(1),
        FIELD(TEXT, run, steady), TIME(run, steady_ns)),
    [SBK_FRAME_SERIES] = LAYOUT("Series",
        SERIES_ID(series, id), UP_TO(SBK_ROLE_END_TO_END, series, role),
        UP_TO(SBK_OUTCOME_OVERDUE, series, outcome), UP_TO(1, series, paced),
        FIELD(TEXT, series, op), FIELD(TEXT, series, endpoint), FIELD(TEXT, series, cause),
        {ADDED}, UP_TO(SBK_LOADS - 1, series, load)),
    [SBK_FRAME_SUMMARY] = LAYOUT("Summary",
        SERIES_ID(summary, series), TIME(summary, start_ns), TIME(summary, last_ns),
        FIELD(NUMBER, summary, operations), FIELD(NUMBER, summary, records),
        FIELD(NUMBER, summary, bytes), FIELD(REST, summary, histograms)),
    [SBK_FRAME_TICK] = LAYOUT("Tick",
        TIME(tick, time_ns), FIELD(NUMBER, tick, connections), FIELD(NUMBER, tick, max_connections),
        FIELD(NUMBER, tick, cpu_ns), GAUGES(0), GAUGES(1)),
    [SBK_FRAME_PHASE] = LAYOUT("Phase",
        UP_TO(SBK_PHASE_DRAIN, phase, phase), TIME(phase, time_ns),
        FIELD(NUMBER, phase, records[0]), FIELD(NUMBER, phase, records[1]),
        FIELD(NUMBER, phase, bytes[0]), FIELD(NUMBER, phase, bytes[1])),
    [SBK_FRAME_COUNTER] = LAYOUT("Counter",
        FIELD(TEXT, counter, name), FIELD(NUMBER, counter, amount)),
    [SBK_FRAME_EXEMPLAR] = LAYOUT("Exemplar",
        SERIES_ID(exemplar, series), FIELD(NUMBER, exemplar, worker), TIME(exemplar, end_ns),
        FIELD(NUMBER, exemplar, latency_ns), FIELD(NUMBER, exemplar, bytes),
        FIELD(TEXT, exemplar, key), FIELD(TEXT, exemplar, request_id),
        FIELD(TEXT, exemplar, message),
        {ADDED}, FIELD(NUMBER, exemplar, held_by)),
    [SBK_FRAME_FINDING] = LAYOUT("Finding", FIELD(TEXT, finding, code), FIELD(TEXT, finding, text)),
    [SBK_FRAME_END] = LAYOUT("End",
        UP_TO(SBK_REASON_ERROR, end, reason), UP_TO(1, end, complete), TIME(end, time_ns),
        TIME(end, flushed_ns), FIELD(NUMBER, end, totals.operations),
        FIELD(NUMBER, end, totals.records), FIELD(NUMBER, end, totals.bytes),
        FIELD(PAIRS, end, failures),
        {ADDED}, FIELD(NUMBER, end, shortfall), TIME(end, stopped_ns)),
    [SBK_FRAME_HOST] = LAYOUT("Host",
        TIME(host, time_ns), TIME(host, span_ns), FIELD(NUMBER, host, machine),
        FIELD(NUMBER, host, rank), FIELD(REST, host, readings)),
    [SBK_FRAME_OPTIONS] = LAYOUT("Options", FIELD(PAIRS, options, options)),
    [SBK_FRAME_FILE] = LAYOUT("File", FIELD(TEXT, file, option), FIELD(REST, file, data)),
    [SBK_FRAME_PREPARE] = LAYOUT("Prepare", UP_TO(SBK_STEP_FINISH, prepare, step),
        {ADDED}, FIELD(NUMBER, prepare, target)),
    [SBK_FRAME_GO] = LAYOUT("Go",
        TIME(go, start_wall_ns), FIELD(SIGNED, go, clock_offset_ns), TIME(go, clock_error_ns)),
    [SBK_FRAME_PING] = LAYOUT("Ping", FIELD(NUMBER, ping, token), TIME(ping, patience_ns)),
    [SBK_FRAME_STOP] = LAYOUT("Stop", UP_TO(SBK_REASON_ERROR, stop, reason)),
    [SBK_FRAME_READY] = LAYOUT("Ready", UP_TO(SBK_STEP_FINISH, ready, step),
        {ADDED}, FIELD(NUMBER, ready, target), UP_TO(1, ready, cleans)),
    [SBK_FRAME_PONG] = LAYOUT("Pong", FIELD(NUMBER, pong, token), TIME(pong, wall_ns)),
};
/* clang-format on */

const char *sbk_reason_name(uint64_t reason)
{
    static const char *const names[] = {"end-of-data", "records",      "seconds",   "steady",
                                        "stop",        "idle-timeout", "truncated", "error"};
    return names[SBK_MIN(reason, SBK_REASON_ERROR)];
}

static void put_text(sbk_buffer *out, const char *text)
{
    sbk_buffer_append(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void put_pairs(sbk_buffer *out, const sbk_pairs *pairs)
{
    sbk_put_varint(out, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        put_text(out, pairs->items[i].name);
        put_text(out, pairs->items[i].value);
    }
}

uint64_t sbk_run_frame_identity(const sbk_run_frame *run)
{
    const char *const texts[] = {run->node_name, run->job, run->title, run->command};
    sbk_buffer bytes = {0};
    for (size_t i = 0; i < SBK_COUNT_OF(texts); i++)
        put_text(&bytes, texts[i]);
    put_pairs(&bytes, &run->options);
    put_pairs(&bytes, &run->facts);
    sbk_put_varint(&bytes, run->wall_start_ns + run->warmup_ns);
    const uint64_t identity = sbk_hash(bytes.data, bytes.size);
    sbk_buffer_free(&bytes);
    return identity;
}

static void put_field(sbk_buffer *out, field_kind kind, const void *value)
{
    if (kind == TEXT) {
        put_text(out, *(const char *const *)value);
    } else if (kind == PAIRS) {
        put_pairs(out, value);
    } else if (kind == REST) {
        const sbk_cursor *rest = value;
        sbk_buffer_append(out, rest->at, (size_t)(rest->end - rest->at));
    } else if (kind != ADDED) {
        uint64_t bits;
        memcpy(&bits, value, sizeof bits);
        sbk_put_varint(out, bits);
    }
}

void sbk_put_message(sbk_buffer *out, sbk_frame_type type, uint32_t node, const void *body)
{
    const size_t begun = sbk_frame_begin(out, type, node);
    for (const field *each = layouts[type].fields; each->kind != LAST; each++)
        put_field(out, each->kind, (const char *)body + each->offset);
    sbk_frame_end(out, begun);
}

static const char *get_text(sbk_cursor *cursor)
{
    const char *text = (const char *)cursor->at;
    const uint8_t *nul = memchr(text, '\0', (size_t)(cursor->end - cursor->at));
    if (!nul) {
        cursor->bad = true;
        return "";
    }
    cursor->at = nul + 1;
    return text;
}

static void get_pairs(sbk_cursor *cursor, sbk_pairs *pairs)
{
    for (uint64_t left = sbk_get_varint(cursor); left > 0 && !cursor->bad; left--) {
        const char *name = get_text(cursor);
        sbk_pairs_add(pairs, name, get_text(cursor));
    }
}

static void get_field(sbk_cursor *cursor, const field *which, void *value)
{
    if (which->kind == TEXT) {
        *(const char **)value = get_text(cursor);
    } else if (which->kind == PAIRS) {
        get_pairs(cursor, value);
    } else if (which->kind == REST) {
        *(sbk_cursor *)value = *cursor;
    } else {
        const uint64_t bits = sbk_get_varint(cursor);
        memcpy(value, &bits, sizeof bits);
        cursor->bad |= bits > which->max;
        if (which->kind == REAL)
            cursor->bad |= !(*(double *)value >= 0 && *(double *)value < 0x1p100);
    }
}

static const field *fields_of(uint8_t type)
{
    static const field none[] = {{LAST}};
    return type < SBK_COUNT_OF(layouts) && layouts[type].fields ? layouts[type].fields : none;
}

static bool is_sound(const sbk_host_frame *host)
{
    sbk_cursor readings = host->readings;
    for (sbk_reading reading; sbk_get_reading(&readings, &reading);)
        continue;
    return !readings.bad && host->span_ns <= host->time_ns;
}

int sbk_message_decode(sbk_message *message, const sbk_frame *frame, sbk_error *error)
{
    memset(message, 0, sizeof *message);
    message->type = frame->type;
    message->node = frame->node;
    sbk_cursor cursor = sbk_frame_cursor(frame);
    /* Fields that an earlier version lacks are 0 or empty; bytes that a later one adds are ignored.
     */
    bool lacking = false;
    for (const field *each = fields_of(frame->type); each->kind != LAST; each++) {
        void *value = (char *)&message->run + each->offset;
        if (each->kind == ADDED)
            lacking = cursor.at == cursor.end;
        else if (!lacking)
            get_field(&cursor, each, value);
        else if (each->kind == TEXT)
            *(const char **)value = "";
    }
    if (frame->type == SBK_FRAME_RUN)
        sbk_adapt_run(&message->run);
    if (frame->type == SBK_FRAME_HOST)
        cursor.bad |= !is_sound(&message->host);
    if (!cursor.bad)
        return 0;
    sbk_message_free(message);
    return sbk_fail(error, "the stream has a malformed %s frame", layouts[frame->type].name);
}

void sbk_message_free(sbk_message *message)
{
    for (const field *each = fields_of(message->type); each->kind != LAST; each++)
        if (each->kind == PAIRS)
            sbk_pairs_free((sbk_pairs *)((char *)&message->run + each->offset));
}
