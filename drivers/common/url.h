/* Server addresses as users type them. No error repeats the text, which may hold a password. */
#ifndef SBK_COMMON_URL_H
#define SBK_COMMON_URL_H

#include <stdint.h>

#include <sbk/error.h>

#include "base/pairs.h"

/* Percent escapes are decoded. What the text leaves out is NULL, or 0 for the port. */
typedef struct sbk_url {
    char *scheme, *user, *password, *host;
    char *path; /* without its first slash */
    uint16_t port;
    sbk_pairs query;
} sbk_url;

/* The text after any "jdbc:". */
const char *sbk_url_without_jdbc(const char *text);

/* A copy with its percent escapes decoded, or NULL for an empty text. Any other % stays. */
char *sbk_url_decoded(const char *text);

/* Refuses a login with bare delimiters, part of which a parser would take for the host. */
int sbk_url_check_login(const char *text, sbk_error *error);

/* [jdbc:][SCHEME://][USER[:PASSWORD]@]HOST[:PORT][/PATH][?NAME=VALUE&...], into a zeroed url. */
int sbk_url_parse(const char *text, sbk_url *url, sbk_error *error);
/* Also needed after a failed parse. */
void sbk_url_free(sbk_url *url);

/* HOST:PORT, for messages. The caller frees it. */
char *sbk_url_address(const sbk_url *url);

#endif
