/* Allocation that never returns NULL: running out of memory ends the program with status 1. */
#ifndef SBK_MEMORY_H
#define SBK_MEMORY_H

#include <stdlib.h>

#include <sbk/error.h>

#define SBK_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SBK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SBK_MAX(a, b) ((a) > (b) ? (a) : (b))

#define SBK_CACHE_LINE 128 /* CPUs fetch lines in pairs */

/* Zeroed. */
void *sbk_alloc(size_t count, size_t size);
/* Zeroed; `alignment` is a power of two. */
void *sbk_alloc_aligned(size_t alignment, size_t size);
void *sbk_resize(void *items, size_t count, size_t size);
/* Returns `items` with room for `needed` of them, doubling *capacity as required. New ones are 0.
 */
void *sbk_grow(void *items, size_t *capacity, size_t needed, size_t size);
char *sbk_strdup(const char *text);
char *sbk_strndup(const char *text, size_t length);
SBK_PRINTF(1, 2) char *sbk_format(const char *format, ...);
SBK_PRINTF(1, 0) char *sbk_vformat(const char *format, va_list arguments);

#endif
