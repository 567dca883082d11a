/* Scripted inputs and a fake clock, for the tests of lib/merge. */
#ifndef SBK_MERGE_RIG_H
#define SBK_MERGE_RIG_H

#include "base/clock.h"
#include "merge/merger.h"
#include "unit.h"

#define MS SBK_MILLISECOND
#define LAG_NS (3 * SBK_SECOND)

typedef struct test_rig {
    sbk_merger *merger;
    uint64_t now_ns;
    sbk_deframer output;
    /* What the merged stream has held so far. */
    uint64_t time_ns, connections, max_connections;
    uint64_t runs, node_ends, streams, operations, last_end_ns, last_warmup_ns, last_reason;
    uint64_t readies[SBK_STEP_CLEANUP + 1], pongs;
    bool complete;
    sbk_buffer texts; /* of findings and failures, a line each */
} test_rig;

void rig_open(test_rig *rig, sbk_merger_config config);
void rig_close(test_rig *rig);
/* Moves the clock, merges, and reads all the output. */
void rig_pass(test_rig *rig, uint64_t ns);
bool rig_says(test_rig *rig, const char *text);

void feed_preamble(test_rig *rig, sbk_input *input);
void feed(test_rig *rig, sbk_input *input, sbk_frame_type type, uint32_t node, const void *body);
/* A Run and one Series. */
void feed_start(test_rig *rig, sbk_input *input, sbk_run_frame run, sbk_role role);
/* One operation just before that time, and the whole stream's Tick. */
void feed_step(test_rig *rig, sbk_input *input, uint64_t time_ns);
void feed_end(test_rig *rig, sbk_input *input, uint64_t time_ns, bool complete);

#endif
