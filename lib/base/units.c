#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"

typedef struct unit {
    const char *name;
    double scale;
} unit;

/* Each returns the text after the number, or NULL. */
static const char *scan_count(const char *text, uint64_t *count)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return errno ? NULL : end;
}

static const char *scan_number(const char *text, double *number)
{
    char *end;
    errno = 0;
    *number = strtod(text, &end);
    /* strtod also takes hexadecimal, "inf" and leading spaces. */
    const bool decimal = strspn(text, "0123456789+-.eE") >= (size_t)(end - text);
    return end > text && decimal && errno != ERANGE && isfinite(*number) ? end : NULL;
}

bool sbk_parse_count(const char *text, uint64_t *count)
{
    const char *end = scan_count(text, count);
    return end && !*end;
}

bool sbk_parse_number(const char *text, double *number)
{
    const char *end = scan_number(text, number);
    return end && !*end;
}

bool sbk_parse_percent(const char *text, double *percent)
{
    const char *end = scan_number(text, percent);
    return end && strcmp(end, "%") == 0;
}

/* The power of two that a suffix stands for, or -1. */
static int size_shift(const char *suffix)
{
    static const char letters[] = "kmgtp";
    suffix += *suffix == ' ' && suffix[1];
    if (!*suffix || strcasecmp(suffix, "b") == 0)
        return 0;
    const char *letter = strchr(letters, tolower((unsigned char)*suffix++));
    if (!letter || (*suffix && strcasecmp(suffix, "b") != 0 && strcasecmp(suffix, "ib") != 0))
        return -1;
    return 10 * (int)(letter - letters + 1);
}

bool sbk_parse_size(const char *text, uint64_t *bytes)
{
    uint64_t whole;
    const char *end = scan_count(text, &whole);
    int shift = end ? size_shift(end) : -1;
    if (shift >= 0) {
        *bytes = whole << shift;
        return *bytes >> shift == whole;
    }
    double number;
    end = scan_number(text, &number);
    shift = end ? size_shift(end) : -1;
    if (shift < 0)
        return false;
    number = ldexp(number, shift);
    if (number < 0 || number >= 0x1p64 || number != floor(number))
        return false;
    *bytes = (uint64_t)number;
    return true;
}

bool sbk_parse_duration(const char *text, uint64_t unit_ns, uint64_t *ns)
{
    static const unit units[] = {{"ns", 1},   {"us", 1e3}, {"\xC2\xB5s", 1e3}, {"mcs", 1e3},
                                 {"ms", 1e6}, {"s", 1e9},  {"m", 60e9},        {"h", 3600e9}};
    double number;
    const char *suffix = scan_number(text, &number);
    if (!suffix)
        return false;
    double scale = *suffix ? 0 : (double)unit_ns;
    for (size_t i = 0; i < SBK_COUNT_OF(units); i++)
        if (strcmp(suffix, units[i].name) == 0)
            scale = units[i].scale;
    if (scale == 0 || number < 0 || number * scale >= 0x1p62)
        return false;
    *ns = (uint64_t)SBK_MAX(llround(number * scale), number > 0);
    return true;
}

static sbk_shown show(double value, const unit *units, size_t count)
{
    size_t i = 0;
    while (i + 1 < count && value >= units[i + 1].scale * 0.9995)
        i++;
    value /= units[i].scale;
    const bool whole = i == 0 && value == floor(value);
    const int decimals = whole || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    sbk_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.*f%s", decimals, value, units[i].name);
    return shown;
}

sbk_shown sbk_show_size(double bytes)
{
    static const unit units[] = {{" B", 1},        {" KiB", 0x1p10}, {" MiB", 0x1p20},
                                 {" GiB", 0x1p30}, {" TiB", 0x1p40}, {" PiB", 0x1p50}};
    return show(bytes, units, SBK_COUNT_OF(units));
}

sbk_shown sbk_show_duration(double ns)
{
    static const unit units[] = {{" ns", 1}, {" us", 1e3}, {" ms", 1e6}, {" s", 1e9}};
    return show(ns, units, SBK_COUNT_OF(units));
}

sbk_shown sbk_show_count(double count)
{
    static const unit units[] = {{"", 1}, {" k", 1e3}, {" M", 1e6}, {" G", 1e9}, {" T", 1e12}};
    return show(count, units, SBK_COUNT_OF(units));
}
