/* Tells the reports that SBK writes from all other files, by how they begin. */
#ifndef SBK_PIPELINE_REPORTS_H
#define SBK_PIPELINE_REPORTS_H

#include <stdbool.h>

/* Whether the regular file holds a report. A saved stream is data, and no report. */
bool sbk_holds_report(int fd);

#endif
