#include "merge/hello.h"

#include "base/memory.h"
#include "base/text.h"
#include "merge/counts.h"

void sbk_put_hello(sbk_buffer *out, const sbk_hello *hello)
{
    sbk_options_frame frame = {0};
    sbk_pairs_add(&frame.options, "client", hello->host);
    sbk_counts_add(&frame.options, "nodes", hello->nodes);
    if (hello->rank != SBK_NO_RANK)
        sbk_counts_add(&frame.options, "rank", hello->rank);
    for (size_t i = 0; i < hello->roster.count; i++) {
        char *job = sbk_roster_job_show(&hello->roster.jobs[i]);
        sbk_pairs_add(&frame.options, "job", job);
        free(job);
    }
    sbk_put_preamble(out);
    sbk_put_message(out, SBK_FRAME_OPTIONS, SBK_WHOLE_STREAM, &frame);
    sbk_pairs_free(&frame.options);
}

static bool read_roster(sbk_roster *roster, const sbk_pairs *fields)
{
    roster->count = 0;
    for (size_t i = 0; i < fields->count; i++)
        if (strcmp(fields->items[i].name, "job") == 0 &&
            (roster->count == SBK_MAX_JOBS ||
             sbk_roster_job_parse(&roster->jobs[roster->count++], fields->items[i].value,
                                  &(sbk_error){""}) != 0))
            return false;
    return true;
}

static int read_fields(sbk_hello *hello, const sbk_frame *frame, sbk_error *error)
{
    sbk_message message;
    if (frame->type != SBK_FRAME_OPTIONS)
        return sbk_fail(error, "it sent a bare stream; send it with sbk-aggregate -connect");
    if (sbk_message_decode(&message, frame, error) != 0)
        return -1;
    const sbk_pairs *fields = &message.options.options;
    const char *host = sbk_pairs_get(fields, "client");
    hello->nodes = sbk_counts_get(fields, "nodes", UINT64_MAX);
    hello->rank = sbk_counts_get(fields, "rank", SBK_NO_RANK);
    const bool good = host && hello->nodes <= SBK_MAX_NODES && hello->rank <= SBK_NO_RANK &&
                      read_roster(&hello->roster, fields);
    sbk_text_copy(hello->host, sizeof hello->host, good ? host : "");
    sbk_text_make_printable(hello->host);
    sbk_message_free(&message);
    return good ? 0 : sbk_fail(error, "its greeting is malformed");
}

ssize_t sbk_hello_parse(sbk_hello *hello, const uint8_t *data, size_t size, sbk_error *error)
{
    sbk_deframer deframer = {0};
    sbk_frame frame;
    sbk_deframer_feed(&deframer, data, SBK_MIN(size, SBK_HELLO_MAX));
    ssize_t result = sbk_deframer_next(&deframer, &frame, error);
    if (result > 0)
        result = sbk_deframer_next(&deframer, &frame, error);
    if (result > 0)
        result = read_fields(hello, &frame, error) == 0 ? (ssize_t)deframer.offset : -1;
    sbk_deframer_free(&deframer);
    if (result == 0 && size >= SBK_HELLO_MAX)
        return sbk_fail(error, "its greeting is longer than %d bytes", SBK_HELLO_MAX);
    return result;
}
