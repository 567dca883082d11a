#include "web/page.h"

#define RECORD_FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(14))

/* A '<' can stand only inside a JSON string, where an escape keeps it from ending the element. */
static int append_escaped(const char *text, size_t size, void *out)
{
    for (const char *angle; (angle = memchr(text, '<', size));) {
        const size_t before = (size_t)(angle - text);
        sbk_buffer_append(out, text, before);
        sbk_buffer_append_text(out, "\\u003c");
        text += before + 1;
        size -= before + 1;
    }
    sbk_buffer_append(out, text, size);
    return 0;
}

void sbk_page_record(sbk_buffer *out, const json_t *record)
{
    json_dump_callback(record, append_escaped, out, RECORD_FORMAT);
    sbk_buffer_append_text(out, "\n");
}

void sbk_page_begin(FILE *file)
{
    fputs((const char *)sbk_page_markup, file);
    fputs("<script type=\"application/jsonl\" id=\"records\">\n", file);
}

void sbk_page_end(FILE *file)
{
    fputs("</script>\n</body>\n</html>\n", file);
}

void sbk_page_write(FILE *file, const json_t *document)
{
    sbk_buffer line = {0};
    sbk_page_record(&line, document);
    sbk_page_begin(file);
    fwrite(line.data, 1, line.size, file);
    sbk_page_end(file);
    sbk_buffer_free(&line);
}
