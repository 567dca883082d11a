/* The ways to write out a sweep. The caller checks the file for errors. */
#ifndef SBK_SWEEP_FORMATS_H
#define SBK_SWEEP_FORMATS_H

#include "sweep.h"

typedef void format_writer(FILE *file, const sweep *series);

format_writer write_text, write_csv, write_json, write_page;

#endif
