#include "stats/goals.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

static void remove_spaces(char *text)
{
    char *to = text;
    for (; *text; text++)
        if (*text != ' ' && *text != '\t')
            *to++ = *text;
    *to = '\0';
}

static bool cut_suffix(char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    if (length < tail || strcasecmp(text + length - tail, suffix) != 0)
        return false;
    text[length - tail] = '\0';
    return true;
}

static bool parse_amount(const sbk_metric *metric, char *text, double *amount)
{
    double scale = 1;
    if (metric->figure == SBK_FIGURE_MB_RATE) {
        cut_suffix(text, "MB/s");
    } else {
        if (metric->figure == SBK_FIGURE_RATE)
            cut_suffix(text, "/s");
        scale = cut_suffix(text, "k") ? 1e3 : cut_suffix(text, "M") ? 1e6 : 1;
    }
    if (!sbk_parse_number(text, amount))
        return false;
    *amount *= scale;
    return *amount >= 0;
}

static int parse_limit(sbk_goal *goal, char *text, sbk_error *error)
{
    const sbk_figure figure = goal->metric.figure;
    if (sbk_metric_is_time(&goal->metric)) {
        uint64_t ns;
        if (!sbk_parse_duration(text, 0, &ns))
            return sbk_fail(error, "the limit must be a time with its unit: ns, us, ms or s");
        goal->limit = (double)ns;
        return 0;
    }
    goal->relative = (figure == SBK_FIGURE_ERRORS || figure == SBK_FIGURE_MISSES) &&
                     sbk_parse_percent(text, &goal->limit) && goal->limit >= 0;
    if (goal->relative || parse_amount(&goal->metric, text, &goal->limit))
        return 0;
    return sbk_fail(error, "the limit must be a number, 0 or more");
}

/* Changes `text`. */
static int parse_goal(sbk_goal *goal, char *text, sbk_error *error)
{
    char *sign = text + strcspn(text, "<>=");
    if (!*sign)
        return sbk_fail(error, "expected FIGURE<LIMIT or FIGURE>LIMIT, quoted for the shell");
    goal->below = *sign == '<';
    goal->above = *sign == '>';
    goal->equal = *sign == '=' || sign[1] == '=';
    char *limit = sign + 1 + (sign[1] == '=');
    *sign = '\0';
    return sbk_metric_parse(&goal->metric, text, error) != 0 ? -1 : parse_limit(goal, limit, error);
}

int sbk_goals_parse(sbk_goals *goals, const char *list, sbk_error *error)
{
    char *copy = sbk_strdup(list), *rest = copy;
    const size_t before = goals->count;
    int result = 0;
    for (char *item; result == 0 && (item = sbk_text_next_item(&rest, ",\n"));) {
        remove_spaces(item);
        goals->items = sbk_grow(goals->items, &goals->capacity, goals->count + 1, sizeof(sbk_goal));
        sbk_goal *goal = &goals->items[goals->count++];
        goal->text = sbk_strdup(item);
        if (parse_goal(goal, item, error) != 0)
            result = sbk_fail(error, "'%s': %s", goal->text, error->text);
    }
    free(copy);
    return goals->count == before ? sbk_fail(error, "no goal is given") : result;
}

void sbk_goals_free(sbk_goals *goals)
{
    for (size_t i = 0; i < goals->count; i++)
        free(goals->items[i].text);
    free(goals->items);
    *goals = (sbk_goals){0};
}
