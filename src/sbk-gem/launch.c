#include "launch.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/units.h"
#include "briefing.h"
#include "script.h"

#define MAX_LOGINS 128
/* By default sshd begins to drop connections when 10 are logging in. */
#define MAX_LOGINS_PER_HOST 8
#define MAX_REFUSALS 5
#define MAX_TRANSFERS 32
/* More than one, because another controller may prune a copy before it is first used. */
#define MAX_COPIES 3
#define CARGO_STEP (256 * SBK_KIB)
#define MAX_HELD_ERRORS (64 * SBK_KIB)

/* What the nodes with one user, host and port share. */
typedef struct host {
    unsigned logins, copies;
    bool receiving, failed;
} host;

struct gem_launch {
    gem_plan *plan;
    gem_node *nodes;
    host *hosts; /* by the position of each one's first node */
    sbk_merger *merger;
    unsigned logins, transfers, copies;
    bool failed;
    uint64_t now_ns, reported_ns, random;
};

gem_launch *gem_launch_new(gem_plan *plan, gem_node *nodes, sbk_merger *merger)
{
    gem_launch *launch = sbk_alloc(1, sizeof *launch);
    *launch = (gem_launch){plan, nodes, sbk_alloc(plan->nodes.count, sizeof(host)), merger};
    launch->random = sbk_mix(sbk_wall_ns()) ^ (uint64_t)getpid();
    return launch;
}

void gem_launch_free(gem_launch *launch)
{
    if (launch)
        free(launch->hosts);
    free(launch);
}

static host *host_of(const gem_launch *launch, const gem_node *node)
{
    return &launch->hosts[node->address->first];
}

static void enter(gem_launch *launch, gem_node *node, gem_stage stage)
{
    host *shared = host_of(launch, node);
    if (node->logging_in) {
        node->logging_in = false;
        launch->logins--;
        shared->logins--;
    }
    if (node->stage == GEM_RECEIVING) {
        shared->receiving = false;
        launch->transfers--;
    }
    if (stage == GEM_LOOKING)
        node->copies_seen = shared->copies - shared->receiving;
    if (stage == GEM_QUEUED || stage == GEM_FAILED) {
        gem_link_destroy(node->link);
        node->link = NULL;
    }
    if (stage == GEM_INSTALLED || stage == GEM_UP)
        sbk_buffer_free(&node->link->input);
    node->stage = stage;
    node->cargo = NULL;
    node->cargo_queued = 0;
    node->progress_ns = launch->now_ns;
    node->haste = GEM_AT_ONCE;
}

/* A host is named once, however many nodes it has. */
SBK_PRINTF(3, 4) static void fail(gem_launch *launch, gem_node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = sbk_vformat(format, arguments);
    va_end(arguments);
    char *text = sbk_format("%s: %s", launch->nodes[node->address->first].address->name, cause);
    if (!host_of(launch, node)->failed) {
        sbk_diag("%s", text);
        sbk_merger_fail(launch->merger, "launch", text);
    }
    free(text);
    free(cause);
    launch->failed = host_of(launch, node)->failed = true;
    enter(launch, node, GEM_FAILED);
}

static void log_in(gem_launch *launch, gem_node *node)
{
    host *shared = host_of(launch, node);
    if (launch->logins == MAX_LOGINS || shared->logins == MAX_LOGINS_PER_HOST ||
        launch->now_ns < node->retry_ns)
        return;
    enter(launch, node, GEM_LOOKING);
    node->logging_in = true;
    launch->logins++;
    shared->logins++;
    node->link = gem_link_create(launch->plan->transport, node->address, &launch->plan->options);
    gem_link_run(node->link, launch->plan->sent[node->address->job].script);
}

static void hear_want(gem_launch *launch, gem_node *node, bool damaged, const char *system)
{
    const sbk_gem_options *options = &launch->plan->options;
    struct utsname local;
    uname(&local);
    char *ours = sbk_format("%s %s", local.sysname, local.machine);
    if (*system && strcmp(system, ours) != 0)
        fail(launch, node,
             "it is %s and this SBK is for %s; install SBK there and give -remote-path", system,
             ours);
    else if (damaged && (!options->repair || !options->copy))
        fail(launch, node, "its copy of SBK is damaged, and -%s is false",
             options->copy ? "delete" : "copy");
    else if (!options->copy)
        fail(launch, node, "it has no copy of this SBK, and -copy is false");
    else
        enter(launch, node, GEM_WANTING);
    node->damaged = damaged;
    free(ours);
}

