#include "loop.h"

#include "base/clock.h"
#include "base/memory.h"

#define SOON_NS (2 * SBK_MILLISECOND)

void gem_loop_init(gem_loop *loop, gem_node *nodes, size_t count)
{
    const size_t most = GEM_OWN_FDS + count * GEM_LINK_FDS;
    *loop = (gem_loop){nodes, count, sbk_alloc(most, sizeof(struct pollfd)),
                       sbk_alloc(most, sizeof(gem_node *))};
}

static bool is_busy(const gem_node *node)
{
    return node->link && node->link->state == GEM_LINK_BUSY;
}

/* Unused entries are left out, as poll refuses more of them than a process may have files. */
static size_t watch(gem_loop *loop, gem_node *node, size_t used)
{
    struct pollfd wanted[GEM_LINK_FDS] = {{.fd = -1}, {.fd = -1}, {.fd = -1}};
    node->link->transport->watch(node->link, wanted);
    for (size_t i = 0; i < GEM_LINK_FDS; i++) {
        loop->owners[used] = node;
        loop->fds[used] = wanted[i];
        used += wanted[i].fd >= 0;
    }
    return used;
}

void gem_loop_turn(gem_loop *loop, const struct pollfd own[GEM_OWN_FDS], uint64_t due_ns)
{
    const uint64_t now_ns = sbk_monotonic_ns();
    due_ns = SBK_MIN(due_ns, loop->ticked_ns + GEM_TICK_NS);
    memcpy(loop->fds, own, GEM_OWN_FDS * sizeof *own);
    size_t used = GEM_OWN_FDS;
    for (gem_node *node = loop->nodes; node < loop->nodes + loop->count; node++) {
        if (!is_busy(node))
            continue;
        used = watch(loop, node, used);
        if (node->haste != GEM_WHEN_READY)
            due_ns = SBK_MIN(due_ns, now_ns + (node->haste == GEM_SOON ? SOON_NS : 0));
    }

    if (poll(loop->fds, (nfds_t)used, due_ns > now_ns ? sbk_timeout_ms(due_ns - now_ns) : 0) > 0)
        for (size_t i = GEM_OWN_FDS; i < used; i++)
            if (loop->fds[i].revents)
                loop->owners[i]->haste = GEM_AT_ONCE;

    const bool tick = sbk_monotonic_ns() >= loop->ticked_ns + GEM_TICK_NS;
    for (gem_node *node = loop->nodes; node < loop->nodes + loop->count; node++)
        if (is_busy(node) && (tick || node->haste != GEM_WHEN_READY))
            node->haste = node->link->transport->advance(node->link);
    if (tick)
        loop->ticked_ns = sbk_monotonic_ns();
}

void gem_loop_free(gem_loop *loop)
{
    free(loop->fds);
    free(loop->owners);
}
