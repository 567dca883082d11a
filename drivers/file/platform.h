/* What systems do differently. Functions that return int give -1 with errno on failure. */
#ifndef SBK_FILE_PLATFORM_H
#define SBK_FILE_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Opens a file in the current directory that never has a name, and a path that reopens it. */
int platform_open_nameless(char **path);

/* What sizes and offsets of direct I/O must be multiples of; 0 if there is no direct I/O. */
uint32_t platform_direct_alignment(int fd, mode_t mode);
int platform_set_direct(int fd, bool direct);
bool platform_is_in_memory(int fd);
/* Whether the file system is known to be on no file server. */
bool platform_is_local(int fd);

/* The first hole, or the first data, at or after `from`; `limit` if there is none before it. */
uint64_t platform_next_hole(int fd, uint64_t from, uint64_t limit);
uint64_t platform_next_data(int fd, uint64_t from, uint64_t limit);

/* Takes the space for a range, without making the file longer. */
int platform_reserve(int fd, uint64_t offset, uint64_t size);
int platform_trim(int fd, mode_t mode, uint64_t offset, uint64_t size);

/* "ENOSPC" and the like, to count failures by. */
const char *platform_errno_name(int code);

#endif
