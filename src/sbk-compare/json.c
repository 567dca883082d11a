#include "stats/json.h"
#include "show.h"

static const char *const verdict_codes[] = {[UNCHANGED] = "unchanged",
                                            [BETTER] = "better",
                                            [SLIGHTLY_WORSE] = "slightly-worse",
                                            [INCONCLUSIVE] = "inconclusive",
                                            [REGRESSION] = "regression"};

static json_t *real_if(bool known, double number)
{
    return known ? sbk_json_real(number) : json_null();
}

static json_t *runs_of(const sample *side)
{
    json_t *list = json_array();
    for (size_t i = 0; i < side->count; i++)
        json_array_append_new(list, sbk_json_real(side->values[i]));
    return list;
}

static json_t *change_of(const change *each)
{
    const judgement *result = &each->result;
    const bool has_base = each->sides[BASE].count > 0, has_new = each->sides[NEW].count > 0;
    const char *per_second = each->metric.figure == SBK_FIGURE_RATE ? "/s" : "MB/s";
    /* clang-format off */
    return json_pack("{so* so ss ss sb so so so so so so ss so so}",
        "job", *each->job ? sbk_json_text(each->job) : NULL,
        "op", sbk_json_text(each->op),
        "metric", sbk_metric_name(&each->metric).text,
        "unit", sbk_metric_is_time(&each->metric) ? "ns" : per_second,
        "gated", each->gated,
        "base", real_if(has_base, result->means[BASE]),
        "new", real_if(has_new, result->means[NEW]),
        "change", real_if(has_base && has_new, result->change),
        "low", real_if(result->has_interval, result->low),
        "high", real_if(result->has_interval, result->high),
        "worst", real_if(result->has_interval, result->worst),
        "verdict", verdict_codes[result->verdict],
        "base_runs", runs_of(&each->sides[BASE]),
        "new_runs", runs_of(&each->sides[NEW]));
    /* clang-format on */
}

static json_t *spans_of(const comparison *self, size_t side)
{
    json_t *list = json_array();
    for (size_t i = 0; i < self->runs[side]; i++)
        json_array_append_new(list, sbk_json_span(&self->spans[side][i]));
    return list;
}

void write_json(FILE *file, const comparison *self)
{
    json_t *changes = json_array(), *settings = json_array(), *notes = json_array();
    for (size_t i = 0; i < self->change_count; i++)
        json_array_append_new(changes, change_of(&self->changes[i]));
    for (size_t i = 0; i < self->difference_count; i++) {
        const difference *each = &self->differences[i];
        json_array_append_new(settings, json_pack("{so so so}", "name", sbk_json_text(each->name),
                                                  "base", sbk_json_text(each->values[BASE]), "new",
                                                  sbk_json_text(each->values[NEW])));
    }
    for (size_t i = 0; i < self->notes.count; i++)
        json_array_append_new(notes, sbk_json_text(self->notes.items[i]));
    json_t *object = json_pack(
        "{ss si ss sf sf so so so so so so so}", "type", "comparison", "schema", 1, "verdict",
        verdict_codes[self->verdict], "threshold", self->threshold, "confidence", CONFIDENCE,
        "base_runs", sbk_json_count(self->runs[BASE]), "new_runs", sbk_json_count(self->runs[NEW]),
        "changes", changes, "settings", settings, "notes", notes, "base_spans",
        spans_of(self, BASE), "new_spans", spans_of(self, NEW));
    json_dumpf(object, file, SBK_JSON_FLAGS);
    fputc('\n', file);
    json_decref(object);
}
