/*
 * The nodes of one job under a conductor. A team has a seat for each member that holds some of
 * them, in the order of their partitions. The first seat prepares and cleans up.
 */
#ifndef SBK_TEAM_H
#define SBK_TEAM_H

#include "merge/member.h"

typedef enum sbk_team_stage {
    SBK_TEAM_GATHERED,
    SBK_TEAM_PREPARING,
    SBK_TEAM_PREPARED,
    SBK_TEAM_OPENING,
    SBK_TEAM_OPENED
} sbk_team_stage;

/* The partitions that a team's nodes are given. */
typedef struct sbk_places {
    bool kept;             /* the nodes have theirs already */
    uint64_t first, count; /* with a count of 0, the team's nodes are all that there are */
    bool partial;          /* some members have no seat, so their ranks are not its partitions */
    uint64_t run_id;       /* or 0 */
} sbk_places;

typedef struct sbk_team {
    sbk_roster_job job; /* with the nodes of all seats */
    sbk_seat **seats;
    size_t count, capacity;
    sbk_places places;
    sbk_team_stage stage;
    sbk_ready_frame prepared; /* by its first seat, or by a node that a parent knows of */
    bool ended_by_order;
    /* Under a parent: the steps that it has ordered, and those that it has been told are done. */
    bool ordered[SBK_STEPS], told[SBK_STEPS];
} sbk_team;

void sbk_team_add(sbk_team *team, sbk_seat *seat);
void sbk_team_free(sbk_team *team);

/* Takes the steps towards the start that are allowed and due. */
void sbk_team_set_up(sbk_team *team, bool may_prepare, bool may_open);
/* Ends the load as if its time were over, so that the job is whole. */
void sbk_team_end_load(sbk_team *team);
/* Orders FINISH or CLEANUP of the seats that wait for it. Returns whether any did. */
bool sbk_team_release(const sbk_team *team, sbk_step step);

/* True once, when the seat that was to clean up for the others has been lost during the load. */
bool sbk_team_loses_cleaner(sbk_team *team);
/* Whether no seat is still under load. */
bool sbk_team_load_is_over(const sbk_team *team);
/* Whether any seat waits for FINISH or CLEANUP. */
bool sbk_team_awaits(const sbk_team *team, sbk_step step);
/* Whether every seat has ended or waits to clean up. */
bool sbk_team_is_idle(const sbk_team *team);

#endif
