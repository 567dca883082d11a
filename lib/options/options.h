/*
 * Command lines. Words become name and value pairs, which can be routed to another program or sent
 * to another host; pairs then fill a structure.
 */
#ifndef SBK_OPTIONS_H
#define SBK_OPTIONS_H

#include <stdbool.h>

#include <sbk/error.h>
#include <sbk/option.h>

#include "base/buffer.h"
#include "base/pairs.h"

/* The options of one stage or driver. Lists of groups end with a NULL table. */
typedef struct sbk_option_group {
    const char *heading; /* in -help; NULL keeps the group out of it */
    const sbk_option *table;
} sbk_option_group;

typedef enum sbk_question {
    SBK_ASK_NOTHING,
    SBK_ASK_HELP,    /* -help, -h */
    SBK_ASK_VERSION, /* -version, -v */
    SBK_ASK_MAN,     /* -help=man: the options as roff */
    SBK_ASK_NAMES    /* -help=names: the options for shell completion */
} sbk_question;

typedef struct sbk_command {
    sbk_pairs options; /* under their main names, in order; a bare boolean reads "true" */
    sbk_texts operands;
    sbk_texts rest; /* the words after "--" */
    sbk_question question;
    const sbk_option *before_operands; /* the option that the first operand follows, or NULL */
} sbk_command;

/* The last value of an option before the tables are known (for -class), or NULL. */
const char *sbk_command_peek(int argc, char **argv, const char *name);
/* Refuses an unknown option, naming the nearest known one, and a missing value. */
int sbk_command_parse(sbk_command *command, int argc, char **argv, const sbk_option_group *groups,
                      sbk_error *error);
/* For a program that takes options only. It does not echo what may be the rest of a secret. */
int sbk_command_refuse_operands(const sbk_command *command, sbk_error *error);
void sbk_command_free(sbk_command *command);

/*
 * Answers command->question on stdout and returns true, or returns false if there is none.
 * `usage` is the text that -help prints above the options.
 */
bool sbk_command_answer(const sbk_command *command, const char *usage,
                        const sbk_option_group *groups);

/* By name or alias; NULL if unknown. */
const sbk_option *sbk_option_find(const sbk_option *table, const char *name);
const sbk_option *sbk_option_find_in(const sbk_option_group *groups, const char *name);
/* Whether true is among its values, so that its name alone means true. */
bool sbk_option_is_switch(const sbk_option *option);
/* Fails with "unknown option" and the nearest match. */
int sbk_option_unknown(const sbk_option_group *groups, const char *name, sbk_error *error);

/*
 * Sets every field of `into` that the table describes, from the last value given or else the
 * default. Pairs that the table does not name are ignored. Text fields point into `options`.
 */
int sbk_options_apply(const sbk_option *table, const sbk_pairs *options, void *into,
                      sbk_error *error);
/* Frees the arrays that sbk_options_apply made for SBK_TEXTS fields. */
void sbk_options_release(const sbk_option *table, void *filled);
/* Checks every value that the table names, as sbk_options_apply would, and stores nothing. */
int sbk_options_check(const sbk_option *table, const sbk_pairs *options, sbk_error *error);
/* Whether a boolean option is given as true. */
bool sbk_options_true(const sbk_pairs *options, const char *name);

/* A value as it may be shown or stored, without secrets. The caller frees it. */
char *sbk_option_redact(const sbk_option *option, const char *value);
/* The same for a word that is out of place, and so may be an address. */
char *sbk_word_redact(const char *word);
/* Appends each option of the table that is given or has a default, redacted. */
void sbk_options_effective(const sbk_option *table, const sbk_pairs *options, sbk_pairs *into);
/* Appends notes for sbk_options_scrub: the secrets that the options hold, and what is public. */
void sbk_options_secrets(const sbk_option *table, const sbk_pairs *options, sbk_pairs *into);
/* A message that may quote a server or a library, with those secrets hidden. The caller frees it.
 */
char *sbk_options_scrub(const char *text, const sbk_pairs *secrets);
/* Appends one word for a POSIX shell, in quotes if it needs them. */
void sbk_shell_quote(sbk_buffer *into, const char *word);
/* The redacted command line, quoted for a POSIX shell. The caller frees it. */
char *sbk_options_show(const char *program, const sbk_pairs *options,
                       const sbk_option_group *groups);

#endif
