/* Unlike their successors, OpenSSL 1.1's calls hash without a look-up or an allocation. */
#define OPENSSL_API_COMPAT 0x10100000L

#include "s3/sign.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "base/memory.h"
#include "s3/encode.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define DATE_LENGTH 8

struct s3_signer {
    const s3_login *login;
    time_t second;
    char stamp[32];
    HMAC_CTX *keyed;
    sbk_buffer preamble;      /* the string to sign, up to the request's hash */
    sbk_buffer authorization; /* the header, up to the names of the signed ones */
    sbk_buffer canonical, names;
};

s3_signer *s3_signer_new(const s3_login *login)
{
    s3_signer *signer = sbk_alloc(1, sizeof *signer);
    *signer = (s3_signer){.login = login, .second = -1, .keyed = HMAC_CTX_new()};
    return signer;
}

void s3_signer_free(s3_signer *signer)
{
    HMAC_CTX_free(signer->keyed);
    sbk_buffer_free(&signer->preamble);
    sbk_buffer_free(&signer->authorization);
    sbk_buffer_free(&signer->canonical);
    sbk_buffer_free(&signer->names);
    free(signer);
}

static void derive_key(s3_signer *signer, const char *date)
{
    const char *const steps[] = {date, signer->login->region, "s3", "aws4_request"};
    char *first_key = sbk_format("AWS4%s", signer->login->secret);
    HMAC_Init_ex(signer->keyed, first_key, (int)strlen(first_key), EVP_sha256(), NULL);
    free(first_key);
    for (size_t i = 0; i < SBK_COUNT_OF(steps); i++) {
        uint8_t key[SHA256_DIGEST_LENGTH];
        HMAC_Update(signer->keyed, (const uint8_t *)steps[i], strlen(steps[i]));
        HMAC_Final(signer->keyed, key, NULL);
        HMAC_Init_ex(signer->keyed, key, sizeof key, EVP_sha256(), NULL);
    }
}

static void set_time(s3_signer *signer, time_t now)
{
    char stamp[sizeof signer->stamp] = "", date[DATE_LENGTH + 1] = "";
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));
    memcpy(date, stamp, DATE_LENGTH);
    if (memcmp(date, signer->stamp, DATE_LENGTH) != 0)
        derive_key(signer, date);
    memcpy(signer->stamp, stamp, sizeof stamp);
    signer->second = now;

    char *scope = sbk_format("%s/%s/s3/aws4_request", date, signer->login->region);
    signer->preamble.size = signer->authorization.size = 0;
    sbk_buffer_printf(&signer->preamble, ALGORITHM "\n%s\n%s\n", stamp, scope);
    sbk_buffer_printf(
        &signer->authorization,
        "Authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=", signer->login->key, scope);
    free(scope);
}

static void append_then(sbk_buffer *buffer, const char *text, size_t length, char last)
{
    uint8_t *at = sbk_buffer_reserve(buffer, length + 1);
    memcpy(at, text, length);
    at[length] = (uint8_t)last;
    buffer->size += length + 1;
}

static void append_text_then(sbk_buffer *buffer, const char *text, char last)
{
    append_then(buffer, text, strlen(text), last);
}

/* By insertion, since there are few and they come nearly in order. */
static void sort_headers(s3_message *message)
{
    s3_header *headers = message->headers;
    for (size_t i = 1; i < message->header_count; i++) {
        const s3_header moved = headers[i];
        size_t at = i;
        for (; at > 0 && strcmp(headers[at - 1].name, moved.name) > 0; at--)
            headers[at] = headers[at - 1];
        headers[at] = moved;
    }
}

static void make_canonical(s3_signer *signer, const s3_message *message, const char *payload_hash)
{
    sbk_buffer *canonical = &signer->canonical, *names = &signer->names;
    const size_t path_length = strcspn(message->target, "?");
    const char *query = message->target + path_length;
    canonical->size = names->size = 0;
    append_text_then(canonical, message->method, '\n');
    append_then(canonical, message->target, path_length, '\n');
    append_text_then(canonical, *query ? query + 1 : "", '\n');
    for (size_t i = 0; i < message->header_count; i++) {
        const s3_header *header = &message->headers[i];
        if (header->is_unsigned)
            continue;
        append_text_then(canonical, header->name, ':');
        append_text_then(canonical, header->value, '\n');
        append_text_then(names, header->name, ';');
    }
    names->size--;
    sbk_buffer_append(canonical, "\n", 1);
    append_then(canonical, (const char *)names->data, names->size, '\n');
    sbk_buffer_append_text(canonical, payload_hash);
}

static void append_authorization(s3_signer *signer, sbk_buffer *lines)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    char hex[2 * SHA256_DIGEST_LENGTH + 1];
    SHA256_CTX hash;
    SHA256_Init(&hash);
    SHA256_Update(&hash, signer->canonical.data, signer->canonical.size);
    SHA256_Final(digest, &hash);
    s3_hex(hex, digest, sizeof digest);

    HMAC_Init_ex(signer->keyed, NULL, 0, NULL, NULL);
    HMAC_Update(signer->keyed, signer->preamble.data, signer->preamble.size);
    HMAC_Update(signer->keyed, (const uint8_t *)hex, sizeof hex - 1);
    HMAC_Final(signer->keyed, digest, NULL);
    s3_hex(hex, digest, sizeof digest);

    sbk_buffer_append(lines, signer->authorization.data, signer->authorization.size);
    sbk_buffer_append(lines, signer->names.data, signer->names.size);
    sbk_buffer_append_text(lines, ", Signature=");
    sbk_buffer_append(lines, hex, sizeof hex);
}

void s3_sign(s3_signer *signer, s3_message *message, time_t now, sbk_buffer *lines)
{
    lines->size = 0;
    if (signer->login->key) {
        if (now != signer->second)
            set_time(signer, now);
        const char *hash = message->payload_hash ? message->payload_hash : "UNSIGNED-PAYLOAD";
        s3_header *headers = message->headers;
        headers[message->header_count++] = (s3_header){"x-amz-content-sha256", hash};
        headers[message->header_count++] = (s3_header){"x-amz-date", signer->stamp};
        if (signer->login->token)
            headers[message->header_count++] =
                (s3_header){"x-amz-security-token", signer->login->token};
        sort_headers(message);
        make_canonical(signer, message, hash);
        append_authorization(signer, lines);
    }
    for (size_t i = 0; i < message->header_count; i++) {
        append_text_then(lines, message->headers[i].name, ':');
        sbk_buffer_append(lines, " ", 1);
        append_text_then(lines, message->headers[i].value, '\0');
    }
    sbk_buffer_append(lines, "", 1);
}
