/* AWS Signature Version 4. */
#ifndef S3_SIGN_H
#define S3_SIGN_H

#include <stdbool.h>
#include <time.h>

#include "base/buffer.h"

typedef struct s3_login {
    const char *key, *secret; /* NULL for anonymous requests */
    const char *token;        /* of temporary keys, or NULL */
    const char *region;
} s3_login;

/* The name is in lower case; the value has no outer spaces, nor two in a row. */
typedef struct s3_header {
    const char *name, *value;
    bool is_unsigned;
} s3_header;

#define S3_SIGNING_HEADERS 3 /* what s3_sign adds to a message, besides Authorization */

typedef struct s3_message {
    const char *method;
    const char *target;       /* the encoded path, then any '?' and the query in canonical form */
    const char *payload_hash; /* SHA-256 in hex, or NULL to leave the payload unsigned */
    s3_header *headers;       /* with room for S3_SIGNING_HEADERS more; they get sorted */
    size_t header_count;
} s3_message;

/* Caches the day's signing key. For one thread at a time. */
typedef struct s3_signer s3_signer;

s3_signer *s3_signer_new(const s3_login *login);
void s3_signer_free(s3_signer *signer);
/* Replaces `lines` with all the headers to send, in the form of http_request. */
void s3_sign(s3_signer *signer, s3_message *message, time_t now, sbk_buffer *lines);

#endif
