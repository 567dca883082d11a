#include "manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "files.h"

#define DIGEST_DIGITS (2 * SHA256_DIGEST_LENGTH)
#define PATH_COLUMN (DIGEST_DIGITS + 2)

typedef struct digest {
    char text[DIGEST_DIGITS + 1];
} digest;

static EVP_MD_CTX *begin_digest(void)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context || !EVP_DigestInit_ex(context, EVP_sha256(), NULL)) {
        sbk_diag("OpenSSL offers no SHA-256");
        exit(SBK_EXIT_FAILED);
    }
    return context;
}

static digest end_digest(EVP_MD_CTX *context)
{
    uint8_t bytes[SHA256_DIGEST_LENGTH];
    EVP_DigestFinal_ex(context, bytes, NULL);
    EVP_MD_CTX_free(context);
    digest result;
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(result.text + 2 * i, 3, "%02x", bytes[i]);
    return result;
}

static int digest_file(const char *path, digest *result, sbk_error *error)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return sbk_fail_errno(error, errno, "%s", path);
    EVP_MD_CTX *context = begin_digest();
    uint8_t piece[64 * SBK_KIB];
    ssize_t got;
    while ((got = sbk_read_some(fd, piece, sizeof piece)) > 0)
        EVP_DigestUpdate(context, piece, (size_t)got);
    const int cause = errno;
    close(fd);
    *result = end_digest(context);
    return got < 0 ? sbk_fail_errno(error, cause, "%s", path) : 0;
}

int gem_manifest_add(sbk_buffer *manifest, const char *source, const char *path, sbk_error *error)
{
    digest sum;
    if (digest_file(source, &sum, error) < 0)
        return -1;
    sbk_buffer_printf(manifest, "%s  %s\n", sum.text, path);
    return 0;
}

gem_bundle_name gem_manifest_name(const sbk_buffer *manifest)
{
    EVP_MD_CTX *context = begin_digest();
    EVP_DigestUpdate(context, manifest->data, manifest->size);
    gem_bundle_name name;
    snprintf(name.text, sizeof name.text, GEM_NAME_PREFIX "%.*s", GEM_NAME_DIGITS,
             end_digest(context).text);
    return name;
}

static int verify_line(const char *directory, const char *line, sbk_error *error)
{
    if (strlen(line) <= PATH_COLUMN || strstr(line, "../"))
        return sbk_fail(error, "%s/" GEM_MANIFEST " has a line that names no file in it",
                        directory);
    char *path = sbk_format("%s/%s", directory, line + PATH_COLUMN);
    digest sum;
    struct stat facts;
    int result = digest_file(path, &sum, error);
    if (result == 0 && strncmp(sum.text, line, DIGEST_DIGITS) != 0)
        result = sbk_fail(error, "%s has the wrong checksum", path);
    if (result == 0 && (stat(path, &facts) < 0 || !(facts.st_mode & S_IXUSR)))
        result = sbk_fail(error, "%s has lost its permissions", path);
    free(path);
    return result;
}

int gem_manifest_verify(const char *directory, const gem_bundle_name *name, sbk_error *error)
{
    char *path = sbk_format("%s/" GEM_MANIFEST, directory);
    sbk_buffer manifest = {0};
    int result = gem_read_file(path, SBK_MIB, &manifest, error);
    if (result == 0 && strcmp(gem_manifest_name(&manifest).text, name->text) != 0)
        result = sbk_fail(error, "%s has the wrong checksum", path);
    char *rest = sbk_buffer_text(&manifest);
    for (char *line; result == 0 && (line = sbk_text_next_item(&rest, "\n"));)
        result = verify_line(directory, line, error);
    sbk_buffer_free(&manifest);
    free(path);
    return result;
}
