#include "common/embedded.h"

#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"

#define ENTRIES_PER_PROGRESS 4096

int sbk_embedded_refuse(const char *option, const char *verb, sbk_error *error)
{
    return sbk_fail(error, "%s has no effect: this run does not %s", option, verb);
}

int sbk_embedded_configure(sbk_embedded_store *self, const sbk_backend *backend,
                           const sbk_library *library, const sbk_job *job, sbk_capabilities *can,
                           sbk_error *error)
{
    if (!*self->directory)
        return sbk_fail(error, "the database's directory needs a name");
    if (job->stall_ns > 0 && job->host->given("stall-seconds"))
        return sbk_fail(error, "-stall-seconds has no effect: %s has no server to wait for",
                        job->class_name);
    if (self->fsync && !job->writes && !job->cleanup_only)
        return sbk_embedded_refuse("-fsync", "write", error);
    self->library = library;
    self->acknowledged = "the page cache";
    self->home = (sbk_directory){self->directory, -1};
    can->local = true;
    return sbk_store_configure(&self->store, backend, job, can, sbk_strdup(self->directory), error);
}

/* Both libraries start a message with its kind, and end it with the system's own words. */
sbk_status sbk_embedded_outcome(sbk_session *session, char *problem)
{
    if (!problem)
        return SBK_OK;
    char *const kind = sbk_strndup(problem, strcspn(problem, ":"));
    sbk_session_fail(session, strstr(problem, strerror(ENOSPC)) ? "ENOSPC" : kind, "%s", problem);
    free(kind);
    free(problem);
    return SBK_FAILED;
}

static int check(const sbk_embedded_store *self, char *problem, sbk_error *error)
{
    const int result = problem ? sbk_fail(error, "%s: %s", self->directory, problem) : 0;
    free(problem);
    return result;
}

/* A walk through the entries. One is SBK's if it has a key of the data set, and SBK's header. */
typedef struct survey {
    sbk_embedded_store *store;
    enum {
        FIND_FOREIGN, /* stops at a foreign value under a key of the data set */
        FIND_OTHER,   /* stops at any entry that is not SBK's, or is of another data set */
        REMOVE_OURS,
        REMOVE_ALL /* every key of the data set, whatever its value */
    } aim;
    uint64_t ours, others, removed;
    sbk_key foreign; /* what FIND_FOREIGN found, if it has a size */
    char *problem;   /* the first failure to remove */
} survey;

static bool has_prefix(const sbk_key *first, const char *key, size_t size)
{
    return size >= first->prefix_size && memcmp(key, first->text, first->prefix_size) == 0;
}

static bool visit_entry(void *context, const char *key, size_t key_size, const char *value,
                        size_t value_size)
{
    survey *const walk = context;
    const sbk_host *const host = walk->store->store.job->host;
    const sbk_key *const first = &walk->store->store.first_key;
    if (walk->aim != FIND_OTHER && !has_prefix(first, key, key_size))
        return false;
    if ((walk->ours + walk->others) % ENTRIES_PER_PROGRESS == 0) {
        host->progress("checking keys", walk->ours + walk->others, 0);
        if (walk->aim == FIND_FOREIGN && host->stopping())
            return false;
    }
    const bool has_our_key = key_size <= SBK_KEY_MAX && sbk_key_matches(first, key, key_size);
    if (has_our_key &&
        (walk->aim == REMOVE_ALL || host->is_ours(value, SBK_MIN(value_size, SBK_MARK_BYTES)))) {
        walk->ours++;
        if ((walk->aim == REMOVE_OURS || walk->aim == REMOVE_ALL) && !walk->problem) {
            walk->problem = walk->store->library->remove(walk->store, key, key_size);
            walk->removed += !walk->problem;
        }
        return true;
    }
    walk->others++;
    if (walk->aim == FIND_FOREIGN && has_our_key) {
        memcpy(walk->foreign.text, key, walk->foreign.size = key_size);
        return false;
    }
    return walk->aim != FIND_OTHER;
}

static int take_survey(survey *walk, sbk_error *error)
{
    sbk_embedded_store *const self = walk->store;
    sbk_key prefix = self->store.first_key;
    prefix.text[walk->aim == FIND_OTHER ? 0 : prefix.prefix_size] = '\0';
    return check(self, self->library->walk(self, prefix.text, visit_entry, walk), error);
}

