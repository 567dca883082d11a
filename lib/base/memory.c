#include "base/memory.h"

#include <stdint.h>
#include <unistd.h>

#include "base/diag.h"

static void *checked(void *memory)
{
    if (memory)
        return memory;
    sbk_diag("out of memory");
    _exit(SBK_EXIT_FAILED);
}

void *sbk_alloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *sbk_alloc_aligned(size_t alignment, size_t size)
{
    void *memory = NULL;
    if (posix_memalign(&memory, alignment, size ? size : 1) != 0)
        memory = NULL;
    return memset(checked(memory), 0, size);
}

void *sbk_resize(void *items, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        return checked(NULL);
    const size_t bytes = count * size;
    return checked(realloc(items, bytes ? bytes : 1));
}

void *sbk_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    const size_t old = *capacity;
    if (needed <= old)
        return items;
    *capacity = SBK_MAX(needed, old * 2);
    char *grown = sbk_resize(items, *capacity, size);
    memset(grown + old * size, 0, (*capacity - old) * size);
    return grown;
}

char *sbk_strdup(const char *text)
{
    return checked(strdup(text));
}

char *sbk_strndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *sbk_vformat(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    const size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = sbk_alloc(size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *sbk_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = sbk_vformat(format, arguments);
    va_end(arguments);
    return text;
}
