/* Starting the suite's programs and collecting their results. */
#ifndef SBK_PROCESS_H
#define SBK_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include <sbk/error.h>

#include "base/pairs.h"

typedef struct sbk_process {
    const char *program;
    pid_t pid;  /* 0 unless it is running */
    int status; /* an sbk_exit, once it has ended */
} sbk_process;

/* A descriptor that a program inherits, and the option that gives it the number. */
typedef struct sbk_handed_fd {
    const char *option;
    int fd; /* -1: none */
} sbk_handed_fd;

typedef struct sbk_wiring {
    int input, output; /* become stdin and stdout */
    sbk_handed_fd handed[2];
    const int *inherited; /* more descriptors, which the options name */
    size_t inherited_count;
} sbk_wiring;

enum {
    SBK_READ_END,
    SBK_WRITE_END
};

int sbk_pipe_make(int ends[2], sbk_error *error);
/* The same for a record stream. */
int sbk_pipe_make_large(int ends[2], sbk_error *error);
/* Closes a descriptor unless it is -1, and makes it so. */
void sbk_fd_drop(int *fd);

/* The options become arguments, which other users can see: they must hold no secret. */
int sbk_process_start(sbk_process *process, const char *program, const sbk_pairs *options,
                      const sbk_wiring *wiring, sbk_error *error);
/* Returns whether this call saw it end. One that was killed is named on stderr. */
bool sbk_process_collect(sbk_process *process, bool wait);
void sbk_process_kill(sbk_process *process);

/* Bad usage outranks failure, which outranks a verdict. */
int sbk_exit_combine(int a, int b);

#endif
