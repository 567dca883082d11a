/* Descriptor helpers. They return -1 and leave errno set on failure. */
#ifndef SBK_IO_H
#define SBK_IO_H

#include <sys/types.h>

/* Writes everything, through signals, short writes and a non-blocking descriptor. */
int sbk_write_all(int fd, const void *data, size_t size);
/* read(), repeated if a signal interrupts it. */
ssize_t sbk_read_some(int fd, void *into, size_t size);
/* A pipe whose ends close on exec. */
int sbk_pipe(int ends[2]);
/* Gives a pipe room for a burst of records, where the system can. Harmless on other files. */
void sbk_pipe_enlarge(int fd);
int sbk_set_nonblocking(int fd);
/* Lifts the soft limit on open files to the hard one. */
void sbk_raise_file_limit(void);

#endif
