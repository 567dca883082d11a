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
    FILE *file, *copy; /* `copy`, unless it is NULL, gets all that is read */
    int next;          /* one character ahead; every kind of line end reads as '\n' */
    bool after_return;
    uint64_t line, rows, objects;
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
    if (in->copy && c != EOF)
        putc_unlocked(in->next, in->copy);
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

static void start_reading(reader *in)
{
    in->line = 1;
    skip_byte_order_mark(in);
}

/* Returns 1 with the next object in `in->fields` and `size`, 0 at the end, or -1. */
static int next_object(reader *in, const s3_object_file *file, uint64_t *size, sbk_error *error)
{
    while (in->objects < file->most && in->next != EOF) {
        advance(in);
        const uint64_t line = in->line;
        read_row(in);
        if (!in->problem && (is_blank_or_comment(in) || (in->rows++ == 0 && is_header(in))))
            continue;
        const char *problem = in->problem ? in->problem : find_problem(in, size);
        if (problem)
            return sbk_fail(error, "-object-file %s: line %" PRIu64 ": %s", file->path, line,
                            problem);
        if (strncmp(in->fields[KEY], file->prefix, strlen(file->prefix)) == 0) {
            in->objects++;
            return 1;
        }
    }
    return ferror(in->file)
               ? sbk_fail_errno(error, errno, "-object-file %s: cannot read it", file->path)
               : 0;
}

/* Replaces a pipe by what was read from it. The blank line keeps that from being empty. */
static int reopen_copy(s3_object_file *file, FILE *copy)
{
    const bool whole = putc('\n', copy) != EOF && !ferror(copy);
    fclose(file->stream);
    file->stream = fclose(copy) == 0 && whole ? fmemopen(file->copy, file->copy_size, "r") : NULL;
    return file->stream ? 0 : -1;
}

int s3_object_file_open(s3_object_file *file, sbk_error *error)
{
    reader in = {file->stream = fopen(file->path, "r")};
    if (!in.file ||
        (ftell(in.file) < 0 && !(in.copy = open_memstream(&file->copy, &file->copy_size))))
        return sbk_fail_errno(error, errno, "-object-file %s", file->path);
    uint64_t size;
    int result;
    for (start_reading(&in); (result = next_object(&in, file, &size, error)) > 0;)
        continue;
    if (in.copy && reopen_copy(file, in.copy) && result == 0)
        return sbk_fail_errno(error, errno, "-object-file %s", file->path);
    return result;
}

int s3_object_file_list(s3_object_file *file, uint64_t page_size, s3_list_visitor *visit,
                        void *context, sbk_error *error)
{
    reader in = {file->stream};
    s3_entry *page = NULL;
    size_t capacity = 0;
    int more = 1, result = 0;
    if (fseek(in.file, 0, SEEK_SET) != 0)
        return sbk_fail_errno(error, errno, "-object-file %s", file->path);
    for (start_reading(&in); more > 0 && result == 0;) {
        size_t count = 0;
        for (uint64_t size = 0;
             count < page_size && (more = next_object(&in, file, &size, error)) > 0;) {
            const char *version = in.fields[VERSION_ID];
            page = sbk_grow(page, &capacity, count + 1, sizeof *page);
            page[count++] = (s3_entry){sbk_strdup(in.fields[KEY]),
                                       *version ? sbk_strdup(version) : NULL, size, true};
        }
        result = more < 0 ? -1 : count ? visit(context, page, count, error) : 0;
        for (size_t i = 0; i < count; i++) {
            free((char *)page[i].key);
            free((char *)page[i].id);
        }
    }
    free(page);
    return result < 0 ? -1 : 0;
}

void s3_object_file_close(s3_object_file *file)
{
    if (file->stream)
        fclose(file->stream);
    free(file->copy);
}
