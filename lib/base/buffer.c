#include "base/buffer.h"

#include "base/memory.h"

uint8_t *sbk_buffer_reserve(sbk_buffer *buffer, size_t extra)
{
    if (!buffer->data || extra > buffer->capacity - buffer->size) {
        buffer->capacity = SBK_MAX(buffer->size + extra, buffer->capacity * 2);
        buffer->data = sbk_resize(buffer->data, buffer->capacity, 1);
    }
    return buffer->data + buffer->size;
}

void sbk_buffer_append(sbk_buffer *buffer, const void *data, size_t size)
{
    if (size == 0)
        return;
    memcpy(sbk_buffer_reserve(buffer, size), data, size);
    buffer->size += size;
}

void sbk_buffer_append_text(sbk_buffer *buffer, const char *text)
{
    sbk_buffer_append(buffer, text, strlen(text));
}

void sbk_buffer_printf(sbk_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sbk_vformat(format, arguments);
    va_end(arguments);
    sbk_buffer_append_text(buffer, text);
    free(text);
}

char *sbk_buffer_text(sbk_buffer *buffer)
{
    *sbk_buffer_reserve(buffer, 1) = '\0';
    return (char *)buffer->data;
}

void sbk_buffer_drop(sbk_buffer *buffer, size_t size)
{
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
}

void sbk_buffer_free(sbk_buffer *buffer)
{
    free(buffer->data);
    *buffer = (sbk_buffer){0};
}
