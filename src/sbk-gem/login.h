/* Proves to an SSH server who we are, trying each credential in turn, without blocking. */
#ifndef GEM_LOGIN_H
#define GEM_LOGIN_H

#include <libssh2.h>

#include <sbk/error.h>

#include "cli/gem.h"

typedef struct gem_login gem_login;

/* `user` and `options` must outlive the login. */
gem_login *gem_login_start(LIBSSH2_SESSION *session, const char *user,
                           const sbk_gem_options *options);
/* Returns 0 once logged in, LIBSSH2_ERROR_EAGAIN, or -1 with what was tried in `error`. */
int gem_login_advance(gem_login *login, sbk_error *error);
void gem_login_free(gem_login *login);

#endif
