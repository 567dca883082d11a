#include "cluster.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "launch.h"
#include "loop.h"
#include "merge/conductor.h"
#include "pipeline/signals.h"

/* How long windows wait for a slow node. */
#define LAG_NS (3 * SBK_SECOND)

typedef struct cluster {
    gem_plan *plan;
    gem_node *nodes;
    size_t count;
    gem_loop loop;
    sbk_merger *merger;
    int signals;
    bool stopping, abandoned, output_failed;
    uint64_t stop_reason;
} cluster;

static void notice(const char *text)
{
    sbk_diag("%s", text);
}

static void stop(cluster *run, uint64_t reason)
{
    if (!run->stopping)
        run->stop_reason = reason;
    run->stopping = true;
}

static void hear_parent(cluster *run)
{
    sbk_control *parent = &run->plan->parent;
    while (parent->fd >= 0) {
        sbk_message order;
        sbk_error error;
        const sbk_control_event event = sbk_control_next(parent, 0, &order, &error);
        if (event == SBK_CONTROL_QUIET)
            return;
        if (event != SBK_CONTROL_MESSAGE) {
            stop(run, SBK_REASON_STOP);
            parent->fd = -1;
            return;
        }
        if (order.type == SBK_FRAME_STOP)
            stop(run, order.stop.reason);
        sbk_message_free(&order);
    }
}

static void write_output(cluster *run)
{
    sbk_buffer *output = sbk_merger_output(run->merger);
    if (output->size > 0 && !run->output_failed) {
        const ssize_t written = write(STDOUT_FILENO, output->data, output->size);
        if (written >= 0) {
            sbk_buffer_drop(output, (size_t)written);
        } else if (errno != EAGAIN && errno != EINTR) {
            /* A consumer that has gone says why itself. */
            if (errno != EPIPE)
                sbk_diag("standard output: %s", strerror(errno));
            run->output_failed = true;
            stop(run, SBK_REASON_STOP);
        }
    }
    if (run->output_failed)
        output->size = 0;
}

static void turn(cluster *run, uint64_t due_ns)
{
    const bool has_output = sbk_merger_output(run->merger)->size > 0;
    const struct pollfd own[GEM_OWN_FDS] = {
        {.fd = run->signals, .events = POLLIN},
        {.fd = run->plan->parent.fd, .events = POLLIN},
        {.fd = has_output ? STDOUT_FILENO : -1, .events = POLLOUT}};
    gem_loop_turn(&run->loop, own, due_ns);
    write_output(run);
    hear_parent(run);
    const int interruptions = sbk_signals_interruptions();
    if (interruptions > 0)
        stop(run, SBK_REASON_STOP);
    run->abandoned = interruptions > 1;
}

static bool launch_nodes(cluster *run)
{
    gem_launch *launch = gem_launch_new(run->plan, run->nodes, run->merger);
    gem_launch_state state = GEM_LAUNCHING;
    while (!run->stopping && (state = gem_launch_advance(launch)) == GEM_LAUNCHING)
        turn(run, SBK_NEVER);
    gem_launch_free(launch);
    if (state == GEM_LAUNCHING)
        sbk_merger_fail(run->merger, "launch", "stopped before the nodes were up");
    return state == GEM_ALL_UP;
}

static void take_output(const cluster *run, gem_node *node, uint64_t now_ns)
{
    gem_link *link = node->link;
    sbk_input_feed(node->input, link->output.data, link->output.size, now_ns);
    link->output.size = 0;
    gem_node_show_errors(node, &run->plan->secrets, link->state != GEM_LINK_BUSY);
    if (link->state != GEM_LINK_BUSY)
        sbk_input_close(node->input, link->ending.text);
}

static void give_orders(gem_node *node)
{
    gem_link *link = node->link;
    sbk_buffer *orders = sbk_input_orders(node->input);
    const bool done = sbk_input_done(node->input);
    const bool paused = !done && !sbk_input_wants(node->input);
    if (orders->size > 0 || paused != link->paused || done != link->input_ends)
        node->haste = GEM_AT_ONCE;
    sbk_buffer_append(&link->input, orders->data, orders->size);
    orders->size = 0;
    link->paused = paused;
    link->input_ends = done;
}

