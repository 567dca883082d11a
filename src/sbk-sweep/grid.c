#include "grid.h"

#include "base/memory.h"
#include "base/text.h"
#include "sections.h"
#include "settings.h"

/*
 * Whether a separator may have stood inside the password of an address. What precedes it would no
 * longer look like a password, and would be shown.
 */
static bool cuts_password(const sbk_texts *values, bool by_commas)
{
    bool is_open = false;
    for (size_t i = 0; i < values->count; i++) {
        const bool has_scheme = strstr(values->items[i], "://") != NULL;
        const bool has_user = strchr(values->items[i], '@') != NULL;
        if (is_open && has_user && !has_scheme)
            return true;
        is_open = !has_user && (is_open || has_scheme || by_commas);
    }
    return false;
}

static int read_axis(axis *varied, const char *text, sbk_error *error)
{
    varied->name = sbk_strdup(text + strspn(text, "- "));
    varied->values.items = sbk_alloc(strlen(text) + 1, sizeof *varied->values.items);
    char *rest = strchr(varied->name, '=');
    if (!rest || rest == varied->name)
        return sbk_fail(error, "-vary takes NAME=VALUE,..., as in -vary writers=1,2,4");
    *rest++ = '\0';
    sbk_text_trim(varied->name);
    const char *dot = strchr(varied->name, '.');
    varied->job = sbk_format("%.*s", dot ? (int)(dot - varied->name) : 0, varied->name);
    varied->option = dot ? dot + 1 : varied->name;
    if (strcmp(varied->option, "job") == 0)
        return sbk_fail(error, "-job cannot be varied; -vary JOB.NAME=... varies a job's option");
    const char *separator = strchr(rest, ';') ? ";" : ",";
    for (const char *value; (value = sbk_text_next_item(&rest, separator));)
        varied->values.items[varied->values.count++] = value;
    if (cuts_password(&varied->values, *separator == ','))
        return sbk_fail(error,
                        "-vary %s: a '%s' before an '@' may be part of a password; end each value "
                        "with ';', and write a ';' in a URL as %%3B",
                        varied->name, separator);
    return varied->values.count > 0 ? 0 : sbk_fail(error, "-vary %s has no values", varied->name);
}

int grid_read(grid *space, const sbk_texts *vary, const sbk_texts *arguments, sbk_error *error)
{
    *space = (grid){sbk_alloc(vary->count + 1, sizeof(axis)), vary->count, 1, *arguments};
    for (size_t i = 0; i < vary->count; i++) {
        axis *varied = &space->axes[i];
        if (read_axis(varied, vary->items[i], error) != 0)
            return -1;
        for (const axis *earlier = space->axes; earlier < varied; earlier++)
            if (strcmp(earlier->name, varied->name) == 0)
                return sbk_fail(error, "-vary %s is given twice", varied->name);
        if (varied->values.count > SWEEP_MOST_RUNS / space->point_count)
            return sbk_fail(error, "the grid has more than %d points", SWEEP_MOST_RUNS);
        space->point_count *= varied->values.count;
    }
    return 0;
}

void grid_free(grid *space)
{
    for (size_t i = 0; i < space->axis_count; i++) {
        free(space->axes[i].name);
        free(space->axes[i].job);
        free((void *)space->axes[i].values.items);
    }
    free(space->axes);
}

static const char *value_at(const grid *space, const axis *varied, size_t index)
{
    for (const axis *later = varied + 1; later < space->axes + space->axis_count; later++)
        index /= later->values.count;
    return varied->values.items[index % varied->values.count];
}

/* The values are read as words, since -class decides which other options there are. */
static int make_words(char **words, int *count, const grid *space, size_t index, sbk_error *error)
{
    words[(*count)++] = sbk_strdup("sbk");
    for (size_t i = 0; i < space->arguments.count; i++)
        words[(*count)++] = sbk_strdup(space->arguments.items[i]);
    for (const axis *varied = space->axes; varied < space->axes + space->axis_count; varied++) {
        const int end = section_end_in_words(*count, words, varied->job);
        if (end < 0)
            return sbk_fail(error, "-vary %s: the command has no -job %s", varied->name,
                            varied->job);
        memmove(&words[end + 1], &words[end], (size_t)((*count)++ - end) * sizeof *words);
        words[end] = sbk_format("--%s=%s", varied->option, value_at(space, varied, index));
    }
    return 0;
}

