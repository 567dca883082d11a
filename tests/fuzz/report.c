/* A stream, through the statistics into every format, and through sbk-dump. */
#include <jansson.h>

#include "fuzz.h"
#include "histogram/tally.h"
#include "options/options.h"
#include "sbk-dump/export.h"
#include "sbk-perl/formats.h"
#include "sbk-perl/publish/publishers.h"
#include "stats/stats.h"

static const char *const commands[] = {"",
                                       "-by node,endpoint -percentiles 0.000001,50,100 -time ns",
                                       "-exact -interval 0.3 -assert p99<1ms,errors==0",
                                       "-minlatency 1us -maxlatency 5ms -by endpoint",
                                       "-steady 5 -steady-seconds 3 -interval 2",
                                       "-span 0.001:2 -by size"};

enum {
    TEXT,
    SYSTEM,
    CSV,
    JSON,
    HLOG,
    HTML,
    FORMATS
};

typedef struct report {
    FILE *file;
    char *text;
    size_t size;
    sbk_output *output;
} report;

static void open_reports(report *reports)
{
    static sbk_output *(*const constructors[FORMATS])(FILE *) = {
        text_output, system_output, csv_output, json_output, hlog_output, html_output};
    for (size_t i = FORMATS; i-- > 0;) {
        report *each = &reports[i];
        each->file = open_memstream(&each->text, &each->size);
        each->output = constructors[i](each->file);
        each->output->next = i + 1 < FORMATS ? reports[i + 1].output : NULL;
    }
}

static void check_json_lines(char *text)
{
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        json_t *value = json_loads(line, JSON_DECODE_INT_AS_REAL, NULL);
        assert(json_is_object(value));
        json_decref(value);
    }
}

static void close_reports(report *reports)
{
    for (size_t i = 0; i < FORMATS; i++) {
        reports[i].output->close(reports[i].output, &(sbk_error){{0}});
        fclose(reports[i].file);
        if (i == JSON)
            check_json_lines(reports[i].text);
        else if (i != HTML)
            assert(fuzz_is_plain(reports[i].text, reports[i].size));
        free(reports[i].text);
    }
}

static void report_as(const char *line, const char *path)
{
    static const sbk_option_group groups[] = {{"", sbk_report_option_table}, {0}};
    char *text = sbk_strdup(line);
    fuzz_words words = fuzz_split(text, " ");
    sbk_command command;
    sbk_settings settings;
    sbk_error error;
    if (sbk_command_parse(&command, words.argc, words.argv, groups, &error) != 0 ||
        sbk_settings_read(&settings, &command.options, &error) != 0)
        fuzz_give_up(&error);
    report reports[FORMATS];
    open_reports(reports);
    sbk_stats_read(&settings, reports->output, &path, 1);
    close_reports(reports);
    sbk_settings_free(&settings);
    sbk_command_free(&command);
    free(text);
}

static void decode(const sbk_frame *frame)
{
    sbk_tally tally = {0};
    sbk_message message;
    sbk_block block;
    sbk_error error;
    if (sbk_message_decode(&message, frame, &error) != 0)
        return;
    if (frame->type == SBK_FRAME_SUMMARY)
        sbk_tally_merge_summary(&tally, &message.summary, &error);
    if (frame->type == SBK_FRAME_OPERATIONS)
        for (sbk_block_open(&block, frame); sbk_block_next(&block);)
            sbk_tally_add_run(&tally, &block, true, SBK_TIME_MAX);
    sbk_tally_free(&tally);
    sbk_message_free(&message);
}

/* In a reader's buffer, more bytes follow a frame, and reading into them would go unnoticed. */
static void decode_each_frame_alone(const uint8_t *data, size_t size)
{
    sbk_deframer deframer = {0};
    sbk_deframer_feed(&deframer, data, size);
    for (sbk_frame frame; sbk_deframer_next(&deframer, &frame, &(sbk_error){{0}}) > 0;) {
        uint8_t *payload = fuzz_copy(frame.payload, frame.size);
        frame.payload = payload;
        decode(&frame);
        free(payload);
    }
    sbk_deframer_free(&deframer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    decode_each_frame_alone(data, size);
    const char *path = fuzz_save("stream", data, size);
    report_as(commands[size % SBK_COUNT_OF(commands)], path);
    fuzz_capture_stdout("table");
    export_streams(&(sbk_texts){&path, 1}, size % 2);
    return 0;
}
