/* What a server answered, and what it means when that is not success. */
#ifndef S3_REPLY_H
#define S3_REPLY_H

#include "s3/service.h"

#define S3_UNKNOWN_SIZE UINT64_MAX

typedef enum s3_content_type {
    S3_OTHER_TYPE,
    S3_HTML,
    S3_XML
} s3_content_type;

/* The texts are long, so a new reply clears only their first bytes. */
typedef struct s3_reply {
    int status; /* 0 if there was none */
    uint64_t received;
    uint64_t length;                   /* Content-Length, or S3_UNKNOWN_SIZE */
    uint64_t range_start, object_size; /* from Content-Range, or S3_UNKNOWN_SIZE */
    s3_content_type type;
    bool encrypted;
    bool marked; /* the object has S3_MARK_HEADER */
    char request_id[96], etag[256], version[1025], region[64];
    char code[48], message[320]; /* of an error */
    char opening[256];           /* the start of an error's body, which may not be XML */
} s3_reply;

void s3_reply_clear(s3_reply *reply, int status);
void s3_reply_take_header(s3_reply *reply, const char *line, size_t size);
/* For the children of an <Error>. */
void s3_reply_take_error(s3_reply *reply, const char *name, const char *text);

bool s3_code_is_transient(const char *code);
bool s3_reply_is_transient(const s3_reply *reply);
bool s3_reply_lacks_bucket(const s3_reply *reply);
/* Whether it says that an object, rather than its bucket, is not there. */
bool s3_reply_is_miss(const s3_reply *reply);
/* The server's words for a refusal or, where we know better, the cause and its remedy. */
void s3_reply_explain(const s3_reply *reply, const s3_service *service, char *into, size_t size);

#endif
