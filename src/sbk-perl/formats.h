/* The report's formats, and the two outputs that act beside them. */
#ifndef SBK_PERL_FORMATS_H
#define SBK_PERL_FORMATS_H

#include "stats/output.h"

sbk_output *text_output(FILE *file);
sbk_output *system_output(FILE *file);
sbk_output *csv_output(FILE *file);
/* Only with jansson. */
sbk_output *json_output(FILE *file);

/* Says on stderr what the format of stdout has no place for: findings and verdicts. */
sbk_output *remarks_output(void);
/* Writes a Stop frame to -stop-fd once the run is steady. */
sbk_output *stop_output(void);

typedef struct format format;

/* What the formats share: each step fills a buffer, which is then written to the file. */
struct format {
    sbk_output output;
    FILE *file;
    sbk_buffer out;
    uint64_t runs, rows;   /* so far, counting the current one */
    uint64_t earlier_rows; /* those of the runs before this one */
    /* A period calls row, overall and host for each of those. All but row may be NULL. */
    void (*begin)(format *self, const sbk_results *results);
    void (*row)(format *self, const sbk_results *results, const sbk_period *period,
                const sbk_row *row);
    void (*overall)(format *self, const sbk_results *results, const sbk_period *period,
                    const sbk_row *row);
    void (*host)(format *self, const sbk_period *period, const sbk_host_row *host);
    void (*end)(format *self, const sbk_results *results);
};

/* Takes a format with its file and its steps. */
sbk_output *format_output(format steps);

#endif
