/* The kinds of text that sbk-dump -r reads. */
#ifndef SBK_DUMP_PARSE_H
#define SBK_DUMP_PARSE_H

#include "columns.h"
#include "fields.h"
#include "spool.h"

/* Of one file. Zeroed at its start, except for `file_number`. */
typedef struct parser {
    uint64_t file_number;                   /* from 0; the worker, unless a column says otherwise */
    char separator;                         /* 0 until it is known */
    size_t field_count, positions[COLUMNS]; /* each plus one; 0 for an absent column */
    uint64_t run;                           /* of the last operation */
    field_list fields;
} parser;

/* Returns 1 with an operation that points into `line`, 0 for a line that holds none, or -1. */
typedef int line_parser(parser *state, char *line, operation *into, sbk_error *error);

line_parser parse_table_line, parse_fio_line;

/* Refuses, by their names, fio logs that are not of latency or that repeat the same operations. */
int check_fio_names(const char *const *paths, size_t count, sbk_error *error);

#endif
