#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "loader/loader.h"

static const char *invoked_as = "";

void sbk_home_start(const char *argv0)
{
    invoked_as = argv0 ? argv0 : "";
}

static char *search_path(const char *name)
{
    const char *path = getenv("PATH");
    char *list = sbk_strdup(path ? path : ""), *rest = list, *found = NULL;
    for (const char *directory; !found && (directory = sbk_text_next_item(&rest, ":"));) {
        char *candidate = sbk_format("%s/%s", directory, name);
        if (access(candidate, X_OK) == 0)
            found = realpath(candidate, NULL);
        free(candidate);
    }
    free(list);
    return found;
}

static char *own_path(void)
{
#ifdef SBK_LINUX
    char *path = realpath("/proc/self/exe", NULL);
    if (path)
        return path;
#endif
    return strchr(invoked_as, '/') ? realpath(invoked_as, NULL) : search_path(invoked_as);
}

static const char *home(void)
{
    const char *value = getenv("SBK_HOME");
    return value && *value ? value : NULL;
}

static char *program_directory(void)
{
    if (home())
        return sbk_format("%s/bin", home());
    char *path = own_path();
    if (!path)
        return sbk_strdup(SBK_BINDIR);
    *strrchr(path, '/') = '\0';
    return path;
}

char *sbk_program_path(const char *name)
{
    char *directory = program_directory();
    char *path = sbk_format("%s/%s", directory, name);
    free(directory);
    return path;
}

/* The way from the configured program directory to the drivers', which holds in a moved tree. */
static void append_way_to_drivers(sbk_buffer *path)
{
    static const char from[] = SBK_BINDIR "/", to[] = SBK_DRIVERDIR;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i;
    for (size_t i = shared + 1; from[i]; i++)
        if (from[i] == '/' && from[i - 1] != '/')
            sbk_buffer_append_text(path, "/..");
    sbk_buffer_append_text(path, to + shared);
}

char *sbk_driver_directory(void)
{
    sbk_buffer path = {0};
    struct stat status;
    if (home()) {
        sbk_buffer_printf(&path, "%s/lib/sbk", home());
        if (stat(sbk_buffer_text(&path), &status) == 0)
            return sbk_buffer_text(&path);
        path.size = 0;
    }
    char *programs = program_directory();
    sbk_buffer_append_text(&path, programs);
    free(programs);
    append_way_to_drivers(&path);
    return sbk_buffer_text(&path);
}
