/* The memcached driver's own parts. */
#ifndef SBK_MEMCACHED_DRIVER_H
#define SBK_MEMCACHED_DRIVER_H

#include <libmemcached/memcached.h>

#include "base/buffer.h"
#include "common/cache.h"
#include "common/lease.h"
#include "common/url.h"

typedef struct cache_store {
    sbk_cache cache;
    const char *address, *user, *password, *settings_text;
    uint64_t port, ttl;
    sbk_url url;
    sbk_buffer configuration;     /* in libmemcached's own language */
    _Atomic uint64_t written_end; /* one past the highest index that this process wrote */
    sbk_lease lease;
} cache_store;

typedef struct cache_session {
    sbk_session session;
    memcached_st *client;
    memcached_result_st result;
    bool greeted; /* the client has a connection that the server has answered on */
    uint64_t written_end;
    sbk_allowance allowance;
} cache_session;

/* client.c */
sbk_status cache_connect(sbk_session *session);
void cache_disconnect(sbk_session *session);
/* SBK_OK for success. Any other code fails, and loses the connection. */
sbk_status cache_judge(cache_session *self, memcached_return_t code);
bool cache_is_out_of_memory(memcached_return_t code);
sbk_status cache_read(sbk_session *session, sbk_request *request);
sbk_status cache_write(sbk_session *session, const sbk_request *request);
/* SBK_MISSING if there was nothing to delete. */
sbk_status cache_delete(sbk_session *session, const char *key);
extern const sbk_lease_backend cache_leases;

/* deadline.c */
/* It uses only the session's client and result. */
typedef memcached_return_t cache_call(cache_session *self, void *context);
/* Makes an untimed call within sbk_cache_check_deadline, and judges what it returns. */
sbk_status cache_call_in_time(cache_session *session, cache_call *function, void *context);

/* stats.c */
sbk_status cache_read_memory(sbk_session *session, sbk_cache_memory *memory);
/* How many items the server holds, and how many more it has held. SBK_MISSING if it will not tell.
 */
sbk_status cache_count_items(cache_session *self, uint64_t *present, uint64_t *gone);

/* dump.c */
/*
 * Appends, each with its NUL, the keys that are named like SBK's, and sets *others if there is any
 * other. Returns SBK_MISSING if the server does not list its keys.
 */
sbk_status cache_dump_keys(cache_session *self, sbk_buffer *keys, bool *others);

/* keys.c */
sbk_status cache_prepare(sbk_session *session);
sbk_status cache_remove_keys(sbk_session *session);
sbk_status cache_find_others(sbk_session *session, bool by_name, bool *found);

/* survey.c */
sbk_status cache_probe(sbk_session *session, uint64_t *size);
sbk_status cache_list_keys(sbk_session *session);
sbk_status cache_load_description(sbk_session *session, char *text);
sbk_status cache_save_description(sbk_session *session, const char *text);

#endif
