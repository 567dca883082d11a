#include "s3/credentials.h"

#include <errno.h>

#include "base/memory.h"
#include "base/pairs.h"
#include "base/text.h"
#include "s3/encode.h"

typedef struct keys {
    const char *key, *secret, *token;
} keys;

typedef struct profile {
    const char *name;
    bool found;
    sbk_pairs settings;
} profile;

static const char *either(const char *first, const char *second)
{
    return s3_given(first) ? first : s3_given(second) ? second : NULL;
}

/* `header` is what follows the '['. The config file calls its sections "profile NAME". */
static bool names_profile(char *header, const char *name)
{
    header[strcspn(header, "]")] = '\0';
    header = sbk_text_trim(header);
    if (strncmp(header, "profile ", 8) == 0)
        header = sbk_text_trim(header + 8);
    return strcmp(header, name) == 0;
}

static void take_setting(profile *wanted, char *line)
{
    char *value = line + strcspn(line, "=:");
    if (!*value || *line == '#' || *line == ';')
        return;
    *value++ = '\0';
    s3_lower_case(line);
    sbk_pairs_add(&wanted->settings, sbk_text_trim(line), sbk_text_trim(value));
}

static void read_profile(profile *wanted, FILE *file)
{
    char *line = NULL;
    size_t room = 0;
    bool inside = false;
    while (getline(&line, &room, file) > 0) {
        char *text = sbk_text_trim(line + (strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));
        if (*text == '[')
            wanted->found |= inside = names_profile(text + 1, wanted->name);
        else if (inside)
            take_setting(wanted, text);
    }
    free(line);
}

static int read_aws_file(profile *wanted, const char *variable, const char *name, sbk_error *error)
{
    const char *given = getenv(variable), *home = getenv("HOME");
    if (!s3_given(given) && !home)
        return 0;
    char *path = s3_given(given) ? sbk_strdup(given) : sbk_format("%s/.aws/%s", home, name);
    FILE *file = fopen(path, "r");
    int result = 0;
    if (file) {
        read_profile(wanted, file);
        fclose(file);
    } else if (errno != ENOENT && errno != ENOTDIR && (s3_given(given) || errno != EACCES)) {
        result = sbk_fail_errno(error, errno, "cannot read %s", path);
    }
    free(path);
    return result;
}

static keys keys_of(const profile *chosen)
{
    const sbk_pairs *settings = &chosen->settings;
    return (keys){sbk_pairs_get(settings, "aws_access_key_id"),
                  sbk_pairs_get(settings, "aws_secret_access_key"),
                  sbk_pairs_get(settings, "aws_session_token")};
}

/* A secret or a token is of use only with the access key of its own source. */
static void complete(keys *login, keys source)
{
    if (!s3_given(source.key) && !s3_given(source.secret))
        return;
    if (login->key && s3_given(source.key) && strcmp(login->key, source.key) != 0)
        return;
    if (!login->key || !login->secret)
        login->token = either(login->token, source.token);
    login->key = either(login->key, source.key);
    login->secret = either(login->secret, source.secret);
}

static keys find_keys(const s3_options *options, const profile *chosen)
{
    keys login = {either(options->key, NULL), either(options->secret, NULL),
                  either(options->session_token, NULL)};
    if (!s3_given(options->profile)) {
        complete(&login, (keys){getenv("SBK_S3_ACCESS_KEY"), getenv("SBK_S3_SECRET_KEY"),
                                getenv("SBK_S3_SESSION_TOKEN")});
        complete(&login, (keys){getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY"),
                                getenv("AWS_SESSION_TOKEN")});
    }
    if (!login.key || !login.secret)
        complete(&login, keys_of(chosen));
    return login;
}

static void export_all(const s3_options *options, const profile *chosen, keys login,
                       sbk_option_setter *set, void *context)
{
    const char *url = either(getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL"));
    const char *region = either(either(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION")),
                                sbk_pairs_get(&chosen->settings, "region"));
    const struct {
        const char *name, *present, *found;
    } found[] = {{"key", options->key, login.key},
                 {"secret", options->secret, login.secret},
                 {"session-token", options->session_token, login.token},
                 {"url", options->url, url},
                 {"region", options->region, region},
                 {"cacert", options->cacert, getenv("AWS_CA_BUNDLE")}};
    for (size_t i = 0; i < SBK_COUNT_OF(found); i++)
        if (!s3_given(found[i].present) && s3_given(found[i].found))
            set(context, found[i].name, found[i].found);
    set(context, "profile", NULL);
}

int s3_export_credentials(const s3_options *options, sbk_option_setter *set, void *context,
                          sbk_error *error)
{
    const char *asked = either(options->profile, getenv("AWS_PROFILE"));
    profile chosen = {either(asked, "default")};
    /* The later file wins. */
    int result = read_aws_file(&chosen, "AWS_CONFIG_FILE", "config", error);
    if (result == 0)
        result = read_aws_file(&chosen, "AWS_SHARED_CREDENTIALS_FILE", "credentials", error);
    const keys login = find_keys(options, &chosen);
    if (result == 0 && asked && !login.key)
        result = sbk_fail(error,
                          chosen.found ? "the profile '%s' has no aws_access_key_id"
                                       : "the AWS credentials file has no profile '%s'",
                          asked);
    if (result == 0)
        export_all(options, &chosen, login, set, context);
    sbk_pairs_free(&chosen.settings);
    return result;
}
