/* What the libFuzzer targets share. They keep their scratch files in the current directory. */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/memory.h"

/* libFuzzer's interface. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* For a failure of the target's own set-up. */
_Noreturn void fuzz_give_up(const sbk_error *error);
/* Writes a file, and returns `path`. */
const char *fuzz_save(const char *path, const void *data, size_t size);
/* From now on standard output goes to `path`, which starts empty. */
void fuzz_capture_stdout(const char *path);
/* A copy that ends where its bytes do, so that reading on is caught. The caller frees it. */
void *fuzz_copy(const void *data, size_t size);
/* Whether a terminal would only show the text. Tabs and newlines pass. */
bool fuzz_is_plain(const char *text, size_t size);

/* A command line. */
typedef struct fuzz_words {
    int argc;
    char *argv[64];
} fuzz_words;

/* Cuts `text` in place, after a program's name. */
fuzz_words fuzz_split(char *text, const char *separators);

#endif
