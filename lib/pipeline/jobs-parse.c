/* A command line is cut before each -job, and each part is read with the drivers that it is for. */
#include "pipeline/jobs.h"

#include "base/memory.h"

/* Words as a main function gets them: the first is not looked at. */
typedef struct part {
    int argc;
    char **argv;
    const char *name;
    sbk_loaded_driver driver;
} part;

bool sbk_word_begins_job(const char *word)
{
    const char *name = word + (word[0] == '-') + (strncmp(word, "--", 2) == 0);
    return name > word && strncmp(name, "job", 3) == 0 && (!name[3] || name[3] == '=');
}

/* Returns the number of parts, of which the first is the shared one. */
static size_t cut(part *parts, int argc, char **argv)
{
    size_t count = 1;
    parts[0] = (part){1, argv};
    for (int i = 1; i < argc; i++) {
        if (sbk_word_begins_job(argv[i]))
            parts[count++] = (part){1, argv + i - 1};
        parts[count - 1].argc++;
    }
    return count;
}

static int blame(const part *job, sbk_error *error)
{
    return job->name && *job->name != '-' ? sbk_fail(error, "job %.80s: %s", job->name, error->text)
                                          : -1;
}

static int load_drivers(part *parts, size_t count, sbk_error *error)
{
    const char *shared = sbk_command_peek(parts->argc, parts->argv, "class");
    for (part *job = parts + 1; job < parts + count; job++) {
        const char *own = sbk_command_peek(job->argc, job->argv, "class");
        job->name = sbk_command_peek(job->argc, job->argv, "job");
        if ((own || shared) && sbk_driver_load(&job->driver, own ? own : shared, error) != 0)
            return blame(job, error);
    }
    return 0;
}

static sbk_option_group *with_drivers(const sbk_option_group *groups, size_t driver_at,
                                      const part *jobs, size_t count)
{
    size_t length = driver_at, used = driver_at;
    while (groups[length].table)
        length++;
    sbk_option_group *all = sbk_alloc(length + count + 1, sizeof *all);
    memcpy(all, groups, driver_at * sizeof *all);
    for (size_t i = 0; i < count; i++)
        if (jobs[i].driver.path || groups[driver_at].table)
            all[used++].table =
                jobs[i].driver.path ? jobs[i].driver.hooks.options : groups[driver_at].table;
    for (size_t i = driver_at + 1; i < length; i++)
        all[used++] = groups[i];
    return all;
}

static int read_part(sbk_command *command, const part *words, const sbk_option_group *groups,
                     sbk_error *error)
{
    sbk_command own;
    if (sbk_command_parse(&own, words->argc, words->argv, groups, error) != 0)
        return blame(words, error);
    const int result = sbk_command_refuse_operands(&own, error);
    sbk_pairs_add_all(&command->options, &own.options);
    command->question = own.question ? own.question : command->question;
    sbk_command_free(&own);
    return result == 0 ? 0 : blame(words, error);
}

int sbk_jobs_parse(sbk_command *command, int argc, char **argv, const sbk_option_group *groups,
                   size_t driver_at, sbk_error *error)
{
    *command = (sbk_command){0};
    part *parts = sbk_alloc((size_t)argc + 1, sizeof *parts);
    const size_t count = cut(parts, argc, argv);
    int result = load_drivers(parts, count, error);
    for (size_t i = 0; i < count && result == 0; i++) {
        sbk_option_group *known = i == 0 ? with_drivers(groups, driver_at, parts + 1, count - 1)
                                         : with_drivers(groups, driver_at, &parts[i], 1);
        result = read_part(command, &parts[i], known, error);
        free(known);
    }
    for (size_t i = 0; i < count; i++)
        free(parts[i].driver.path);
    free(parts);
    return result;
}
