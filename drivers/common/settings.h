/* Settings that are passed through to a client library. */
#ifndef SBK_COMMON_SETTINGS_H
#define SBK_COMMON_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include <sbk/error.h>

#include "base/pairs.h"

/* Appends each name=value of a comma-separated list, which may be NULL. Errors show no value. */
int sbk_settings_parse(const char *text, sbk_pairs *into, sbk_error *error);

/* Each reads the value of one setting, or fails naming it. */
int sbk_setting_flag(const sbk_pair *setting, bool *flag, sbk_error *error);
int sbk_setting_size(const sbk_pair *setting, uint64_t max, uint64_t *size, sbk_error *error);

#endif
