/*
 * A device cannot tell whose requests it serves, and a job's rows do not tell which device served
 * them. So the comparison is made for each connected component of jobs and the devices they use.
 */
#include "stats/devices.h"

#include "base/memory.h"
#include "base/text.h"

typedef struct components {
    sbk_names jobs;
    size_t *parent; /* by the number of the job: a disjoint-set forest */
    size_t capacity;
} components;

static size_t root_of(components *all, const char *job)
{
    const size_t known = all->jobs.count;
    size_t number = sbk_names_number(&all->jobs, job);
    all->parent = sbk_grow(all->parent, &all->capacity, number + 1, sizeof *all->parent);
    if (number == known)
        all->parent[number] = number;
    while (all->parent[number] != number)
        number = all->parent[number] = all->parent[all->parent[number]];
    return number;
}

static bool is_measured_device(const sbk_host_part *part)
{
    return part->scope == SBK_SCOPE_DEVICE && part->meter.total.span_ns > 0;
}

static void add_row(struct sbk_traffic *asked, const sbk_row *row)
{
    const uint64_t operations = row->done.totals.operations;
    asked->operations += operations;
    asked->bytes += row->done.totals.bytes;
    if (asked->operations > 0)
        asked->mean_ns += (sbk_histogram_mean(&row->done.latency) - asked->mean_ns) *
                          (double)operations / (double)asked->operations;
}

static int compare_names(const void *left, const void *right)
{
    return sbk_text_order(*(char *const *)left, *(char *const *)right);
}

/* In order, with commas. Afterwards the set can only be freed. */
static char *listed(sbk_names *names)
{
    sbk_buffer list = {0};
    if (names->count > 1)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    for (size_t i = 0; i < names->count; i++)
        sbk_buffer_printf(&list, "%s%s", list.size ? ", " : "", names->items[i]);
    return sbk_buffer_text(&list);
}

static void add_jobs(sbk_device_total *total, components *all, size_t root, const sbk_rows *rows)
{
    sbk_names named = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const sbk_row *row = rows->items[i];
        if (row->role != sbk_direction_of(row->role) || root_of(all, row->job) != root)
            continue;
        add_row(&total->asked[row->role], row);
        sbk_names_number(&named, row->job);
    }
    total->jobs = listed(&named);
    sbk_names_free(&named);
}

void sbk_devices_compare(const sbk_hosts *hosts, sbk_results *results)
{
    components all = {0};
    for (size_t i = 0; i < hosts->keys.count; i++) {
        const sbk_host_part *part = hosts->in_order[i];
        for (size_t k = 0; is_measured_device(part) && k < part->jobs.count; k++) {
            const size_t first = root_of(&all, part->jobs.items[0]);
            const size_t other = root_of(&all, part->jobs.items[k]);
            all.parent[other] = first;
        }
    }
    sbk_device_totals *totals = &results->devices;
    totals->items = sbk_alloc(all.jobs.count + 1, sizeof *totals->items);
    struct found {
        sbk_device_total *total;
        size_t devices;
    } *by_root = sbk_alloc(all.jobs.count + 1, sizeof *by_root);
    for (size_t i = 0; i < hosts->keys.count; i++) {
        const sbk_host_part *part = hosts->in_order[i];
        if (!is_measured_device(part))
            continue;
        const size_t root = root_of(&all, part->jobs.items[0]);
        struct found *found = &by_root[root];
        if (found->devices++ == 0) {
            found->total = &totals->items[totals->count++];
            add_jobs(found->total, &all, root, &results->total.by_op);
        }
        sbk_amounts_add(&found->total->seen, &part->meter.total.amounts);
        free(found->total->devices);
        found->total->devices = found->devices == 1 ? sbk_strdup(part->name)
                                                    : sbk_format("%zu devices", found->devices);
    }
    free(by_root);
    free(all.parent);
    sbk_names_free(&all.jobs);
}

void sbk_device_totals_free(sbk_device_totals *totals)
{
    for (size_t i = 0; i < totals->count; i++) {
        free(totals->items[i].devices);
        free(totals->items[i].jobs);
    }
    free(totals->items);
    *totals = (sbk_device_totals){0};
}
