/* Option tables. One table feeds parsing, -help, the man page and shell completion. */
#ifndef SBK_OPTION_H
#define SBK_OPTION_H

#include <stddef.h>
#include <stdint.h>

/* Each type names the C type of the field that receives the value. */
typedef enum sbk_option_type {
    SBK_BOOL,     /* bool: true, false, or alone for true */
    SBK_TRISTATE, /* sbk_tristate: as SBK_BOOL, and auto */
    SBK_COUNT,    /* uint64_t */
    SBK_SIZE,     /* uint64_t bytes: 4096, 4k, 4KiB, 16M */
    SBK_NUMBER,   /* double, finite */
    SBK_SECONDS,  /* uint64_t nanoseconds, typed as seconds with an optional fraction */
    SBK_CHOICE,   /* int: the position, in any letter case, in `value`, which reads "a|b|c" */
    SBK_TEXT,     /* const char *, NULL when absent; lives as long as the process */
    SBK_TEXTS,    /* sbk_texts: the option may be repeated */
    SBK_IGNORED   /* no field: takes a value and has no effect */
} sbk_option_type;

typedef enum sbk_tristate {
    SBK_AUTO,
    SBK_NO,
    SBK_YES
} sbk_tristate;

typedef struct sbk_texts {
    const char **items;
    size_t count;
} sbk_texts;

enum sbk_option_flag {
    SBK_OPT_SECRET = 1 << 0,   /* never shown or stored */
    SBK_OPT_URL = 1 << 1,      /* shown without any password it holds */
    SBK_OPT_SETTINGS = 1 << 2, /* name=value,...: shown with the names only */
    SBK_OPT_INPUT = 1 << 3,    /* a file that is read; it travels to remote nodes */
    SBK_OPT_TARGET = 1 << 4,   /* a path that is benchmarked */
    SBK_OPT_OUTPUT = 1 << 5,   /* a file that is written */
    SBK_OPT_LIST = 1 << 6,     /* a comma-separated list; a YAML sequence may give it */
    SBK_OPT_REQUIRED = 1 << 7,
    SBK_OPT_EMPTY_IS_NONE = 1 << 8, /* an empty file name is passed on, and not refused */
    SBK_OPT_IMPLIED = 1 << 9,       /* a launcher derives it, so a command is shown without it */
    SBK_OPT_LAYOUT = 1 << 10 /* it decides the names of a data set's items, which records it */
};

/* A table ends with an entry whose name is NULL. */
typedef struct sbk_option {
    const char *name; /* without the dash */
    sbk_option_type type;
    size_t offset;        /* of the field, in the structure being filled */
    const char *value;    /* what -help calls the value ("N", "FILE"); NULL for booleans */
    const char *fallback; /* the default as a user would type it; NULL leaves the field zero */
    const char *help;     /* a sentence or two, without the default */
    uint32_t flags;
    double min, max;   /* inclusive, in the unit typed; a max of 0 means no upper limit */
    const char *alias; /* a second name for the option, or NULL */
} sbk_option;

#endif
