#include "sbk-run/identity.h"

#include <sys/utsname.h>

#include "base/memory.h"
#include "options/options.h"

static bool is_on_this_host(const char *address)
{
    static const char *const signs[] = {"localhost", "127.", "::1", "///",
                                        "%2F",       "%2f",  "=/",  "unix:"};
    for (size_t i = 0; i < SBK_COUNT_OF(signs); i++)
        if (strstr(address, signs[i]))
            return true;
    return *address == '/';
}

uint64_t sbk_target_identity(const sbk_run *run)
{
    const sbk_job *job = &run->plan.job;
    sbk_buffer text = {0};
    sbk_buffer_printf(&text, "%s\n%s\n%d %d %d %d", job->class_name,
                      job->dataset ? job->dataset : "", job->writes, job->overwrite, job->recreate,
                      job->cleanup);
    bool has_server = false, is_remote = false;
    for (const sbk_option *option = run->driver.hooks.options; option->name; option++) {
        const char *value = sbk_pairs_get(&run->given, option->name);
        /* Each node has its own copy of an input file, under a name of its own. */
        char *shown =
            value && !(option->flags & SBK_OPT_INPUT) ? sbk_option_redact(option, value) : NULL;
        sbk_buffer_printf(&text, "\n%s", shown ? shown : "");
        has_server |= (option->flags & SBK_OPT_URL) != 0;
        is_remote |= (option->flags & SBK_OPT_URL) && shown && !is_on_this_host(shown);
        free(shown);
    }
    struct utsname system = {0};
    if (has_server && !is_remote && uname(&system) == 0)
        sbk_buffer_append_text(&text, system.nodename);
    const uint64_t identity = sbk_hash(text.data, text.size) | 1;
    sbk_buffer_free(&text);
    return identity;
}
