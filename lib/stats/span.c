#include "stats/span.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

static bool parse_end(char *text, uint64_t *ns)
{
    text = sbk_text_trim(text);
    return !*text || sbk_parse_duration(text, SBK_SECOND, ns);
}

int sbk_span_parse(sbk_span *span, const char *text, sbk_error *error)
{
    *span = (sbk_span){.kind = SBK_SPAN_CHOSEN, .to_ns = UINT64_MAX};
    char *from = sbk_strdup(text), *to = strchr(from, ':');
    if (to)
        *to++ = '\0';
    const bool parsed = to && parse_end(from, &span->from_ns) && parse_end(to, &span->to_ns);
    free(from);
    if (!parsed)
        return sbk_fail(error, "'%s' is not FROM:TO in seconds, as in 20:50, 20: or :50", text);
    return span->from_ns < span->to_ns ? 0 : sbk_fail(error, "'%s' ends before it begins", text);
}

const char *sbk_span_needs_records(const sbk_span *span)
{
    if (span->bands.count > 0 && sbk_bands_sample_ns(&span->bands) % SBK_SECOND)
        return "-steady-seconds below 3";
    if (span->from_ns % SBK_SECOND || (span->to_ns != UINT64_MAX && span->to_ns % SBK_SECOND))
        return "a fractional -span";
    return NULL;
}

bool sbk_span_holds(const sbk_span *span, uint64_t end_ns)
{
    return span->kind == SBK_SPAN_WHOLE ||
           ((end_ns > span->from_ns || span->from_ns == 0) && end_ns <= span->to_ns);
}

uint64_t sbk_span_edge_before(const sbk_span *span, uint64_t time_ns)
{
    if (span->kind != SBK_SPAN_CHOSEN || time_ns < span->from_ns)
        return 0;
    return time_ns < span->to_ns ? span->from_ns : span->to_ns;
}

uint64_t sbk_span_edge_after(const sbk_span *span, uint64_t time_ns)
{
    if (span->kind != SBK_SPAN_CHOSEN || time_ns >= span->to_ns)
        return UINT64_MAX;
    return time_ns < span->from_ns ? span->from_ns : span->to_ns;
}

void sbk_span_clip(const sbk_span *span, uint64_t *start_ns, uint64_t *length_ns)
{
    if (span->kind == SBK_SPAN_WHOLE)
        return;
    /* Every row was at work all through a steady stretch, whenever its last operation ended. */
    const uint64_t end_ns =
        span->kind == SBK_SPAN_STEADY ? span->to_ns : SBK_MIN(*start_ns + *length_ns, span->to_ns);
    *start_ns = SBK_MIN(SBK_MAX(*start_ns, span->from_ns), span->to_ns);
    *length_ns = end_ns - SBK_MIN(end_ns, *start_ns);
}

bool sbk_span_was_asked(const sbk_span *span)
{
    return span->kind != SBK_SPAN_WHOLE || span->bands.count > 0;
}

bool sbk_span_is_unsteady(const sbk_span *span)
{
    return span->bands.count > 0 && span->kind != SBK_SPAN_STEADY;
}

const char *sbk_span_name(const sbk_span *span)
{
    static const char *const names[] = {
        [SBK_SPAN_WHOLE] = "whole", [SBK_SPAN_CHOSEN] = "chosen", [SBK_SPAN_STEADY] = "steady"};
    return names[span->kind];
}

void sbk_span_show(sbk_buffer *out, const sbk_span *span)
{
    sbk_buffer_printf(out, "%s, %.7g s to %.7g s", sbk_span_name(span), sbk_seconds(span->from_ns),
                      sbk_seconds(span->to_ns));
}
