#include "merge/departures.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"

/* One request to stop, such as a batch system's, reaches all nodes within this time. */
#define TOGETHER_NS SBK_SECOND

/* What it takes for a stopped node to have left. */
typedef enum evidence {
    OTHERS_WENT_ON,
    NO_ORDER_CAME, /* that, or that its controller never stopped the run */
    NOTHING_MORE
} evidence;

typedef struct sbk_departure {
    char *text;
    uint64_t stopped_ns;
    evidence needs;
} departure;

static void take_tick(sbk_departures *all, sbk_attendance *node, const sbk_tick_frame *tick)
{
    const uint64_t issued = tick->gauges[0].issued + tick->gauges[1].issued;
    if (issued > node->issued && node->tick_ns > TOGETHER_NS)
        all->missed_ns = SBK_MAX(all->missed_ns, node->tick_ns - TOGETHER_NS);
    node->issued = issued;
    node->tick_ns = node->start_ns + tick->time_ns;
    all->now_ns = SBK_MAX(all->now_ns, node->tick_ns);
}

static void take_end(sbk_departures *all, const sbk_attendance *node, sbk_input_kind kind,
                     const sbk_end_frame *end)
{
    const uint64_t stopped_ns = node->start_ns + end->stopped_ns;
    const bool stopped = end->reason == SBK_REASON_STOP;
    const bool early = end->shortfall != SBK_SHORTFALL_NONE;
    const uint64_t leeway_ns = stopped ? SBK_MIN(stopped_ns, TOGETHER_NS) : 0;
    all->missed_ns = SBK_MAX(all->missed_ns, stopped_ns - leeway_ns);
    /* Joiners come and go as they please, so only one with a limit of its own can leave early. */
    if (!stopped || (kind == SBK_INPUT_JOINER && !early) ||
        (all->ordered_ns && stopped_ns + TOGETHER_NS >= all->ordered_ns))
        return;
    all->items = sbk_grow(all->items, &all->capacity, all->count + 1, sizeof(departure));
    all->items[all->count++] =
        (departure){sbk_format("%s was stopped on its own, and left the run after %s", node->name,
                               sbk_show_duration((double)end->stopped_ns).text),
                    stopped_ns,
                    kind == SBK_INPUT_JOINER          ? NOTHING_MORE
                    : kind == SBK_INPUT_LINK && early ? NO_ORDER_CAME
                                                      : OTHERS_WENT_ON};
}

void sbk_departures_take(sbk_departures *all, sbk_attendance *node, sbk_input_kind kind,
                         const sbk_message *message)
{
    /* Saved streams may be of runs that never met. */
    if (kind == SBK_INPUT_FILE)
        return;
    if (message->type == SBK_FRAME_RUN)
        *node = (sbk_attendance){sbk_strdup(message->run.node_name), message->run.wall_start_ns};
    else if (message->type == SBK_FRAME_TICK)
        take_tick(all, node, &message->tick);
    else if (message->type == SBK_FRAME_END && node->name && message->end.complete &&
             message->end.shortfall != SBK_SHORTFALL_UNDECLARED)
        take_end(all, node, kind, &message->end);
}

void sbk_departures_excuse(sbk_departures *all)
{
    if (all->ordered_ns == 0)
        all->ordered_ns = SBK_MAX(all->now_ns, 1);
}

static bool has_left(const sbk_departures *all, const departure *each, bool run_is_over)
{
    return each->needs == NOTHING_MORE || each->stopped_ns < all->missed_ns ||
           (each->needs == NO_ORDER_CAME && run_is_over && all->ordered_ns == 0);
}

char *sbk_departures_next(sbk_departures *all, bool run_is_over)
{
    for (departure *each = all->items; each && each < all->items + all->count; each++) {
        if (!has_left(all, each, run_is_over))
            continue;
        char *text = each->text;
        *each = all->items[--all->count];
        return text;
    }
    return NULL;
}

void sbk_departures_free(sbk_departures *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].text);
    free(all->items);
}
