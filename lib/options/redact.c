/* Finding the secrets in option values. */
#include "options/options.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "options/scrub.h"

#define SPACES " \t\r\n"

/* A walk through one value, which builds what may be shown and collects what may not. */
typedef struct redaction {
    const char *copied;
    sbk_buffer shown;
    sbk_pairs *secrets; /* or NULL */
} redaction;

static void hide(redaction *walk, const char *start, const char *end)
{
    if (start >= end)
        return;
    sbk_buffer_append(&walk->shown, walk->copied, (size_t)(start - walk->copied));
    sbk_buffer_append_text(&walk->shown, SBK_HIDDEN);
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

static void note_encoded(sbk_pairs *notes, const char *start, const char *end)
{
    sbk_buffer encoded = {0};
    for (const char *at = start; at < end; at++) {
        const bool is_plain = isalnum((unsigned char)*at) || strchr("-._~", *at);
        sbk_buffer_printf(&encoded, is_plain ? "%c" : "%%%02X", (unsigned char)*at);
    }
    const char *text = sbk_buffer_text(&encoded);
    if (encoded.size != (size_t)(end - start))
        sbk_scrub_note_secret(notes, text, text + encoded.size);
    sbk_buffer_free(&encoded);
}

/* Notes a secret as it was typed, and as a server may repeat it: percent-decoded or encoded. */
static void note_spellings(sbk_pairs *notes, const char *start, const char *end)
{
    if (!notes || start >= end)
        return;
    sbk_scrub_note_secret(notes, start, end);
    note_encoded(notes, start, end);
    char *decoded = sbk_strndup(start, (size_t)(end - start));
    decode_percents(decoded);
    if (strlen(decoded) != (size_t)(end - start))
        sbk_scrub_note_secret(notes, decoded, decoded + strlen(decoded));
    free(decoded);
}

static void hide_secret(redaction *walk, const char *start, const char *end)
{
    hide(walk, start, end);
    note_spellings(walk->secrets, start, end);
}

/* A library may cut an address at punctuation within the secret, and complain of one piece. */
static void hide_within_address(redaction *walk, const char *start, const char *end)
{
    hide_secret(walk, start, end);
    for (const char *piece = start, *stop; walk->secrets && piece < end; piece = stop + 1) {
        stop = SBK_MIN(piece + strcspn(piece, "@:/?#&=,;" SPACES), end);
        if (stop - piece > 1 && stop - piece < end - start)
            sbk_scrub_note_secret(walk->secrets, piece, stop);
    }
}

/* Where the value of the next parameter such as "password=" begins, or `end`. */
static const char *find_parameter(const char *at, const char *end)
{
    while (at < end) {
        const char *name_end = at + strcspn(at, "=?&;:/@," SPACES);
        const char *equals = name_end + strspn(name_end, SPACES);
        if (equals < end && *equals == '=' && sbk_names_a_secret(at, name_end))
            return equals + 1;
        at = equals > name_end ? equals : name_end + 1;
    }
    return end;
}

/* Whether "name=" comes next. If not, the separator before it was a part of the last value. */
static bool begins_parameter(const char *at)
{
    at += strspn(at, SPACES);
    const char *name = at;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-.", *at)))
        at++;
    return !*name || (at > name && at[strspn(at, SPACES)] == '=');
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
    while (stop < end && !(strchr(stops, *stop) && (*stop == '\'' || begins_parameter(stop + 1))))
        stop += *stop == '\\' && stop + 1 < end ? 2 : 1;
    hide_within_address(walk, start, stop);
    return stop;
}

static bool begins_with_any(const char *text, const char *const *stems)
{
    text += strspn(text, SPACES);
    for (; *stems; stems++)
        if (strncasecmp(text, *stems, strlen(*stems)) == 0)
            return true;
    return false;
}

/* In these schemes a lone word before the '@' is a user's name. Elsewhere it may be a token. */
static bool names_a_user(const char *url)
{
    static const char *const schemes[] = {"jdbc:",   "postgres", "mysql", "mariadb",
                                          "mongodb", "amqp",     NULL};
    return begins_with_any(url, schemes);
}

/* In libpq's keyword=value form an '@' is no end of a password. A token may hold '=' too. */
static bool has_libpq_keywords(const char *text)
{
    static const char *const usual[] = {"host=", "host =", "hostaddr=", "port=",    "dbname=",
                                        "user=", "user =", "password",  "service=", NULL};
    return begins_with_any(text, usual) && strcspn(text, "=") < strcspn(text, ":@");
}

/* People leave '@' and '/' in passwords unescaped, so the last '@' is the one that counts. */
static void hide_userinfo(redaction *walk, const char *start, const char *end, bool lone_is_user)
{
    while (end > start && end[-1] != '@')
        end--;
    if (end == start)
        return;
    /* An '@' ahead of the colon may end a token, as in TOKEN@one:4222,TOKEN@two:4222. */
    const char *mark = start + strcspn(start, lone_is_user ? ":" : ":@");
    const bool has_user = mark < end && *mark == ':';
    if (has_user || !lone_is_user)
        hide_within_address(walk, has_user ? mark + 1 : start, end - 1);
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
    if (!has_libpq_keywords(start))
        hide_userinfo(walk, authority, at, is_url && names_a_user(start));
    while (at < end)
        at = find_parameter(hide_parameter(walk, at, end, !has_keywords), end);
}

/* Whether the text ends with "@host:port". */
static bool ends_with_server(const char *start, const char *end)
{
    const char *at = end;
    while (at > start && isdigit((unsigned char)at[-1]))
        at--;
    if (at == end || at == start || *--at != ':')
        return false;
    while (at > start && (isalnum((unsigned char)at[-1]) || strchr(".-", at[-1])))
        at--;
    return at > start && at[-1] == '@';
}

/* The comma or space that surely leads to the next address in a list, or the end of the text. */
static const char *end_of_address(const char *start)
{
    const char *at = start + strcspn(start, ", ");
    for (; *at && !(*at == ',' && ends_with_server(start, at)); at += 1 + strcspn(at + 1, ", ")) {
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

/* Of "Bearer TOKEN" or "session=TOKEN", a server may repeat only the token. */
static void hide_secret_setting(redaction *walk, const char *start, const char *end)
{
    const ptrdiff_t shortest_token = 4;
    hide_secret(walk, start, end);
    const char *token = end;
    while (token > start && token[-1] == '=')
        token--;
    while (token > start && !strchr(" =:", token[-1]))
        token--;
    if (token > start && end - token >= shortest_token)
        note_spellings(walk->secrets, token, end);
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
        if (end - value >= shortest_scrubbed || sbk_names_a_secret(at, name_end))
            hide_secret_setting(walk, value, end);
        else
            hide(walk, value, end);
        at = end + (*end != '\0');
    }
}

static char *redact(const sbk_option *option, const char *value, sbk_pairs *secrets)
{
    redaction walk = {.copied = value, .secrets = secrets};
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
        char *shown = option ? redact(option, options->items[i].value, into) : NULL;
        if (shown)
            sbk_scrub_note_shown(into, shown);
        free(shown);
    }
    for (const sbk_option *option = table; option && option->name; option++) {
        sbk_scrub_note_wording(into, option->name);
        if (option->help)
            sbk_scrub_note_wording(into, option->help);
        if (option->fallback && !(option->flags & SBK_OPT_SECRET) &&
            !sbk_pairs_get(options, option->name)) {
            char *shown = sbk_option_redact(option, option->fallback);
            sbk_scrub_note_shown(into, shown);
            free(shown);
        }
    }
}
