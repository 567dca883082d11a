/* Pages through a bucket's objects, versions or unfinished uploads. */
#ifndef S3_LIST_H
#define S3_LIST_H

#include "s3/call.h"

typedef enum s3_list_kind {
    S3_LIST_OBJECTS,
    S3_LIST_VERSIONS,
    S3_LIST_UPLOADS
} s3_list_kind;

/* Texts are NULL where absent, and must outlast the listing. */
typedef struct s3_list_query {
    s3_list_kind kind;
    const char *prefix, *start_after, *delimiter;
    bool owners, metadata;
} s3_list_query;

/* What owner.h has found out about an object. */
typedef enum s3_owner {
    S3_UNPROVED,
    S3_OWN,
    S3_FOREIGN,
    S3_UNREADABLE,
    S3_ABSENT
} s3_owner;

typedef struct s3_entry {
    const char *key;
    const char *id; /* of the version or upload; NULL for a plain object */
    uint64_t size;
    bool is_object; /* not a delete marker or a common prefix */
    s3_owner owner;
} s3_entry;

/* A zeroed one is ready for s3_list_begin. */
typedef struct s3_list {
    s3_list_query query;
    bool more;      /* another page follows */
    uint64_t count; /* of the entries on this page */
    void *owner;

    /* Private. */
    s3_call_handler *done;
    sbk_buffer cursor[2], next_cursor[2], key, id, last_key;
    sbk_buffer page;
    uint64_t size;
    bool encoded, truncated;
    uint32_t empty_pages;
} s3_list;

void s3_list_begin(s3_list *list, const s3_list_query *query);
void s3_list_free(s3_list *list);
/* Asks for the next page. `done` finds the list in call->owner, and `owner` in that. */
void s3_list_page(s3_list *list, s3_call *call, uint64_t max_entries, s3_call_handler *done,
                  void *owner);

/* Gets each page, whose entries it may rearrange. Returns 0, 1 to stop early, or -1. */
typedef int s3_list_visitor(void *context, s3_entry *entries, size_t count, sbk_error *error);
/* For untimed steps. The visitor may use the call. */
int s3_list_all(s3_call *call, const s3_list_query *query, s3_list_visitor *visit, void *context,
                sbk_error *error);

#endif
