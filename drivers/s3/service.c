#include "s3/service.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "common/settings.h"
#include "s3/encode.h"

static const char *default_url(const char *class_name)
{
    if (strcmp(class_name, "cephs3") == 0)
        return "http://127.0.0.1:8000";
    return strcmp(class_name, "seaweeds3") == 0 ? "http://127.0.0.1:8333" : "http://127.0.0.1:9000";
}

static bool is_address(const char *host)
{
    return *host == '[' || host[strspn(host, "0123456789.:")] == '\0';
}

static int add_endpoint(s3_service *service, const char *url, sbk_error *error)
{
    s3_endpoint endpoint;
    if (http_parse_origin(url, &endpoint.tls, &endpoint.host, error))
        return sbk_fail(error, "-url: %s", error->text);
    s3_lower_case(endpoint.host);
    endpoint.url = sbk_format("%s://%s", endpoint.tls ? "https" : "http", endpoint.host);
    for (uint32_t i = 0; i < service->endpoint_count; i++) {
        if (strcmp(service->endpoints[i].url, endpoint.url) == 0) {
            free(endpoint.url);
            free(endpoint.host);
            return 0;
        }
    }
    service->endpoints =
        sbk_resize(service->endpoints, service->endpoint_count + 1, sizeof endpoint);
    service->endpoints[service->endpoint_count++] = endpoint;
    if (service->options->addressing == S3_VIRTUAL_HOST && is_address(endpoint.host))
        return sbk_fail(error, "-addressing virtual needs a host name in -url, not %s",
                        endpoint.host);
    return 0;
}

static int read_endpoints(s3_service *service, const char *urls, sbk_error *error)
{
    /* Whole, since a comma in a password would split it. */
    if (strchr(urls, '@'))
        return sbk_fail(error, "-url cannot hold a login; use -key and -secret");
    char *list = sbk_strdup(urls), *rest = list;
    int result = 0;
    for (const char *url; result == 0 && (url = sbk_text_next_item(&rest, ", \n"));)
        result = add_endpoint(service, url, error);
    free(list);
    if (result == 0 && service->endpoint_count == 0)
        return sbk_fail(error, "-url names no server");
    return result;
}

static bool has_control(const char *text)
{
    while (*text && !iscntrl((unsigned char)*text))
        text++;
    return *text;
}

static int read_login(s3_service *service, sbk_error *error)
{
    const s3_options *options = service->options;
    s3_login *login = &service->login;
    login->region = s3_given(options->region) ? options->region : "us-east-1";
    if (has_control(login->region) || strpbrk(login->region, " /,"))
        return sbk_fail(error, "-region '%s' is not the name of a region", login->region);
    if (s3_given(options->key) != s3_given(options->secret))
        return sbk_fail(error,
                        s3_given(options->key)
                            ? "the access key has no secret: set SBK_S3_SECRET_KEY or -secret"
                            : "the secret has no access key: set SBK_S3_ACCESS_KEY or -key");
    if (!s3_given(options->key))
        return 0;
    login->key = options->key;
    login->secret = options->secret;
    login->token = s3_given(options->session_token) ? options->session_token : NULL;
    if (has_control(login->key) || has_control(login->secret) ||
        (login->token && has_control(login->token)))
        return sbk_fail(error, "the access key, secret or session token holds a line break or "
                               "another control character");
    return 0;
}