/* Drivers may give one name different meanings, so each hides what it would. */
static char *redact(const point *at, const sbk_pair *pair)
{
    const sbk_option *option = sbk_option_find_in(at->launcher.groups, pair->name);
    char *value = option ? sbk_option_redact(option, pair->value) : sbk_strdup(pair->value);
    for (size_t i = 0; i < at->jobs.count; i++) {
        if ((option = sbk_option_find(at->jobs.items[i].driver.hooks.options, pair->name))) {
            char *hidden = sbk_option_redact(option, value);
            free(value);
            value = hidden;
        }
    }
    sbk_text_make_printable(value);
    return value;
}

/* The values of the axes end their sections, in the order of the axes. */
static const sbk_pair *pair_of(const point *at, const grid *space, const axis *varied)
{
    size_t end = section_of(&at->command.options, varied->job).end;
    for (const axis *later = varied + 1; later < space->axes + space->axis_count; later++)
        end -= strcmp(later->job, varied->job) == 0;
    return &at->command.options.items[end - 1];
}

static int take_value(point *at, const axis *varied, const sbk_pair *pair, sbk_error *error)
{
    bool has_effect = *varied->job || !sbk_jobs_are_named(&at->jobs);
    for (size_t i = 0; i < at->jobs.count && !has_effect; i++)
        has_effect = !section_get(&at->command.options, at->jobs.items[i].roster.name, pair->name);
    if (!has_effect)
        return sbk_fail(error,
                        "-vary %s would change nothing, since every job has its own; vary "
                        "JOB.%s",
                        varied->name, varied->name);
    char *name = sbk_format("%s%s%s", varied->job, *varied->job ? "." : "", pair->name);
    char *value = redact(at, pair);
    sbk_pairs_add(&at->shown, name, value);
    section_set(&at->fixed, varied->job, pair->name, NULL);
    free(value);
    free(name);
    return 0;
}

static int read_point(point *at, const grid *space, int count, char **words, sbk_error *error)
{
    const char *class_name =
        sbk_command_peek(section_end_in_words(count, words, ""), words, "class");
    if (sbk_launcher_open(&at->launcher, class_name, NULL, error) != 0 ||
        sbk_launcher_parse(&at->launcher, &at->command, count, words, error) != 0)
        return -1;
    if (at->command.question != SBK_ASK_NOTHING)
        return sbk_fail(error, "'sbk -help' lists the options that may follow --");
    sbk_pairs rest = {0};
    int result = sbk_jobs_split(&at->jobs, &at->command.options, &rest, error);
    sbk_pairs_free(&rest);
    sbk_pairs_add_all(&at->fixed, &at->command.options);
    for (size_t i = 0; i < space->axis_count && result == 0; i++)
        result = take_value(at, &space->axes[i], pair_of(at, space, &space->axes[i]), error);
    return result;
}

int point_open(point *at, const grid *space, size_t index, sbk_error *error)
{
    *at = (point){0};
    int count = 0;
    char **words = sbk_alloc(space->arguments.count + space->axis_count + 2, sizeof *words);
    int result = make_words(words, &count, space, index, error);
    if (result == 0)
        result = read_point(at, space, count, words, error);
    for (int i = 0; i < count; i++)
        free(words[i]);
    free((void *)words);
    return result;
}

void point_close(point *at)
{
    sbk_pairs_free(&at->shown);
    sbk_pairs_free(&at->fixed);
    sbk_jobs_free(&at->jobs);
    sbk_command_free(&at->command);
    sbk_launcher_close(&at->launcher);
}

bool job_is_searched(const sbk_job_plan *job)
{
    static const char *const rates[] = {"rate", "throughput", "totalrate", "totalthroughput"};
    for (size_t i = 0; i < SBK_COUNT_OF(rates); i++)
        if (sbk_pairs_get(&job->options, rates[i]))
            return false;
    return true;
}
