/* Connector/C's options, under the names that the mariadb client gives them. */
#include "mysql/mysql_driver.h"

#include <strings.h>

#include "base/memory.h"
#include "common/settings.h"

typedef enum setting_kind {
    TEXT,
    FLAG,
    SWITCH, /* on if the option is set at all */
    SIZE
} setting_kind;

typedef struct known_setting {
    const char *name;
    enum mysql_option option;
    setting_kind kind;
    bool implies_tls;
} known_setting;

static const known_setting known[] = {
    {"ssl", MYSQL_OPT_SSL_ENFORCE, FLAG, true},
    {"useSSL", MYSQL_OPT_SSL_ENFORCE, FLAG, true}, /* JDBC's name */
    {"ssl-verify-server-cert", MYSQL_OPT_SSL_VERIFY_SERVER_CERT, FLAG, true},
    {"ssl-ca", MYSQL_OPT_SSL_CA, TEXT, true},
    {"ssl-capath", MYSQL_OPT_SSL_CAPATH, TEXT, true},
    {"ssl-cert", MYSQL_OPT_SSL_CERT, TEXT, true},
    {"ssl-key", MYSQL_OPT_SSL_KEY, TEXT, true},
    {"ssl-cipher", MYSQL_OPT_SSL_CIPHER, TEXT, true},
    {"ssl-crl", MYSQL_OPT_SSL_CRL, TEXT, true},
    {"tls-version", MARIADB_OPT_TLS_VERSION, TEXT, true},
    {"user", MARIADB_OPT_USER, TEXT},
    {"password", MARIADB_OPT_PASSWORD, TEXT},
    {"socket", MARIADB_OPT_UNIXSOCKET, TEXT},
    {"compress", MYSQL_OPT_COMPRESS, SWITCH},
    {"init-command", MYSQL_INIT_COMMAND, TEXT},
    {"default-auth", MYSQL_DEFAULT_AUTH, TEXT},
    {"plugin-dir", MYSQL_PLUGIN_DIR, TEXT},
    {"server-public-key", MYSQL_SERVER_PUBLIC_KEY, TEXT},
    {"bind-address", MYSQL_OPT_BIND, TEXT},
    {"max-allowed-packet", MYSQL_OPT_MAX_ALLOWED_PACKET, SIZE},
    {"net-buffer-length", MYSQL_OPT_NET_BUFFER_LENGTH, SIZE},
    {"defaults-file", MYSQL_READ_DEFAULT_FILE, TEXT},
    {"defaults-group", MYSQL_READ_DEFAULT_GROUP, TEXT},
};

static int apply(MYSQL *connection, const known_setting *how, const sbk_pair *setting,
                 bool *wants_tls, sbk_error *error)
{
    bool on = true;
    uint64_t size = 0;
    if ((how->kind == FLAG || how->kind == SWITCH) && sbk_setting_flag(setting, &on, error) != 0)
        return -1;
    if (how->kind == SIZE && sbk_setting_size(setting, INT32_MAX, &size, error) != 0)
        return -1;
    *wants_tls |= how->implies_tls && on;
    const my_bool flag = (my_bool)on;
    const size_t number = (size_t)size;
    const void *const values[] = {
        [TEXT] = setting->value, [FLAG] = &flag, [SWITCH] = NULL, [SIZE] = &number};
    if ((on || how->kind != SWITCH) && mysql_options(connection, how->option, values[how->kind]))
        return sbk_fail(error, "the MariaDB client library refuses the setting %s", setting->name);
    return 0;
}

int my_apply_settings(MYSQL *connection, const sbk_pairs *settings, bool *wants_tls,
                      sbk_error *error)
{
    for (size_t i = 0; i < settings->count; i++) {
        const sbk_pair *const setting = &settings->items[i];
        size_t at = 0;
        while (at < SBK_COUNT_OF(known) && strcasecmp(known[at].name, setting->name) != 0)
            at++;
        if (at == SBK_COUNT_OF(known))
            return sbk_fail(error, "there is no setting %s; sbk-mysql(7) lists them",
                            setting->name);
        if (apply(connection, &known[at], setting, wants_tls, error) != 0)
            return -1;
    }
    return 0;
}
