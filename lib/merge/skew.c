#include "merge/skew.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/units.h"

/* Starts may differ by this part of the run before the summed rates are in doubt. */
#define START_TOLERANCE 20

void sbk_skew_add_node(sbk_skew *skew, const sbk_run_frame *run)
{
    const char *host = sbk_pairs_get(&run->facts, "host");
    const uint64_t host_hash = host ? sbk_hash(host, strlen(host)) : 0;
    if (skew->nodes++ == 0)
        skew->host_hash = host_hash;
    skew->many_hosts |= host_hash != skew->host_hash;
    skew->unmeasured |= run->clock_error_ns == 0;
    const uint64_t smaller_ns = SBK_MIN(skew->errors_ns[0], run->clock_error_ns);
    skew->errors_ns[0] = SBK_MAX(skew->errors_ns[0], run->clock_error_ns);
    skew->errors_ns[1] = SBK_MAX(skew->errors_ns[1], smaller_ns);
}

void sbk_skew_add_free_start(sbk_skew *skew, uint64_t wall_start_ns)
{
    if (wall_start_ns == 0)
        return;
    if (skew->first_start_ns == 0 || wall_start_ns < skew->first_start_ns)
        skew->first_start_ns = wall_start_ns;
    skew->last_start_ns = SBK_MAX(skew->last_start_ns, wall_start_ns);
}

void sbk_skew_put_starts(const sbk_skew *skew, uint64_t length_ns, sbk_buffer *out)
{
    const uint64_t apart_ns = skew->last_start_ns - skew->first_start_ns;
    if (apart_ns > SBK_MAX(SBK_TICK_NS, length_ns / START_TOLERANCE))
        sbk_skew_put(out,
                     "the inputs started up to %s apart by their own clocks and were laid over "
                     "each other, so the summed rates may never have been reached at once; "
                     "sbk-gem and -clients start nodes together",
                     sbk_show_duration((double)apart_ns).text);
}

void sbk_skew_put_end_to_end(const sbk_skew *skew, sbk_buffer *out)
{
    if (!skew->end_to_end || skew->nodes < 2)
        return;
    const double bound_ns =
        (double)skew->errors_ns[0] + (double)skew->errors_ns[1] + 2 * (double)skew->drift_ns;
    if (!skew->unmeasured)
        sbk_skew_put(out, "end-to-end latency between nodes may be off by up to %s either way",
                     sbk_show_duration(bound_ns).text);
    else if (skew->many_hosts)
        sbk_skew_put(out, "end-to-end latency between hosts is off by the difference between "
                          "their clocks, which was not measured; sbk-gem and -connect measure it");
}

void sbk_skew_put(sbk_buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sbk_vformat(format, arguments);
    va_end(arguments);
    sbk_put_message(out, SBK_FRAME_FINDING, SBK_WHOLE_STREAM,
                    &(sbk_finding_frame){"clock-skew", text});
    free(text);
}