static void start_briefing(gem_launch *launch, gem_node *node)
{
    enter(launch, node, GEM_BRIEFING);
    gem_briefing_address(launch->plan, node->address, &node->link->input);
    node->cargo = &launch->plan->sent[node->address->job].briefing;
}

/* The rest of `text` if it begins with `prefix`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void hear_shell(gem_launch *launch, gem_node *node)
{
    const gem_stage stage = node->stage;
    for (char *line; node->stage == stage && (line = gem_take_line(&node->link->output));) {
        const char *said = after(line, GEM_SAYS);
        const char *absent = after(said, "absent "), *damaged = after(said, "damaged ");
        if (stage == GEM_RECEIVING && after(said, "installed"))
            enter(launch, node, GEM_INSTALLED);
        else if (stage == GEM_LOOKING && after(said, "started"))
            start_briefing(launch, node);
        else if (stage == GEM_LOOKING && (absent || damaged))
            hear_want(launch, node, damaged, damaged ? damaged : absent);
        free(line);
    }
}

static void start_transfer(gem_launch *launch, gem_node *node)
{
    gem_bundle *bundle = &launch->plan->bundle;
    host *shared = host_of(launch, node);
    sbk_error error;
    if (gem_bundle_pack(bundle, &error) < 0) {
        fail(launch, node, "cannot copy %s", error.text);
        return;
    }
    launch->now_ns = sbk_monotonic_ns();
    if (node->damaged)
        sbk_diag("%s: its copy of SBK is damaged; replacing it", node->address->name);
    enter(launch, node, GEM_RECEIVING);
    shared->receiving = true;
    shared->copies++;
    launch->transfers++;
    launch->copies++;
    gem_script_order_copy(&node->link->input, bundle, sbk_random(&launch->random));
    node->cargo = &bundle->archive;
}

static void serve_want(gem_launch *launch, gem_node *node)
{
    const host *shared = host_of(launch, node);
    node->progress_ns = launch->now_ns;
    if (shared->receiving || launch->failed)
        return;
    if (shared->copies != node->copies_seen) {
        enter(launch, node, GEM_LOOKING);
        gem_script_order_look(&node->link->input);
    } else if (shared->copies == MAX_COPIES) {
        fail(launch, node, "SBK was copied %d times and is still %s; see -remote-dir", MAX_COPIES,
             node->damaged ? "damaged" : "gone");
    } else if (launch->transfers < MAX_TRANSFERS) {
        start_transfer(launch, node);
    }
}

/* A piece at a time, so that a large cargo is in memory once, not once per node. */
static void load_cargo(gem_launch *launch, gem_node *node)
{
    gem_link *link = node->link;
    if (link->input.size < node->unsent)
        node->progress_ns = launch->now_ns;
    if (node->cargo && node->cargo_queued < node->cargo->size && link->input.size < CARGO_STEP) {
        const size_t size = SBK_MIN(node->cargo->size - node->cargo_queued, (size_t)CARGO_STEP);
        sbk_buffer_append(&link->input, node->cargo->data + node->cargo_queued, size);
        node->cargo_queued += size;
        link->input_ends = node->stage == GEM_RECEIVING && node->cargo_queued == node->cargo->size;
        node->haste = GEM_AT_ONCE;
    }
    node->unsent = link->input.size;
}

static void handle_ending(gem_launch *launch, gem_node *node)
{
    if (node->stage == GEM_INSTALLED && node->link->state == GEM_LINK_IDLE) {
        enter(launch, node, GEM_LOOKING);
        gem_link_run(node->link, launch->plan->sent[node->address->job].script);
    } else if (node->link->turned_away && node->refusals < MAX_REFUSALS) {
        const uint64_t pause_ns = GEM_TICK_NS << node->refusals++;
        node->retry_ns = launch->now_ns + pause_ns + sbk_random_below(&launch->random, pause_ns);
        enter(launch, node, GEM_QUEUED);
    } else {
        char *words = gem_node_last_words(node, &launch->plan->secrets);
        fail(launch, node, "%s", words);
        free(words);
    }
}

