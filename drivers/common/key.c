#include "common/key.h"

#include <stdio.h>
#include <string.h>

#define MIN_DIGITS 12
#define MAX_DIGITS 20
#define MIN_DIGITS_LIMIT UINT64_C(1000000000000)

sbk_key sbk_key_first(const char *dataset)
{
    sbk_key key = {0};
    snprintf(key.text, sizeof key.text, "sbk%s%s:", dataset ? "." : "", dataset ? dataset : "");
    key.prefix_size = strlen(key.text);
    sbk_key_set(&key, 0);
    return key;
}

sbk_key sbk_key_end(const sbk_key *key)
{
    sbk_key end = *key;
    end.size = end.prefix_size;
    while (end.size < end.prefix_size + MAX_DIGITS + 1)
        end.text[end.size++] = '9';
    end.text[end.size] = '\0';
    return end;
}

sbk_key sbk_key_of_description(const char *dataset)
{
    sbk_key key = {0};
    snprintf(key.text, sizeof key.text, "sbk-dataset:%s", dataset);
    key.size = key.prefix_size = strlen(key.text);
    return key;
}

void sbk_key_set(sbk_key *key, uint64_t index)
{
    key->size = key->prefix_size + MIN_DIGITS;
    for (uint64_t more = index / MIN_DIGITS_LIMIT; more > 0; more /= 10)
        key->size++;
    memset(key->text + key->prefix_size, '0', MIN_DIGITS);
    char *at = key->text + key->size;
    for (*at = '\0'; index > 0; index /= 10)
        *--at = (char)('0' + index % 10);
}

bool sbk_key_matches(const sbk_key *key, const char *text, size_t size)
{
    if (size < key->prefix_size + MIN_DIGITS || memcmp(text, key->text, key->prefix_size) != 0)
        return false;
    for (size_t i = key->prefix_size; i < size; i++)
        if (text[i] < '0' || text[i] > '9')
            return false;
    return true;
}

bool sbk_key_index(const sbk_key *key, const char *text, size_t size, uint64_t *index)
{
    if (!sbk_key_matches(key, text, size) ||
        (size > key->prefix_size + MIN_DIGITS && text[key->prefix_size] == '0'))
        return false;
    *index = 0;
    for (size_t i = key->prefix_size; i < size; i++) {
        const uint64_t digit = (uint64_t)(text[i] - '0');
        if (*index > (UINT64_MAX - digit) / 10)
            return false;
        *index = *index * 10 + digit;
    }
    return true;
}

bool sbk_key_of_any_dataset(const char *text)
{
    const char *const colon = strchr(text, ':');
    if (!colon || (strncmp(text, "sbk:", 4) != 0 && strncmp(text, "sbk.", 4) != 0))
        return false;
    const size_t digits = strspn(colon + 1, "0123456789");
    return digits >= MIN_DIGITS && colon[1 + digits] == '\0';
}
