/*
 * Where runs find their console: a local socket in a directory that only their user can enter.
 *
 * The console greets with a line that holds its URL, ready for "run=ID" to be appended. The run
 * then sends the page's records, one to a line, and an empty line each second that it has none.
 */
#ifndef SBK_RENDEZVOUS_H
#define SBK_RENDEZVOUS_H

#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <sbk/error.h>

#define SBK_SECRET_DIGITS 32

/* The socket of the console on a TCP port. Makes the directory, or checks that it is private. */
int sbk_rendezvous_address(struct sockaddr_un *address, uint64_t port, sbk_error *error);

/* Hexadecimal digits that cannot be guessed, for a token or the name of a run. */
int sbk_rendezvous_secret(char digits[SBK_SECRET_DIGITS + 1], sbk_error *error);

#endif
