/* The shared key, as a TLS 1.3 pre-shared key. */
#ifndef AGG_KEY_H
#define AGG_KEY_H

#include <stdbool.h>

#include <sbk/error.h>

typedef struct agg_key agg_key;

/* Returns NULL on failure. */
agg_key *agg_key_load(const char *path, sbk_error *error);
void agg_key_free(agg_key *key);
/* A session that only a holder of the key can complete, or NULL if memory has run out. */
struct ssl_st *agg_key_session(const agg_key *key, bool is_server);

#endif
