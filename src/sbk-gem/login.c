#include "login.h"

#include <openssl/evp.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "files.h"

#define MAX_KEY_FILE SBK_MIB
#define RSA_TYPE "\0\0\0\7ssh-rsa"

typedef enum method {
    KEY_FILE,
    AGENT_KEY,
    PASSWORD,
    PROMPTED_PASSWORD
} method;

typedef struct attempt {
    method method;
    char *path;
    struct libssh2_agent_publickey *agent_key;
} attempt;

struct gem_login {
    LIBSSH2_SESSION *session;
    const char *user;
    const sbk_gem_options *options;
    LIBSSH2_AGENT *agent;
    char *offered; /* the server's methods; NULL until it has named them */
    attempt *attempts;
    size_t count, capacity, next;
    bool prompted, tried_rsa, tried_locked_key;
};

gem_login *gem_login_start(LIBSSH2_SESSION *session, const char *user,
                           const sbk_gem_options *options)
{
    gem_login *login = sbk_alloc(1, sizeof *login);
    *login = (gem_login){.session = session, .user = user, .options = options};
    *libssh2_session_abstract(session) = login;
    return login;
}

static void plan(gem_login *login, attempt next)
{
    login->attempts = sbk_grow(login->attempts, &login->capacity, login->count + 1, sizeof next);
    login->attempts[login->count++] = next;
}

static void plan_usual_keys(gem_login *login)
{
    login->agent = libssh2_agent_init(login->session);
    if (login->agent && libssh2_agent_connect(login->agent) == 0 &&
        libssh2_agent_list_identities(login->agent) == 0)
        for (struct libssh2_agent_publickey *key = NULL;
             libssh2_agent_get_identity(login->agent, &key, key) == 0;)
            plan(login, (attempt){AGENT_KEY, .agent_key = key});

    static const char *const names[] = {"id_ed25519", "id_ecdsa", "id_rsa"};
    for (size_t i = 0; i < SBK_COUNT_OF(names); i++) {
        char *path = gem_ssh_file(names[i]);
        if (access(path, R_OK) == 0)
            plan(login, (attempt){KEY_FILE, .path = path});
        else
            free(path);
    }
}

/* What the user named comes first, because a server allows only a few tries. */
static void plan_attempts(gem_login *login)
{
    const sbk_texts *identities = &login->options->identities;
    const bool takes_keys = strstr(login->offered, "publickey");
    for (size_t i = 0; takes_keys && i < identities->count; i++)
        plan(login, (attempt){KEY_FILE, .path = sbk_strdup(identities->items[i])});
    if (login->options->password && strstr(login->offered, "password"))
        plan(login, (attempt){PASSWORD});
    else if (login->options->password && strstr(login->offered, "keyboard-interactive"))
        plan(login, (attempt){PROMPTED_PASSWORD});
    if (takes_keys && identities->count == 0)
        plan_usual_keys(login);
}

/* The password answers the first hidden question only: a second one asks for something else. */
static LIBSSH2_USERAUTH_KBDINT_RESPONSE_FUNC(answer_prompts)
{
    (void)name, (void)name_len, (void)instruction, (void)instruction_len;
    gem_login *login = *abstract;
    if (num_prompts != 1 || prompts[0].echo || login->prompted)
        return;
    login->prompted = true;
    responses[0].text = sbk_strdup(login->options->password);
    responses[0].length = (unsigned)strlen(responses[0].text);
}

static int try(gem_login *login, const attempt *next)
{
    switch (next->method) {
    case KEY_FILE:
        /* With no passphrase at all, OpenSSL would stop to ask for one. */
        return libssh2_userauth_publickey_fromfile(login->session, login->user, NULL, next->path,
                                                   "");
    case AGENT_KEY:
        return libssh2_agent_userauth(login->agent, login->user, next->agent_key);
    case PASSWORD:
        return libssh2_userauth_password(login->session, login->user, login->options->password);
    default:
        return libssh2_userauth_keyboard_interactive(login->session, login->user, answer_prompts);
    }
}

