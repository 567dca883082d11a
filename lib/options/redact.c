/* Finding the secrets in option values, and showing options without them. */
#include "options/options.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"

#define HIDDEN "***"
#define SPACES " \t\r\n"

/* A walk through one value, which builds what may be shown and collects what may not. */
typedef struct redaction {
    const char *name, *copied;
    sbk_buffer shown;
    sbk_pairs *secrets; /* or NULL */
} redaction;

static void hide(redaction *walk, const char *start, const char *end)
{
    if (start >= end)
        return;
    sbk_buffer_append(&walk->shown, walk->copied, (size_t)(start - walk->copied));
    sbk_buffer_append_text(&walk->shown, HIDDEN);
    walk->copied = end;
}

static void decode_percents(char *text)
{
    char *out = text;
    for (; *text; text++) {
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *out++ = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            *out++ = *text;
        }
    }
    *out = '\0';
}

/* Also notes the secret, both as typed and as a server would see it. */
static void hide_secret(redaction *walk, const char *start, const char *end)
{
    hide(walk, start, end);
    if (!walk->secrets || start >= end)
        return;
    char *secret = sbk_strndup(start, (size_t)(end - start));
    sbk_pairs_add(walk->secrets, walk->name, secret);
    decode_percents(secret);
    if (*secret && strlen(secret) != (size_t)(end - start))
        sbk_pairs_add(walk->secrets, walk->name, secret);
    free(secret);
}

static bool names_a_secret(const char *start, const char *end)
{
    static const char *const parts[] = {"pass",          "pwd",       "secret",
                                        "token",         "signature", "credential",
                                        "authorization", "apikey",    "properties"};
    for (; start < end; start++)
        for (size_t i = 0; i < SBK_COUNT_OF(parts); i++)
            if (strlen(parts[i]) <= (size_t)(end - start) &&
                strncasecmp(start, parts[i], strlen(parts[i])) == 0)
                return true;
    return false;
}

/* Where the value of the next parameter such as "password=" begins, or `end`. */
static const char *find_parameter(const char *at, const char *end)
{
    while (at < end) {
        const char *name_end = at + strcspn(at, "=?&;:/@," SPACES);
        const char *equals = name_end + strspn(name_end, SPACES);
        if (equals < end && *equals == '=' && names_a_secret(at, name_end))
            return equals + 1;
        at = equals > name_end ? equals : name_end + 1;
    }
    return end;
}

/* Hides a value in a query string, or in libpq's keyword=value form. Returns its end. */
static const char *hide_parameter(redaction *walk, const char *start, const char *end, bool is_url)
{
    const char *stops = "&";
    if (!is_url) {
        start += strspn(start, SPACES);
        stops = *start == '\'' ? "'" : SPACES;
        start += *start == '\'';
    }
    const char *stop = start;
    while (stop < end && !strchr(stops, *stop))
        stop += *stop == '\\' && stop + 1 < end ? 2 : 1;
    hide_secret(walk, start, stop);
    return stop;
}

/* In these schemes a lone word before the '@' is a token or password, not a user's name. */
static bool has_token_scheme(const char *url)
{
    static const char *const schemes[] = {"nats", "tls", "ws", "redis", "valkey", "http"};
    for (size_t i = 0; i < SBK_COUNT_OF(schemes); i++)
        if (strncasecmp(url, schemes[i], strlen(schemes[i])) == 0)
            return true;
    return false;
}

/* People leave '@' and '/' in passwords unescaped, so the last '@' is the one that counts. */
static void hide_userinfo(redaction *walk, const char *start, const char *end, bool lone_is_secret)
{
    while (end > start && end[-1] != '@')
        end--;
    if (end == start)
        return;
    const char *colon = memchr(start, ':', (size_t)(end - start));
    if (colon || lone_is_secret)
        hide_secret(walk, colon ? colon + 1 : start, end - 1);
}

/* Where the parameters begin: a name like "password=" counts only after one of these. */
static const char *find_parameters(const char *start, const char *end)
{
    return SBK_MIN(start + strcspn(start, "?;"), end);
}

static void hide_in_address(redaction *walk, const char *start, const char *end)
{
    const char *slashes = strstr(start, "://");
    const bool is_url = slashes && slashes < end && strcspn(start, "=") > (size_t)(slashes - start);
    const char *authority = is_url ? slashes + 3 : start;
    const bool has_keywords = !is_url && strcspn(start, "=") < strcspn(start, ":");
    const char *at = find_parameter(has_keywords ? start : find_parameters(authority, end), end);
    if (!has_keywords)
        hide_userinfo(walk, authority, at,
                      is_url && has_token_scheme(start + strspn(start, SPACES)));
    while (at < end)
        at = find_parameter(hide_parameter(walk, at, end, !has_keywords), end);
}

/* The comma or space that leads to the next "scheme://" in a list, or the end of the text. */
static const char *end_of_address(const char *at)
{
    for (at += strcspn(at, ", "); *at; at += 1 + strcspn(at + 1, ", ")) {
        const char *scheme_end = at + 1;
        while (isalnum((unsigned char)*scheme_end) || *scheme_end == '+')
            scheme_end++;
        if (strncmp(scheme_end, "://", 3) == 0)
            break;
    }
    return at;
}

