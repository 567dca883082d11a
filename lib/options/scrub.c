/*
 * Hides secrets in messages, which mix SBK's words, the user's options and a server's reply.
 *
 * Blanking a secret out of text that the reader can guess gives the secret away: /test/latest must
 * not become three stars and "la" and three stars. So a secret that could be there by chance, being
 * short or a part of something public, is hidden only where it stands as a token of its own and
 * the public text does not account for it. Any other secret is hidden wherever it occurs.
 * One that reads as a word of a server's sentence takes the words around it along.
 */
#include "options/scrub.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"

/* The notes are pairs, whose names say what their values are. */
#define SECRET "secret"
#define SHOWN "shown"
#define WORDING "wording"

enum {
    SHORTEST_DISTINCT = 8, /* a shorter secret may turn up inside other text by chance */
    SHORTEST_STUMP = 12    /* this much of a secret is hidden, for a message that was cut short */
};

/* A place in a message where a secret matches. */
typedef struct match {
    const char *text, *start, *end;
} match;

bool sbk_names_a_secret(const char *start, const char *end)
{
    static const char *const parts[] = {"pass",      "pwd",        "secret",        "token",
                                        "signature", "credential", "authorization", "properties"};
    static const char *const endings[] = {"key", "keyid", "auth", "sig", "jwt", "pw"};
    for (size_t i = 0; i < SBK_COUNT_OF(endings); i++)
        if (strlen(endings[i]) <= (size_t)(end - start) &&
            strncasecmp(end - strlen(endings[i]), endings[i], strlen(endings[i])) == 0)
            return true;
    for (; start < end; start++)
        for (size_t i = 0; i < SBK_COUNT_OF(parts); i++)
            if (strlen(parts[i]) <= (size_t)(end - start) &&
                strncasecmp(start, parts[i], strlen(parts[i])) == 0)
                return true;
    return false;
}

void sbk_scrub_note_secret(sbk_pairs *notes, const char *start, const char *end)
{
    char *secret = sbk_strndup(start, (size_t)(end - start));
    if (*secret)
        sbk_pairs_add(notes, SECRET, secret);
    free(secret);
}

void sbk_scrub_note_shown(sbk_pairs *notes, const char *value)
{
    sbk_pairs_add(notes, SHOWN, value);
}

void sbk_scrub_note_wording(sbk_pairs *notes, const char *text)
{
    sbk_pairs_add(notes, WORDING, text);
}

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c & 0x80;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static char before(const match *found)
{
    return *(found->start > found->text ? found->start - 1 : "");
}

static bool is_inside_word(const match *found)
{
    return (is_letter(before(found)) && is_letter(*found->start)) ||
           (is_letter(found->end[-1]) && is_letter(*found->end));
}

/* As in /test/, sbk-test and test.db. */
static bool is_inside_name(const match *found)
{
    return is_one_of(before(found), "/-_.") || is_one_of(*found->end, "/-_") ||
           (*found->end == '.' && is_letter(found->end[1]));
}

/* As in "password 'test'", "Credential=test/" and "user:test@host". */
static bool is_given_as_secret(const match *found)
{
    const char *end = found->start;
    while (end > found->text && is_one_of(end[-1], " =:'\"`"))
        end--;
    const char *start = end;
    while (start > found->text && is_letter(start[-1]))
        start--;
    return *found->end == '@' || (end < found->start && sbk_names_a_secret(start, end));
}

static bool occurs_in(const sbk_pairs *notes, const char *kind, const char *secret, bool as_word)
{
    for (size_t i = 0; i < notes->count; i++) {
        const char *text = notes->items[i].value;
        if (strcmp(notes->items[i].name, kind) != 0)
            continue;
        for (const char *at = text; (at = strstr(at, secret)); at++)
            if (!as_word || !is_inside_word(&(match){text, at, at + strlen(secret)}))
                return true;
    }
    return false;
}

/* Whether the match lies within a longer value that reports show, such as a path. */
static bool is_inside_shown_value(const match *found, const sbk_pairs *notes, const char *secret)
{
    for (size_t i = 0; i < notes->count; i++) {
        const char *value = notes->items[i].value;
        if (strcmp(notes->items[i].name, SHOWN) != 0 || strcmp(value, secret) == 0)
            continue;
        for (const char *at = value; (at = strstr(at, secret)); at++)
            if (at - value <= found->start - found->text &&
                strncmp(found->start - (at - value), value, strlen(value)) == 0)
                return true;
    }
    return false;
}

static bool must_hide(const match *found, const sbk_pairs *notes, const char *secret)
{
    if (strlen(secret) >= SHORTEST_DISTINCT && !occurs_in(notes, SHOWN, secret, false) &&
        !occurs_in(notes, WORDING, secret, false))
        return true;
    if (is_inside_word(found) || is_inside_shown_value(found, notes, secret))
        return false;
    if (is_given_as_secret(found))
        return true;
    if (is_inside_name(found) || occurs_in(notes, SHOWN, secret, true))
        return false;
    /* SBK does not put its own words in quotes. */
    return is_one_of(before(found), "'\"`") || !occurs_in(notes, WORDING, secret, true);
}

/* How many bytes to hide from `at` on. */
static size_t hidden_length(const char *text, const char *at, const sbk_pairs *notes)
{
    size_t longest = 0;
    for (size_t i = 0; i < notes->count; i++) {
        const char *secret = notes->items[i].value;
        if (*secret != *at || strcmp(notes->items[i].name, SECRET) != 0)
            continue;
        size_t length = 0;
        while (secret[length] && secret[length] == at[length])
            length++;
        if (length <= longest || (secret[length] && length < SHORTEST_STUMP))
            continue;
        char *part = sbk_strndup(at, length);
        if (must_hide(&(match){text, at, at + length}, notes, part))
            longest = length;
        free(part);
    }
    return longest;
}

static bool reads_as_word(const match *found)
{
    const size_t length = (size_t)(found->end - found->start);
    return strspn(found->start, "abcdefghijklmnopqrstuvwxyz") == length &&
           length < SHORTEST_STUMP && !is_given_as_secret(found);
}

static bool is_prose(char c)
{
    return c == ' ' || isalpha((unsigned char)c);
}

/* Takes in the neighbouring words, up to any digit or punctuation and not back beyond `limit`. */
static void widen_to_phrase(match *found, const char *limit, const sbk_pairs *notes)
{
    while (found->start > limit && is_prose(found->start[-1]))
        found->start--;
    while (is_prose(*found->end) && !hidden_length(found->text, found->end, notes))
        found->end++;
    found->start += strspn(found->start, " ");
    while (found->end[-1] == ' ')
        found->end--;
}

char *sbk_options_scrub(const char *text, const sbk_pairs *secrets)
{
    sbk_buffer clean = {0};
    const char *copied = text;
    for (const char *at = text; *at;) {
        match found = {text, at, at + hidden_length(text, at, secrets)};
        if (found.end == at) {
            at++;
            continue;
        }
        if (reads_as_word(&found))
            widen_to_phrase(&found, copied, secrets);
        sbk_buffer_append(&clean, copied, (size_t)(found.start - copied));
        sbk_buffer_append_text(&clean, SBK_HIDDEN);
        copied = at = found.end;
    }
    sbk_buffer_append_text(&clean, copied);
    return sbk_buffer_text(&clean);
}
