/* The local socket on which runs publish. lib/web/rendezvous.h gives the protocol. */
#ifndef SBK_WEB_INTAKE_H
#define SBK_WEB_INTAKE_H

#include <poll.h>

#include "site.h"

#define INTAKE_MOST_PUBLISHERS 256

typedef struct publisher {
    sbk_buffer pending; /* the beginning of a line */
    board_run *run;
} publisher;

typedef struct intake {
    struct sockaddr_un address;
    site *console;
    /* The listener, then one for each publisher. */
    struct pollfd fds[1 + INTAKE_MOST_PUBLISHERS];
    publisher publishers[INTAKE_MOST_PUBLISHERS];
    size_t count;
    uint64_t heard_ns; /* when any publisher last spoke */
} intake;

/* Returns 1 if this process is now the console of the port, 0 if another one is, or -1. */
int intake_claim(intake *door, uint64_t port, sbk_error *error);
int intake_listen(intake *door, site *console, sbk_error *error);
/* Handles what arrives within the time, or until a signal does. */
void intake_poll(intake *door, int timeout_ms);
void intake_close(intake *door);

#endif
