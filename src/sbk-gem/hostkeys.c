#include "hostkeys.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "files.h"

#define SYSTEM_FILE "/etc/ssh/ssh_known_hosts"
#define MAX_FILE (256 * SBK_MIB)
#define BLANKS " \t\r"
#define HASHED "|1|"
#define SHA1_BASE64_LENGTH 28

typedef enum marker {
    PLAIN,
    REVOKED,
    AUTHORITY
} marker;

typedef struct entry {
    marker marker;
    char *hosts, *type, *key;
    const char *path;
    unsigned line;
} entry;

struct gem_hostkeys {
    char *path; /* where new keys go */
    bool is_default, lacks_newline;
    unsigned lines;
    entry *entries;
    size_t count, capacity;
};

static const struct {
    const char *type, *algorithms;
} key_types[] = {
    {"ssh-ed25519", "ssh-ed25519"},
    {"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256"},
    {"ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384"},
    {"ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521"},
    {"ssh-rsa", "rsa-sha2-512,rsa-sha2-256,ssh-rsa"},
};

static void add_line(gem_hostkeys *keys, char *text, const char *path, unsigned line)
{
    entry found = {.path = path, .line = line};
    const char *hosts = sbk_text_next_item(&text, BLANKS);
    if (hosts && *hosts == '@') {
        found.marker = strcmp(hosts, "@revoked") == 0 ? REVOKED : AUTHORITY;
        hosts = sbk_text_next_item(&text, BLANKS);
    }
    const char *type = sbk_text_next_item(&text, BLANKS);
    const char *key = sbk_text_next_item(&text, BLANKS);
    if (!hosts || !type || !key || *hosts == '#')
        return;
    found.hosts = sbk_strdup(hosts);
    found.type = sbk_strdup(type);
    found.key = sbk_strdup(key);
    keys->entries = sbk_grow(keys->entries, &keys->capacity, keys->count + 1, sizeof found);
    keys->entries[keys->count++] = found;
}

static int load_file(gem_hostkeys *keys, const char *path, sbk_error *error)
{
    keys->lines = 0;
    keys->lacks_newline = false;
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return 0;
    sbk_buffer contents = {0};
    const int result = gem_read_file(path, MAX_FILE, &contents, error);
    char *line = sbk_buffer_text(&contents), *const end = line + contents.size;
    if (strncmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    while (result == 0 && line < end) {
        char *newline = memchr(line, '\n', (size_t)(end - line));
        keys->lacks_newline = !newline;
        if (newline)
            *newline = '\0';
        add_line(keys, line, path, ++keys->lines);
        line = newline ? newline + 1 : end;
    }
    sbk_buffer_free(&contents);
    return result;
}

gem_hostkeys *gem_hostkeys_load(const char *path, sbk_error *error)
{
    gem_hostkeys *keys = sbk_alloc(1, sizeof *keys);
    keys->is_default = !path;
    keys->path = path ? sbk_strdup(path) : gem_ssh_file("known_hosts");
    if ((!path && load_file(keys, SYSTEM_FILE, error) < 0) ||
        load_file(keys, keys->path, error) < 0) {
        gem_hostkeys_free(keys);
        return NULL;
    }
    return keys;
}

static char *base64(const uint8_t *data, size_t size)
{
    char *text = sbk_alloc(size / 3 + 2, 4);
    EVP_EncodeBlock((unsigned char *)text, data, (int)size);
    return text;
}

/* `hashed` is SALT|DIGEST, both in base 64. */
static bool hash_matches(const char *hashed, const char *name)
{
    uint8_t salt[SHA_DIGEST_LENGTH + 1], digest[SHA_DIGEST_LENGTH];
    if (strcspn(hashed, "|") != SHA1_BASE64_LENGTH || !hashed[SHA1_BASE64_LENGTH] ||
        EVP_DecodeBlock(salt, (const unsigned char *)hashed, SHA1_BASE64_LENGTH) < 0 ||
        !HMAC(EVP_sha1(), salt, SHA_DIGEST_LENGTH, (const unsigned char *)name, strlen(name),
              digest, NULL))
        return false;
    char *text = base64(digest, sizeof digest);
    const bool same = strcmp(text, hashed + SHA1_BASE64_LENGTH + 1) == 0;
    free(text);
    return same;
}

/* Only * and ? are special: fnmatch would take the brackets of [host]:port for a set. */
static bool pattern_matches(const char *pattern, const char *end, const char *name)
{
    const char *after_star = NULL, *resume = NULL;
    while (*name) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            resume = name;
        } else if (pattern < end && (*pattern == '?' || tolower((uint8_t)*pattern) == *name)) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++resume;
        } else {
            return false;
        }
    }
    return pattern + strspn(pattern, "*") == end;
}

static bool applies_to(const entry *known, const char *name)
{
    if (strncmp(known->hosts, HASHED, strlen(HASHED)) == 0)
        return hash_matches(known->hosts + strlen(HASHED), name);
    bool matched = false;
    for (const char *pattern = known->hosts; *pattern;) {
        const char *end = pattern + strcspn(pattern, ",");
        const bool negated = *pattern == '!';
        if (pattern_matches(pattern + negated, end, name)) {
            if (negated)
                return false;
            matched = true;
        }
        pattern = end + (*end == ',');
    }
    return matched;
}

