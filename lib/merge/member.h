/* A conductor's line to one of its inputs: orders, answers, heartbeats and the far clock. */
#ifndef SBK_MEMBER_H
#define SBK_MEMBER_H

#include "merge/conductor.h"
#include "merge/offset.h"

typedef struct sbk_member sbk_member;

/* What a member holds of one job. An sbk-run has one seat, and a conductor one for each job. */
typedef struct sbk_seat {
    const sbk_member *member;
    sbk_roster_job job;
    bool ready[SBK_STEPS], released[SBK_STEPS];
    sbk_ready_frame prepared; /* its answer, if it was told to prepare */
} sbk_seat;

struct sbk_member {
    const sbk_conductor_config *config;
    sbk_input *input;
    sbk_seat *seats;
    size_t seat_count;
    uint64_t nodes;         /* of all its seats */
    uint64_t rank, arrival; /* for the conductor to sort by */
    bool started;
    sbk_offset clock;
    uint64_t pongs, pinged_ns;
    size_t unsent; /* orders that were waiting at the last look */
};

/* Greets the input, and takes its answers from now on. `config` must outlive the member. */
sbk_member *sbk_member_new(sbk_input *input, const sbk_conductor_config *config,
                           const sbk_roster_job *jobs, size_t count, uint64_t now_ns);
void sbk_member_free(sbk_member *member);

bool sbk_member_is_live(const sbk_member *member);
/* A member with no nodes is sent only Ping and Stop. */
void sbk_member_order(const sbk_member *member, sbk_frame_type type, const void *body);
/* Passes on a Go, adding the offset of the member's clock from ours. */
void sbk_member_start(sbk_member *member, const sbk_go_frame *ours);
/* Pings it, or gives it up for its silence. Returns when it next needs a look. */
uint64_t sbk_member_keep_in_touch(sbk_member *member, uint64_t now_ns);

bool sbk_seat_is_live(const sbk_seat *seat);
void sbk_seat_order(const sbk_seat *seat, sbk_frame_type type, const void *body);
/* Whether it has opened its storage, and its member's clock has been measured. */
bool sbk_seat_can_start(const sbk_seat *seat);

#endif
