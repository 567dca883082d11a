#include "fields.h"

#include "base/units.h"

#define DIGITS "0123456789"
#define SAFE_DIGITS 19 /* cannot overflow */

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool separates(char byte, char separator)
{
    return byte == separator || byte == '\0' || (separator == ' ' && byte == '\t');
}

static char *skip_padding(char *at, char separator)
{
    while (is_blank(*at) && (*at != separator || separator == ' '))
        at++;
    return at;
}

/* Moves the text down over its quotes. Returns what follows the closing one, or NULL. */
static char *unquote(char *at)
{
    for (char *to = at++; *at; *to++ = *at++) {
        if (*at == '"' && *++at != '"') {
            *to = '\0';
            return at;
        }
    }
    return NULL;
}

/* Each returns the place of the separator, and sets *end to where the field stops. */
static char *scan_quoted(char *field, char separator, char **end)
{
    char *at = unquote(field);
    *end = field + strlen(field);
    at = at && separator != ' ' ? skip_padding(at, separator) : at;
    return at && separates(*at, separator) ? at : NULL;
}

static char *scan_plain(char *field, char separator, char **end)
{
    char *at = field;
    while (*at > ' ' && *at != separator) /* the common case, in fewer steps */
        at++;
    while (!separates(*at, separator))
        at++;
    char *stop = at;
    while (stop > field && is_blank(stop[-1]))
        stop--;
    *end = stop;
    return at;
}

int fields_split(field_list *fields, char *line, char separator, sbk_error *error)
{
    fields->count = 0;
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        char *field = fields->items[i] = skip_padding(line, separator), *end;
        line = *field == '"' ? scan_quoted(field, separator, &end)
                             : scan_plain(field, separator, &end);
        if (!line)
            return sbk_fail(error, "a quote in field %zu is not closed at its end", i + 1);
        const bool last = *line++ == '\0';
        *end = '\0';
        fields->count = end > field ? i + 1 : fields->count;
        if (last)
            return 0;
    }
    return sbk_fail(error, "it has more than %d fields", MAX_FIELDS);
}

bool fields_is_comment(const char *line)
{
    if (*line++ != '#')
        return false;
    const size_t capitals = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const bool is_error = capitals >= 3 && (line[capitals] == '!' || line[capitals] == '?');
    return !is_error && strncmp(line, "N/A", 3) != 0;
}

static bool append_digit(uint64_t *number, char digit)
{
    const uint64_t value = (uint64_t)(digit - '0');
    if (*number > (UINT64_MAX - value) / 10)
        return false;
    *number = *number * 10 + value;
    return true;
}

/*
 * 1000.0, 1e+06 and 1.500e+03 are exact. 1.000 may be a thousand, and 1.23457E+11 has lost its last
 * digits.
 */
static bool parse_unusual(const char *text, uint64_t *number)
{
    text += *text == '+';
    const size_t digits = strspn(text, DIGITS);
    const char *fraction = text + digits + (text[digits] == '.');
    const size_t decimals = strspn(fraction, DIGITS);
    const char *rest = fraction + decimals;
    uint64_t exponent = 0;
    if (*rest &&
        ((*rest != 'e' && *rest != 'E') ||
         !sbk_parse_count(rest + 1 + (rest[1] == '+'), &exponent) || exponent > SAFE_DIGITS))
        return false;
    const bool like_thousands = !*rest && decimals == 3 && digits <= 3 && *text != '0';
    if (digits == 0 || like_thousands ||
        (decimals > 0 &&
         (decimals < exponent || strspn(fraction + exponent, "0") < decimals - exponent)))
        return false;
    *number = 0;
    for (size_t i = 0; i < digits + exponent; i++)
        if (!append_digit(number, *(i < digits ? text + i
                                    : decimals ? fraction + i - digits
                                               : "0")))
            return false;
    return true;
}

int fields_number(const char *name, const char *text, uint64_t *number, sbk_error *error)
{
    uint64_t value = 0;
    size_t length = 0;
    for (unsigned digit; (digit = (unsigned char)text[length] - (unsigned)'0') < 10; length++)
        value = value * 10 + digit;
    *number = value;
    if ((!text[length] && length > 0 && length <= SAFE_DIGITS) || parse_unusual(text, number))
        return 0;
    if (!*text)
        return sbk_fail(error, "%s is missing", name);
    return sbk_fail(error,
                    "%s is '%.40s'; write a whole number from 0 to 2^64 - 1 in full, without a "
                    "fraction, a unit or separators",
                    name, text);
}