static int check_entries(sbk_embedded_store *self, sbk_error *error)
{
    survey walk = {self, FIND_FOREIGN};
    if (take_survey(&walk, error) != 0)
        return -1;
    if (walk.foreign.size == 0)
        return 0;
    sbk_session session = {.store = &self->store};
    sbk_session_foreign(&session, walk.foreign.text, walk.foreign.size);
    return sbk_session_explain(&session, error);
}

static int empty_dataset(sbk_embedded_store *self, sbk_error *error)
{
    survey walk = {self, REMOVE_ALL};
    sbk_embedded_forget(self, self->store.job->dataset);
    const int result = take_survey(&walk, error);
    return check(self, walk.problem, error) | result;
}

/* A look at one key, or a listing of all. Both use a walk, which leaves the block cache cold. */
typedef struct lookup {
    sbk_session *session;
    sbk_status status;
    uint64_t count; /* the bytes of that key's value, or the entries that were listed */
} lookup;

static bool match_entry(void *context, const char *key, size_t key_size, const char *value,
                        size_t value_size)
{
    (void)value;
    lookup *const look = context;
    if (key_size == look->session->key.size && memcmp(key, look->session->key.text, key_size) == 0)
        *look = (lookup){look->session, SBK_OK, value_size};
    return false;
}

static bool list_entry(void *context, const char *key, size_t key_size, const char *value,
                       size_t value_size)
{
    (void)value;
    (void)value_size;
    lookup *const look = context;
    if (!has_prefix(&look->session->key, key, key_size))
        return false;
    sbk_session_found(look->session, key, key_size);
    if (++look->count % ENTRIES_PER_PROGRESS == 0)
        look->status = sbk_session_turn_page(look->session);
    return look->status != SBK_FAILED;
}

static sbk_status look_up(lookup *look, sbk_entry_visitor *visit)
{
    sbk_embedded_store *const self = (sbk_embedded_store *)look->session->store;
    char *const problem = self->library->walk(self, look->session->key.text, visit, look);
    return problem ? sbk_embedded_outcome(look->session, problem) : look->status;
}

sbk_status sbk_embedded_find_key(sbk_session *session, uint64_t *size)
{
    lookup look = {session, SBK_MISSING};
    const sbk_status status = look_up(&look, match_entry);
    *size = look.count;
    return status;
}

sbk_status sbk_embedded_list_keys(sbk_session *session)
{
    return look_up(&(lookup){session, SBK_OK}, list_entry);
}

/* Locks the directory, and refuses one that is not SBK's to use. */
static int enter(sbk_embedded_store *self, sbk_directory_state *state, sbk_error *error)
{
    const sbk_job *const job = self->store.job;
    if (sbk_directory_enter(&self->home, job->writes, state, error) != 0)
        return -1;
    if (*state != SBK_DIRECTORY_FOREIGN || job->overwrite || sbk_store_recreates_all(&self->store))
        return 0;
    return sbk_fail(error,
                    "%s holds files that SBK did not write; name another directory, or give "
                    "-overwrite true to use the database in it or -recreate true without -dataset "
                    "to replace it",
                    self->directory);
}

static int open_database(sbk_embedded_store *self, sbk_error *error)
{
    if (self->opened)
        return 0;
    char *problem = self->library->open(self);
    if (problem && self->store.job->cleanup_only && self->library->open_read_only &&
        strstr(problem, strerror(ENOSPC))) {
        free(problem);
        problem = self->library->open_read_only(self);
    }
    self->opened = !problem;
    return check(self, problem, error);
}

int sbk_embedded_probe(void *store, uint64_t index, uint64_t *size, sbk_error *error)
{
    sbk_embedded_store *const self = store;
    sbk_directory_state state;
    if (!self->opened) {
        if (sbk_directory_inspect(self->directory) == SBK_DIRECTORY_VACANT)
            return 0;
        if (enter(self, &state, error) != 0)
            return -1;
        if (!sbk_directory_has(&self->home, "CURRENT"))
            return 0;
    }
    return open_database(self, error) != 0 ? -1 : sbk_store_probe(store, index, size, error);
}

