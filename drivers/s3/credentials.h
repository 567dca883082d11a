/* Logins and defaults from the environment and the AWS files. No service is ever asked. */
#ifndef S3_CREDENTIALS_H
#define S3_CREDENTIALS_H

#include "s3/options.h"

/* Calls `set` for each option that the user left out and that is found there. */
int s3_export_credentials(const s3_options *options, sbk_option_setter *set, void *context,
                          sbk_error *error);

#endif
