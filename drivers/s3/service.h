/* The servers, and how every request to them is made. Read-only once configured. */
#ifndef S3_SERVICE_H
#define S3_SERVICE_H

#include "base/pairs.h"
#include "s3/http.h"
#include "s3/options.h"
#include "s3/sign.h"

#define S3_MAX_EXTRA_HEADERS 32
/* The metadata of SBK's objects whose content cannot show whose they are. */
#define S3_MARK_HEADER "x-amz-meta-written-by-sbk"
#define S3_MARK_VALUE "1"

typedef struct s3_endpoint {
    char *url, *host;
    bool tls;
} s3_endpoint;

typedef struct s3_service {
    const s3_options *options;
    const sbk_host *host;
    s3_endpoint *endpoints;
    uint32_t endpoint_count;
    s3_login login;
    sbk_pairs extra_text;
    s3_header extra[S3_MAX_EXTRA_HEADERS]; /* as many as extra_text has */
    http_settings http;
} s3_service;

/* Failure is bad usage. s3_service_free follows either way. */
int s3_service_configure(s3_service *service, const s3_options *options, const sbk_job *job,
                         sbk_error *error);
void s3_service_free(s3_service *service);

/* Reads the NAME=VALUE,... of an option, which may be NULL. Errors never show a value. */
int s3_parse_pairs(sbk_pairs *pairs, const char *option, const char *text, sbk_error *error);

#endif
