/* How SBK's libraries and drivers say what went wrong. Only programs print or exit. */
#ifndef SBK_ERROR_H
#define SBK_ERROR_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#if defined(__GNUC__)
#define SBK_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#else
#define SBK_PRINTF(format_at, arguments_at)
#endif

/* One line that names the object and the cause, without a program name or a newline. */
typedef struct sbk_error {
    char text[768];
} sbk_error;

/* Sets the text, which may itself be among the arguments. Returns -1. */
SBK_PRINTF(2, 3) static inline int sbk_fail(sbk_error *error, const char *format, ...)
{
    sbk_error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    *error = fresh;
    return -1;
}

/* As sbk_fail, followed by ": " and the description of `code`, an errno value. */
SBK_PRINTF(3, 4)
static inline int sbk_fail_errno(sbk_error *error, int code, const char *format, ...)
{
    sbk_error what;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what.text, sizeof what.text, format, arguments);
    va_end(arguments);
    sbk_fail(error, "%s: %s", what.text, strerror(code));
    return -1;
}

#endif
