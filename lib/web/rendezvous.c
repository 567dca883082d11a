#include "web/rendezvous.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int make_private_directory(const char *path, sbk_error *error)
{
    struct stat status;
    if ((mkdir(path, S_IRWXU) < 0 && errno != EEXIST) || lstat(path, &status) < 0)
        return sbk_fail_errno(error, errno, "cannot make %s", path);
    if (S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IRWXG | S_IRWXO)))
        return 0;
    return sbk_fail(error, "%s is not a directory that only you can use; remove it or set TMPDIR",
                    path);
}

int sbk_rendezvous_address(struct sockaddr_un *address, uint64_t port, sbk_error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(address->sun_path, sizeof address->sun_path,
                                "%s/sbk-web-%ju/%" PRIu64, parent, (uintmax_t)geteuid(), port);
    if (length >= (int)sizeof address->sun_path)
        return sbk_fail(error, "TMPDIR is too long to hold the console's socket: %s", parent);
    char *slash = strrchr(address->sun_path, '/');
    *slash = '\0';
    const int result = make_private_directory(address->sun_path, error);
    *slash = '/';
    return result;
}

int sbk_rendezvous_secret(char digits[SBK_SECRET_DIGITS + 1], sbk_error *error)
{
    uint64_t words[2];
    if (getentropy(words, sizeof words) < 0)
        return sbk_fail_errno(error, errno, "cannot get random numbers");
    snprintf(digits, SBK_SECRET_DIGITS + 1, "%016" PRIx64 "%016" PRIx64, words[0], words[1]);
    return 0;
}
