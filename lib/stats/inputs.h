/* The streams that a consumer is told to read. */
#ifndef SBK_INPUTS_H
#define SBK_INPUTS_H

#include <sbk/error.h>
#include <sbk/option.h>

/* The operands themselves, or "-" if there are none. */
sbk_texts sbk_inputs_or_stdin(const sbk_texts *operands);

/*
 * Checks that each is there and is no terminal, and returns an exit status. If one is a pipe, its
 * producer gets the same Ctrl-C and winds down; so from now on only a second signal ends this
 * process.
 */
int sbk_inputs_prepare(const sbk_texts *inputs, sbk_error *error);

#endif
