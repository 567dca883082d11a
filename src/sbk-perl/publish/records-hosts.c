/* The hosts' counters in a window of the page. Many hosts make one list, so that it stays small. */
#include <math.h>

#include "base/memory.h"
#include "records.h"
#include "stats/json.h"

static json_t *rounded(bool present, double value)
{
    return present ? sbk_json_count((uint64_t)fmin(round(value), 1e18)) : json_null();
}

/* In thousandths, on the host or device where it is highest. */
static void raise_share(double *highest, const sbk_host_row *row, sbk_host_counter counter)
{
    const bool of_cpus = counter == SBK_HOST_CPU_BUSY || counter == SBK_HOST_CPU_STEAL;
    const double share = of_cpus ? sbk_cpu_share(&row->amounts, counter)
                                 : (double)row->amounts.of[counter] / (double)row->span_ns;
    *highest = fmax(*highest, 1000 * fmin(share, 1));
}

json_t *records_hosts(const sbk_host_rows *hosts)
{
    static const sbk_host_counter shares[] = {SBK_HOST_CPU_BUSY,  SBK_HOST_CPU_STEAL,
                                              SBK_HOST_LATE,      SBK_HOST_RUN_QUEUE,
                                              SBK_HOST_THROTTLED, SBK_HOST_DEVICE_BUSY};
    static const sbk_host_counter sums[] = {SBK_HOST_RECEIVED_BYTES, SBK_HOST_SENT_BYTES,
                                            SBK_HOST_RETRANSMITS};
    const sbk_amounts sum = sbk_host_rows_sum(hosts);
    json_t *list = json_array();
    for (size_t i = 0; i < SBK_COUNT_OF(shares); i++) {
        double highest = 0;
        for (const sbk_host_row *host = hosts->items; host < hosts->items + hosts->count; host++) {
            raise_share(&highest, host, shares[i]);
            for (size_t k = 0; k < host->device_count; k++)
                raise_share(&highest, &host->devices[k], shares[i]);
        }
        json_array_append_new(list, rounded(sbk_amounts_has(&sum, shares[i]), highest));
    }
    for (size_t i = 0; i < SBK_COUNT_OF(sums); i++)
        json_array_append_new(list,
                              rounded(sbk_amounts_has(&sum, sums[i]), (double)sum.of[sums[i]]));
    for (size_t d = 0; d < SBK_DIRECTIONS; d++) {
        const double mean_ns = sbk_device_traffic(&sum, d).mean_ns;
        json_array_append_new(list, rounded(mean_ns > 0, mean_ns));
    }
    return list;
}
