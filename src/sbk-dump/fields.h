/* Cuts lines into fields, and fields into numbers. */
#ifndef SBK_DUMP_FIELDS_H
#define SBK_DUMP_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

#include <sbk/error.h>

#define MAX_FIELDS 256

typedef struct field_list {
    char *items[MAX_FIELDS];
    size_t count; /* up to the last that is not empty */
} field_list;

/*
 * Splits a line in place, trimming each field and undoing quotes. A space as the separator stands
 * for any run of white space.
 */
int fields_split(field_list *fields, char *line, char separator, sbk_error *error);
/* Whether it begins with #, and not with a spreadsheet's error such as #N/A or #REF!. */
bool fields_is_comment(const char *line);
/* A whole number, refused if it may have been rounded or grouped. `name` is for the error. */
int fields_number(const char *name, const char *text, uint64_t *number, sbk_error *error);

#endif
