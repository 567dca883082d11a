/* The block devices under a run's target, and their counters. `root` is as in system.h. */
#ifndef SBK_SAMPLER_DEVICES_H
#define SBK_SAMPLER_DEVICES_H

#include "base/pairs.h"
#include "stream/readings.h"

/* Linux shows a device's times as milliseconds in 32 bits, so they start again after this. */
#define SBK_DEVICE_TIME_WRAP_NS ((UINT64_C(1) << 32) * 1000000)

typedef struct sbk_device {
    char name[sizeof((sbk_reading *)0)->name];
    int stat_fd; /* -1 if the device keeps no counters */
} sbk_device;

/* A zeroed one is empty. */
typedef struct sbk_devices {
    sbk_device *items;
    size_t count, capacity;
    sbk_pairs facts; /* where paths differ in one, it lists the values */
    bool partial;    /* some path has no device with counters */
} sbk_devices;

/* Adds the device that a path is, or that holds it, unless that is known already. */
void sbk_devices_add(sbk_devices *devices, const char *root, const char *path);
/* The counters as they stand. Adds the requests that are in flight to *in_flight. */
sbk_reading sbk_device_read(const sbk_device *device, uint64_t *in_flight);

#endif
