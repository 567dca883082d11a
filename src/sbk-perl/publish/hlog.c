/* -hlog: HdrHistogram's interval log, version 1.3, with V2 histograms of three digits. */
#include <ctype.h>
#include <errno.h>
#include <zlib.h>

#include "base/memory.h"
#include "publishers.h"

#define PLAIN_COOKIE 0x1c849313
#define COMPRESSED_COOKIE 0x1c849314
#define DIGITS 3
#define OCTAVE_SLOTS UINT64_C(1024) /* what three digits need */
#define ONE_AS_A_DOUBLE UINT64_C(0x3FF0000000000000)
/* The same range in every interval lets a reader add them up without resizing. */
#define USUAL_RANGE_NS (3600 * SBK_SECOND)
/* Java's numbers are signed, and below 2^56 its variable-length coding is the same as ours. */
#define MOST_VALUE (UINT64_C(1) << 62)
#define MOST_COUNT ((UINT64_C(1) << 55) - 1)

typedef struct hlog {
    sbk_output output;
    FILE *file;
} hlog;

static void put_big_endian(sbk_buffer *out, uint64_t value, unsigned size)
{
    while (size-- > 0)
        sbk_buffer_append(out, &(uint8_t){(uint8_t)(value >> 8 * size)}, 1);
}

static uint64_t slot_of(uint64_t value)
{
    uint64_t shift = 0;
    while (value >> shift >= 2 * OCTAVE_SLOTS)
        shift++;
    return shift * OCTAVE_SLOTS + (value >> shift);
}

/* Zigzag coded: a count is positive, and a run of empty slots is its length made negative. */
static void put_counts(sbk_buffer *out, const sbk_histogram *histogram)
{
    uint64_t next = 0;
    for (sbk_bucket bucket = {0}; sbk_histogram_next(histogram, &bucket);) {
        const uint64_t slot = SBK_MAX(next, slot_of(SBK_MIN(bucket.value, MOST_VALUE)));
        if (slot > next)
            sbk_put_varint(out, 2 * (slot - next) - 1);
        sbk_put_varint(out, 2 * SBK_MIN(bucket.count, MOST_COUNT));
        next = slot + 1;
    }
}

static void encode(sbk_buffer *out, const sbk_histogram *histogram)
{
    sbk_buffer counts = {0};
    put_counts(&counts, histogram);
    put_big_endian(out, PLAIN_COOKIE, 4);
    put_big_endian(out, counts.size, 4);
    put_big_endian(out, 0, 4); /* the index is not shifted */
    put_big_endian(out, DIGITS, 4);
    put_big_endian(out, 1, 8); /* the unit */
    put_big_endian(out, SBK_MIN(SBK_MAX(histogram->max, USUAL_RANGE_NS), MOST_VALUE), 8);
    put_big_endian(out, ONE_AS_A_DOUBLE, 8);
    sbk_buffer_append(out, counts.data, counts.size);
    sbk_buffer_free(&counts);
}

static bool encode_compressed(sbk_buffer *out, const sbk_histogram *histogram)
{
    sbk_buffer plain = {0};
    encode(&plain, histogram);
    uLongf size = compressBound((uLong)plain.size);
    uint8_t *packed = sbk_alloc(size, 1);
    const int status = compress2(packed, &size, plain.data, (uLong)plain.size, Z_BEST_SPEED);
    put_big_endian(out, COMPRESSED_COOKIE, 4);
    put_big_endian(out, size, 4);
    sbk_buffer_append(out, packed, size);
    free(packed);
    sbk_buffer_free(&plain);
    return status == Z_OK;
}

static void print_base64(FILE *file, const sbk_buffer *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes->size; at += 3) {
        const size_t present = SBK_MIN(bytes->size - at, 3);
        uint32_t group = 0;
        char text[] = "====";
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < present ? bytes->data[at + i] : 0U);
        for (size_t i = 0; i <= present; i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        fputs(text, file);
    }
}

/* Readers split lines at commas and spaces. */
static void print_tag_part(FILE *file, const char *separator, const char *name)
{
    if (!name || !*name)
        return;
    fputs(separator, file);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        putc(isgraph(*at) && *at != ',' ? *at : '_', file);
}

static bool print_interval(FILE *file, const sbk_row *row, const char *split, const char *measure,
                           const sbk_histogram *histogram)
{
    sbk_buffer encoded = {0};
    const bool made = encode_compressed(&encoded, histogram);
    fputs("Tag=", file);
    print_tag_part(file, "", row->job);
    print_tag_part(file, *row->job ? "." : "", row->op);
    print_tag_part(file, ".", measure);
    print_tag_part(file, "@", row->endpoint);
    print_tag_part(file, "@", row->node);
    print_tag_part(file, "@", row->size);
    print_tag_part(file, "@", split);
    fprintf(file, ",%.3f,%.3f,%.6f,", sbk_seconds(row->start_ns), sbk_seconds(row->span_ns),
            (double)histogram->max / SBK_MILLISECOND);
    print_base64(file, &encoded);
    putc('\n', file);
    sbk_buffer_free(&encoded);
    return made;
}

static int log_begin(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    const double start = sbk_seconds(sbk_results_wall_ns(results, 0));
    (void)error;
    fprintf(((hlog *)output)->file,
            "#[Histogram log format version 1.3]\n"
            "#[Values are nanoseconds; Interval_Max is in milliseconds]\n"
            "#[StartTime: %.3f (seconds since epoch)]\n"
            "#[BaseTime: %.3f (seconds since epoch)]\n"
            "\"StartTimestamp\",\"Interval_Length\",\"Interval_Max\","
            "\"Interval_Compressed_Histogram\"\n",
            start, start);
    return 0;
}

static bool print_rows(FILE *file, const sbk_rows *rows, bool are_overall)
{
    for (size_t i = 0; i < rows->count; i++) {
        const sbk_row *row = rows->items[i];
        /* The one part of an operation that has no endpoint is tagged with its bare name. */
        const char *split = are_overall && !row->is_sum ? "overall" : NULL;
        if (row->absent)
            continue;
        if (!print_interval(file, row, split, NULL, sbk_row_ranked(row)) ||
            (row->paced && !print_interval(file, row, split, "response", &row->done.response)) ||
            (row->done.ttfb.count && !print_interval(file, row, split, "ttfb", &row->done.ttfb)))
            return false;
    }
    return true;
}

static int log_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    FILE *file = ((hlog *)output)->file;
    if (print_rows(file, &results->window.rows, false) &&
        print_rows(file, &results->window.overall, true))
        return 0;
    return sbk_fail_errno(error, ENOMEM, "cannot compress a histogram for -hlog");
}

/* The log has no totals, so it tells readers which intervals to add up. */
static int log_end(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    sbk_buffer span = {0};
    (void)error;
    sbk_span_show(&span, &results->span);
    if (sbk_span_was_asked(&results->span))
        fprintf(((hlog *)output)->file, "#[Span: %s]\n", sbk_buffer_text(&span));
    sbk_buffer_free(&span);
    return 0;
}

static int close_log(sbk_output *output, sbk_error *error)
{
    (void)error;
    free(output);
    return 0;
}

sbk_output *hlog_output(FILE *file)
{
    hlog *self = sbk_alloc(1, sizeof *self);
    *self = (hlog){{.begin = log_begin, .window = log_window, .end = log_end, .close = close_log},
                   file};
    return &self->output;
}
