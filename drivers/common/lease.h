/*
 * The claim of claim.h, as keys that expire. A node holds NAME:INDEX/COUNT, whose value no other
 * process has, and shares NAME, whose value is the count, with the other nodes of its run.
 * In a run with jobs, both values are the run's id instead.
 * A partition also shows that it is running, with NAME:DATASET#INDEX, which excludes nobody.
 */
#ifndef SBK_COMMON_LEASE_H
#define SBK_COMMON_LEASE_H

#include "common/store.h"

#define SBK_LEASE_NAME "sbk:claim"
#define SBK_LEASE_VALUE_SIZE 48

typedef struct sbk_lease_backend {
    /* Copies as much of the value as fits, with a NUL, or returns SBK_MISSING. */
    sbk_status (*get)(sbk_session *session, const char *key, char value[SBK_LEASE_VALUE_SIZE]);
    /*
     * Stores a value for SBK_CLAIM_LEASE_SECONDS. Unless it `renews`, it returns SBK_EMPTY if the
     * key exists. A server that is out of memory is no failure, or it could never be cleaned up.
     */
    sbk_status (*put)(sbk_session *session, const char *key, const char *value, bool renews);
    sbk_status (*remove)(sbk_session *session, const char *key);
} sbk_lease_backend;

typedef struct sbk_lease {
    const sbk_lease_backend *backend;
    const char *name; /* starts with SBK_LEASE_NAME */
    uint64_t token;   /* 0 until the lease is first taken */
} sbk_lease;

/* For `claim` of sbk_backend. If the server is `full`, it only looks for another run's lease. */
sbk_status sbk_lease_take(sbk_lease *lease, sbk_session *session, bool full);
sbk_status sbk_lease_release(const sbk_lease *lease, sbk_session *session);
/* These two start or renew, and end, the sign that this partition is running. */
sbk_status sbk_lease_show(const sbk_lease *lease, sbk_session *session);
sbk_status sbk_lease_hide(const sbk_lease *lease, sbk_session *session);
/* SBK_OK if any partition shows that sign, and SBK_MISSING if none does. */
sbk_status sbk_lease_find_partitions(const sbk_lease *lease, sbk_session *session);
/* Whether a key of this name may be a lease, and whether this value proves it. */
bool sbk_lease_is_key(const char *key);
bool sbk_lease_is_value(const void *value, size_t size);

#endif
