/*
 * A real little store in a directory, which logs each operation that reaches it. It can be
 * addressed in any of the four ways. model.py holds its log against what was asked for and what was
 * reported.
 */
#include <sbk/driver.h>

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PUT,
    UPDATE,
    DELETE,
    MOVE,
    GET,
    STAT
};

static const sbk_operation operations[] = {{"put", SBK_CREATES, SBK_OP_WRITE | SBK_OP_SENDS},
                                           {"update", SBK_UPDATES, SBK_OP_WRITE | SBK_OP_SENDS},
                                           {"delete", SBK_REMOVES, SBK_OP_WRITE},
                                           {"move", SBK_MOVES, SBK_OP_WRITE},
                                           {"get", SBK_READS, SBK_OP_RECEIVES},
                                           {"stat", SBK_READS},
                                           {0}};

typedef struct store {
    int addressing;
    uint64_t length;
    const sbk_job *job;
} store;

typedef struct worker {
    const store *store;
    FILE *log;
    int fd;
    char draft[64];
    uint32_t count;
    sbk_request *flying[];
} worker;

typedef struct path {
    char text[320];
} path;

static const sbk_option options[] = {
    {"addressing", SBK_CHOICE, offsetof(store, addressing), "messages|bytes|keys|names", "keys",
     "How."},
    {"length", SBK_SIZE, offsetof(store, length), "BYTES", "0", "The range of each node."},
    {0}};

static int configure(void *state, const sbk_job *job, sbk_capabilities *can, sbk_error *error)
{
    (void)error;
    store *self = state;
    self->job = job;
    can->addressing = (sbk_addressing)self->addressing;
    return 0;
}

static path path_of(const store *self, const char *name, uint64_t index)
{
    path where;
    if (name)
        snprintf(where.text, sizeof where.text, "items/%s", name);
    else if (self->addressing == SBK_NAMES)
        snprintf(where.text, sizeof where.text, "items/%" PRIu64 "-%" PRIu64, self->job->run_id,
                 index);
    else
        snprintf(where.text, sizeof where.text, "items/%" PRIu64, index);
    return where;
}

static int probe(void *state, uint64_t index, uint64_t *size, sbk_error *error)
{
    (void)error;
    struct stat status;
    if (stat(path_of(state, NULL, index).text, &status) != 0)
        return 0;
    if (size)
        *size = (uint64_t)status.st_size;
    return 1;
}

static int list(void *state, sbk_listing *listing, sbk_error *error)
{
    const store *self = state;
    struct dirent **entries;
    const int count = scandir("items", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct stat status;
        const char *number = strchr(name, '-');
        const uint64_t index = strtoull(number ? number + 1 : name, NULL, 10);
        if (*name != '.' && stat(path_of(self, name, 0).text, &status) == 0)
            listing->add(listing,
                         &(sbk_item){sizeof(sbk_item), index, name,
                                     .size = (uint64_t)status.st_size,
                                     .maker = 1 + (uint32_t)(index % self->job->partition_count)});
        free(entries[i]);
    }
    if (count < 0)
        return sbk_fail(error, "there is no directory of items");
    free((void *)entries);
    return 0;
}

/* Nobody ever sees half of a value. */
static bool replace(const char *draft, const char *name, const void *data, size_t size)
{
    const int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const bool written = write(fd, data, size) == (ssize_t)size;
    return close(fd) == 0 && written && rename(draft, name) == 0;
}

static ssize_t read_whole(const char *name, void *into, size_t size)
{
    const int fd = open(name, O_RDONLY);
    const ssize_t count = fd < 0 ? -1 : read(fd, into, size);
    if (fd >= 0)
        close(fd);
    return count;
}

static int load_description(void *state, char *text, sbk_error *error)
{
    (void)state;
    (void)error;
    return read_whole("description", text, SBK_DESCRIPTION_BYTES) >= 0;
}

static int save_description(void *state, const char *text, sbk_error *error)
{
    (void)state;
    char draft[64];
    snprintf(draft, sizeof draft, "draft-%ld", (long)getpid());
    return replace(draft, "description", text, strlen(text)) ? 0 : sbk_fail(error, "cannot save");
}

static int open_target(void *state, sbk_target *target, sbk_error *error)
{
    (void)error;
    const store *self = state;
    target->read_source = SBK_READ_WRITTEN;
    target->extent = (sbk_extent){self->length * self->job->partition_index, self->length};
    return 0;
}