int sbk_embedded_open(void *store, sbk_target *target, sbk_error *error)
{
    sbk_embedded_store *const self = store;
    const sbk_job *const job = self->store.job;
    sbk_directory_state state;
    if (enter(self, &state, error) != 0)
        return -1;
    if (state == SBK_DIRECTORY_VACANT && !job->writes)
        return sbk_fail(error, "%s: there is no database to read", self->directory);
    const bool destroys = sbk_store_recreates_all(store);
    if (state == SBK_DIRECTORY_VACANT || destroys) {
        /* The mark also keeps the library from removing the directory along with a database. */
        self->store.created = state == SBK_DIRECTORY_VACANT;
        if (sbk_directory_mark(&self->home, error) != 0 ||
            (destroys && check(self, self->library->destroy(self), error) != 0))
            return -1;
        sbk_embedded_forget(self, NULL);
        self->store.created = true;
    }
    if (open_database(self, error) != 0 ||
        (job->recreate && job->dataset && empty_dataset(self, error) != 0) ||
        (job->writes && !job->overwrite && check_entries(self, error) != 0))
        return -1;
    if (job->reads && !self->direct_reads)
        job->host->finding("page-cache", "%s is read through the page cache", self->directory);
    job->host->fact("acknowledged", "%s", self->fsync ? "the log on disk" : self->acknowledged);
    target->buffered = !self->fsync;
    return sbk_store_open(store, target, error);
}

static void close_database(sbk_embedded_store *self)
{
    if (self->opened)
        self->library->close(self);
    self->opened = false;
}

/* Unlike removing keys, this needs no free space. */
static int destroy_database(sbk_embedded_store *self, uint64_t keys, sbk_error *error)
{
    const sbk_host *const host = self->store.job->host;
    self->store.created = false;
    close_database(self);
    if (check(self, self->library->destroy(self), error) != 0) {
        host->cleaned("databases", 0, 1);
        return -1;
    }
    sbk_embedded_forget(self, NULL);
    sbk_directory_unmark(&self->home);
    host->cleaned("keys", keys, 0);
    host->cleaned("databases", 1, 0);
    return 0;
}

static int remove_keys(sbk_embedded_store *self, sbk_error *error)
{
    survey walk = {self, REMOVE_OURS};
    int result = take_survey(&walk, error);
    const uint64_t left = walk.ours - walk.removed;
    self->store.job->host->cleaned("keys", walk.removed, left + walk.others);
    if (walk.problem)
        result = sbk_fail(error, "%s: %s; %" PRIu64 " of SBK's keys are left", self->directory,
                          walk.problem, left);
    free(walk.problem);
    return result;
}

int sbk_embedded_cleanup(void *store, sbk_error *error)
{
    sbk_embedded_store *const self = store;
    const sbk_job *const job = self->store.job;
    sbk_directory_state state;
    self->store.created = false;
    if (!sbk_store_cleans(store))
        return sbk_store_keep(store, SBK_STORE_ONLY_READS, error);
    if (enter(self, &state, error) != 0)
        return -1;
    if (job->dataset)
        sbk_embedded_forget(self, job->dataset);
    if (!self->opened && !sbk_directory_has(&self->home, "CURRENT")) {
        /* There is no database, or only the start of one. */
        if (state == SBK_DIRECTORY_MARKED)
            return destroy_database(self, 0, error);
        job->host->cleaned("keys", 0, 0);
        return 0;
    }
    if (open_database(self, error) != 0)
        return -1;
    if (state == SBK_DIRECTORY_MARKED) {
        survey walk = {self, FIND_OTHER};
        if (take_survey(&walk, error) != 0)
            return -1;
        if (walk.others == 0)
            return destroy_database(self, walk.ours, error);
    }
    job->host->cleaned("databases", 0, 1);
    return remove_keys(self, error);
}

int sbk_embedded_close(void *store, sbk_error *error)
{
    sbk_embedded_store *const self = store;
    const bool undoes = self->store.created && self->store.job->cleanup;
    const int result = undoes ? destroy_database(self, 0, error) : 0;
    close_database(self);
    sbk_directory_leave(&self->home);
    sbk_store_close(store, error);
    return result;
}
