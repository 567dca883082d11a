/*
 * The files that a program writes: reports and saved streams. Only an empty file or an earlier
 * report is replaced, unless the user gives -replace true.
 *
 * A file is claimed before any load, which creates it if need be and locks it against other runs.
 * What it holds is kept until it is started, which its writer does once there are results. A new
 * file that is still empty is removed when it is released.
 */
#ifndef SBK_OUTFILE_H
#define SBK_OUTFILE_H

#include <stdbool.h>

#include <sbk/error.h>

typedef struct sbk_outfile sbk_outfile;

typedef struct sbk_outfile_terms {
    bool may_replace;   /* whatever a file holds */
    bool parent_locked; /* the program that started this one holds the lock */
} sbk_outfile_terms;

/*
 * Sets *claim, to NULL on failure, and returns an sbk_exit: a refusal is bad usage, and a lack of
 * space or descriptors is a failure. `option` names the file in messages.
 */
int sbk_outfile_claim(sbk_outfile **claim, const char *option, const char *path,
                      sbk_outfile_terms terms, sbk_error *error);
/*
 * Fails if a claimed file is `path`, which is read or benchmarked, or a file that a driver keeps in
 * or beside it. `option` may be empty.
 */
int sbk_outfiles_exclude(const char *option, const char *path, sbk_error *error);
/* Empties the file and returns a descriptor that the caller closes, or -1. */
int sbk_outfile_start(sbk_outfile *file, sbk_error *error);
/* The same with a FILE, or NULL. */
FILE *sbk_outfile_start_stream(sbk_outfile *file, sbk_error *error);
/* Closes what sbk_outfile_start_stream returned, and fails if any of it could not be written. */
int sbk_outfile_close_stream(const sbk_outfile *file, FILE *stream, sbk_error *error);
/* Takes NULL too. */
void sbk_outfile_release(sbk_outfile *file);
/* Removes every new file that is still empty, for a program that must exit at once. */
void sbk_outfiles_abandon(void);

#endif