static int open_worker(void *state, sbk_worker_info *info, void **opened, sbk_error *error)
{
    const store *self = state;
    worker *own = calloc(1, sizeof *own + self->job->depth * sizeof(sbk_request *));
    if (!own)
        return sbk_fail(error, "out of memory");
    const char side = info->writes ? 'w' : 'r';
    char name[64];
    snprintf(name, sizeof name, "logs/%c-%u", side, (unsigned)info->cluster_number);
    snprintf(own->draft, sizeof own->draft, "draft-%c-%u", side, (unsigned)info->cluster_number);
    own->store = self;
    own->log = fopen(name, "w");
    own->fd = open("range", O_RDWR | O_CREAT, 0600);
    *opened = own;
    return own->log && own->fd >= 0 ? 0 : sbk_fail(error, "cannot open the files");
}

static bool act_on_item(worker *own, sbk_request *request, const char *name)
{
    char value[8192];
    if (request->op != PUT && access(name, F_OK) != 0)
        return false;
    if (request->op == PUT || request->op == UPDATE)
        return replace(own->draft, name, request->buffer, (size_t)request->size);
    request->bytes = 0;
    if (request->op == DELETE)
        return unlink(name) == 0;
    if (request->op == MOVE)
        return rename(name, path_of(own->store, NULL, request->destination).text) == 0;
    const ssize_t size = request->op == GET ? read_whole(name, value, sizeof value) : 0;
    if (size > 0) {
        request->bytes = (uint64_t)size;
        /* A value that was moved holds the payload of its first name. */
        if (own->store->job->uses[MOVE])
            request->identity = 0;
        own->store->job->host->receive(request, value, (size_t)size, true);
    }
    return size >= 0;
}

static bool act_on_range(const worker *own, const sbk_request *request)
{
    const size_t size = (size_t)request->size;
    const off_t offset = (off_t)request->offset;
    return (request->op == PUT ? pwrite(own->fd, request->buffer, size, offset)
                               : pread(own->fd, request->buffer, size, offset)) == (ssize_t)size;
}

static void act(worker *own, sbk_request *request, uint32_t in_flight)
{
    const int addressing = own->store->addressing;
    path where = path_of(own->store, request->name, request->index);
    bool done = true;
    if (addressing == SBK_BYTES) {
        done = act_on_range(own, request);
        snprintf(where.text, sizeof where.text, "%" PRIu64, request->offset);
    } else if (addressing != SBK_MESSAGES) {
        done = act_on_item(own, request, where.text);
    }
    if (!done)
        request->status = SBK_MISSING;
    fprintf(own->log, "%s %s %" PRIu64 " %" PRIu64 " %u\n", operations[request->op].name,
            where.text, request->size, request->bytes, (unsigned)in_flight);
}

static void execute(void *state, sbk_request *request)
{
    act(state, request, 1);
}

static void submit(void *state, sbk_request *request)
{
    worker *own = state;
    own->flying[own->count++] = request;
}

/* The older half completes, so that there are always some operations in flight. */
static uint32_t reap(void *state, sbk_request **done, uint64_t timeout_ns)
{
    (void)timeout_ns;
    worker *own = state;
    const uint32_t count = (own->count + 1) / 2;
    for (uint32_t i = 0; i < count; i++) {
        act(own, own->flying[i], own->count);
        done[count - 1 - i] = own->flying[i];
    }
    own->count -= count;
    memmove((void *)own->flying, (void *)(own->flying + count), own->count * sizeof(sbk_request *));
    return count;
}

static void sync_writes(void *state, sbk_request *request)
{
    (void)request;
    const worker *own = state;
    fprintf(own->log, "sync - 0 0 %u\n", (unsigned)own->count);
}

static int close_worker(void *state, sbk_error *error)
{
    worker *own = state;
    const int result = fclose(own->log) == 0 ? 0 : sbk_fail(error, "cannot write the log");
    close(own->fd);
    free(own);
    return result;
}

const sbk_driver *sbk_driver_entry(void)
{
    static const sbk_driver driver = {
        SBK_DRIVER_SIZES,
        .title = "Witness",
        .operations = operations,
        .options = options,
        .store_size = sizeof(store),
        .configure = configure,
        .probe = probe,
        .load_description = load_description,
        .open = open_target,
        .list = list,
        .save_description = save_description,
        .open_worker = open_worker,
        .execute = execute,
        .submit = submit,
        .reap = reap,
        .sync = sync_writes,
        .close_worker = close_worker,
    };
    return &driver;
}
