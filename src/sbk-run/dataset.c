#include "sbk-run/dataset.h"

#include <inttypes.h>
#include <strings.h>

#include "base/memory.h"
#include "base/portion.h"
#include "base/units.h"
#include "options/options.h"
#include "sbk-run/host.h"

#define SAMPLES 64
/* A sample with more sizes than this is taken for a uniform range. */
#define MOST_WEIGHTED_SIZES 8

static const char *const content_options[] = {"size", "size-distribution", "data-compressibility",
                                              "data-dedupable"};

static bool proceed(uint64_t done, uint64_t total)
{
    sbk_engine_host.progress("finding keys", done, total);
    return !sbk_engine_host.stopping();
}

sbk_prober sbk_dataset_prober(const sbk_run *run)
{
    return (sbk_prober){run->driver.hooks.probe, run->store, proceed};
}

static bool is_named(const sbk_run *run)
{
    return run->plan.job.dataset && run->plan.can.addressing == SBK_KEYS;
}

/* Whether the run only stores items, so that its own options describe them. */
static bool is_fill(const sbk_run *run)
{
    return !(run->plan.groups[SBK_WRITERS].effects & SBK_EFFECTS_ON_ITEMS);
}

static int compare_sizes(const void *one, const void *other)
{
    const uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

static void describe_sizes(uint64_t *sizes, size_t count, sbk_pairs *options)
{
    qsort(sizes, count, sizeof *sizes, compare_sizes);
    sbk_buffer text = {0};
    size_t kinds = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sizes[end] == sizes[first])
            end++;
        sbk_buffer_printf(&text, "%s%" PRIu64 "=%zu", kinds++ ? "," : "weighted:", sizes[first],
                          end - first);
    }
    if (kinds == 1 || kinds > MOST_WEIGHTED_SIZES) {
        text.size = 0;
        sbk_buffer_printf(&text, kinds == 1 ? "%" PRIu64 : "uniform:%" PRIu64, sizes[0]);
    }
    if (kinds > MOST_WEIGHTED_SIZES)
        sbk_buffer_printf(&text, ":%" PRIu64, sizes[count - 1]);
    sbk_pairs_set(options, kinds == 1 ? "size" : "size-distribution", sbk_buffer_text(&text));
    sbk_buffer_free(&text);
}

static bool describes(const sbk_pairs *options, const uint64_t *sizes, size_t count)
{
    const char *size = sbk_pairs_get(options, "size"),
               *spec = sbk_pairs_get(options, "size-distribution");
    uint64_t fixed;
    sbk_sizes described = {0};
    sbk_error ignored;
    bool fits = size && spec && sbk_parse_size(size, &fixed) &&
                sbk_sizes_parse(&described, spec, fixed, &ignored) == 0;
    for (size_t i = 0; i < count; i++)
        fits &= sizes[i] >= described.min && sizes[i] <= described.max;
    free(described.cycle.order);
    return fits;
}

/* The items are what counts: part of a data set may have been written again at another size. */
static int sample_sizes(sbk_run *run, sbk_error *error)
{
    const uint64_t items = run->description.items;
    uint64_t sizes[SAMPLES];
    size_t count = 0;
    /* An empty data set is known for one after a few probes. */
    for (uint64_t i = 0; i < SAMPLES && i < 2 * count + 4; i++) {
        const uint64_t index = items > SAMPLES ? sbk_portions_before(items, SAMPLES, i) : i;
        sizes[count] = SBK_SIZE_UNKNOWN;
        const int found = run->driver.hooks.probe(run->store, index, &sizes[count], error);
        if (found < 0)
            return -1;
        count += found && sizes[count] != SBK_SIZE_UNKNOWN;
    }
    sbk_pairs *options = &run->description.options;
    if (count > 0 && !describes(options, sizes, count)) {
        sbk_pairs_set(options, "size-distribution", "fixed");
        describe_sizes(sizes, count, options);
    }
    return 0;
}

static int fail_description(const sbk_run *run, sbk_error *error)
{
    return sbk_fail(error,
                    "cannot use the description of -dataset %s: %s; choose another name, or start "
                    "afresh with -recreate true",
                    run->plan.job.dataset, error->text);
}

static int load_description(sbk_run *run, sbk_error *error)
{
    char *text = sbk_alloc(SBK_DESCRIPTION_BYTES + 1, 1);
    int found = run->driver.hooks.load_description(run->store, text, error);
    if (found > 0 && run->plan.job.overwrite && !sbk_description_is_one(text, strlen(text)))
        found = 0;
    if (found > 0 &&
        (sbk_description_parse(&run->description, text, error) != 0 ||
         sbk_options_check(run->driver.hooks.options, &run->description.options, error) != 0))
        found = fail_description(run, error);
    free(text);
    return found;
}

int sbk_dataset_load(sbk_run *run, sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    if (plan->can.addressing != SBK_KEYS || plan->job.recreate || plan->job.cleanup_only)
        return 0;
    const int found =
        is_named(run) && run->driver.hooks.load_description ? load_description(run, error) : 0;
    const bool sends = plan->groups[SBK_WRITERS].flags & SBK_OP_SENDS;
    const bool wanted = is_named(run) ? !is_fill(run) || !run->sizes_given
                                      : !is_fill(run) && !run->sizes_given && sends;
    if (found >= 0 && plan->job.writes && (sends || found == 0) && wanted &&
        run->driver.hooks.probe)
        return sample_sizes(run, error);
    return found < 0 ? -1 : 0;
}

