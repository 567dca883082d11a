#include "sbk-run/sampler/target.h"

#include <unistd.h>

#include "base/memory.h"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* A path may stand in an address, as in jdbc:sqlite:test.db and file:test.db?cache=shared. */
static void add_path(sbk_devices *devices, const char *value)
{
    char *address = sbk_strndup(value, strcspn(value, "?"));
    const char *colon = strrchr(address, ':');
    sbk_devices_add(devices, "", exists(value) ? value : colon ? colon + 1 : address);
    free(address);
}

void sbk_target_devices(const sbk_run *run, sbk_devices *devices)
{
    const sbk_option *option = run->driver.hooks.options;
    while (option && option->name && !(option->flags & SBK_OPT_TARGET))
        option++;
    if (!option || !option->name)
        return;
    /* Where the option names several paths, they are the endpoints. */
    for (uint32_t i = 0; i < run->target.endpoint_count; i++)
        add_path(devices, run->target.endpoints[i]);
    const char *value = sbk_pairs_get(&run->settings, option->name);
    if (run->target.endpoint_count == 0)
        add_path(devices, value ? value : option->fallback ? option->fallback : ".");
}
