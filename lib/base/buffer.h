/* A growing run of bytes. A zeroed one is empty. */
#ifndef SBK_BUFFER_H
#define SBK_BUFFER_H

#include <stdint.h>

#include <sbk/error.h>

typedef struct sbk_buffer {
    uint8_t *data;
    size_t size, capacity;
} sbk_buffer;

/* Returns room for `extra` bytes after the end. The caller adds what it uses to `size`. */
uint8_t *sbk_buffer_reserve(sbk_buffer *buffer, size_t extra);
void sbk_buffer_append(sbk_buffer *buffer, const void *data, size_t size);
void sbk_buffer_append_text(sbk_buffer *buffer, const char *text);
SBK_PRINTF(2, 3) void sbk_buffer_printf(sbk_buffer *buffer, const char *format, ...);
/* The contents as a C string, valid until the buffer changes. */
char *sbk_buffer_text(sbk_buffer *buffer);
/* Removes bytes from the front. */
void sbk_buffer_drop(sbk_buffer *buffer, size_t size);
void sbk_buffer_free(sbk_buffer *buffer);

#endif
