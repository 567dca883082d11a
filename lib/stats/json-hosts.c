/* The parts of the JSON report that come from the hosts' counters. */
#include "stats/json.h"

static void set_amounts(json_t *object, const sbk_amounts *amounts)
{
    for (sbk_host_counter counter = 0; counter < SBK_HOST_COUNTERS; counter++)
        if (sbk_amounts_has(amounts, counter))
            json_object_set_new(object, sbk_host_counter_name(counter),
                                sbk_json_count(amounts->of[counter]));
}

json_t *sbk_json_host(const sbk_period *period, const sbk_host_row *host)
{
    json_t *object =
        json_pack("{ss sb so sf sf}", "type", "host", "window", !period->is_total, "host",
                  sbk_json_text(host->name), "start", sbk_seconds(period->start_ns), "seconds",
                  sbk_seconds(host->span_ns));
    set_amounts(object, &host->amounts);
    if (host->device_count == 0)
        return object;
    json_t *devices = json_array();
    for (size_t i = 0; i < host->device_count; i++) {
        const sbk_host_row *row = &host->devices[i];
        json_t *device = json_pack("{so sf}", "device", sbk_json_text(row->name), "seconds",
                                   sbk_seconds(row->span_ns));
        set_amounts(device, &row->amounts);
        json_array_append_new(devices, device);
    }
    json_object_set_new(object, "devices", devices);
    return object;
}

static json_t *traffic_of(struct sbk_traffic traffic)
{
    return json_pack("{so so so}", "operations", sbk_json_count(traffic.operations), "bytes",
                     sbk_json_count(traffic.bytes), "mean_ns", sbk_json_real(traffic.mean_ns));
}

json_t *sbk_json_devices(const sbk_device_totals *totals)
{
    json_t *list = json_array();
    for (size_t i = 0; i < totals->count; i++) {
        const sbk_device_total *total = &totals->items[i];
        json_t *object = json_pack("{so}", "device", sbk_json_text(total->devices));
        if (*total->jobs)
            json_object_set_new(object, "jobs", sbk_json_text(total->jobs));
        for (size_t d = 0; d < SBK_DIRECTIONS; d++)
            json_object_set_new(object, d == SBK_ROLE_WRITE ? "writes" : "reads",
                                json_pack("{so so}", "asked", traffic_of(total->asked[d]), "seen",
                                          traffic_of(sbk_device_traffic(&total->seen, d))));
        json_array_append_new(list, object);
    }
    return list;
}