static void conduct(cluster *run)
{
    uint64_t now_ns = sbk_monotonic_ns();
    const sbk_conductor_config config = {.now_ns = now_ns,
                                         .wall_ns = sbk_wall_ns(),
                                         .lost_ns = run->plan->options.heartbeat_ns,
                                         .run_id = run->plan->run_id,
                                         .stop_on_failure = true,
                                         .keep_places = true};
    sbk_conductor *conductor = sbk_conductor_new(run->merger, &config);
    for (size_t i = 0; i < run->count; i++) {
        gem_node *node = &run->nodes[i];
        const sbk_roster_job *job = &run->plan->jobs.items[node->address->job].roster;
        char *name = *job->name ? sbk_format("job %s on %s", job->name, node->address->name)
                                : sbk_strdup(node->address->name);
        node->input = sbk_merger_add(run->merger, name, SBK_INPUT_LINK);
        free(name);
        sbk_conductor_add_jobs(conductor, node->input, i, job, 1, now_ns);
    }
    sbk_merger_seal(run->merger);
    sbk_conductor_begin(conductor);

    for (; !sbk_merger_done(run->merger) && !run->abandoned; now_ns = sbk_monotonic_ns()) {
        for (size_t i = 0; i < run->count; i++)
            take_output(run, &run->nodes[i], now_ns);
        if (run->stopping)
            sbk_conductor_stop(conductor, run->stop_reason);
        const uint64_t orders_due_ns = sbk_conductor_advance(conductor, now_ns);
        const uint64_t merge_due_ns = sbk_merger_advance(run->merger, now_ns);
        for (size_t i = 0; i < run->count; i++)
            give_orders(&run->nodes[i]);
        turn(run, sbk_merger_done(run->merger) ? now_ns : SBK_MIN(orders_due_ns, merge_due_ns));
    }
    sbk_conductor_free(conductor);
}

/* A shell that has sent its End may still have something to say, or a copy to remove. */
static void await_shells(cluster *run)
{
    const uint64_t deadline_ns = sbk_monotonic_ns() + run->plan->options.heartbeat_ns;
    for (;;) {
        bool awaited = false;
        for (gem_node *node = run->nodes; node < run->nodes + run->count; node++) {
            take_output(run, node, sbk_monotonic_ns());
            awaited |= node->link->state == GEM_LINK_BUSY && !sbk_input_fault(node->input);
        }
        if (!awaited || run->abandoned || sbk_monotonic_ns() >= deadline_ns)
            return;
        turn(run, deadline_ns);
    }
}

static void hang_up(cluster *run)
{
    for (size_t i = 0; i < run->count; i++) {
        gem_link_destroy(run->nodes[i].link);
        run->nodes[i].link = NULL;
    }
}

static void finish_output(cluster *run)
{
    sbk_merger_seal(run->merger);
    sbk_merger_advance(run->merger, sbk_monotonic_ns());
    while (sbk_merger_output(run->merger)->size > 0 && !run->abandoned)
        turn(run, SBK_NEVER);
}

static int run_nodes(cluster *run)
{
    if (launch_nodes(run)) {
        conduct(run);
        await_shells(run);
    }
    hang_up(run);
    finish_output(run);
    if (sbk_merger_misused(run->merger))
        return SBK_EXIT_USAGE;
    const bool whole = sbk_merger_complete(run->merger) && !run->abandoned && !run->output_failed;
    return whole ? SBK_EXIT_OK : SBK_EXIT_FAILED;
}

int gem_cluster_run(gem_plan *plan)
{
    sbk_error error;
    cluster run = {.plan = plan, .count = plan->nodes.count, .stopping = plan->withdrawn};
    run.signals = sbk_signals_watch(&error);
    if (run.signals < 0)
        return sbk_report(&error, SBK_EXIT_FAILED);
    run.nodes = sbk_alloc(run.count, sizeof *run.nodes);
    for (size_t i = 0; i < run.count; i++)
        run.nodes[i].address = &plan->nodes.items[i];
    gem_loop_init(&run.loop, run.nodes, run.count);
    run.merger = sbk_merger_new(&(sbk_merger_config){.lag_ns = LAG_NS, .notice = notice});

    /* A slow consumer must not hold up the heartbeats. */
    const int flags = fcntl(STDOUT_FILENO, F_GETFL);
    sbk_pipe_enlarge(STDOUT_FILENO);
    sbk_set_nonblocking(STDOUT_FILENO);
    const int status = run_nodes(&run);
    fcntl(STDOUT_FILENO, F_SETFL, flags);

    sbk_merger_free(run.merger);
    gem_loop_free(&run.loop);
    free(run.nodes);
    return status;
}
