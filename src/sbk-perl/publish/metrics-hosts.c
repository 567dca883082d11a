/* The hosts' counters as metrics. */
#include "metrics.h"

/* Times are in seconds here, so that late_ns becomes sbk_host_late_seconds_total. */
static void note_row(exposition *metrics, const char *subject, const char *labels,
                     const sbk_amounts *amounts)
{
    for (sbk_host_counter counter = 0; counter < SBK_HOST_COUNTERS; counter++) {
        if (!sbk_amounts_has(amounts, counter))
            continue;
        const char *stem = sbk_host_counter_name(counter), *unit = strstr(stem, "_ns");
        char name[96];
        snprintf(name, sizeof name, "sbk_%s_%.*s%s_total", subject,
                 (int)(unit ? (size_t)(unit - stem) : strlen(stem)), stem, unit ? "_seconds" : "");
        exposition_note(metrics, name, labels, (double)amounts->of[counter] / (unit ? 1e9 : 1));
    }
}

void metrics_note_hosts(exposition *metrics, const sbk_host_rows *hosts)
{
    sbk_buffer labels = {0};
    for (size_t i = 0; i < hosts->count; i++) {
        const sbk_host_row *host = &hosts->items[i];
        labels.size = 0;
        exposition_label(&labels, "host", host->name);
        note_row(metrics, "host", sbk_buffer_text(&labels), &host->amounts);
        for (size_t k = 0, size = labels.size; k < host->device_count; k++) {
            labels.size = size;
            exposition_label(&labels, "device", host->devices[k].name);
            note_row(metrics, "device", sbk_buffer_text(&labels), &host->devices[k].amounts);
        }
    }
    sbk_buffer_free(&labels);
}
