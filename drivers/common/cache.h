/*
 * What Redis and memcached share: a server that may make room for SBK's writes by evicting other
 * people's data. A driver's store starts with an sbk_cache.
 *
 * If the server evicts and holds anything that is not SBK's, the run is guarded: it leaves an
 * eighth of the server's memory free. Each writer spends an allowance, and all allowances together
 * are half of that reserve. Between two operations, a writer that has spent its own asks the server
 * what is free, and gets another only while the reserve is whole. So the guard needs to know
 * neither how long the run is, nor what other nodes and the readers of a queue do meanwhile.
 *
 * A run that finds only SBK's data may go beyond the reserve, but keeps watch. While it is there,
 * it searches for foreign keys again after each eighth of the memory that it writes, and stops if
 * there is one. A search is costly, so it is left out if no other client has been connected.
 */
#ifndef SBK_COMMON_CACHE_H
#define SBK_COMMON_CACHE_H

#include <pthread.h>
#include <stdatomic.h>

#include "common/store.h"

/* One reading of a server's memory, in bytes. */
typedef struct sbk_cache_memory {
    bool known;          /* the server answered the question */
    bool evicts;         /* at the limit it removes data, where others would refuse the write */
    bool full;           /* not even a lease fits */
    bool cramped;        /* a value of another size than the run's might evict something */
    uint64_t clients;    /* the connections that are open */
    uint64_t accepted;   /* the connections since the server started */
    uint64_t limit;      /* set if it evicts, as are the following */
    uint64_t free;       /* for values of this run's sizes */
    uint64_t connection; /* what a connection takes of the limit */
    double expansion;    /* the most that one byte of a value takes */
    uint64_t evictions;  /* since the server started */
} sbk_cache_memory;

typedef struct sbk_cache_backend {
    /* Fills a zeroed reading. A server that will not tell is no failure. */
    sbk_status (*read_memory)(sbk_session *session, sbk_cache_memory *memory);
    /*
     * Sets *found if the server might evict something that is not SBK's. During the load it goes
     * `by_name`, since reading the values would change which of them the server evicts.
     */
    sbk_status (*find_others)(sbk_session *session, bool by_name, bool *found);
} sbk_cache_backend;

/* The connections to a server that are not this process's. */
typedef struct sbk_strangers {
    uint64_t clients, accepted;
} sbk_strangers;

typedef struct sbk_cache {
    sbk_store store;
    const sbk_cache_backend *backend;
    sbk_cache_memory memory; /* before the load */
    bool surveyed, guarded;
    atomic_bool intruded; /* foreign keys have arrived, and there is no room */
    _Atomic uint64_t connections, disconnections; /* this process's own */
    atomic_bool stalled;                          /* a worker gave up on the server */
    pthread_mutex_t lock;                         /* over the following */
    sbk_session *gauge;      /* reads the memory during and after the load; NULL if nothing will */
    sbk_strangers strangers; /* just before the latest search for foreign keys */
    uint64_t unsearched;     /* what the writers have spent since then */
} sbk_cache;

/* A writer's, zeroed at first. It must outlast a reconnection. */
typedef struct sbk_allowance {
    uint64_t granted, spent;
    bool refused; /* for good: the writer must send nothing more */
} sbk_allowance;

/* For `identify`: takes the cost of a write from the allowance, or sets allowance->refused. */
void sbk_cache_charge(sbk_session *session, sbk_allowance *allowance, const sbk_request *request);
/* Fails, saying why the allowance was refused. */
sbk_status sbk_cache_refuse(sbk_session *session);
/* Whether a lease could evict others' data, in a run that nothing refuses for lack of room. */
bool sbk_cache_avoids_leases(const sbk_cache *cache);
/* For prepare: fails if a guarded run's count cannot fit. It `replaces` values that are stored. */
sbk_status sbk_cache_check_count(sbk_session *session, bool replaces);
/*
 * For every wait of untimed work: fails once that is abandoned or has got nothing done for too
 * long, however many bytes trickle in. Too long is a few seconds once the run has been stopped.
 */
sbk_status sbk_cache_check_deadline(sbk_session *session);
/* For each connection that is made, and for its end. */
void sbk_cache_note_connection(const sbk_session *session);
void sbk_cache_note_disconnection(const sbk_session *session);

/* The hooks of sbk_driver, around those of store.h. */
int sbk_cache_prepare(void *store, sbk_error *error);
int sbk_cache_open(void *store, sbk_target *target, sbk_error *error);
int sbk_cache_cleanup(void *store, sbk_error *error);
int sbk_cache_close(void *store, sbk_error *error);

#endif
