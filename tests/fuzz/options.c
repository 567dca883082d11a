/* A command line, a word to a line, and each of the small languages that its values are in. */
#include <math.h>

#include "cli/aggregate.h"
#include "cli/gem.h"
#include "cli/publish.h"
#include "fuzz.h"
#include "options/options.h"
#include "s3/options.h"
#include "stats/settings.h"
#include "workload/plan.h"

static const sbk_option_group groups[] = {{"", sbk_run_option_table},
                                          {"", sbk_report_option_table},
                                          {"", sbk_publish_option_table},
                                          {"", sbk_aggregate_option_table},
                                          {"", sbk_gem_option_table},
                                          {"", s3_option_table},
                                          {0}};

static void parse_units(const char *word)
{
    uint64_t count, bytes, ns;
    double number;
    const bool is_size = sbk_parse_size(word, &bytes);
    if (sbk_parse_count(word, &count))
        assert(is_size && bytes == count);
    if (sbk_parse_number(word, &number) || sbk_parse_percent(word, &number))
        assert(isfinite(number));
    if (sbk_parse_duration(word, 1, &ns))
        sbk_show_duration((double)ns);
    if (is_size)
        sbk_show_size((double)bytes);
}

static void redact(const sbk_pairs *options)
{
    sbk_pairs secrets = {0}, effective = {0};
    char *shown = sbk_options_show("sbk", options, groups);
    for (const sbk_option_group *group = groups; group->table; group++) {
        sbk_options_secrets(group->table, options, &secrets);
        sbk_options_effective(group->table, options, &effective);
    }
    free(sbk_options_scrub(shown, &secrets));
    free(shown);
    sbk_pairs_free(&secrets);
    sbk_pairs_free(&effective);
}

static void plan_load(const sbk_pairs *options)
{
    static const sbk_driver driver = {.operations = s3_operations};
    sbk_plan plan = {.job.class_name = "minio"};
    sbk_error error;
    if (sbk_options_apply(sbk_run_option_table, options, &plan.options, &error) == 0)
        sbk_plan_make(&plan, &driver, options, &error);
    free(plan.sizes.cycle.order);
    for (size_t i = 0; i < SBK_GROUPS; i++)
        free(plan.groups[i].cycle.order);
}

static void read_options(const sbk_pairs *options)
{
    sbk_settings settings;
    sbk_publish_options publish;
    sbk_error error;
    for (const sbk_option_group *group = groups; group->table; group++)
        sbk_options_check(group->table, options, &error);
    if (sbk_settings_read(&settings, options, &error) == 0)
        sbk_settings_free(&settings);
    sbk_publish_read(&publish, options, &error);
    plan_load(options);
    redact(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = sbk_format("%.*s", (int)size, (const char *)data);
    fuzz_words words = fuzz_split(text, "\n");
    for (int i = 1; i < words.argc; i++) {
        words.argv[i] = sbk_strdup(words.argv[i]);
        parse_units(words.argv[i]);
    }
    sbk_command command;
    sbk_error error;
    sbk_command_peek(words.argc, words.argv, "class");
    if (sbk_command_parse(&command, words.argc, words.argv, groups, &error) == 0) {
        sbk_command_refuse_operands(&command, &error);
        read_options(&command.options);
        sbk_command_free(&command);
    }
    for (int i = 1; i < words.argc; i++)
        free(words.argv[i]);
    free(text);
    return 0;
}
