#include "merge/go.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "merge/state.h"

/* The time that Go is given to reach everyone, on top of the slowest round trip. */
#define START_LEAD_NS (20 * SBK_MILLISECOND)
#define START_LEAD_PER_NODE_NS (100 * SBK_MICROSECOND)
#define START_LEAD_OF_TREE_NS (200 * SBK_MILLISECOND)
#define NOTABLE_OFFSET_NS (100 * SBK_MILLISECOND)

static uint64_t choose_start(sbk_member *const *members, size_t count, uint64_t now_ns)
{
    uint64_t trip_ns = 0, nodes = 0;
    for (size_t i = 0; i < count; i++) {
        trip_ns = SBK_MAX(trip_ns, 2 * members[i]->clock.error_ns);
        nodes += members[i]->nodes;
    }
    uint64_t start_ns = now_ns + START_LEAD_NS + trip_ns + nodes * START_LEAD_PER_NODE_NS;
    if (nodes > count)
        start_ns += START_LEAD_OF_TREE_NS;
    sbk_input *first = members[0]->input;
    if (first->kind == SBK_INPUT_JOINER && first->conducted)
        start_ns = sbk_merger_place(first->merger, first, start_ns, 0);
    return sbk_wall_at(members[0]->config, start_ns);
}

static void report_offsets(sbk_member *const *members, size_t count)
{
    const sbk_member *worst = NULL;
    uint64_t worst_ns = NOTABLE_OFFSET_NS, notable = 0;
    for (size_t i = 0; i < count; i++) {
        const sbk_member *each = members[i];
        const uint64_t off_ns = sbk_offset_disagreement(&each->clock, &(sbk_offset){0});
        notable += off_ns > NOTABLE_OFFSET_NS;
        if (off_ns > worst_ns) {
            worst = each;
            worst_ns = off_ns;
        }
    }
    if (!worst)
        return;
    char others[64] = "";
    if (notable > 1)
        snprintf(others, sizeof others, ", the furthest of %" PRIu64 " that are off", notable);
    sbk_skew_put(&worst->input->merger->output,
                 "the clock of %s is %s %s the controller's%s; times were corrected to within %s",
                 worst->input->name, sbk_show_duration(fabs((double)worst->clock.offset_ns)).text,
                 worst->clock.offset_ns > 0 ? "ahead of" : "behind", others,
                 sbk_show_duration((double)worst->clock.error_ns).text);
}

void sbk_give_go(sbk_member *const *members, size_t count, const sbk_go_frame *from_parent,
                 uint64_t now_ns)
{
    const sbk_go_frame go =
        from_parent ? *from_parent : (sbk_go_frame){choose_start(members, count, now_ns)};
    for (size_t i = 0; i < count; i++)
        sbk_member_start(members[i], &go);
    report_offsets(members, count);
}
