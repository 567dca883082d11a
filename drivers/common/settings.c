#include "common/settings.h"

#include <inttypes.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

int sbk_settings_parse(const char *text, sbk_pairs *into, sbk_error *error)
{
    char *const copy = sbk_strdup(text ? text : "");
    char *rest = copy;
    int result = 0, position = 1;
    for (char *item; result == 0 && (item = sbk_text_next_item(&rest, ",")); position++) {
        char *const equals = strchr(item, '=');
        if (equals && equals != item) {
            *equals = '\0';
            sbk_pairs_add(into, sbk_text_trim(item), sbk_text_trim(equals + 1));
        } else {
            result = sbk_fail(error, "-settings: item %d is not name=value", position);
        }
    }
    free(copy);
    return result;
}

int sbk_setting_flag(const sbk_pair *setting, bool *flag, sbk_error *error)
{
    *flag = strcasecmp(setting->value, "true") == 0 || strcmp(setting->value, "1") == 0;
    if (*flag || strcasecmp(setting->value, "false") == 0 || strcmp(setting->value, "0") == 0)
        return 0;
    return sbk_fail(error, "the setting %s must be true or false", setting->name);
}

int sbk_setting_size(const sbk_pair *setting, uint64_t max, uint64_t *size, sbk_error *error)
{
    if (sbk_parse_size(setting->value, size) && *size <= max)
        return 0;
    return sbk_fail(error, "the setting %s must be a number up to %" PRIu64, setting->name, max);
}
