#include "hub.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/random.h"
#include "files.h"
#include "listener.h"
#include "output.h"
#include "pipeline/filter.h"
#include "pipeline/signals.h"

typedef struct hub {
    agg_shared shared;
    agg_place place;
    agg_files files;
    agg_listener listener;
    agg_uplink uplink;
    agg_output output;
    agg_parent controller; /* on -control-fd */
    int control_fd, signal_fd;
    agg_slot control_slot, signal_slot;
    bool undelivered, interrupted;
} hub;

static void notice(const char *text)
{
    sbk_diag("%s", text);
}

static void make_merger(agg_shared *shared, size_t paths)
{
    const sbk_aggregate_options *options = shared->options;
    const bool sends = options->connect != NULL;
    shared->merger = sbk_merger_new(&(sbk_merger_config){
        .reduce = options->reduce == SBK_AUTO ? sends : options->reduce == SBK_YES,
        .pass_answers = paths == 1 && !sends && !options->control_fd,
        .inner = sends,
        .one_node = options->child_jobs.count > 0 && paths == 0 && !options->listen,
        .notice_failures = true,
        .lag_ns = options->lag_ns,
        .class_name = options->expect_class,
        .action = sbk_aggregate_action(options),
        .steady = options->until_steady,
        .steady_ns = options->until_steady_ns,
        .notice = notice});
    shared->timing = (sbk_conductor_config){sbk_monotonic_ns(), sbk_wall_ns(), options->lost_ns};
    if (!options->clients && !sbk_aggregate_has_children(options))
        return;
    sbk_conductor_config config = shared->timing;
    config.relay = sends || options->control_fd;
    config.stop_on_failure = options->child_jobs.count > 0;
    config.keep_places = options->child_jobs.count > 0 && !sends;
    if (options->clients)
        config.run_id = sbk_random_id();
    shared->conductor = sbk_conductor_new(shared->merger, &config);
}

static int check_ends(hub *self, sbk_error *error)
{
    const sbk_aggregate_options *options = self->shared.options;
    if (options->connect &&
        agg_endpoint_parse(&self->uplink.endpoint, options->connect, false, error) != 0)
        return sbk_fail(error, "-connect: %s", error->text);
    if (options->keyfile) {
        self->shared.key = agg_key_load(options->keyfile, error);
        if (!self->shared.key)
            return -1;
    }
    return agg_place_find(&self->place, options, error);
}

static int open_hub(hub *self, const sbk_texts *paths, sbk_error *error)
{
    agg_shared *shared = &self->shared;
    const sbk_aggregate_options *options = shared->options;
    self->uplink.link.fd = -1;
    self->control_fd = options->control_fd ? (int)options->control_fd : -1;
    self->uplink.parent = (agg_parent){.leads = true, .place = &self->place};
    self->controller = (agg_parent){.leads = !options->connect, .place = &self->place};
    self->output.to_stdout = !options->connect || options->tee;
    self->output.uplink = options->connect ? &self->uplink : NULL;
    make_merger(shared, paths->count);
    if (check_ends(self, error) != 0)
        return SBK_EXIT_USAGE;
    const int status = options->listen ? agg_listener_open(&self->listener, shared, error)
                       : agg_files_open(&self->files, shared, paths, error) != 0 ? SBK_EXIT_FAILED
                                                                                 : SBK_EXIT_OK;
    if (status != SBK_EXIT_OK)
        return status;
    if (self->output.to_stdout && sbk_filter_start(error) != 0)
        return SBK_EXIT_FAILED;
    sbk_pipe_enlarge(STDOUT_FILENO);
    if (options->listen || options->connect || shared->conductor)
        agg_output_unblock(&self->output);
    self->signal_fd = sbk_signals_watch(error);
    return self->signal_fd < 0 ? SBK_EXIT_FAILED : SBK_EXIT_OK;
}

static void close_hub(hub *self)
{
    agg_output_close(&self->output);
    agg_uplink_close(&self->uplink);
    agg_listener_close(&self->listener);
    agg_files_close(&self->files);
    agg_parent_free(&self->controller);
    sbk_conductor_free(self->shared.conductor);
    sbk_merger_free(self->shared.merger);
    agg_key_free(self->shared.key);
    agg_waits_free(&self->shared.waits);
    free(self);
}

static void stop(hub *self, uint64_t reason)
{
    if (self->shared.options->listen)
        agg_listener_stop(&self->listener, &self->shared, reason);
    else if (self->shared.conductor)
        sbk_conductor_stop(self->shared.conductor, reason);
}

/* No more orders will come, or none should be waited for. */
static void stop_alone(hub *self)
{
    stop(self, SBK_REASON_STOP);
    if (self->shared.conductor)
        sbk_conductor_orphan(self->shared.conductor);
}

static void lose_uplink(hub *self, const sbk_error *error)
{
    /* A node that could not start has said why, and the listener only repeats it. */
    if (sbk_merger_complete(self->shared.merger) || !sbk_merger_done(self->shared.merger)) {
        sbk_diag("%s", error->text);
        sbk_merger_fail(self->shared.merger, "listener", error->text);
    }
    self->undelivered = true;
    stop_alone(self);
    agg_files_abandon(&self->files, true, "there is no listener to send it to");
}