static void hide_in_addresses(redaction *walk, const char *at)
{
    while (*at) {
        const char *end = end_of_address(at);
        hide_in_address(walk, at, end);
        at = end + (*end != '\0');
    }
}

static void hide_settings(redaction *walk, const char *at)
{
    /* Scrubbing a value such as "1" or "all" from other text would only garble that text. */
    const ptrdiff_t shortest_scrubbed = 8;
    while (*at) {
        const char *end = at + strcspn(at, ","), *name_end = at + strcspn(at, "=:,");
        /* An item without a name is the rest of a value that holds a comma. */
        const char *value = name_end + 1 < end && name_end[1] != '=' ? name_end + 1 : at;
        value += strspn(value, SPACES);
        if (end - value >= shortest_scrubbed || names_a_secret(at, name_end))
            hide_secret(walk, value, end);
        else
            hide(walk, value, end);
        at = end + (*end != '\0');
    }
}

static char *redact(const sbk_option *option, const char *value, sbk_pairs *secrets)
{
    redaction walk = {.name = option->name, .copied = value, .secrets = secrets};
    if (option->flags & SBK_OPT_SECRET)
        hide_secret(&walk, value, value + strlen(value));
    else if (option->flags & SBK_OPT_SETTINGS)
        hide_settings(&walk, value);
    else if (option->flags & SBK_OPT_URL || strstr(value, "://"))
        hide_in_addresses(&walk, value);
    sbk_buffer_append_text(&walk.shown, walk.copied);
    return sbk_buffer_text(&walk.shown);
}

char *sbk_option_redact(const sbk_option *option, const char *value)
{
    return redact(option, value, NULL);
}

char *sbk_word_redact(const char *word)
{
    return redact(&(sbk_option){.flags = SBK_OPT_URL}, word, NULL);
}

static void add_redacted(sbk_pairs *into, const sbk_option *option, const char *value)
{
    char *shown = sbk_option_redact(option, value);
    sbk_pairs_add(into, option->name, shown);
    free(shown);
}

void sbk_options_effective(const sbk_option *table, const sbk_pairs *options, sbk_pairs *into)
{
    for (const sbk_option *option = table; option && option->name; option++) {
        const char *given = sbk_pairs_get(options, option->name);
        if (given && option->type == SBK_TEXTS) {
            for (size_t i = 0; i < options->count; i++)
                if (strcmp(options->items[i].name, option->name) == 0)
                    add_redacted(into, option, options->items[i].value);
        } else if (option->type != SBK_IGNORED && (given || option->fallback)) {
            add_redacted(into, option, given ? given : option->fallback);
        }
    }
}

void sbk_options_secrets(const sbk_option *table, const sbk_pairs *options, sbk_pairs *into)
{
    for (size_t i = 0; i < options->count; i++) {
        const sbk_option *option = sbk_option_find(table, options->items[i].name);
        if (option)
            free(redact(option, options->items[i].value, into));
    }
}

char *sbk_options_scrub(const char *text, const sbk_pairs *secrets)
{
    sbk_buffer clean = {0};
    while (*text) {
        size_t longest = 0;
        for (size_t i = 0; i < secrets->count; i++) {
            const size_t length = strlen(secrets->items[i].value);
            if (length > longest && strncmp(text, secrets->items[i].value, length) == 0)
                longest = length;
        }
        sbk_buffer_append(&clean, longest ? HIDDEN : text, longest ? strlen(HIDDEN) : 1);
        text += longest ? longest : 1;
    }
    return sbk_buffer_text(&clean);
}

void sbk_shell_quote(sbk_buffer *into, const char *word)
{
    const char *at = word;
    while (isalnum((unsigned char)*at) || (*at && strchr("%+,-./:=@_", *at)))
        at++;
    if (*word && !*at) {
        sbk_buffer_append_text(into, word);
        return;
    }
    sbk_buffer_append_text(into, "'");
    for (at = word; *at; at++)
        sbk_buffer_append(into, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    sbk_buffer_append_text(into, "'");
}

char *sbk_options_show(const char *program, const sbk_pairs *options,
                       const sbk_option_group *groups)
{
    /* Nothing is known of an option outside the tables, so it could be a secret. */
    static const sbk_option unknown = {.flags = SBK_OPT_SECRET};
    sbk_buffer line = {0};
    sbk_buffer_append_text(&line, program);
    for (size_t i = 0; i < options->count; i++) {
        const sbk_option *option = sbk_option_find_in(groups, options->items[i].name);
        char *value = sbk_option_redact(option ? option : &unknown, options->items[i].value);
        const bool looks_like_option = value[0] == '-' && isalpha((unsigned char)value[1]);
        sbk_buffer_printf(&line, looks_like_option ? " --%s=" : " -%s ", options->items[i].name);
        sbk_shell_quote(&line, value);
        free(value);
    }
    return sbk_buffer_text(&line);
}
