/* The CSV file as a whole: opening it safely, how long it may grow, and removing it. */
#ifndef SBK_CSV_SHEET_H
#define SBK_CSV_SHEET_H

#include "common/file-claim.h"
#include "csv/rows.h"

/* The caller sets `job` and `path`, and claim.fd to -1. */
typedef struct csv_sheet {
    const sbk_job *job;
    const char *path;
    sbk_claim claim;
    row_reader reader;
    uint64_t limit; /* on the length of the file */
    bool emptied;   /* by this run, so that all of it is SBK's */
    bool cleaned;
} csv_sheet;

/* Opens and claims the file, and for writers empties it. `filesize` is the option, or 0. */
int sheet_open(csv_sheet *sheet, uint64_t filesize, sbk_error *error);
/* Does what -cleanup asks for. */
int sheet_remove(csv_sheet *sheet, sbk_error *error);
int sheet_close(csv_sheet *sheet, sbk_error *error);

#endif