/* A listener's own parent is told how many nodes it has, so it dials when they are all there. */
static void start_uplink(hub *self)
{
    agg_shared *shared = &self->shared;
    if (shared->options->clients && !self->listener.full)
        return;
    const uint64_t nodes = shared->conductor ? sbk_conductor_nodes(shared->conductor) : 0;
    if (shared->conductor && nodes == 0)
        sbk_conductor_order(shared->conductor, &(sbk_message){.type = SBK_FRAME_GO},
                            sbk_monotonic_ns());
    sbk_hello hello = {"client", nodes,
                       shared->options->clients ? self->listener.lowest_rank : self->place.rank};
    sbk_error error;
    agg_wait_until(&shared->waits, 0);
    if (shared->conductor && sbk_conductor_roster(shared->conductor, &hello.roster, &error) != 0)
        lose_uplink(self, &error);
    agg_uplink_start(&self->uplink, shared, &hello);
}

static void advance(hub *self)
{
    agg_shared *shared = &self->shared;
    const uint64_t now_ns = sbk_monotonic_ns();
    if (shared->options->listen)
        agg_listener_advance(&self->listener, shared, now_ns);
    if (self->output.uplink && !self->uplink.started)
        start_uplink(self);
    if (shared->conductor)
        agg_wait_until(&shared->waits, sbk_conductor_advance(shared->conductor, now_ns));
    agg_wait_until(&shared->waits, sbk_merger_advance(shared->merger, now_ns));
    /* Nodes that ended before any listener could start them have nothing to deliver. */
    if (shared->conductor && sbk_merger_done(shared->merger) && self->output.uplink &&
        !sbk_conductor_started(shared->conductor) && self->uplink.link.fd < 0 &&
        !self->uplink.over) {
        agg_uplink_close(&self->uplink);
        self->undelivered = true;
    }
}

static void lose_controller(hub *self, const sbk_error *error)
{
    if (error)
        sbk_diag("-control-fd: %s", error->text);
    self->control_fd = -1;
    if (self->controller.leads)
        stop_alone(self);
    else
        stop(self, SBK_REASON_STOP);
}

static void prepare(hub *self)
{
    agg_shared *shared = &self->shared;
    const uint64_t now_ns = sbk_monotonic_ns();
    const bool has_unsent = self->output.sent < sbk_merger_output(shared->merger)->size;
    sbk_error error;
    if (agg_uplink_prepare(&self->uplink, shared, has_unsent, &error) != 0) {
        lose_uplink(self, &error);
        agg_wait_until(&shared->waits, 0);
    }
    if (self->control_fd >= 0 && agg_parent_watch(&self->controller, shared, now_ns, &error) != 0)
        lose_controller(self, &error);
    agg_files_prepare(&self->files, shared);
    agg_listener_prepare(&self->listener, shared, now_ns);
    self->control_slot = agg_wait_for(&shared->waits, self->control_fd, POLLIN);
    self->signal_slot = agg_wait_for(&shared->waits, self->signal_fd, POLLIN);
}

static void read_orders(hub *self)
{
    agg_shared *shared = &self->shared;
    sbk_error error;
    if (agg_waits_result(&shared->waits, self->control_slot)) {
        const ssize_t got = sbk_read_some(self->control_fd, shared->room, sizeof shared->room);
        if (got <= 0 || agg_parent_feed(&self->controller, shared, (size_t)got, &error) != 0)
            lose_controller(self, got <= 0 ? NULL : &error);
    }
    if (agg_uplink_read(&self->uplink, shared, &error) != 0)
        lose_uplink(self, &error);
    if (self->controller.wants_stop)
        stop(self, self->controller.stop_reason);
    if (self->uplink.parent.wants_stop) {
        stop(self, self->uplink.parent.stop_reason);
        agg_files_abandon(&self->files, true, "the listener stopped the run");
    }
    self->controller.wants_stop = self->uplink.parent.wants_stop = false;
}

/* Producers wind down by themselves, and are read to their End. Returns false at the second. */
static bool heed_signals(hub *self)
{
    if (!agg_waits_result(&self->shared.waits, self->signal_slot))
        return true;
    const int count = sbk_signals_interruptions();
    if (count > 0 && !self->interrupted) {
        self->interrupted = true;
        stop(self, SBK_REASON_STOP);
        agg_files_abandon(&self->files, false, "interrupted");
    }
    return count < 2;
}

static bool is_finished(hub *self)
{
    return sbk_merger_done(self->shared.merger) &&
           sbk_merger_output(self->shared.merger)->size == 0 &&
           !agg_listener_is_busy(&self->listener) && (!self->output.uplink || self->uplink.over);
}

static int turn_until_finished(hub *self)
{
    agg_shared *shared = &self->shared;
    for (;;) {
        sbk_error error;
        agg_waits_clear(&shared->waits);
        advance(self);
        if (agg_output_flush(&self->output, shared, &error) != 0)
            return sbk_report(&error, SBK_EXIT_FAILED);
        prepare(self);
        if (is_finished(self))
            break;
        agg_waits_sleep(&shared->waits);
        if (!heed_signals(self))
            return SBK_EXIT_FAILED;
        read_orders(self);
        agg_files_read(&self->files, shared);
        agg_listener_read(&self->listener, shared);
    }
    return sbk_merger_complete(shared->merger) && !self->undelivered ? SBK_EXIT_OK
                                                                     : SBK_EXIT_FAILED;
}

int agg_hub_run(const sbk_aggregate_options *options, const sbk_texts *paths)
{
    hub *self = sbk_alloc(1, sizeof *self);
    self->shared.options = options;
    sbk_error error;
    int status = open_hub(self, paths, &error);
    status = status == SBK_EXIT_OK ? turn_until_finished(self) : sbk_report(&error, status);
    close_hub(self);
    return sbk_filter_finish(status);
}
