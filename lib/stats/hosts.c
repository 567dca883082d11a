#include "stats/hosts.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

static size_t machine_of(sbk_hosts *hosts, const sbk_node *node, uint64_t identity)
{
    char key[24];
    snprintf(key, sizeof key, "%016" PRIx64, identity);
    const size_t number = sbk_names_number(&hosts->machines, key);
    hosts->host_names =
        sbk_grow(hosts->host_names, &hosts->name_capacity, number + 1, sizeof *hosts->host_names);
    const char **name = &hosts->host_names[number];
    if (*name != node->host && (!*name || sbk_text_order(node->host, *name) < 0)) {
        *name = node->host;
        hosts->ordered = false;
    }
    return number;
}

static sbk_host_part *part_of(sbk_hosts *hosts, size_t machine, size_t node,
                              const sbk_reading *reading)
{
    char key[96];
    snprintf(key, sizeof key, "%zx %x %zx %s", machine, (unsigned)reading->scope,
             reading->scope == SBK_SCOPE_PROCESS ? node : 0, reading->name);
    const size_t number = sbk_names_number(&hosts->keys, key);
    hosts->parts = sbk_grow(hosts->parts, &hosts->capacity, number + 1, sizeof(sbk_host_part *));
    if (!hosts->parts[number]) {
        sbk_host_part *part = hosts->parts[number] = sbk_alloc(1, sizeof *part);
        part->machine = machine;
        part->scope = (sbk_scope)reading->scope;
        memcpy(part->name, reading->name, sizeof part->name);
        hosts->ordered = false;
    }
    return hosts->parts[number];
}

void sbk_hosts_take(sbk_hosts *hosts, const sbk_books *books, const sbk_node *node,
                    const sbk_host_frame *frame)
{
    const size_t machine = machine_of(hosts, node, frame->machine);
    sbk_cursor cursor = frame->readings;
    for (sbk_reading reading; sbk_get_reading(&cursor, &reading);) {
        if (reading.scope >= SBK_SCOPES)
            continue;
        sbk_host_part *part = part_of(hosts, machine, (size_t)(node - books->nodes), &reading);
        sbk_meter_take(&part->meter, frame, &reading.amounts, books->origin_ns);
        hosts->pending = true;
        if (part->scope == SBK_SCOPE_DEVICE)
            sbk_names_number(&part->jobs, node->run.job);
    }
}

void sbk_hosts_advance(sbk_hosts *hosts, const sbk_span *span, uint64_t time_ns)
{
    if (!hosts->pending)
        return;
    const bool measured = sbk_span_holds(span, time_ns);
    hosts->pending = false;
    for (size_t i = 0; i < hosts->keys.count; i++)
        hosts->pending |= sbk_meter_advance(&hosts->parts[i]->meter, time_ns, measured);
}

void sbk_hosts_finish(sbk_hosts *hosts, const sbk_span *span)
{
    if (span->kind == SBK_SPAN_CHOSEN) {
        sbk_hosts_advance(hosts, span, span->from_ns);
        sbk_hosts_advance(hosts, span, span->to_ns);
    } else {
        sbk_hosts_advance(hosts, span, UINT64_MAX);
    }
}

void sbk_hosts_close_sample(sbk_hosts *hosts, const sbk_span *span, bool met)
{
    if (!met && !sbk_span_is_unsteady(span))
        return;
    hosts->edges++;
    for (size_t i = 0; i < hosts->keys.count; i++) {
        sbk_meter_mark(&hosts->parts[i]->meter, hosts->edges);
        if (met)
            sbk_meter_restart_at(&hosts->parts[i]->meter,
                                 hosts->edges - sbk_bands_sample_count(&span->bands));
    }
}

static int compare_parts(const void *left, const void *right)
{
    const sbk_host_part *a = *(sbk_host_part *const *)left, *b = *(sbk_host_part *const *)right;
    const int by_host = sbk_text_order(a->host, b->host);
    if (by_host != 0)
        return by_host;
    if (a->identity != b->identity)
        return strcmp(a->identity, b->identity);
    return sbk_text_order(a->name, b->name);
}

static void put_in_order(sbk_hosts *hosts)
{
    const size_t count = hosts->keys.count;
    hosts->in_order = sbk_resize(hosts->in_order, count, sizeof(sbk_host_part *));
    hosts->rows = sbk_resize(hosts->rows, hosts->machines.count, sizeof *hosts->rows);
    hosts->device_rows = sbk_resize(hosts->device_rows, count, sizeof *hosts->device_rows);
    for (size_t i = 0; i < count; i++) {
        sbk_host_part *part = hosts->in_order[i] = hosts->parts[i];
        part->host = hosts->host_names[part->machine];
        part->identity = hosts->machines.items[part->machine];
    }
    qsort(hosts->in_order, count, sizeof(sbk_host_part *), compare_parts);
    hosts->ordered = true;
}

/* Processes that are delayed together are delayed once, so the host has the worst of them. */
static void add_to_host(sbk_host_row *host, const sbk_amounts *more)
{
    uint64_t *sums = host->amounts.of;
    const uint64_t late_ns = SBK_MAX(sums[SBK_HOST_LATE], more->of[SBK_HOST_LATE]);
    const uint64_t queued_ns = SBK_MAX(sums[SBK_HOST_RUN_QUEUE], more->of[SBK_HOST_RUN_QUEUE]);
    sbk_amounts_add(&host->amounts, more);
    sums[SBK_HOST_LATE] = late_ns;
    sums[SBK_HOST_RUN_QUEUE] = queued_ns;
}

void sbk_hosts_describe(sbk_hosts *hosts, sbk_period *period)
{
    if (hosts->keys.count > 0 && !hosts->ordered)
        put_in_order(hosts);
    period->hosts = (sbk_host_rows){hosts->rows, 0};
    sbk_host_row *host = NULL, *device = hosts->device_rows;
    for (size_t i = 0, machine = SIZE_MAX; i < hosts->keys.count; i++) {
        sbk_host_part *part = hosts->in_order[i];
        const sbk_metered metered = period->is_total ? part->meter.total : part->meter.window;
        part->meter.window = (sbk_metered){0};
        if (metered.span_ns == 0)
            continue;
        if (!host || part->machine != machine) {
            host = &hosts->rows[period->hosts.count++];
            *host = (sbk_host_row){.name = part->host, .devices = device};
            machine = part->machine;
        }
        host->span_ns = SBK_MAX(host->span_ns, metered.span_ns);
        if (part->scope == SBK_SCOPE_DEVICE) {
            *device++ = (sbk_host_row){part->name, metered.span_ns, metered.amounts};
            host->device_count++;
        } else {
            add_to_host(host, &metered.amounts);
        }
    }
}

void sbk_hosts_free(sbk_hosts *hosts)
{
    for (size_t i = 0; i < hosts->keys.count; i++) {
        sbk_meter_free(&hosts->parts[i]->meter);
        sbk_names_free(&hosts->parts[i]->jobs);
        free(hosts->parts[i]);
    }
    free(hosts->parts);
    free(hosts->in_order);
    free(hosts->host_names);
    free(hosts->rows);
    free(hosts->device_rows);
    sbk_names_free(&hosts->machines);
    sbk_names_free(&hosts->keys);
    *hosts = (sbk_hosts){0};
}
