#include "s3/object-file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "s3/encode.h"

#define FIELD_ROOM (S3_MAX_KEY_BYTES + 2)

enum field {
    KEY,
    SIZE,
    VERSION_ID,
    SURPLUS, /* spreadsheets pad rows with empty cells */
    FIELD_COUNT
};

typedef struct reader {
    FILE *file;
    int next; /* one character ahead; every kind of line end reads as '\n' */
    bool after_return;
    uint64_t line;
    const char *problem;
    char fields[FIELD_COUNT][FIELD_ROOM];
} reader;

static inline void advance(reader *in)
{
    in->line += in->next == '\n';
    int c = getc_unlocked(in->file);
    if (c == '\n' && in->after_return)
        c = getc_unlocked(in->file);
    in->after_return = c == '\r';
    in->next = c == '\r' ? '\n' : c;
}

static bool at_line_end(const reader *in)
{
    return in->next == '\n' || in->next == EOF;
}

static void skip_blanks(reader *in)
{
    while (in->next == ' ' || in->next == '\t')
        advance(in);
}

/* Keeps the next character. Returns false if it cannot be kept. */
static inline bool keep(reader *in, char *field, size_t *length)
{
    if (in->next == '\0')
        in->problem = "it holds a NUL byte; save the file as UTF-8 text, not UTF-16";
    else if (*length == S3_MAX_KEY_BYTES)
        in->problem = "a field is longer than 1024 bytes";
    if (in->problem)
        return false;
    field[(*length)++] = (char)in->next;
    advance(in);
    return true;
}

static size_t read_quoted(reader *in, char *field)
{
    size_t length = 0;
    for (advance(in); in->next != EOF;) {
        if (in->next == '"') {
            advance(in);
            if (in->next != '"') {
                skip_blanks(in);
                if (in->next != ',' && !at_line_end(in))
                    in->problem = "a comma must follow a closing quote";
                return length;
            }
        }
        if (!keep(in, field, &length))
            break;
    }
    if (in->next != '\0')
        in->problem = "a quote is not closed within 1024 bytes";
    return length;
}

static size_t read_plain(reader *in, char *field)
{
    size_t length = 0;
    while (in->next != ',' && !at_line_end(in) && keep(in, field, &length))
        continue;
    while (length && isblank((unsigned char)field[length - 1]))
        length--;
    return length;
}

/* Reads up to the end of the row. A comment leaves all fields empty. */
static void read_row(reader *in)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        in->fields[i][0] = '\0';
    skip_blanks(in);
    if (in->next == '#') {
        while (!at_line_end(in))
            advance(in);
        return;
    }
    for (size_t i = 0; !in->problem; i = SBK_MIN(i + 1, SURPLUS)) {
        char *field = in->fields[i];
        skip_blanks(in);
        field[in->next == '"' ? read_quoted(in, field) : read_plain(in, field)] = '\0';
        if (in->next != ',' || in->fields[SURPLUS][0])
            return;
        advance(in);
    }
}

static bool mentions(const char *title, const char *word)
{
    char lower[FIELD_ROOM];
    sbk_text_copy(lower, sizeof lower, title);
    s3_lower_case(lower);
    return strstr(lower, word);
}

static bool is_header(const reader *in)
{
    const char *size = in->fields[SIZE], *version = in->fields[VERSION_ID];
    return !strpbrk(size, "0123456789") && !in->fields[SURPLUS][0] &&
           (mentions(size, "size") || mentions(size, "bytes") || mentions(size, "length")) &&
           (!*version || mentions(version, "version"));
}

/* A spreadsheet quotes a comment that holds a comma. */
static bool is_blank_or_comment(const reader *in)
{
    const char *key = in->fields[KEY];
    return (!*key || *key == '#') && !in->fields[SIZE][0] && !in->fields[VERSION_ID][0] &&
           !in->fields[SURPLUS][0];
}

static const char *find_problem(const reader *in, uint64_t *size)
{
    const char *key = in->fields[KEY];
    if (in->fields[SURPLUS][0])
        return "it has more than key,size,version; put a key that holds commas in quotes";
    if (!in->fields[SIZE][0] && strpbrk(key, ";\t|"))
        return "its fields must be separated by commas";
    if (!*key || !in->fields[SIZE][0])
        return "it is not key,size or key,size,version";
    if (!sbk_parse_count(in->fields[SIZE], size))
        return "its second field, the size, is not a whole number of bytes in plain digits";
    return s3_is_utf8(key) ? NULL : "its key is not UTF-8; save the file in that encoding";
}

static void skip_byte_order_mark(reader *in)
{
    /* Only a key could start with the same byte, and it then goes back whole. */
    static const int mark[] = {0xEF, 0xBB, 0xBF};
    int seen[3];
    size_t count = 0;
    while (count < 3 && (seen[count] = getc(in->file)) == mark[count])
        count++;
    if (count == 3)
        return;
    for (count++; count > 0;)
        ungetc(seen[--count], in->file);
}

static int read_rows(reader *in, s3_catalog *catalog, const s3_layout *layout, sbk_error *error)
{
    bool first = true;
    skip_byte_order_mark(in);
    for (advance(in); in->next != EOF; advance(in)) {
        const uint64_t line = in->line;
        uint64_t size = 0;
        read_row(in);
        if (!in->problem && is_blank_or_comment(in))
            continue;
        const bool header = first && !in->problem && is_header(in);
        first = false;
        if (header)
            continue;
        const char *problem = in->problem ? in->problem : find_problem(in, &size);
        if (problem)
            return sbk_fail(error, "line %" PRIu64 ": %s", line, problem);
        if (!s3_catalog_offer(catalog, layout, in->fields[KEY], in->fields[VERSION_ID], size))
            break;
    }
    return ferror(in->file) ? sbk_fail_errno(error, errno, "cannot read it") : 0;
}

int s3_read_object_file(s3_catalog *catalog, const s3_layout *layout, const char *path,
                        sbk_error *error)
{
    reader in = {fopen(path, "r"), .line = 1};
    if (!in.file)
        return sbk_fail_errno(error, errno, "-object-file %s", path);
    const int result = read_rows(&in, catalog, layout, error);
    fclose(in.file);
    return result ? sbk_fail(error, "-object-file %s: %s", path, error->text) : 0;
}
