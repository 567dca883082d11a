#include "sbk-run/sampler/devices.h"

#include <sys/stat.h>
#ifdef SBK_LINUX
#include <sys/sysmacros.h>
#endif

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "sbk-run/sampler/files.h"

#define SECTOR_BYTES 512
#define IN_FLIGHT_COLUMN 8

static void note(sbk_devices *devices, const char *name, const char *value)
{
    const char *earlier = sbk_pairs_get(&devices->facts, name);
    char *all = sbk_format(", %s, ", earlier ? earlier : ""), *one = sbk_format(", %s, ", value);
    if (*value && !strstr(all, one)) {
        char *longer = earlier ? sbk_format("%s, %s", earlier, value) : sbk_strdup(value);
        sbk_pairs_set(&devices->facts, name, longer);
        free(longer);
    }
    free(one);
    free(all);
}

/* The length of the mount point, in which "\040" is a space, if `path` lies under it; or 0. */
static size_t length_if_above(const char *point, const char *path)
{
    size_t length = 0;
    for (; *point; length++) {
        const bool escaped = *point == '\\' && strspn(point + 1, "01234567") >= 3;
        const int byte =
            escaped ? (point[1] - '0') * 64 + (point[2] - '0') * 8 + (point[3] - '0') : *point;
        if (!path[length] || path[length] != byte)
            return 0;
        point += escaped ? 4 : 1;
    }
    return length == 1 || path[length] == '/' || !path[length] ? length : 0;
}

static void note_file_system(sbk_devices *devices, const char *root, const char *path)
{
    char *real = realpath(path, NULL);
    char *mounts = sbk_kernel_text("%s/proc/self/mounts", root), *rest = mounts;
    const char *found = "";
    size_t longest = 1;
    for (char *line; real && (line = sbk_text_next_item(&rest, "\n"));) {
        sbk_text_next_item(&line, " ");
        const char *point = sbk_text_next_item(&line, " "), *type = sbk_text_next_item(&line, " ");
        const size_t length = type ? length_if_above(point, real) : 0;
        if (length >= longest) {
            longest = length;
            found = type;
        }
    }
    note(devices, "file-system", found);
    free(mounts);
    free(real);
}

/* A list of choices, such as "none [kyber] bfq", has the one in force in brackets. */
static void note_setting(sbk_devices *devices, const char *name, const char *disk, const char *file)
{
    char *text = sbk_kernel_text("%s/%s", disk, file), *chosen = strchr(text, '[');
    if (chosen && strcmp(name, "scheduler") == 0)
        chosen[strcspn(chosen, "]")] = '\0';
    else
        chosen = NULL;
    note(devices, name, chosen ? chosen + 1 : text);
    free(text);
}

/* A partition has counters of its own, and the settings of the disk that it is on. */
static void open_device(sbk_devices *devices, const char *directory, const char *name)
{
    char *partition = sbk_kernel_text("%s/partition", directory);
    char *disk = sbk_format("%s%s", directory, *partition ? "/.." : "");
    char *counting = sbk_kernel_text("%s/queue/iostats", disk);
    devices->items =
        sbk_grow(devices->items, &devices->capacity, devices->count + 1, sizeof *devices->items);
    sbk_device *device = &devices->items[devices->count++];
    sbk_text_copy(device->name, sizeof device->name, name);
    device->stat_fd = strcmp(counting, "0") == 0 ? -1 : sbk_kernel_open("%s/stat", directory);
    note(devices, "device", name);
    note_setting(devices, "model", disk, "device/model");
    note_setting(devices, "firmware", disk, "device/firmware_rev");
    note_setting(devices, "firmware", disk, "device/rev");
    note_setting(devices, "scheduler", disk, "queue/scheduler");
    free(counting);
    free(disk);
    free(partition);
}

/* The device's directory in sysfs, which ends with its name; or NULL. */
static char *directory_of(const char *root, dev_t number)
{
#ifdef SBK_LINUX
    char *link = sbk_format("%s/sys/dev/block/%u:%u", root, major(number), minor(number));
    char *directory = realpath(link, NULL);
    free(link);
    return directory;
#else
    (void)root;
    (void)number;
    return NULL;
#endif
}

/* Returns whether the device has counters. */
static bool add_device(sbk_devices *devices, const char *root, dev_t number)
{
    char *directory = directory_of(root, number);
    if (!directory)
        return false;
    const char *name = strrchr(directory, '/') + 1;
    size_t at = 0;
    while (at < devices->count && strcmp(devices->items[at].name, name) != 0)
        at++;
    if (at == devices->count)
        open_device(devices, directory, name);
    free(directory);
    return devices->items[at].stat_fd >= 0;
}

void sbk_devices_add(sbk_devices *devices, const char *root, const char *path)
{
    struct stat status;
    const mode_t mode = stat(path, &status) == 0 ? status.st_mode : 0;
    if (S_ISREG(mode) || S_ISDIR(mode)) {
        devices->partial |= !add_device(devices, root, status.st_dev);
        note_file_system(devices, root, path);
    } else {
        devices->partial |= !S_ISBLK(mode) || !add_device(devices, root, status.st_rdev);
    }
}

sbk_reading sbk_device_read(const sbk_device *device, uint64_t *in_flight)
{
    /* Discards came with Linux 4.18, and flushes with 5.5. */
    static const struct {
        sbk_host_counter counter;
        size_t column;
        uint64_t unit;
    } layout[] = {{SBK_HOST_READS, 0, 1},
                  {SBK_HOST_READ_BYTES, 2, SECTOR_BYTES},
                  {SBK_HOST_READ_TIME, 3, SBK_MILLISECOND},
                  {SBK_HOST_WRITES, 4, 1},
                  {SBK_HOST_WRITE_BYTES, 6, SECTOR_BYTES},
                  {SBK_HOST_WRITE_TIME, 7, SBK_MILLISECOND},
                  {SBK_HOST_DEVICE_BUSY, 9, SBK_MILLISECOND},
                  {SBK_HOST_DISCARDS, 11, 1},
                  {SBK_HOST_DISCARD_TIME, 14, SBK_MILLISECOND},
                  {SBK_HOST_FLUSHES, 15, 1},
                  {SBK_HOST_FLUSH_TIME, 16, SBK_MILLISECOND}};
    sbk_reading reading = {SBK_SCOPE_DEVICE};
    memcpy(reading.name, device->name, sizeof reading.name);
    char text[512];
    uint64_t columns[17] = {0};
    const size_t count = sbk_kernel_numbers(sbk_kernel_read(device->stat_fd, text, sizeof text),
                                            columns, SBK_COUNT_OF(columns));
    for (size_t i = 0; i < SBK_COUNT_OF(layout) && layout[i].column < count; i++)
        sbk_amounts_set(&reading.amounts, layout[i].counter,
                        columns[layout[i].column] * layout[i].unit);
    *in_flight += columns[IN_FLIGHT_COLUMN];
    return reading;
}
