#include "fields.h"

#include "base/units.h"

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

/* 1000.0 and 1e+06 are exact. 1.000 may be a thousand, and 1.23457E+11 has lost digits. */
static bool parse_unusual(const char *text, uint64_t *number)
{
    text += *text == '+';
    const size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    char whole[SAFE_DIGITS + 2] = "";
    uint64_t exponent = 0;
    if (digits >= sizeof whole || !sbk_parse_count(memcpy(whole, text, digits), number))
        return false;
    if (*rest == '.') {
        const size_t zeros = strspn(++rest, "0");
        return !rest[zeros] && (zeros != 3 || digits > 3 || *number == 0);
    }
    if (*rest && ((*rest != 'e' && *rest != 'E') ||
                  !sbk_parse_count(rest + 1 + (rest[1] == '+'), &exponent)))
        return false;
    for (; exponent > 0 && *number > 0; exponent--, *number *= 10)
        if (*number > UINT64_MAX / 10)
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