/* How the files name a host. The caller frees it. */
static char *lookup_name(const char *host, uint16_t port)
{
    char *name = port == 22 ? sbk_strdup(host) : sbk_format("[%s]:%u", host, port);
    for (char *at = name; *at; at++)
        *at = (char)tolower((uint8_t)*at);
    return name;
}

char *gem_hostkeys_algorithms(gem_hostkeys *keys, const char *host, uint16_t port)
{
    char *name = lookup_name(host, port);
    bool recorded[SBK_COUNT_OF(key_types)] = {0};
    for (size_t i = 0; i < keys->count; i++)
        if (keys->entries[i].marker == PLAIN && applies_to(&keys->entries[i], name))
            for (size_t type = 0; type < SBK_COUNT_OF(key_types); type++)
                recorded[type] |= strcmp(keys->entries[i].type, key_types[type].type) == 0;
    free(name);

    sbk_buffer list = {0};
    for (int wanted = 1; wanted >= 0; wanted--)
        for (size_t type = 0; type < SBK_COUNT_OF(key_types); type++)
            if (recorded[type] == wanted)
                sbk_buffer_printf(&list, "%s%s", list.size ? "," : "", key_types[type].algorithms);
    return sbk_buffer_text(&list);
}

static int append(gem_hostkeys *keys, const char *line)
{
    if (keys->is_default) {
        char *directory = gem_ssh_file("");
        mkdir(directory, 0700);
        free(directory);
    }
    const int fd = open(keys->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return -1;
    const int result = sbk_write_all(fd, line, strlen(line));
    return close(fd) < 0 ? -1 : result;
}

static int record(gem_hostkeys *keys, const char *name, const char *type, const char *key,
                  sbk_error *error)
{
    char *line = sbk_format("\n%s %s %s\n", name, type, key);
    int result = append(keys, line + !keys->lacks_newline);
    if (result < 0) {
        result = sbk_fail_errno(error, errno, "cannot record its host key in %s (see -knownhosts)",
                                keys->path);
    } else {
        keys->lacks_newline = false;
        add_line(keys, sbk_text_trim(line), keys->path, ++keys->lines);
    }
    free(line);
    return result;
}

static int refuse(const entry *known, const char *type, sbk_error *error)
{
    if (known->marker == REVOKED)
        return sbk_fail(error, "its host key is revoked in %s, line %u", known->path, known->line);
    if (known->marker == AUTHORITY)
        return sbk_fail(error,
                        "%s, line %u asks for a host certificate, which libssh2 cannot check; "
                        "use -rsh ssh",
                        known->path, known->line);
    if (strcmp(known->type, type) != 0)
        return sbk_fail(error,
                        "it offers an %s host key, but %s, line %u records an %s key; if the host "
                        "is unchanged, use -rsh ssh",
                        type, known->path, known->line, known->type);
    return sbk_fail(error,
                    "its host key has changed: %s, line %u records another; remove that line "
                    "only if you know why",
                    known->path, known->line);
}

/* Keys are compared first, because hashed names are slow to match. */
static const entry *find_key(const gem_hostkeys *keys, marker kind, const char *name,
                             const char *key)
{
    for (size_t i = 0; i < keys->count; i++) {
        const entry *known = &keys->entries[i];
        if (known->marker == kind && strcmp(known->key, key) == 0 && applies_to(known, name))
            return known;
    }
    return NULL;
}

/* What is on record for a host, by preference a key of that type; NULL for a new host. */
static const entry *find_host(const gem_hostkeys *keys, const char *name, const char *type)
{
    const entry *found = NULL;
    for (size_t i = 0; i < keys->count; i++) {
        const entry *known = &keys->entries[i];
        const bool better = !found || (known->marker == PLAIN && strcmp(known->type, type) == 0);
        if (better && known->marker != REVOKED && applies_to(known, name))
            found = known;
    }
    return found;
}

static int judge(gem_hostkeys *keys, const char *name, const char *type, const char *key,
                 sbk_error *error)
{
    const entry *objection = find_key(keys, REVOKED, name, key);
    if (!objection && find_key(keys, PLAIN, name, key))
        return 0;
    if (!objection)
        objection = find_host(keys, name, type);
    return objection ? refuse(objection, type, error) : record(keys, name, type, key, error);
}

/* A key begins with the name of its type, after a 32-bit length. */
static const char *type_of(const uint8_t *key, size_t size)
{
    for (size_t i = 0; i < SBK_COUNT_OF(key_types); i++) {
        const size_t length = strlen(key_types[i].type);
        if (size > 4 + length && key[3] == length &&
            memcmp(key + 4, key_types[i].type, length) == 0)
            return key_types[i].type;
    }
    return NULL;
}

int gem_hostkeys_check(gem_hostkeys *keys, const char *host, uint16_t port, const uint8_t *key,
                       size_t size, sbk_error *error)
{
    const char *type = type_of(key, size);
    if (!type)
        return sbk_fail(error, "its host key is of an unknown type; use -rsh ssh");
    char *name = lookup_name(host, port), *text = base64(key, size);
    const int result = judge(keys, name, type, text, error);
    free(name);
    free(text);
    return result;
}

void gem_hostkeys_free(gem_hostkeys *keys)
{
    if (!keys)
        return;
    for (size_t i = 0; i < keys->count; i++) {
        free(keys->entries[i].hosts);
        free(keys->entries[i].type);
        free(keys->entries[i].key);
    }
    free(keys->entries);
    free(keys->path);
    free(keys);
}
