/* Where a driver may make a file, and how large. */
#ifndef SBK_COMMON_FILE_PLACE_H
#define SBK_COMMON_FILE_PLACE_H

#include <sbk/driver.h>

#include "base/units.h"

/* How large a file grows if the user gives no size and there is room. */
#define SBK_DEFAULT_FILE_SIZE SBK_GIB

/* Fails if `path` is, or would become, a file or directory in /dev, /proc, /sys or their like. */
int sbk_place_check(const char *path, sbk_error *error);

/* As open(), leaving the time of last access alone where it may. */
int sbk_place_open(const char *path, int flags);
/* Makes a new file durably, where `path` or a dangling link there points. Returns as open() does.
 */
int sbk_place_create(const char *path, int flags);

/* The free space beside an open file plus `reusable`, the bytes that the run will write over. */
uint64_t sbk_place_room(int fd, uint64_t reusable);
/* What each of `files` may take unasked. Together they leave at least half of the room. */
uint64_t sbk_place_allowance(uint64_t room, uint64_t files);
/* Fails if the run needs more than there is. */
int sbk_place_check_room(const char *name, uint64_t needed, uint64_t room, sbk_error *error);

#endif
