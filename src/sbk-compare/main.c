/* sbk-compare: did it get slower? */
#include "base/diag.h"
#include "cli/report.h"
#include "options/options.h"
#include "pipeline/outfile.h"
#include "show.h"
#include "stats/settings.h"

typedef struct compare_options {
    const char *threshold, *metrics, *html;
    bool json, replace, versus;
    sbk_report_options report; /* those that choose the span */
} compare_options;

#define AT(field) offsetof(compare_options, field)

static const sbk_option table[] = {
    {"vs", SBK_BOOL, AT(versus), NULL, NULL, "Separates the base streams from the new ones."},
    {"threshold", SBK_TEXT, AT(threshold), "PERCENT", "5",
     "How much worse a figure may get before it is a regression."},
    {"metrics", SBK_TEXT, AT(metrics), "LIST", "throughput,median,p99",
     "The figures that decide the result: throughput, rate, median, any percentile, min, mean or "
     "max, for every operation or for one, as in get.p99.9 or db.read.p99.",
     .flags = SBK_OPT_LIST},
    {"span", SBK_TEXT, AT(report.span), "FROM:TO", NULL,
     "Compare only this part of each run, as sbk-perl reports it."},
    {"steady", SBK_TEXT, AT(report.steady), "PERCENT|BANDS", NULL,
     "Compare the steady stretch of each run, as sbk-perl finds it. Unless given, a run has the "
     "one that it was made with, if any.",
     .flags = SBK_OPT_LIST},
    {"steady-seconds", SBK_SECONDS, AT(report.steady_ns), "SECONDS", "30",
     "The length of that stretch.", .min = 0.01, .max = 1e6},
    {"json", SBK_BOOL, AT(json), NULL, NULL, "Print one JSON object instead of text."},
    {"html", SBK_TEXT, AT(html), "FILE", NULL,
     "Also write the comparison as one self-contained page.", .flags = SBK_OPT_OUTPUT},
    {"replace", SBK_BOOL, AT(replace), NULL, NULL, SBK_REPLACE_HELP},
    {0}};

static const sbk_option_group groups[] = {{"Options", table}, {0}};

static const char usage[] =
    "Usage: sbk-compare [OPTION...] BASE... -vs NEW...\n"
    "Compare two sets of saved streams, of at least three runs each. The exit status is 3 for a\n"
    "regression and 4 if the runs cannot tell.\n";

/* Stands for -vs among the operands, which keep their order. */
static char divider[] = "(-vs)";

static void mark_divider(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "-vs") == 0 || strcmp(argv[i], "--vs") == 0)
            argv[i] = divider;
}

static int divide(const sbk_command *command, sbk_texts sides[SIDES], sbk_error *error)
{
    const sbk_texts *operands = &command->operands;
    size_t dividers = 0, at = 0;
    for (size_t i = 0; i < operands->count; i++) {
        if (strcmp(operands->items[i], divider) == 0) {
            dividers++;
            at = i;
        }
    }
    if (dividers != 1 || at == 0 || at + 1 == operands->count || command->rest.count > 0)
        return sbk_fail(error, "name the streams as BASE... -vs NEW...");
    sides[BASE] = (sbk_texts){operands->items, at};
    sides[NEW] = (sbk_texts){operands->items + at + 1, operands->count - at - 1};
    return 0;
}

static sbk_outfile *claim_page(const compare_options *options, sbk_error *error)
{
    const sbk_outfile_terms terms = {.may_replace = options->replace};
    sbk_outfile *page;
    sbk_outfile_claim(&page, "html", options->html, terms, error);
    return page;
}

/* The page is given up again, so that a signal while the streams are read leaves no empty file. */
static int check_outputs(const compare_options *options, const sbk_texts *inputs, sbk_error *error)
{
#ifndef HAVE_JANSSON
    if (options->json || options->html)
        return sbk_fail(error, "this SBK was built without JSON and HTML: it needs libjansson-dev");
#endif
    if (!options->html)
        return options->replace ? sbk_fail(error, "-replace needs -html") : 0;
    sbk_outfile *page = claim_page(options, error);
    int result = page ? 0 : -1;
    for (size_t i = 0; i < inputs->count && result == 0; i++)
        result = sbk_outfiles_exclude("", inputs->items[i], error);
    sbk_outfile_release(page);
    return result;
}

static int set_threshold(comparison *runs, const char *text, sbk_error *error)
{
    double percent;
    if (!(sbk_parse_number(text, &percent) || sbk_parse_percent(text, &percent)) || percent < 0)
        return sbk_fail(error, "-threshold: '%s' is not a percentage, 0 or more", text);
    runs->threshold = percent / 100;
    return 0;
}

#ifdef HAVE_JANSSON
static int show(const comparison *runs, const compare_options *options, sbk_error *error)
{
    (options->json ? write_json : write_text)(stdout, runs);
    if (!options->html)
        return 0;
    sbk_outfile *page = claim_page(options, error);
    FILE *file = page ? sbk_outfile_start_stream(page, error) : NULL;
    if (file)
        write_page(file, runs);
    const int result = file ? sbk_outfile_close_stream(page, file, error) : -1;
    sbk_outfile_release(page);
    return result;
}
#else
#define show(runs, options, error) (write_text(stdout, runs), 0)
#endif

static int compare(const sbk_command *command, comparison *runs)
{
    compare_options options = {0};
    sbk_texts sides[SIDES] = {0};
    sbk_error error;
    if (sbk_options_apply(table, &command->options, &options, &error) ||
        divide(command, sides, &error) || set_threshold(runs, options.threshold, &error) ||
        comparison_set_gates(runs, options.metrics, &error) ||
        sbk_settings_read_span(&runs->span, &options.report, &command->options, &error) ||
        check_outputs(&options, &command->operands, &error))
        return sbk_report(&error, SBK_EXIT_USAGE);
    for (size_t side = 0; side < SIDES; side++)
        if (comparison_read(runs, side, sides[side].items, sides[side].count) != SBK_EXIT_OK)
            return SBK_EXIT_FAILED;
    comparison_conclude(runs);
    if (show(runs, &options, &error) != 0)
        return sbk_report(&error, SBK_EXIT_FAILED);
    if (runs->verdict == REGRESSION)
        return SBK_EXIT_VERDICT;
    return runs->verdict == INCONCLUSIVE ? SBK_EXIT_INCONCLUSIVE : SBK_EXIT_OK;
}

int main(int argc, char **argv)
{
    sbk_command command;
    comparison runs = {0};
    sbk_error error;
    sbk_program_start("sbk-compare");
    mark_divider(argc, argv);
    if (sbk_command_parse(&command, argc, argv, groups, &error) != 0)
        return sbk_report(&error, SBK_EXIT_USAGE);
    const int status =
        sbk_command_answer(&command, usage, groups) ? SBK_EXIT_OK : compare(&command, &runs);
    comparison_free(&runs);
    sbk_command_free(&command);
    return sbk_program_finish(status);
}
