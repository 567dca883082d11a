#include "sbk-run/inputs.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "base/io.h"
#include "base/memory.h"

typedef struct input {
    char *option, *path;
    int fd;
    bool named;
} input;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static input *inputs;
static size_t input_count;

/* A bare host may have no /tmp. */
static int create(input *file)
{
    const char *const places[] = {getenv("TMPDIR"), "/tmp", "."};
    for (size_t i = 0; i < SBK_COUNT_OF(places); i++) {
        if (!places[i])
            continue;
        file->path = sbk_format("%s/sbk-input.XXXXXX", places[i]);
        file->fd = mkstemp(file->path);
        if (file->fd >= 0)
            return 0;
        free(file->path);
    }
    return -1;
}

/* Where the descriptor has a path of its own, nothing need be left behind however the run ends. */
static void drop_name(input *file)
{
    char *by_descriptor = sbk_format("/dev/fd/%d", file->fd);
    file->named = access(by_descriptor, R_OK) != 0;
    if (file->named) {
        free(by_descriptor);
        return;
    }
    unlink(file->path);
    free(file->path);
    file->path = by_descriptor;
}

static const input *find_or_create(const char *option)
{
    for (size_t i = 0; i < input_count; i++)
        if (strcmp(inputs[i].option, option) == 0)
            return &inputs[i];
    input file = {0};
    if (create(&file) != 0)
        return NULL;
    drop_name(&file);
    file.option = sbk_strdup(option);
    inputs = sbk_resize(inputs, input_count + 1, sizeof file);
    inputs[input_count] = file;
    return &inputs[input_count++];
}

/* Rewinds, since on some systems whoever opens /dev/fd/N shares the position. */
static bool append(int fd, const sbk_cursor *data)
{
    return lseek(fd, 0, SEEK_END) >= 0 &&
           sbk_write_all(fd, data->at, (size_t)(data->end - data->at)) == 0 &&
           lseek(fd, 0, SEEK_SET) == 0;
}

int sbk_inputs_store(const sbk_file_frame *piece, sbk_pairs *options, sbk_error *error)
{
    int result = 0;
    pthread_mutex_lock(&lock);
    const input *file = find_or_create(piece->option);
    if (file && append(file->fd, &piece->data))
        sbk_pairs_set(options, piece->option, file->path);
    else
        result = sbk_fail_errno(error, errno, "cannot store the file of -%s", piece->option);
    pthread_mutex_unlock(&lock);
    return result;
}

void sbk_inputs_remove(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < input_count; i++)
        if (inputs[i].named)
            unlink(inputs[i].path);
    pthread_mutex_unlock(&lock);
}
