/* The results of a sweep, on standard output and in its report files. */
#ifndef SBK_SWEEP_REPORTS_H
#define SBK_SWEEP_REPORTS_H

#include "pipeline/outfile.h"
#include "sweep.h"

enum {
    REPORT_CSV,
    REPORT_JSON,
    REPORT_PAGE,
    REPORT_FILES
};

/* A zeroed one has no files. */
typedef struct sweep_reports {
    sbk_outfile *files[REPORT_FILES];
} sweep_reports;

/* A failure is bad usage. Release the files even then. */
int reports_claim(sweep_reports *reports, const sweep *series, sbk_error *error);
/* Reports what goes wrong and returns an sbk_exit. */
int reports_write(const sweep_reports *reports, const sweep *series);
void reports_release(sweep_reports *reports);

#endif
