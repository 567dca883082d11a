/* The small text files in which Linux shows its counters and settings. */
#ifndef SBK_SAMPLER_FILES_H
#define SBK_SAMPLER_FILES_H

#include "stream/readings.h"

/* Returns -1 if the file is absent, as all are on other systems. */
SBK_PRINTF(1, 2) int sbk_kernel_open(const char *format, ...);
/* What an open file holds at present, as far as it fits. Empty if it cannot be read. */
char *sbk_kernel_read(int fd, char *text, size_t size);
/* The whole text of a file, trimmed; empty if it is absent. The caller frees it. */
SBK_PRINTF(1, 2) char *sbk_kernel_text(const char *format, ...);
/* Reads the numbers with which `text` begins, up to the end of the line, and counts them. */
size_t sbk_kernel_numbers(const char *text, uint64_t *numbers, size_t most);
/* Finds the number on a line such as "btime 1800000000". */
bool sbk_kernel_field(const char *text, const char *name, uint64_t *number);
/* Finds a number in a table whose lines of names and of numbers both begin with `table`. */
bool sbk_kernel_column(const char *text, const char *table, const char *name, uint64_t *number);
/* Names a reading after the identity of a file, which is the same in every container. */
void sbk_kernel_name_after(sbk_reading *reading, int fd);

#endif
