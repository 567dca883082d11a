#include "comparison.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

#define MOST_VALUES_SHOWN 5

const char *const side_names[SIDES] = {"base", "new"};

void comparison_note(comparison *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sbk_vformat(format, arguments);
    va_end(arguments);
    sbk_names_number(&self->notes, text);
    free(text);
}

static int add_gate(comparison *self, const char *text, sbk_error *error)
{
    if (self->gate_count == MAX_METRICS)
        return sbk_fail(error, "at most %d can be given", MAX_METRICS);
    sbk_metric *metric = &self->gates[self->gate_count++];
    if (sbk_metric_parse(metric, text, error) != 0 || metric->figure > SBK_FIGURE_MB_RATE)
        return sbk_fail(error,
                        "'%s' is not throughput, rate, median, p99 or another percentile, min, "
                        "mean or max",
                        text);
    return 0;
}

int comparison_set_gates(comparison *self, const char *list, sbk_error *error)
{
    char *copy = sbk_strdup(list), *rest = copy;
    int result = sbk_fail(error, "the list is empty");
    for (char *item; (item = sbk_text_next_item(&rest, ", "));)
        if ((result = add_gate(self, item, error)) != 0)
            break;
    free(copy);
    return result == 0 ? 0 : sbk_fail(error, "-metrics: %s", error->text);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The same set of values gives the same text. */
static char *describe_values(const sbk_names *values, bool sometimes_absent)
{
    char **sorted = sbk_alloc(values->count, sizeof *sorted);
    sbk_buffer text = {0};
    for (size_t i = 0; i < values->count; i++)
        sorted[i] = values->items[i];
    qsort(sorted, values->count, sizeof *sorted, by_text);
    for (size_t i = 0; i < values->count && i <= MOST_VALUES_SHOWN; i++)
        sbk_buffer_printf(&text, "%s%s", i ? " or " : "",
                          i < MOST_VALUES_SHOWN ? sorted[i] : "others");
    if (sometimes_absent)
        sbk_buffer_append_text(&text, values->count ? " or not set" : "not set");
    free(sorted);
    return sbk_buffer_text(&text);
}

static void find_differences(comparison *self)
{
    self->differences = sbk_alloc(self->setting_names.count, sizeof(difference));
    for (size_t i = 0; i < self->setting_names.count; i++) {
        const setting *each = &self->settings[i];
        difference found = {self->setting_names.items[i]};
        bool varies = false;
        for (size_t side = 0; side < SIDES; side++) {
            const bool absent = each->runs[side] < self->runs[side];
            varies |= each->values[side].count + absent > 1;
            found.values[side] = describe_values(&each->values[side], absent);
        }
        if (varies || strcmp(found.values[BASE], found.values[NEW]) != 0) {
            self->differences[self->difference_count++] = found;
        } else {
            free(found.values[BASE]);
            free(found.values[NEW]);
        }
    }
}

/* Runs in which an operation never succeeded cannot be left out and the rest be passed. */
static void require_every_run(comparison *self, change *each)
{
    for (size_t side = 0; side < SIDES; side++) {
        if (each->sides[side].count < self->runs[side]) {
            comparison_note(self, "%s has no results in %zu of the %zu %s runs.", each->row,
                            self->runs[side] - each->sides[side].count, self->runs[side],
                            side_names[side]);
            each->result.verdict = SBK_MAX(each->result.verdict, INCONCLUSIVE);
        }
    }
}

static void judge_changes(comparison *self)
{
    for (size_t i = 0; i < self->change_count; i++)
        self->tests += self->changes[i].gated;
    for (size_t i = 0; i < self->change_count; i++) {
        change *each = &self->changes[i];
        each->result = judge(each->sides, &(rules){self->threshold, SBK_MAX(self->tests, 1),
                                                   sbk_metric_is_time(&each->metric)});
        require_every_run(self, each);
        if (each->gated)
            self->verdict = SBK_MAX(self->verdict, each->result.verdict);
    }
}

/* A whole run holds the settling that a steady stretch leaves out, so the two tell nothing. */
static void note_spans(comparison *self)
{
    bool steady = false, other = false;
    for (size_t side = 0; side < SIDES; side++) {
        sbk_buffer list = {0};
        bool asked = false;
        for (const sbk_span *span = self->spans[side]; span < self->spans[side] + self->runs[side];
             span++) {
            *(span->kind == SBK_SPAN_STEADY ? &steady : &other) = true;
            asked |= sbk_span_was_asked(span);
            sbk_buffer_append_text(&list, list.size ? "; " : "");
            sbk_span_show(&list, span);
        }
        if (asked)
            comparison_note(self, "The spans of the %s runs: %s.", side_names[side],
                            sbk_buffer_text(&list));
        sbk_buffer_free(&list);
    }
    if (steady && other) {
        comparison_note(self, "Only some figures are of a steady stretch; give -steady or -span "
                              "to measure all runs alike.");
        self->verdict = INCONCLUSIVE;
    }
}

void comparison_conclude(comparison *self)
{
    find_differences(self);
    judge_changes(self);
    note_spans(self);
    for (size_t i = 0; i < self->gate_count; i++) {
        const sbk_metric *gate = &self->gates[i];
        if (!self->gate_used[i]) {
            comparison_note(self, "The metric %s%s%s matches no operation.", gate->op,
                            *gate->op ? "." : "", sbk_metric_name(gate).text);
            self->verdict = SBK_MAX(self->verdict, INCONCLUSIVE);
        }
    }
    if (self->runs[BASE] < FEWEST_RUNS || self->runs[NEW] < FEWEST_RUNS)
        comparison_note(self, "It takes at least %d runs a side to tell a change from noise.",
                        FEWEST_RUNS);
}

void comparison_free(comparison *self)
{
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < self->change_count; i++)
            free(self->changes[i].sides[side].values);
        for (size_t i = 0; i < self->setting_names.count; i++)
            sbk_names_free(&self->settings[i].values[side]);
        for (size_t i = 0; i < self->difference_count; i++)
            free(self->differences[i].values[side]);
        free(self->spans[side]);
    }
    free(self->changes);
    free(self->settings);
    free(self->differences);
    sbk_names_free(&self->names);
    sbk_names_free(&self->rows);
    sbk_names_free(&self->change_keys);
    sbk_names_free(&self->setting_names);
    sbk_names_free(&self->notes);
}