static bool is_content_option(const char *name)
{
    for (size_t i = 0; i < SBK_COUNT_OF(content_options); i++)
        if (strcmp(name, content_options[i]) == 0)
            return true;
    return false;
}

static bool is_layout_option(const sbk_run *run, const char *name)
{
    const sbk_option *option = sbk_option_find(run->driver.hooks.options, name);
    return option && (option->flags & SBK_OPT_LAYOUT);
}

static const char *or_false(const char *value)
{
    return value ? value : "false";
}

int sbk_dataset_defaults(const sbk_run *run, sbk_pairs *defaults, sbk_error *error)
{
    const sbk_pairs *recorded = &run->description.options;
    sbk_pairs in_force = sbk_effective_options(run);
    int result = 0;
    for (size_t i = 0; i < recorded->count && result == 0; i++) {
        const char *name = recorded->items[i].name, *value = recorded->items[i].value;
        const bool layout = is_layout_option(run, name);
        const bool given = strncmp(name, "size", 4) == 0 ? run->sizes_given
                                                         : sbk_pairs_get(&run->given, name) != NULL;
        if ((!layout && !is_content_option(name)) ||
            strcasecmp(value, or_false(sbk_pairs_get(&in_force, name))) == 0)
            continue;
        if (!given)
            sbk_pairs_add(defaults, name, value);
        else if (layout)
            result = sbk_fail(error,
                              "-dataset %s was written with -%s %s: leave that option out, or "
                              "remove the data set first with -cleanup only",
                              run->plan.job.dataset, name, value);
    }
    sbk_pairs_free(&in_force);
    return result;
}

bool sbk_dataset_changes(const sbk_run *run)
{
    return is_named(run) && run->driver.hooks.save_description &&
           (sbk_plan_effects(&run->plan) & (SBK_EFFECT(SBK_CREATES) | SBK_EFFECTS_SHRINKING));
}

static void record_options(sbk_run *run)
{
    sbk_pairs *recorded = &run->description.options;
    sbk_pairs in_force = sbk_effective_options(run);
    const bool keeps = !is_fill(run) && recorded->count > 0;
    for (size_t i = 0; !keeps && i < SBK_COUNT_OF(content_options); i++)
        sbk_pairs_set(recorded, content_options[i], sbk_pairs_get(&in_force, content_options[i]));
    for (const sbk_option *option = run->driver.hooks.options; option->name; option++)
        if (option->flags & SBK_OPT_LAYOUT)
            sbk_pairs_set(recorded, option->name, or_false(sbk_pairs_get(&in_force, option->name)));
    sbk_pairs_free(&in_force);
}

static int save(const sbk_run *run, uint64_t items, bool gaps, sbk_error *error)
{
    char *text = sbk_description_text(&(sbk_description){items, gaps, run->description.options});
    const int result =
        strlen(text) > SBK_DESCRIPTION_BYTES
            ? sbk_fail(error, "-size-distribution is too long for a -dataset to record")
            : run->driver.hooks.save_description(run->store, text, error);
    free(text);
    return result;
}

/* Gaps that a search near the top would not find, whatever becomes of this run. */
static bool has_gaps(const sbk_run *run)
{
    return (run->description.gaps && !run->items.gapless) ||
           (sbk_plan_effects(&run->plan) & SBK_EFFECTS_SHRINKING);
}

/* Whether it leaves such gaps if it is cut short, or if some of its writes fail. */
static bool risks_gaps(const sbk_plan *plan)
{
    return plan->job.access != SBK_SEQUENTIAL || plan->max_errors > 0;
}

int sbk_dataset_begin(sbk_run *run, sbk_error *error)
{
    record_options(run);
    return save(run, 0, has_gaps(run) || risks_gaps(&run->plan), error);
}

int sbk_dataset_finish(sbk_run *run, sbk_error *error)
{
    const sbk_plan *plan = &run->plan;
    const bool alone = sbk_plan_nodes(plan) == 1;
    /* How the other nodes fared is not known here. */
    const bool flawless = run->tally.errors == 0 && (alone || plan->max_errors == 0);
    const bool counted_out = flawless && run->reason == SBK_REASON_RECORDS &&
                             plan->job.records > 0 && !plan->options.bytes &&
                             plan->groups[SBK_WRITERS].op_count == 1;
    const uint64_t keys = plan->job.keys;
    const bool replaced = keys > 0 ? keys <= run->description.items : run->items.count > 0;
    const uint64_t written = counted_out && alone && keys == 0 && !replaced ? plan->job.records : 0;
    /* Scattered writes leave gaps, unless they only replaced items or made a whole pass. */
    if (has_gaps(run) || !flawless || (plan->job.access != SBK_SEQUENTIAL && !replaced && !written))
        return save(run, 0, true, error);
    const sbk_prober prober = sbk_dataset_prober(run);
    sbk_keyspace found;
    if (sbk_keyspace_find(&prober, SBK_MAX(written, run->description.items), &found, error) != 0)
        return -1;
    return found.count == found.top ? save(run, found.count, false, error)
                                    : save(run, 0, true, error);
}
