/* One request of the S3 API: built, signed, sent, retried, and its reply judged. */
#ifndef S3_CALL_H
#define S3_CALL_H

#include "s3/digest.h"
#include "s3/reply.h"
#include "s3/session.h"
#include "s3/xml.h"

typedef struct s3_call s3_call;
typedef void s3_call_handler(s3_call *call);

/* What to do with a successful reply. Any handler may be NULL. */
typedef struct s3_reading {
    const char *root; /* the element that an XML reply must consist of; NULL for other replies */
    void (*element)(s3_call *call, unsigned depth, const char *name, char *text);
    void (*data)(s3_call *call, const char *data, size_t size);
    s3_call_handler *restart; /* before a retry: forget what was read */
    uint64_t enough;          /* the reply is cut off after more than this many bytes; 0: never */
    bool needs_etag;          /* nothing else confirms that the request's body is stored */
} s3_reading;

typedef struct s3_body {
    bool present;
    const void *data;           /* or NULL for a part of `payload` */
    const sbk_request *payload; /* or NULL too for data that only a warm-up writes */
    uint64_t position, size;
    s3_algorithm checksum;
} s3_body;

struct s3_call {
    s3_session *session;
    const s3_endpoint *endpoint;

    /* Set between s3_call_begin and s3_call_start, where needed. */
    s3_body body;
    const s3_reading *reading;
    uint64_t expected_size;
    uint64_t delay_ns; /* the next s3_call_run waits for this long first */

    /* For the handlers. */
    void *owner;
    s3_reply reply;
    char checksum[S3_DIGEST_TEXT];
    uint64_t first_byte_ns, completed_ns;
    uint32_t attempts;
    bool failed;
    bool repeated; /* the server may have acted on it more than once */
    char cause[64], reason[512];
    uint64_t retries; /* over the life of the call */

    /* Private. */
    http_transfer *transfer;
    s3_call_handler *done;
    uint32_t busy, stale_connections;
    const char *method;
    sbk_buffer origin, target, lines;
    bool has_query;
    s3_header headers[HTTP_MAX_HEADERS];
    size_t header_count;
    s3_xml *xml;
    bool parsing; /* `xml` holds this reply */
    const char *xml_problem;
    s3_digest checksum_digest, signed_digest;
    uint64_t digested;
    bool digesting;
    char payload_hash[S3_DIGEST_TEXT];
};

/* A call makes one request after another. */
s3_call *s3_call_new(s3_session *session, const s3_endpoint *endpoint, sbk_error *error);
/* Abandons what it was doing. Takes NULL too. */
void s3_call_free(s3_call *call);

/* Starts building a request for the service, a bucket or a key. */
void s3_call_begin(s3_call *call, const char *method, const char *bucket, const char *key);
/* Parameters must be added in the byte order of their names. A NULL value adds nothing. */
void s3_call_query(s3_call *call, const char *name, const char *value);
void s3_call_query_number(s3_call *call, const char *name, uint64_t value);
/* The value must last until the call is done. */
void s3_call_header(s3_call *call, const char *name, const char *value);
/* Adds the header for -sse-enabled, if that is on. */
void s3_ask_for_encryption(s3_call *call);
/* So must the document, which is sent with its MD5. */
void s3_call_document(s3_call *call, const sbk_buffer *document);

/* `done` runs once, within http_wait, after the last attempt. */
void s3_call_start(s3_call *call, s3_call_handler *done, void *owner);
void s3_call_abandon(s3_call *call);
/* For untimed steps: starts the call and waits for its success. */
int s3_call_run(s3_call *call, void *owner, sbk_error *error);
/* The same for a DELETE with at most one parameter. What is gone already needs no removing. */
int s3_delete(s3_call *call, const char *bucket, const char *key, const char *id_name,
              const char *id, sbk_error *error);

/* Marks a reply that came whole as wrong. */
SBK_PRINTF(3, 4) void s3_call_fail(s3_call *call, const char *cause, const char *format, ...);
/* Says which request failed, where and why. Returns -1. */
int s3_call_error(const s3_call *call, sbk_error *error);

#endif
