#include "common/url.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

const char *sbk_url_without_jdbc(const char *text)
{
    return strncasecmp(text, "jdbc:", 5) == 0 ? text + 5 : text;
}

/* 0 if there is none. */
static size_t scheme_length(const char *text)
{
    const size_t length = strcspn(text, ":/@");
    return strncmp(text + length, "://", 3) == 0 ? length : 0;
}

int sbk_url_check_login(const char *text, sbk_error *error)
{
    text = sbk_url_without_jdbc(text);
    if (scheme_length(text))
        text += scheme_length(text) + 3;
    const char *const first = text + strcspn(text, "@/?");
    const char *const stray = *first ? strchr(first + 1, '@') : NULL;
    const char *const query = strchr(text, '?');
    const char *const value = query ? strchr(query, '=') : NULL;
    if (stray && !(value && value < stray))
        return sbk_fail(error, "in a URL's login, write @ as %%40, / as %%2F and ? as %%3F");
    return 0;
}

char *sbk_url_decoded(const char *text)
{
    if (!text || !*text)
        return NULL;
    char *const result = sbk_strdup(text);
    char *into = result;
    for (; *text; text++) {
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *into++ = (char)strtol((const char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            *into++ = *text;
        }
    }
    *into = '\0';
    return result;
}

/* Ends the text at its first `separator`, and returns what follows; NULL if there is none. */
static char *cut(char *text, char separator)
{
    char *const at = strchr(text, separator);
    if (!at)
        return NULL;
    *at = '\0';
    return at + 1;
}

static void parse_query(char *rest, sbk_pairs *query)
{
    for (char *item; rest && (item = sbk_text_next_item(&rest, "&"));) {
        char *const value = sbk_url_decoded(cut(item, '='));
        sbk_pairs_add(query, item, value ? value : "");
        free(value);
    }
}

static int parse_address(char *text, sbk_url *url, sbk_error *error)
{
    char *port = NULL;
    if (*text == '[') {
        char *const after = cut(++text, ']');
        if (!after || (*after && *after != ':'))
            return sbk_fail(error, "an IPv6 address is written [ADDRESS] or [ADDRESS]:PORT");
        port = cut(after, ':');
    } else if (strchr(text, ':') == strrchr(text, ':')) {
        port = cut(text, ':');
    }
    uint64_t number = 0;
    if (port && (!sbk_parse_count(port, &number) || number == 0 || number > UINT16_MAX))
        return sbk_fail(error, "the port in a URL must be a number from 1 to 65535");
    url->port = (uint16_t)number;
    url->host = sbk_url_decoded(text);
    return 0;
}

int sbk_url_parse(const char *text, sbk_url *url, sbk_error *error)
{
    if (sbk_url_check_login(text, error) != 0)
        return -1;
    text = sbk_url_without_jdbc(text);
    const size_t length = scheme_length(text);
    if (length)
        url->scheme = sbk_strndup(text, length);
    char *const copy = sbk_strdup(length ? text + length + 3 : text);
    parse_query(cut(copy, '?'), &url->query);
    url->path = sbk_url_decoded(cut(copy, '/'));
    char *const after_login = cut(copy, '@');
    if (after_login) {
        url->password = sbk_url_decoded(cut(copy, ':'));
        url->user = sbk_url_decoded(copy);
    }
    const int result = parse_address(after_login ? after_login : copy, url, error);
    free(copy);
    return result;
}

void sbk_url_free(sbk_url *url)
{
    free(url->scheme);
    free(url->user);
    free(url->password);
    free(url->host);
    free(url->path);
    sbk_pairs_free(&url->query);
    *url = (sbk_url){0};
}

char *sbk_url_address(const sbk_url *url)
{
    return strchr(url->host, ':') ? sbk_format("[%s]:%u", url->host, url->port)
                                  : sbk_format("%s:%u", url->host, url->port);
}
