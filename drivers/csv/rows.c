#include "csv/rows.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"

#define CHUNK ((size_t)64 * SBK_KIB)
#define LONGEST_ROW (2 * CSV_LARGEST_RECORD + 64)
#define SEPARATORS ",;\t|"
#define PADDING SEPARATORS "\" "
/* Hex is converted in strides of a fixed length, which compilers turn into vector code. */
#define STRIDE 16

void rows_rewind(row_reader *reader)
{
    *reader = (row_reader){reader->fd, reader->growing, reader->watchful, .text = reader->text};
    reader->text.size = 0;
}

/* Rows are numbered, so a file that was emptied begins differently. */
static bool was_emptied(row_reader *reader)
{
    char head[sizeof reader->head] = "";
    if (!reader->watchful || pread(reader->fd, head, sizeof head, 0) < 0)
        return false;
    const size_t known = (size_t)SBK_MIN(reader->offset, sizeof head);
    const bool changed = memcmp(head, reader->head, known) != 0;
    memcpy(reader->head, head, sizeof head);
    return changed;
}

/* Returns 1, 0 at the end of the file, or -1. */
static int read_more(row_reader *reader, sbk_error *error)
{
    sbk_buffer *text = &reader->text;
    if (reader->start > 0)
        sbk_buffer_drop(text, reader->start);
    reader->scanned -= reader->start;
    reader->start = 0;
    if (text->size > LONGEST_ROW)
        return sbk_fail(error, "the row at byte %" PRIu64 " is longer than 32 MiB",
                        reader->offset - text->size);
    uint8_t *fresh = sbk_buffer_reserve(text, CHUNK);
    const ssize_t got = pread(reader->fd, fresh, CHUNK, (off_t)reader->offset);
    if (got < 0)
        return sbk_fail(error, "%s", strerror(errno));
    if (was_emptied(reader) ||
        (reader->watchful && reader->offset == 0 &&
         memcmp(fresh, reader->head, SBK_MIN((size_t)got, sizeof reader->head)) != 0)) {
        rows_rewind(reader);
        return 1;
    }
    if (memchr(fresh, '\0', (size_t)got))
        return sbk_fail(error, "it has NUL bytes, as UTF-16 does: save it as UTF-8");
    if (reader->offset == 0 && got >= 3 && memcmp(fresh, "\xEF\xBB\xBF", 3) == 0)
        reader->start = reader->scanned = 3;
    text->size += (size_t)got;
    reader->offset += (uint64_t)got;
    return got > 0;
}

/* Advances `scanned` to a line end outside quotes, and says whether it found one. */
static bool find_line_end(row_reader *reader)
{
    const char *text = sbk_buffer_text(&reader->text);
    for (;; reader->scanned++) {
        reader->scanned += strcspn(text + reader->scanned, reader->quoted ? "\"" : "\"\r\n");
        const char *at = text + reader->scanned;
        if (*at != '"')
            return *at != '\0';
        /* A quote opens only at the start of a field, or as the second of a doubled pair. */
        reader->quoted = !reader->quoted &&
                         (reader->scanned == reader->start || strchr(SEPARATORS "\"", at[-1]));
    }
}

int rows_next(row_reader *reader, sbk_buffer *row, sbk_error *error)
{
    for (;;) {
        const bool ended = find_line_end(reader);
        const int more = ended ? 0 : read_more(reader, error);
        if (more < 0)
            return -1;
        if (more > 0)
            continue;
        if (!ended && (reader->growing || reader->start == reader->scanned))
            return 0;
        if (reader->quoted)
            return sbk_fail(error, "a quote in the last row is never closed");

        row->size = 0;
        sbk_buffer_append(row, reader->text.data + reader->start, reader->scanned - reader->start);
        reader->scanned += ended;
        reader->start = reader->scanned;
        if (strspn(sbk_buffer_text(row), PADDING) < row->size) {
            reader->count++;
            return 1;
        }
    }
}

static inline uint8_t hex_digit(uint8_t value)
{
    return (uint8_t)(value + (value < 10 ? '0' : 'a' - 10));
}

static inline void to_hex(uint8_t *restrict digits, const uint8_t *restrict bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        digits[2 * i] = hex_digit(bytes[i] >> 4);
        digits[2 * i + 1] = hex_digit(bytes[i] & 15);
    }
}

void rows_encode(sbk_buffer *row, uint64_t key, const uint8_t *payload, size_t size)
{
    row->size = 0;
    sbk_buffer_printf(row, "%" PRIu64 ",", key);
    uint8_t *at = sbk_buffer_reserve(row, 2 * size + 1);
    size_t done = 0;
    for (; size - done >= STRIDE; done += STRIDE)
        to_hex(at + 2 * done, payload + done, STRIDE);
    to_hex(at + 2 * done, payload + done, size - done);
    at[2 * size] = '\n';
    row->size += 2 * size + 1;
}

/* Above 15 if it is no hex digit. */
static inline uint8_t digit_value(uint8_t digit)
{
    const uint8_t decimal = (uint8_t)(digit - '0'), letter = (uint8_t)((digit | 0x20) - 'a');
    return decimal < 10 ? decimal : (uint8_t)(SBK_MIN(letter, 6) + 10);
}

static inline bool from_hex(uint8_t *restrict bytes, const char *restrict digits, size_t size)
{
    uint8_t all = 0;
    for (size_t i = 0; i < size; i++) {
        const uint8_t high = digit_value((uint8_t)digits[2 * i]),
                      low = digit_value((uint8_t)digits[2 * i + 1]);
        bytes[i] = (uint8_t)(high << 4 | low);
        all |= high | low;
    }
    return all < 16;
}

/* Returns false unless the row has the form of SBK's. Quotes and other separators are allowed. */
static bool decode(sbk_buffer *row, sbk_buffer *payload)
{
    const char *key = sbk_buffer_text(row);
    key += strspn(key, PADDING);
    const char *gap = key + strspn(key, "0123456789");
    const char *digits = gap + strspn(gap, PADDING);
    const size_t length = strcspn(digits, PADDING);
    const char *rest = digits + length;
    if (gap == key || digits == gap || length == 0 || length % 2 != 0 ||
        rest[strspn(rest, PADDING)] != '\0')
        return false;

    payload->size = 0;
    uint8_t *into = sbk_buffer_reserve(payload, length / 2);
    size_t done = 0;
    for (; length / 2 - done >= STRIDE; done += STRIDE)
        if (!from_hex(into + done, digits + 2 * done, STRIDE))
            return false;
    if (!from_hex(into + done, digits + 2 * done, length / 2 - done))
        return false;
    payload->size = length / 2;
    return true;
}

const sbk_buffer *rows_record(const sbk_host *host, sbk_buffer *row, sbk_buffer *payload)
{
    return decode(row, payload) && host->is_ours(payload->data, payload->size) ? payload : row;
}
