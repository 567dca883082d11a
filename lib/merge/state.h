/* What the parts of lib/merge know of each other. */
#ifndef SBK_MERGE_STATE_H
#define SBK_MERGE_STATE_H

#include "merge/departures.h"
#include "merge/merger.h"
#include "merge/reducer.h"
#include "merge/skew.h"
#include "stats/names.h"

typedef struct sbk_merged_node {
    uint32_t number; /* in the output; 0 until the node is first seen */
    bool started, ended;
    uint64_t series; /* how many it has named */
    sbk_reducer *reducer;
    sbk_attendance attendance;
} sbk_merged_node;

/* What an input knows of the one stream that it is reading. */
typedef struct sbk_input_stream {
    bool begun, started, ended; /* it has had its preamble; a Run; its last End */
    bool failed;
    bool left_behind; /* windows do not wait for it until its time moves again */
    bool was_late;    /* it has sent operations whose time had already been passed */
    bool ticked;      /* it has had a Tick of node 0 */
    bool placed;      /* shift_ns has been decided */
    uint64_t shift_ns, time_ns;
    uint64_t awaited_since_ns; /* 0 unless it is what holds the windows back */
    uint64_t connections;
    sbk_merged_node *nodes; /* by the input's own numbers */
    size_t node_capacity;
} sbk_input_stream;

struct sbk_input {
    sbk_merger *merger;
    char *name;
    sbk_input_kind kind;
    sbk_deframer deframer;
    bool starved; /* no whole frame is at hand */
    bool closed;
    char *close_cause, *fault;
    uint64_t heard_ns;
    sbk_input_stream stream;
    sbk_buffer orders;
    /* Set by a conductor, which is given each Ready and Pong. */
    void (*answer)(void *member, const sbk_message *message, uint64_t now_ns);
    void *member;
    bool conducted; /* it starts on Go */
    bool paused;    /* it does not, and waits unread for those that do */
};

/* The stream that is being written. Inputs that hold several streams give several of these. */
typedef struct sbk_merged_stream {
    bool started, ended; /* it has had a Run; its last End */
    bool keeps_ticks;    /* even if it is reduced */
    uint32_t nodes;
    sbk_names identities; /* of the nodes */
    uint64_t warmup_ns;   /* the earliest end of one, among the nodes that start together */
    bool opened;          /* every saved stream has shown its first Run */
    uint64_t time_ns;     /* all that completed earlier is written, unless an input is late */
    uint64_t reached_ns;  /* the latest time of any input */
    uint64_t due_ns;      /* follows real time, between the slowest input and the fastest */
    uint64_t origin_ns;   /* time 0 on the monotonic clock, for placing joiners */
    uint64_t max_connections;
    uint64_t first_connections; /* of the inputs that start together, however soon they end */
    sbk_tick_frame tick;        /* the last one written */
    sbk_end_frame end;
    sbk_skew skew;
    sbk_departures departures;
} sbk_merged_stream;

struct sbk_merger {
    sbk_merger_config config;
    sbk_input **inputs;
    size_t count, capacity;
    bool sealed, failed, misused, done;
    bool was_blocked; /* by a full output, at the last advance */
    uint64_t now_ns;
    sbk_merged_stream stream;
    sbk_buffer output;
    sbk_buffer scratch; /* for a frame that is rewritten */
};

static inline bool sbk_input_is_remote(const sbk_input *input)
{
    return input->kind == SBK_INPUT_LINK || input->kind == SBK_INPUT_JOINER;
}

/* Whether bytes follow the End of a stream. */
static inline bool sbk_input_has_more(const sbk_input *input)
{
    return input->stream.ended && !input->fault && !sbk_input_is_remote(input) &&
           input->deframer.used < input->deframer.bytes.size;
}

/* Merges the frames at hand up to the next tick, unless it is held. Returns whether anything
 * changed. */
bool sbk_input_drain(sbk_input *input, uint64_t now_ns);
/* Gives the input up at once, with whatever is still at hand. */
void sbk_input_lose(sbk_input *input, const char *cause);
void sbk_input_forget_stream(sbk_input *input);

/* Whether the input has to wait for others to catch up. */
bool sbk_merger_holds(const sbk_merger *merger, const sbk_input *input);
bool sbk_merger_is_blocked(const sbk_merger *merger);
/*
 * Decides where in the stream a joiner starts: on a whole second, so that summaries still fit the
 * windows. Returns that moment on the monotonic clock, which is at most `slack_ns` before
 * `earliest_ns`.
 */
uint64_t sbk_merger_place(sbk_merger *merger, sbk_input *input, uint64_t earliest_ns,
                          uint64_t slack_ns);
SBK_PRINTF(2, 3) void sbk_merger_notice(const sbk_merger *merger, const char *format, ...);

#endif