int s3_parse_pairs(sbk_pairs *pairs, const char *option, const char *text, sbk_error *error)
{
    if (sbk_settings_parse(text, pairs, error))
        return sbk_fail(error, "-%s: item %zu is not NAME=VALUE", option, pairs->count + 1);
    for (size_t i = 0; i < pairs->count; i++) {
        const sbk_pair *pair = &pairs->items[i];
        if (has_control(pair->name) || has_control(pair->value))
            return sbk_fail(error, "-%s: item %zu holds a control character", option, i + 1);
        if (sbk_pairs_get(pairs, pair->name) != pair->value)
            return sbk_fail(error, "-%s: the name of item %zu is given twice", option, i + 1);
    }
    return 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_set_by_driver(const s3_options *options, const char *name)
{
    static const char *const names[] = {"authorization",
                                        "content-length",
                                        "content-md5",
                                        "expect",
                                        "host",
                                        "range",
                                        "transfer-encoding",
                                        "x-amz-copy-source",
                                        "x-amz-date",
                                        "x-amz-content-sha256",
                                        "x-amz-security-token",
                                        S3_MARK_HEADER};
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return (options->tagging_enabled && strcmp(name, "x-amz-tagging") == 0) ||
           (options->sse_enabled && strcmp(name, "x-amz-server-side-encryption") == 0) ||
           (options->checksum && starts_with(name, "x-amz-checksum-"));
}

static int add_extra_header(s3_service *service, size_t number, sbk_error *error)
{
    char *name = service->extra_text.items[number].name;
    char *value = service->extra_text.items[number].value;
    s3_lower_case(name);
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~")] ||
        !value[strspn(value, "=")])
        return sbk_fail(error, "-extra-headers: item %zu is not a header's NAME=VALUE", number + 1);
    if (is_set_by_driver(service->options, name))
        return sbk_fail(error, "-extra-headers cannot set %s, which is the driver's", name);
    for (size_t i = 0; i < number; i++)
        if (strcmp(service->extra[i].name, name) == 0)
            return sbk_fail(error, "-extra-headers: the name of item %zu is given twice",
                            number + 1);
    for (char *spaces; (spaces = strstr(value, "  "));)
        memmove(spaces, spaces + 1, strlen(spaces));
    /* The others stay unsigned, since proxies are free to change them. */
    const bool must_sign =
        starts_with(name, "x-amz-") || starts_with(name, "x-emc-") || starts_with(name, "content-");
    service->extra[number] = (s3_header){name, value, .is_unsigned = !must_sign};
    return 0;
}

static int read_extra_headers(s3_service *service, sbk_error *error)
{
    sbk_pairs *text = &service->extra_text;
    if (s3_parse_pairs(text, "extra-headers", service->options->extra_headers, error))
        return -1;
    if (text->count > S3_MAX_EXTRA_HEADERS)
        return sbk_fail(error, "-extra-headers takes at most %d headers", S3_MAX_EXTRA_HEADERS);
    for (size_t i = 0; i < text->count; i++)
        if (add_extra_header(service, i, error))
            return -1;
    return 0;
}

static uint64_t timeout_ns(uint64_t given_ms, const sbk_job *job)
{
    return given_ms ? given_ms * SBK_MILLISECOND : job->stall_ns;
}

int s3_service_configure(s3_service *service, const s3_options *options, const sbk_job *job,
                         sbk_error *error)
{
    service->options = options;
    service->host = job->host;
    if (s3_given(options->cacert) && access(options->cacert, R_OK) != 0)
        return sbk_fail_errno(error, errno, "-cacert %s", options->cacert);
    const char *cacert = s3_given(options->cacert) ? options->cacert : getenv("SSL_CERT_FILE");
    service->http = (http_settings){.now = job->host->now,
                                    .insecure = options->insecure,
                                    .cacert = s3_given(cacert) ? cacert : NULL,
                                    .connect_ns = timeout_ns(options->connect_timeout_ms, job),
                                    .read_ns = timeout_ns(options->read_timeout_ms, job),
                                    .write_ns = timeout_ns(options->write_timeout_ms, job),
                                    .keepalive_seconds = options->http_keepalive_seconds};
    const char *urls = s3_given(options->url) ? options->url : default_url(job->class_name);
    if (http_start_library(error) || read_endpoints(service, urls, error) ||
        read_login(service, error) || read_extra_headers(service, error))
        return -1;
    return 0;
}

void s3_service_free(s3_service *service)
{
    for (uint32_t i = 0; i < service->endpoint_count; i++) {
        free(service->endpoints[i].url);
        free(service->endpoints[i].host);
    }
    free(service->endpoints);
    sbk_pairs_free(&service->extra_text);
}
