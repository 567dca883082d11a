/*
 * What the server's statistics say of its memory. It hands out pages to classes, each for items of
 * about one size, and evicts from a class that is full once no page is left. So the room for a
 * value is the pages that are left, and the free chunks of that value's class alone.
 */
#include "memcached/driver.h"

#include <math.h>

#include "base/memory.h"
#include "base/pairs.h"
#include "base/units.h"

#define PAGE_BYTES SBK_MIB
#define MOST_CLASSES 64
#define MOST_LISTENERS 8
#define LEAST_HEADER 50 /* of an item, beside its key and value */
#define MOST_HEADER 80
#define LONGEST_LEASE (MOST_HEADER + 60) /* without the data set's name */

static memcached_return_t keep(const memcached_instance_st *server, const char *name,
                               size_t name_size, const char *value, size_t value_size, void *stats)
{
    (void)server;
    char *const name_text = sbk_strndup(name, name_size);
    char *const value_text = sbk_strndup(value, value_size);
    sbk_pairs_add(stats, name_text, value_text);
    free(name_text);
    free(value_text);
    return MEMCACHED_SUCCESS;
}

typedef struct query {
    const char *group;
    sbk_pairs *stats;
} query;

static memcached_return_t ask(cache_session *self, void *context)
{
    const query *const wanted = context;
    return memcached_stat_execute(self->client, wanted->group, keep, wanted->stats);
}

/* A proxy refuses by hanging up, which gives SBK_MISSING if it then takes a new connection. */
static sbk_status read_group(cache_session *self, const char *group, sbk_pairs *stats)
{
    sbk_session *const session = &self->session;
    if (cache_call_in_time(self, ask, &(query){group, stats}) == SBK_OK)
        return SBK_OK;
    if (strcmp(session->cause, "timeout") == 0 || session->transient ||
        sbk_session_abandoned(session))
        return SBK_FAILED;
    return sbk_session_revive(session) == SBK_OK ? SBK_MISSING : SBK_FAILED;
}

static double number(const sbk_pairs *stats, const char *name)
{
    const char *const text = sbk_pairs_get(stats, name);
    double value = 0;
    return text && sbk_parse_number(text, &value) ? value : 0;
}

static double class_number(const sbk_pairs *stats, int class, const char *name)
{
    char full[40];
    snprintf(full, sizeof full, "%d:%s", class, name);
    return number(stats, full);
}

static void work_out_room(const sbk_session *session, const sbk_pairs *stats,
                          sbk_cache_memory *memory)
{
    const sbk_job *const job = session->store->job;
    const double growth = SBK_MAX(number(stats, "growth_factor"), 1.01);
    const double smallest = (double)(job->min_size + session->key.prefix_size + 12 + LEAST_HEADER);
    const double largest = (double)(job->max_size + session->key.prefix_size + 12 + MOST_HEADER);
    const double limit = number(stats, "limit_maxbytes");
    const double pages = SBK_MAX(limit - number(stats, "total_malloced"), 0) +
                         number(stats, "slab_global_page_pool") * PAGE_BYTES;
    /* Every class but one may take a page for a single value. */
    const double classes =
        ceil(log(SBK_MIN(largest, PAGE_BYTES) / SBK_MIN(smallest, PAGE_BYTES)) / log(growth));
    const double longest_lease = (double)(LONGEST_LEASE + session->store->first_key.prefix_size);
    double room = pages - (job->min_size < job->max_size ? classes * PAGE_BYTES : 0);
    for (int class = 1; class < MOST_CLASSES; class ++) {
        const double chunk = class_number(stats, class, "chunk_size");
        const double free_chunks = class_number(stats, class, "free_chunks");
        if (chunk >= largest && chunk / growth < smallest)
            room = pages + chunk * free_chunks;
        if (chunk > 0 && chunk / growth < longest_lease && pages < PAGE_BYTES)
            memory->full |= free_chunks <= job->partition_count;
    }
    memory->cramped = pages < PAGE_BYTES;
    memory->accepted = (uint64_t)number(stats, "total_connections");
    memory->clients = (uint64_t)number(stats, "curr_connections");
    memory->limit = (uint64_t)limit;
    memory->free = (uint64_t)SBK_MAX(room, 0);
    memory->expansion = 1.6 * growth; /* a chunk's unused end, and a page's */
    memory->evictions = (uint64_t)number(stats, "evictions");
}

/* Some servers count among their connections the sockets on which they listen. */
static sbk_status count_clients(cache_session *self, sbk_cache_memory *memory)
{
    const sbk_cache *const cache = (sbk_cache *)self->session.store;
    const uint64_t own = cache->connections - cache->disconnections;
    if (memory->clients == own || memory->clients > own + MOST_LISTENERS)
        return SBK_OK;
    sbk_pairs stats = {0};
    const sbk_status status = read_group(self, "conns", &stats);
    if (status == SBK_OK)
        memory->clients = 0;
    for (size_t i = 0; status == SBK_OK && i < stats.count; i++)
        memory->clients += strstr(stats.items[i].name, ":state") &&
                           strcmp(stats.items[i].value, "conn_listening") != 0;
    sbk_pairs_free(&stats);
    return status;
}

sbk_status cache_read_memory(sbk_session *session, sbk_cache_memory *memory)
{
    cache_session *const self = (cache_session *)session;
    sbk_pairs stats = {0};
    sbk_status status = read_group(self, "settings", &stats);
    const char *const evictions = sbk_pairs_get(&stats, "evictions");
    memory->evicts = !evictions || strcmp(evictions, "off") != 0; /* -M turns them off */
    if (status == SBK_OK)
        status = read_group(self, NULL, &stats);
    if (status == SBK_OK)
        status = read_group(self, "slabs", &stats);
    memory->known = status == SBK_OK && sbk_pairs_get(&stats, "total_malloced");
    memory->evicts &= memory->known;
    if (memory->evicts) {
        work_out_room(session, &stats, memory);
        status = count_clients(self, memory);
    }
    sbk_pairs_free(&stats);
    return status == SBK_FAILED ? SBK_FAILED : SBK_OK;
}

sbk_status cache_count_items(cache_session *self, uint64_t *present, uint64_t *gone)
{
    sbk_pairs stats = {0};
    const sbk_status status = read_group(self, NULL, &stats);
    *present = (uint64_t)number(&stats, "curr_items");
    *gone = SBK_MAX((uint64_t)number(&stats, "total_items"), *present) - *present;
    sbk_pairs_free(&stats);
    return status;
}
