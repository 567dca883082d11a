/* Quantities as people type and read them. No program calls setlocale, so the dot is a dot. */
#ifndef SBK_UNITS_H
#define SBK_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define SBK_KIB UINT64_C(1024)
#define SBK_MIB (SBK_KIB * 1024)
#define SBK_GIB (SBK_MIB * 1024)

/* Each parser takes the whole text or returns false; overflow is refused. A number above 0 never
 * becomes 0, which to many options means no limit. */
bool sbk_parse_count(const char *text, uint64_t *count);
/* 4096, 4k, 4KB, 4KiB, 1.5G: powers of two, and a whole number of bytes. */
bool sbk_parse_size(const char *text, uint64_t *bytes);
/* A finite decimal number. */
bool sbk_parse_number(const char *text, double *number);
/* A number followed by '%'. */
bool sbk_parse_percent(const char *text, double *percent);
/* 1.5, or with a unit: ns, us, ms, s, m, h. A bare number is in `unit_ns`; 0 demands a unit. */
bool sbk_parse_duration(const char *text, uint64_t unit_ns, uint64_t *ns);

/* Returned by value, so that a call can stand in a printf: sbk_show_size(n).text */
typedef struct sbk_shown {
    char text[32];
} sbk_shown;

/* Three significant digits: "4.00 KiB", "12.3 ms", "1.50 M". */
sbk_shown sbk_show_size(double bytes);
sbk_shown sbk_show_duration(double ns);
sbk_shown sbk_show_count(double count);

#endif
