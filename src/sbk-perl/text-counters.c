/* The text report: what the clean-up did, and the other counters. */
#include <inttypes.h>

#include "base/memory.h"
#include "text.h"

#define REMOVED "cleanup removed "
#define LEFT "cleanup left "

/* What a counter with that prefix counts, such as "objects"; NULL for another counter. */
static const char *things_of(const sbk_counter *counter, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(counter->name, prefix, length) == 0 ? counter->name + length : NULL;
}

static bool is_of_cleanup(const sbk_counter *counter)
{
    return things_of(counter, REMOVED) || things_of(counter, LEFT);
}

/* Drivers name things in the plural. */
static void put_amount(sbk_buffer *line, uint64_t amount, const char *things)
{
    static const char *const endings[][2] = {{"ies", "y"}, {"xes", "x"}, {"s", ""}};
    size_t length = strlen(things);
    const char *ending = NULL;
    for (size_t i = 0; amount == 1 && !ending && i < SBK_COUNT_OF(endings); i++) {
        const size_t tail = strlen(endings[i][0]);
        if (length > tail && strcmp(things + length - tail, endings[i][0]) == 0) {
            ending = endings[i][1];
            length -= tail;
        }
    }
    sbk_buffer_printf(line, "%" PRIu64 " %.*s%s", amount, (int)length, things,
                      ending ? ending : "");
}

/* Appends "20 objects, 2 uploads and 1 bucket", or "nothing". */
static void put_amounts(sbk_buffer *line, const sbk_ending *ending, const char *prefix)
{
    size_t count = 0, done = 0;
    for (size_t i = 0; i < ending->counter_count; i++)
        count += things_of(&ending->counters[i], prefix) && ending->counters[i].amount > 0;
    if (count == 0)
        sbk_buffer_append_text(line, "nothing");
    for (size_t i = 0; i < ending->counter_count; i++) {
        const sbk_counter *counter = &ending->counters[i];
        if (!things_of(counter, prefix) || counter->amount == 0)
            continue;
        if (done++ > 0)
            sbk_buffer_append_text(line, done == count ? " and " : ", ");
        put_amount(line, counter->amount, things_of(counter, prefix));
    }
}

void text_cleanup(sbk_buffer *out, const sbk_ending *ending)
{
    bool cleaned = false;
    for (size_t i = 0; i < ending->counter_count; i++)
        cleaned |= is_of_cleanup(&ending->counters[i]);
    if (!cleaned)
        return;
    sbk_buffer line = {0};
    put_amounts(&line, ending, REMOVED);
    sbk_buffer_append_text(&line, "; left ");
    put_amounts(&line, ending, LEFT);
    text_line(out, 4, "Clean-up: removed %s", sbk_buffer_text(&line));
    sbk_buffer_free(&line);
}

void text_counters(sbk_buffer *out, const sbk_ending *ending)
{
    sbk_buffer line = {0};
    for (size_t i = 0; i < ending->counter_count; i++)
        if (!is_of_cleanup(&ending->counters[i]))
            sbk_buffer_printf(&line, "%s %s %" PRIu64, line.size ? "," : "",
                              ending->counters[i].name, ending->counters[i].amount);
    if (line.size)
        text_line(out, 4, "Counters:%s", sbk_buffer_text(&line));
    sbk_buffer_free(&line);
}
