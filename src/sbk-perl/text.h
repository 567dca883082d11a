/* The parts of the text report. */
#ifndef SBK_PERL_TEXT_H
#define SBK_PERL_TEXT_H

#include "stats/results.h"

#define TEXT_WIDTH 100

/*
 * Appends printable text that is wrapped to the width, later lines being indented by `hang`. All
 * text from the stream goes through here.
 */
SBK_PRINTF(3, 4) void text_line(sbk_buffer *out, int hang, const char *pattern, ...);
/* Appends those about the client machine, or else those about the target. */
void text_facts(sbk_buffer *out, const sbk_pairs *facts, bool of_client);
/* The percentiles that the text report shows: those asked for, or else a few usual ones. */
size_t text_percentiles(const sbk_settings *settings, const uint32_t **percentiles);
/* "put", or "put NODE ENDPOINT". The caller frees it. */
char *text_label(const char *op, const char *node, const char *endpoint);
/* At least three significant digits, and no exponent. */
sbk_shown text_number(double number);

/* What follows the table: each operation's totals, then how the run went. */
void text_totals(sbk_buffer *out, const sbk_results *results);
void text_ending(sbk_buffer *out, const sbk_results *results);
/* What the devices saw, beside what was asked of them. */
void text_devices(sbk_buffer *out, const sbk_device_totals *totals);
/* Each appends one line, if it has something to say. */
void text_hosts(sbk_buffer *out, const sbk_host_rows *hosts);
void text_cleanup(sbk_buffer *out, const sbk_ending *ending);
void text_counters(sbk_buffer *out, const sbk_ending *ending);

#endif