static bool names_rsa(const uint8_t *data, size_t size)
{
    for (size_t at = 0; at + sizeof RSA_TYPE <= size; at++)
        if (memcmp(data + at, RSA_TYPE, sizeof RSA_TYPE - 1) == 0)
            return true;
    return false;
}

/* OpenSSH's format names the key's type near its start; the older one does in its first line. */
static bool is_rsa_file(const char *path)
{
    sbk_buffer contents = {0};
    sbk_error ignored;
    gem_read_file(path, MAX_KEY_FILE, &contents, &ignored);
    const char *text = sbk_buffer_text(&contents);
    unsigned char coded[96], start[sizeof coded];
    size_t length = 0;
    for (const char *at = text + strcspn(text, "\n"); *at && length < sizeof coded; at++)
        if (*at != '\n' && *at != '\r')
            coded[length++] = (unsigned char)*at;
    const int size = EVP_DecodeBlock(start, coded, (int)length);
    const bool rsa = strstr(text, "BEGIN RSA") || (size > 0 && names_rsa(start, (size_t)size));
    sbk_buffer_free(&contents);
    return rsa;
}

static void note_failure(gem_login *login, const attempt *failed, int code)
{
    if (failed->method == AGENT_KEY)
        login->tried_rsa |= names_rsa(failed->agent_key->blob, failed->agent_key->blob_len);
    if (failed->method == KEY_FILE) {
        login->tried_rsa |= is_rsa_file(failed->path);
        login->tried_locked_key |=
            code == LIBSSH2_ERROR_FILE || code == LIBSSH2_ERROR_KEYFILE_AUTH_FAILED;
    }
}

static int explain_refusal(const gem_login *login, sbk_error *error)
{
    sbk_buffer tried = {0};
    for (size_t i = 0; i < login->next; i++) {
        const attempt *made = &login->attempts[i];
        if (made->method == AGENT_KEY && i > 0 && made[-1].method == AGENT_KEY)
            continue;
        sbk_buffer_printf(&tried, "%s%s", i ? ", " : "tried ",
                          made->method == KEY_FILE    ? made->path
                          : made->method == AGENT_KEY ? "the agent's keys"
                                                      : "the password");
    }
    if (login->count == 0)
        sbk_buffer_printf(&tried, "it takes %s, and there is nothing of that kind to try",
                          login->offered);
    if (login->tried_locked_key)
        sbk_buffer_append_text(&tried, "; a key that has a passphrase must be in ssh-agent");
    if (login->tried_rsa && !libssh2_version(0x010B00))
        sbk_buffer_printf(&tried,
                          "; libssh2 %s cannot use RSA keys with current servers: use an Ed25519 "
                          "or ECDSA key, or -rsh ssh",
                          libssh2_version(0));
    sbk_fail(error, "the login as %s was refused: %s", login->user, sbk_buffer_text(&tried));
    sbk_buffer_free(&tried);
    return -1;
}

int gem_login_advance(gem_login *login, sbk_error *error)
{
    if (!login->offered) {
        const char *methods =
            libssh2_userauth_list(login->session, login->user, (unsigned)strlen(login->user));
        if (libssh2_userauth_authenticated(login->session))
            return 0;
        if (!methods && libssh2_session_last_errno(login->session) == LIBSSH2_ERROR_EAGAIN)
            return LIBSSH2_ERROR_EAGAIN;
        if (!methods)
            return sbk_fail(error, "the server hung up before the login as %s", login->user);
        login->offered = sbk_strdup(methods);
        plan_attempts(login);
    }
    for (; login->next < login->count; login->next++) {
        const int code = try(login, &login->attempts[login->next]);
        if (code == 0 || code == LIBSSH2_ERROR_EAGAIN)
            return code;
        note_failure(login, &login->attempts[login->next], code);
    }
    return explain_refusal(login, error);
}

void gem_login_free(gem_login *login)
{
    if (!login)
        return;
    if (login->agent)
        libssh2_agent_free(login->agent);
    for (size_t i = 0; i < login->count; i++)
        free(login->attempts[i].path);
    free(login->attempts);
    free(login->offered);
    free(login);
}
