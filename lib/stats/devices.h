/* Sets what the devices saw beside what was asked of them; private to lib/stats. */
#ifndef SBK_DEVICES_H
#define SBK_DEVICES_H

#include "stats/hosts.h"

/* Sets results->devices, once results->total is described with its hosts. */
void sbk_devices_compare(const sbk_hosts *hosts, sbk_results *results);
void sbk_device_totals_free(sbk_device_totals *totals);

#endif
