#include "grid.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings.h"

static int read_axis(axis *varied, const char *text, sbk_error *error)
{
    varied->name = sbk_strdup(text + strspn(text, "- "));
    varied->values.items = sbk_alloc(strlen(text) + 1, sizeof *varied->values.items);
    char *rest = strchr(varied->name, '=');
    if (!rest || rest == varied->name)
        return sbk_fail(error, "-vary takes NAME=VALUE,..., as in -vary writers=1,2,4");
    *rest++ = '\0';
    sbk_text_trim(varied->name);
    const char *separator = strchr(rest, ';') ? ";" : ",";
    for (const char *value; (value = sbk_text_next_item(&rest, separator));)
        varied->values.items[varied->values.count++] = value;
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
        free((void *)space->axes[i].values.items);
    }
    free(space->axes);
}

static char **make_words(const grid *space, size_t index, int *count)
{
    char **words = sbk_alloc(space->arguments.count + space->axis_count + 2, sizeof *words);
    *count = 0;
    words[(*count)++] = sbk_strdup("sbk");
    for (size_t i = 0; i < space->arguments.count; i++)
        words[(*count)++] = sbk_strdup(space->arguments.items[i]);
    size_t stride = space->point_count;
    for (const axis *varied = space->axes; varied < space->axes + space->axis_count; varied++) {
        stride /= varied->values.count;
        words[(*count)++] = sbk_format("--%s=%s", varied->name,
                                       varied->values.items[index / stride % varied->values.count]);
    }
    return words;
}

static void show_values(point *at, size_t axis_count)
{
    const sbk_pairs *options = &at->command.options;
    for (size_t i = options->count - axis_count; i < options->count; i++) {
        const sbk_pair *pair = &options->items[i];
        char *value =
            sbk_option_redact(sbk_option_find_in(at->launcher.groups, pair->name), pair->value);
        sbk_text_make_printable(value);
        sbk_pairs_add(&at->shown, pair->name, value);
        free(value);
    }
}

int point_open(point *at, const grid *space, size_t index, sbk_error *error)
{
    *at = (point){0};
    int count;
    char **words = make_words(space, index, &count);
    int result =
        sbk_launcher_open(&at->launcher, sbk_command_peek(count, words, "class"), NULL, error);
    if (result == 0)
        result = sbk_launcher_parse(&at->launcher, &at->command, count, words, error);
    if (result == 0 && at->command.question != SBK_ASK_NOTHING)
        result = sbk_fail(error, "'sbk -help' lists the options that may follow --");
    if (result == 0)
        show_values(at, space->axis_count);
    for (int i = 0; i < count; i++)
        free(words[i]);
    free((void *)words);
    return result;
}

void point_close(point *at)
{
    sbk_pairs_free(&at->shown);
    sbk_command_free(&at->command);
    sbk_launcher_close(&at->launcher);
}
