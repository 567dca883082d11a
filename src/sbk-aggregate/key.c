#include "key.h"

#ifdef HAVE_OPENSSL

#include <ctype.h>
#include <errno.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include "base/memory.h"

#define KEY_MIN 16
#define KEY_FILE_MAX 4096
#define IDENTITY "sbk"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
/* Those with the hash that OpenSSL assumes for a key from these callbacks. */
#define CIPHERS "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256"

struct agg_key {
    SSL_CTX *context;
    unsigned char secret[SHA256_DIGEST_LENGTH];
};

static unsigned give_to_server(SSL *session, const char *identity, unsigned char *secret,
                               unsigned room)
{
    const agg_key *key = SSL_CTX_get_app_data(SSL_get_SSL_CTX(session));
    if (!identity || strcmp(identity, IDENTITY) != 0 || room < sizeof key->secret)
        return 0;
    memcpy(secret, key->secret, sizeof key->secret);
    return sizeof key->secret;
}

static unsigned give_to_client(SSL *session, const char *hint, char *identity,
                               unsigned identity_room, unsigned char *secret, unsigned room)
{
    (void)hint;
    snprintf(identity, identity_room, IDENTITY);
    return give_to_server(session, identity, secret, room);
}

/* An editor's line ends and mark are no part of the key. */
static int derive_secret(agg_key *key, const unsigned char *text, size_t size, sbk_error *error)
{
    const unsigned char *end = text + size;
    if (size > KEY_FILE_MAX)
        return sbk_fail(error, "it is longer than %d bytes", KEY_FILE_MAX);
    if (size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0)
        text += 3;
    while (text < end && isspace(*text))
        text++;
    while (text < end && isspace(end[-1]))
        end--;
    if (end - text < KEY_MIN)
        return sbk_fail(error, "a key needs at least %d bytes; 'openssl rand -hex 32' makes one",
                        KEY_MIN);
    SHA256(text, (size_t)(end - text), key->secret);
    return 0;
}

static int read_secret(agg_key *key, const char *path, sbk_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return sbk_fail_errno(error, errno, "cannot open it");
    unsigned char text[KEY_FILE_MAX + 1];
    const size_t size = fread(text, 1, sizeof text, file);
    const int result = ferror(file) ? sbk_fail_errno(error, errno, "cannot read it")
                                    : derive_secret(key, text, size, error);
    OPENSSL_cleanse(text, sizeof text);
    fclose(file);
    return result;
}

static int make_context(agg_key *key, sbk_error *error)
{
    SSL_CTX *context = key->context = SSL_CTX_new(TLS_method());
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, CIPHERS))
        return sbk_fail(error, "OpenSSL does not offer TLS 1.3");
    SSL_CTX_set_app_data(context, key);
    SSL_CTX_set_psk_server_callback(context, give_to_server);
    SSL_CTX_set_psk_client_callback(context, give_to_client);

    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_RELEASE_BUFFERS);
    return 0;
}

agg_key *agg_key_load(const char *path, sbk_error *error)
{
    agg_key *key = sbk_alloc(1, sizeof *key);
    if (read_secret(key, path, error) == 0 && make_context(key, error) == 0)
        return key;
    sbk_fail(error, "-keyfile %s: %s", path, error->text);
    agg_key_free(key);
    return NULL;
}

void agg_key_free(agg_key *key)
{
    if (!key)
        return;
    SSL_CTX_free(key->context);
    OPENSSL_cleanse(key, sizeof *key);
    free(key);
}

struct ssl_st *agg_key_session(const agg_key *key, bool is_server)
{
    SSL *session = SSL_new(key->context);
    if (session && is_server) {
        SSL_set_accept_state(session);
    } else if (session) {
        SSL_set_connect_state(session);
        /* No certificate is trusted, so a server cannot show one in place of the key. */
        SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    }
    return session;
}

#else

agg_key *agg_key_load(const char *path, sbk_error *error)
{
    sbk_fail(error, "-keyfile %s: this SBK was built without OpenSSL (libssl-dev)", path);
    return NULL;
}

void agg_key_free(agg_key *key)
{
    (void)key;
}

#endif
