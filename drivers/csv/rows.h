/* Rows of a CSV file. SBK's own are a key, a comma and the payload in hexadecimal. */
#ifndef SBK_CSV_ROWS_H
#define SBK_CSV_ROWS_H

#include <sbk/driver.h>

#include "base/buffer.h"
#include "base/units.h"

#define CSV_LARGEST_RECORD (16 * SBK_MIB)

/* Zeroed, and given a descriptor, it reads from the start of the file. */
typedef struct row_reader {
    int fd;
    bool growing;    /* writers are appending, so a row without its line end is not complete */
    bool watchful;   /* another run is writing, and may empty the file at any time */
    char head[64];   /* how the file began, if `watchful` */
    uint64_t offset; /* in the file, of the end of `text` */
    sbk_buffer text;
    size_t start, scanned; /* in `text`: the next row, and how far it is known to go */
    bool quoted;
    uint64_t count; /* of the rows returned so far */
} row_reader;

/* Copies the next row that is not blank, without its line end. Returns 1, 0 at the end, or -1. */
int rows_next(row_reader *reader, sbk_buffer *row, sbk_error *error);
void rows_rewind(row_reader *reader);

/* Replaces the contents of `row`. */
void rows_encode(sbk_buffer *row, uint64_t key, const uint8_t *payload, size_t size);
/* The record in a row: SBK's payload, decoded into `payload`, or else the whole row. */
const sbk_buffer *rows_record(const sbk_host *host, sbk_buffer *row, sbk_buffer *payload);

#endif
