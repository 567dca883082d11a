#include "stats/files.h"

#include <sys/stat.h>

#include "stream/source.h"

bool sbk_is_saved_stream(const char *path)
{
    struct stat status;
    sbk_error ignored;
    sbk_frame frame;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    sbk_source *source = sbk_source_open(path, &ignored);
    if (!source)
        return false;
    const bool found = sbk_source_next(source, &frame, &ignored) > 0;
    sbk_source_close(source);
    return found;
}
