/* An output that writes a format to a file, and flushes it after each step so that it grows live.
 */
#ifndef SBK_PERL_FILE_H
#define SBK_PERL_FILE_H

#include "pipeline/outfile.h"
#include "stats/output.h"

typedef sbk_output *file_format(FILE *file);

/*
 * The file keeps what it holds until a run has begun. The claim and the name must
 * outlive the output. A NULL claim stands for standard output, which is told of every run.
 */
sbk_output *file_output(sbk_outfile *claim, const char *name, file_format *make);

#endif
