/* A conductor's line to one of its inputs: orders, answers, heartbeats and the far clock. */
#ifndef SBK_MEMBER_H
#define SBK_MEMBER_H

#include "merge/conductor.h"
#include "merge/offset.h"

typedef struct sbk_member {
    const sbk_conductor_config *config;
    sbk_input *input;
    uint64_t nodes;
    uint64_t rank, arrival; /* for the conductor to sort by */
    bool ready[SBK_STEP_CLEANUP + 1], started;
    sbk_offset clock;
    uint64_t pongs, pinged_ns;
    size_t unsent; /* orders that were waiting at the last look */
} sbk_member;

/* Greets the input, and takes its answers from now on. `config` must outlive the member. */
sbk_member *sbk_member_new(sbk_input *input, const sbk_conductor_config *config, uint64_t nodes,
                           uint64_t now_ns);
void sbk_member_free(sbk_member *member);

bool sbk_member_is_live(const sbk_member *member);
/* A member with no nodes is sent only Ping and Stop. */
void sbk_member_order(const sbk_member *member, sbk_frame_type type, const void *body);
/* Whether it has opened its storage, and its clock has been measured. */
bool sbk_member_can_start(const sbk_member *member);
/* Passes on a Go, adding the offset of the member's clock from ours. */
void sbk_member_start(sbk_member *member, const sbk_go_frame *ours);
/* Pings it, or gives it up for its silence. Returns when it next needs a look. */
uint64_t sbk_member_keep_in_touch(sbk_member *member, uint64_t now_ns);

#endif
