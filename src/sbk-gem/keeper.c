#include "keeper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/diag.h"
#include "base/memory.h"
#include "base/text.h"
#include "manifest.h"

#define HEX "0123456789abcdef"
#define RETIRED_SUFFIX ".old-"
#define STORE_LOCK "sbk.lock"
/* A transfer that is still under way holds no lock, so only its age tells it from a dead one. */
#define ABANDONED_SECONDS (24 * 3600)

typedef enum kind {
    FOREIGN,
    ACTIVE,
    STAGED,
    RETIRED
} kind;

/* The working directory is the one that holds the copies. */
typedef struct copy {
    const char *entry;
    gem_bundle_name name;
} copy;

static bool has_suffix(const char *rest, const char *suffix)
{
    const size_t length = strlen(suffix);
    return strncmp(rest, suffix, length) == 0 && rest[length] &&
           !rest[length + strspn(rest + length, HEX)];
}

/* Nothing is ever removed but our own directories, with names that only sbk-gem makes. */
static kind kind_of(const char *entry, struct stat *facts)
{
    const size_t prefix = strlen(GEM_NAME_PREFIX);
    if (strncmp(entry, GEM_NAME_PREFIX, prefix) != 0 ||
        strspn(entry + prefix, HEX) != GEM_NAME_DIGITS || lstat(entry, facts) < 0 ||
        !S_ISDIR(facts->st_mode) || facts->st_uid != geteuid())
        return FOREIGN;
    const char *rest = entry + GEM_NAME_LENGTH;
    if (!*rest)
        return ACTIVE;
    if (has_suffix(rest, GEM_STAGE_SUFFIX))
        return STAGED;
    return has_suffix(rest, RETIRED_SUFFIX) ? RETIRED : FOREIGN;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
    (void)facts, (void)type, (void)place;
    remove(path);
    return 0;
}

/* What resists, such as a running program on NFS, is left for a later sweep. */
static void remove_tree(const char *entry)
{
    nftw(entry, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Frees a copy's name in one step. Returns its new name, which the caller frees, or NULL. */
static char *retire(const char *entry)
{
    char *retired =
        sbk_format("%.*s" RETIRED_SUFFIX "%" PRIx64, (int)GEM_NAME_LENGTH, entry, sbk_wall_ns());
    if (rename(entry, retired) == 0)
        return retired;
    free(retired);
    return NULL;
}

static int open_lease(const char *entry, int flags)
{
    char *path = sbk_format("%s/" GEM_LEASE, entry);
    const int fd = open(path, flags | O_NOFOLLOW | O_CLOEXEC, 0600);
    free(path);
    return fd;
}

static void remove_if_unused(const char *entry)
{
    const int lease = open_lease(entry, O_RDWR | O_CREAT);
    if (lease < 0)
        return;
    char *retired = flock(lease, LOCK_EX | LOCK_NB) == 0 ? retire(entry) : NULL;
    close(lease);
    if (retired)
        remove_tree(retired);
    free(retired);
}

/* Clears away what repairs and broken transfers left and, if asked, the other copies. */
static void sweep(const copy *own, bool others_too)
{
    DIR *listing = opendir(".");
    for (const struct dirent *found; listing && (found = readdir(listing));) {
        struct stat facts;
        const kind is = kind_of(found->d_name, &facts);
        if (is == RETIRED || (is == STAGED && time(NULL) - facts.st_ctime > ABANDONED_SECONDS) ||
            (is == ACTIVE && others_too && strcmp(found->d_name, own->name.text) != 0))
            remove_if_unused(found->d_name);
    }
    if (listing)
        closedir(listing);
}

static int check(const copy *own, sbk_error *error)
{
    /* Where locks do not work, no copy can be shown to be unused, so none is removed. */
    flock(GEM_LEASE_FD, LOCK_SH);
    const int lease = open_lease(own->entry, O_RDONLY);
    struct stat held, named;
    const bool current = lease >= 0 && fstat(lease, &named) == 0 &&
                         fstat(GEM_LEASE_FD, &held) == 0 && held.st_ino == named.st_ino;
    if (!current)
        return sbk_fail(error, "%s has just been replaced", own->entry);
    if (gem_manifest_verify(own->entry, &own->name, error) < 0)
        return -1;
    puts(GEM_SOUND);
    return 0;
}

static int prune(const copy *own, sbk_error *error)
{
    (void)error;
    sweep(own, true);
    return 0;
}

static bool is_usable(const gem_bundle_name *name)
{
    sbk_error ignored;
    const int lease = open_lease(name->text, O_RDONLY);
    if (lease >= 0)
        close(lease);
    return lease >= 0 && gem_manifest_verify(name->text, name, &ignored) == 0;
}

static int take_name(const copy *own, sbk_error *error)
{
    const char *name = own->name.text;
    struct stat facts;
    if (lstat(name, &facts) == 0) {
        if (kind_of(name, &facts) != ACTIVE)
            return sbk_fail(error, "%s is not this user's; choose another -remote-dir", name);
        if (is_usable(&own->name))
            return 0;
        free(retire(name));
    }
    if (rename(own->entry, name) < 0 && !is_usable(&own->name))
        return sbk_fail_errno(error, errno, "cannot activate %s", name);
    return 0;
}

static int activate(const copy *own, sbk_error *error)
{
    int result = gem_manifest_verify(own->entry, &own->name, error);
    if (result == 0) {
        /* Without it, two repairs at once could each retire the other's fresh copy. */
        const int lock = open(STORE_LOCK, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        flock(lock, LOCK_EX);
        result = take_name(own, error);
        close(lock);
    }
    remove_tree(own->entry);
    sweep(own, false);
    return result;
}

static int remove_own(const copy *own, sbk_error *error)
{
    (void)error;
    remove_if_unused(own->entry);
    return 0;
}

static int perform(const char *verb, const copy *own, kind is, sbk_error *error)
{
    static const struct {
        const char *verb;
        kind applies_to;
        int (*perform)(const copy *own, sbk_error *error);
    } actions[] = {{"check", ACTIVE, check},
                   {"prune", ACTIVE, prune},
                   {"activate", STAGED, activate},
                   {"remove", ACTIVE, remove_own}};
    for (size_t i = 0; i < SBK_COUNT_OF(actions); i++)
        if (strcmp(verb, actions[i].verb) == 0 && is == actions[i].applies_to)
            return actions[i].perform(own, error);
    return sbk_fail(error, "cannot %s %s: it is not such a copy of this user's", verb, own->entry);
}

int gem_keeper_main(int count, char **words)
{
    sbk_error error;
    char *slash = count > 1 ? strrchr(words[0], '/') : NULL;
    if (!slash) {
        sbk_diag(GEM_KEEPER_OPTION " is for sbk-gem's own use");
        return SBK_EXIT_USAGE;
    }
    copy own = {.entry = slash + 1};
    sbk_text_copy(own.name.text, sizeof own.name.text, own.entry);
    char *store = sbk_strndup(words[0], (size_t)(own.entry - words[0]));
    int result = chdir(store) < 0 ? sbk_fail_errno(&error, errno, "%s", store) : 0;
    free(store);
    struct stat facts;
    const kind is = kind_of(own.entry, &facts);
    for (int i = 1; i < count && result == 0; i++)
        result = perform(words[i], &own, is, &error);
    return sbk_program_finish(result < 0 ? sbk_report(&error, SBK_EXIT_FAILED) : SBK_EXIT_OK);
}
