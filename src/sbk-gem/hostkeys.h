/*
 * OpenSSH's known_hosts files. libssh2's own reader drops short host names, stops at the first odd
 * line and trusts revoked keys.
 */
#ifndef GEM_HOSTKEYS_H
#define GEM_HOSTKEYS_H

#include <stdint.h>

#include <sbk/error.h>

typedef struct gem_hostkeys gem_hostkeys;

/* A NULL path stands for ~/.ssh/known_hosts and the system's file. Absent files are empty. */
gem_hostkeys *gem_hostkeys_load(const char *path, sbk_error *error);
/* The algorithms to ask a host for, those of its recorded keys first. The caller frees the list. */
char *gem_hostkeys_algorithms(gem_hostkeys *keys, const char *host, uint16_t port);
/* Accepts a recorded key, records the key of a new host, and refuses any other. */
int gem_hostkeys_check(gem_hostkeys *keys, const char *host, uint16_t port, const uint8_t *key,
                       size_t size, sbk_error *error);
void gem_hostkeys_free(gem_hostkeys *keys);

#endif
