/* The objects of sbk-perl -json. Only with jansson. Each call returns a new reference. */
#ifndef SBK_JSON_H
#define SBK_JSON_H

#include <jansson.h>

#include "stats/results.h"

#define SBK_JSON_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(15))

json_t *sbk_json_run(const sbk_results *results);
/* A "window" or "total" object. Rows of a breakdown go with results->total. */
json_t *sbk_json_row(const sbk_results *results, const sbk_period *period, const sbk_row *row);
json_t *sbk_json_span(const sbk_span *span);
json_t *sbk_json_host(const sbk_period *period, const sbk_host_row *host);
json_t *sbk_json_devices(const sbk_device_totals *totals);
/* An "overall" object, for a row of period->overall. */
json_t *sbk_json_overall(const sbk_results *results, const sbk_period *period, const sbk_row *row);
json_t *sbk_json_end(const sbk_results *results);

/* Never NULL: bytes that are not UTF-8 become '?', and a number that is not finite 0. */
json_t *sbk_json_text(const char *text);
json_t *sbk_json_count(uint64_t count);
json_t *sbk_json_real(double number);

#endif
