#include "sbk-run/cpus.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

uint64_t sbk_cpus_used_ns(void)
{
    return sbk_read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

#ifdef SBK_LINUX

uint64_t sbk_cpus_awaited_ns(void)
{
    char text[96] = "";
    const int fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const bool found = sbk_read_some(fd, text, sizeof text - 1) > 0 && strchr(text, ' ');
    close(fd);
    return found ? strtoull(strchr(text, ' '), NULL, 10) : 0;
}

static cpu_set_t allowed_cpus(void)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

static int add_range(char *item, uint32_t **cpus, size_t *count, sbk_error *error)
{
    const cpu_set_t allowed = allowed_cpus();
    char *dash = strchr(item, '-');
    uint64_t first, last;
    if (dash)
        *dash = '\0';
    if (!sbk_parse_count(item, &first) || !sbk_parse_count(dash ? dash + 1 : item, &last) ||
        first > last)
        return sbk_fail(error, "-cpus takes a list such as 0,2,4-7");
    for (uint64_t cpu = first; cpu <= last; cpu++) {
        if (cpu >= CPU_SETSIZE || !CPU_ISSET((size_t)cpu, &allowed))
            return sbk_fail(error, "-cpus: CPU %ju is not available", (uintmax_t)cpu);
        *cpus = sbk_resize(*cpus, *count + 1, sizeof **cpus);
        (*cpus)[(*count)++] = (uint32_t)cpu;
    }
    return 0;
}

int sbk_cpus_parse(const char *text, uint32_t **cpus, size_t *count, sbk_error *error)
{
    char *list = sbk_strdup(text), *rest = list;
    int result = 0;
    for (char *item; result == 0 && (item = sbk_text_next_item(&rest, ","));)
        result = add_range(item, cpus, count, error);
    free(list);
    return result;
}

int sbk_cpus_pin(uint32_t cpu, sbk_error *error)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0)
        return sbk_fail_errno(error, errno, "cannot pin a worker to CPU %u", (unsigned)cpu);
    return 0;
}

uint32_t sbk_cpus_available(void)
{
    const cpu_set_t allowed = allowed_cpus();
    const int count = CPU_COUNT(&allowed);
    return (uint32_t)(count > 0 ? count : sysconf(_SC_NPROCESSORS_ONLN));
}

#else

uint64_t sbk_cpus_awaited_ns(void)
{
    return 0;
}

int sbk_cpus_parse(const char *text, uint32_t **cpus, size_t *count, sbk_error *error)
{
    (void)text;
    (void)cpus;
    (void)count;
    return sbk_cpus_pin(0, error);
}

int sbk_cpus_pin(uint32_t cpu, sbk_error *error)
{
    (void)cpu;
    return sbk_fail(error, "-cpus needs Linux");
}

uint32_t sbk_cpus_available(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

#endif
