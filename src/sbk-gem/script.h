/*
 * What the remote shell is given. It needs only built-in commands, tar and gzip, and speaks in
 * lines that begin with GEM_SAYS, so that the chatter of login scripts does no harm:
 *
 *   absent SYSTEM, damaged SYSTEM   It awaits one of the two orders below.
 *   installed                       The archive is in place, and the shell ends.
 *   started                         From here on the streams are those of the node.
 *
 * SYSTEM is what `uname -sm` prints, or nothing if the host has no uname.
 */
#ifndef GEM_SCRIPT_H
#define GEM_SCRIPT_H

#include "bundle.h"
#include "cli/gem.h"

#define GEM_SAYS "@sbk-gem "

int gem_script_check_directory(const char *remote_dir, sbk_error *error);
/* `bundle` is NULL under -remote-path. The caller frees the result. */
char *gem_script(const sbk_gem_options *options, const char *class_name, const gem_bundle *bundle);

/* To be followed by the archive and end of file. No other transfer may have the same nonce. */
void gem_script_order_copy(sbk_buffer *input, const gem_bundle *bundle, uint64_t nonce);
/* Has the shell look for the bundle again. */
void gem_script_order_look(sbk_buffer *input);

#endif