static void advance_linked(gem_launch *launch, gem_node *node)
{
    const uint64_t patience_ns = launch->plan->options.login_ns;
    load_cargo(launch, node);
    if (node->stage == GEM_BRIEFING && gem_briefing_answered(&node->link->output))
        enter(launch, node, GEM_UP);
    else if (node->link->state != GEM_LINK_BUSY)
        handle_ending(launch, node);
    else if (launch->now_ns - node->progress_ns > patience_ns)
        fail(launch, node, "timed out after %g s, waiting for %s", sbk_seconds(patience_ns),
             node->stage == GEM_BRIEFING ? "sbk-run" : node->link->awaited);
}

static void advance_node(gem_launch *launch, gem_node *node)
{
    if (node->stage != GEM_FAILED && host_of(launch, node)->failed)
        enter(launch, node, GEM_FAILED);
    if (node->stage == GEM_QUEUED)
        log_in(launch, node);
    /* Until then stderr is kept, to serve as the cause of a failure. */
    if (node->link && (node->stage == GEM_UP || node->link->errors.size > MAX_HELD_ERRORS))
        gem_node_show_errors(node, &launch->plan->secrets, false);
    if (node->stage == GEM_LOOKING || node->stage == GEM_RECEIVING)
        hear_shell(launch, node);
    if (node->stage == GEM_WANTING)
        serve_want(launch, node);
    if (node->link && node->stage != GEM_UP)
        advance_linked(launch, node);
}

static void report_progress(gem_launch *launch, bool last)
{
    const size_t size = launch->plan->bundle.archive.size;
    double hosts = launch->copies, unsent = 0;
    for (size_t i = 0; i < launch->plan->nodes.count; i++) {
        const gem_node *node = &launch->nodes[i];
        const host *shared = host_of(launch, node);
        if (node->stage == GEM_RECEIVING)
            unsent += (double)SBK_MIN(size, size - node->cargo_queued + node->unsent);
        if (node->stage == GEM_WANTING && node->address->first == i && shared->copies == 0) {
            unsent += (double)size;
            hosts++;
        }
    }
    sbk_diag("copying SBK (%s) to %.0f host%s: %.0f%%", sbk_show_size((double)size).text, hosts,
             hosts == 1 ? "" : "s", last ? 100 : 99 * (1 - unsent / (hosts * (double)size)));
}

gem_launch_state gem_launch_advance(gem_launch *launch)
{
    launch->now_ns = sbk_monotonic_ns();
    size_t up = 0, unheard = 0;
    for (size_t i = 0; i < launch->plan->nodes.count; i++)
        advance_node(launch, &launch->nodes[i]);
    /* A turn that one node gave up may be due to a node ahead of it. */
    for (size_t i = 0; i < launch->plan->nodes.count; i++) {
        gem_node *node = &launch->nodes[i];
        if (node->stage == GEM_QUEUED || node->stage == GEM_WANTING)
            advance_node(launch, node);
        up += node->stage == GEM_UP;
        unheard += node->stage == GEM_QUEUED || node->stage == GEM_LOOKING ||
                   node->stage == GEM_RECEIVING || node->stage == GEM_BRIEFING;
    }
    const bool all_up = up == launch->plan->nodes.count;
    if (launch->transfers == 0)
        launch->reported_ns = launch->now_ns;
    if (all_up ? launch->copies > 0 : launch->now_ns - launch->reported_ns >= SBK_SECOND) {
        report_progress(launch, all_up);
        launch->reported_ns = launch->now_ns;
    }
    /* After one failure the others are still heard, so that one try names every bad host. */
    if (launch->failed)
        return unheard > 0 ? GEM_LAUNCHING : GEM_LAUNCH_FAILED;
    return all_up ? GEM_ALL_UP : GEM_LAUNCHING;
}
