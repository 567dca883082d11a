/* What systems do differently. Functions that return int give -1 with errno on failure. */
#ifndef SBK_FILE_PLATFORM_H
#define SBK_FILE_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Opens a file in the current directory that never has a name, and a path that reopens it. */
int platform_open_nameless(char **path);
/* open() that leaves the time of last access alone where it may. */
int platform_open(const char *path, int flags);

/* What sizes and offsets of direct I/O must be multiples of; 0 if there is no direct I/O. */
uint32_t platform_direct_alignment(int fd, mode_t mode);
int platform_set_direct(int fd, bool direct);
bool platform_is_in_memory(int fd);
/* Whether the file system sits on a block device, and so on no file server. */
bool platform_is_on_disk(int fd);

/* The first hole, or the first data, at or after `from`; `limit` if there is none before it. */
uint64_t platform_next_hole(int fd, uint64_t from, uint64_t limit);
uint64_t platform_next_data(int fd, uint64_t from, uint64_t limit);

int platform_trim(int fd, mode_t mode, uint64_t offset, uint64_t size);

/* "ENOSPC" and the like, to count failures by. */
const char *platform_errno_name(int code);

#endif
