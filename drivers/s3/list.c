#include "s3/list.h"

#include "base/memory.h"
#include "s3/encode.h"

#define MAX_EMPTY_PAGES 10000
#define TYPICAL_ENTRY_BYTES 256

/* A page is held back until it is whole: it may be retried, and may name its encoding last. */
typedef struct stored_entry {
    uint64_t size;
    bool is_object;
    /* The key and the id follow, each with its NUL. */
    size_t key_bytes, id_bytes;
} stored_entry;

static bool is(const char *name, const char *wanted)
{
    return *name == *wanted && strcmp(name, wanted) == 0;
}

static void set_text(sbk_buffer *buffer, const char *text)
{
    buffer->size = 0;
    sbk_buffer_append_text(buffer, text);
}

static char *text_or_null(sbk_buffer *buffer)
{
    return buffer->size ? sbk_buffer_text(buffer) : NULL;
}

static void store_entry(s3_list *list, bool is_object)
{
    const stored_entry entry = {list->size, is_object, list->key.size + 1, list->id.size + 1};
    sbk_buffer_append(&list->page, &entry, sizeof entry);
    sbk_buffer_append(&list->page, sbk_buffer_text(&list->key), entry.key_bytes);
    sbk_buffer_append(&list->page, sbk_buffer_text(&list->id), entry.id_bytes);
    set_text(&list->last_key, sbk_buffer_text(&list->key));
    list->count++;
    list->size = list->key.size = list->id.size = 0;
}

static void take_field(s3_list *list, const char *name, const char *text)
{
    if (is(name, "Key") || is(name, "Prefix"))
        set_text(&list->key, text);
    else if (is(name, "Size"))
        list->size = strtoull(text, NULL, 10);
    else if (is(name, "VersionId") || is(name, "UploadId"))
        set_text(&list->id, text);
}

static void on_element(s3_call *call, unsigned depth, const char *name, char *text)
{
    s3_list *list = call->owner;
    if (depth == 3)
        take_field(list, name, text);
    else if (depth != 2)
        return;
    else if (is(name, "Contents") || is(name, "Version") || is(name, "Upload"))
        store_entry(list, true);
    else if (is(name, "DeleteMarker") || is(name, "CommonPrefixes"))
        store_entry(list, false);
    else if (is(name, "IsTruncated"))
        list->truncated = is(text, "true");
    else if (is(name, "EncodingType"))
        list->encoded = is(text, "url");
    else if (is(name, "NextContinuationToken") || is(name, "NextMarker") ||
             is(name, "NextKeyMarker"))
        set_text(&list->next_cursor[0], text);
    else if (is(name, "NextVersionIdMarker") || is(name, "NextUploadIdMarker"))
        set_text(&list->next_cursor[1], text);
}

static void clear_page(s3_call *call)
{
    s3_list *list = call->owner;
    list->count = list->size = 0;
    list->page.size = list->key.size = list->id.size = list->last_key.size = 0;
    list->next_cursor[0].size = list->next_cursor[1].size = 0;
    list->encoded = list->truncated = false;
}

static bool uses_token(const s3_list *list, const s3_call *call)
{
    return list->query.kind == S3_LIST_OBJECTS &&
           call->session->service->options->list_api_version == 2;
}

static bool same_text(sbk_buffer *one, sbk_buffer *other)
{
    return strcmp(sbk_buffer_text(one), sbk_buffer_text(other)) == 0;
}

static void advance(s3_list *list, s3_call *call)
{
    sbk_buffer *next = list->next_cursor;
    if (!uses_token(list, call)) {
        /* Version 1 names its next marker only where there is a delimiter. */
        if (next[0].size == 0 && list->query.kind == S3_LIST_OBJECTS)
            set_text(&next[0], sbk_buffer_text(&list->last_key));
        if (list->encoded)
            s3_decode(sbk_buffer_text(&next[0]));
    }
    list->empty_pages = list->count ? 0 : list->empty_pages + 1;
    if (next[0].size == 0)
        s3_call_fail(call, "bad reply", "a truncated listing does not say where it goes on");
    else if (same_text(&next[0], &list->cursor[0]) && same_text(&next[1], &list->cursor[1]))
        s3_call_fail(call, "bad reply", "a truncated listing leads back to the same page");
    else if (list->empty_pages > MAX_EMPTY_PAGES)
        s3_call_fail(call, "bad reply", "a listing has %d empty pages in a row", MAX_EMPTY_PAGES);
    for (size_t i = 0; i < 2; i++)
        set_text(&list->cursor[i], sbk_buffer_text(&next[i]));
}

static void end_page(s3_call *call)
{
    s3_list *list = call->owner;
    if (!call->failed && list->truncated)
        advance(list, call);
    list->more = !call->failed && list->truncated;
}

static void ask_for_objects(s3_list *list, s3_call *call, uint64_t max_entries)
{
    const s3_list_query *query = &list->query;
    const char *cursor = text_or_null(&list->cursor[0]);
    const bool v2 = uses_token(list, call);
    s3_call_query(call, "continuation-token", v2 ? cursor : NULL);
    s3_call_query(call, "delimiter", query->delimiter);
    s3_call_query(call, "encoding-type", "url");
    s3_call_query(call, "fetch-owner", query->owners ? "true" : NULL);
    if (v2)
        s3_call_query(call, "list-type", "2");
    else
        s3_call_query(call, "marker", cursor ? cursor : query->start_after);
    s3_call_query_number(call, "max-keys", max_entries);
    s3_call_query(call, "metadata", query->metadata ? "true" : NULL);
    s3_call_query(call, "prefix", query->prefix);
    s3_call_query(call, "start-after", v2 && !cursor ? query->start_after : NULL);
}

static void ask_for_page(s3_list *list, s3_call *call, uint64_t max_entries)
{
    static const s3_reading readings[] = {
        [S3_LIST_OBJECTS] = {"ListBucketResult", on_element, .restart = clear_page},
        [S3_LIST_VERSIONS] = {"ListVersionsResult", on_element, .restart = clear_page},
        [S3_LIST_UPLOADS] = {"ListMultipartUploadsResult", on_element, .restart = clear_page}};
    const s3_list_kind kind = list->query.kind;
    s3_call_begin(call, "GET", call->session->service->options->bucket, NULL);
    if (kind == S3_LIST_OBJECTS) {
        ask_for_objects(list, call, max_entries);
    } else {
        const bool uploads = kind == S3_LIST_UPLOADS;
        s3_call_query(call, "encoding-type", "url");
        s3_call_query(call, "key-marker", text_or_null(&list->cursor[0]));
        s3_call_query_number(call, uploads ? "max-uploads" : "max-keys", max_entries);
        s3_call_query(call, "prefix", list->query.prefix);
        s3_call_query(call, uploads ? "upload-id-marker" : "version-id-marker",
                      text_or_null(&list->cursor[1]));
        s3_call_query(call, uploads ? "uploads" : "versions", "");
    }
    call->reading = &readings[kind];
    call->expected_size = max_entries * TYPICAL_ENTRY_BYTES;
    call->owner = list;
    clear_page(call);
}

static void on_page(s3_call *call)
{
    end_page(call);
    ((s3_list *)call->owner)->done(call);
}

void s3_list_page(s3_list *list, s3_call *call, uint64_t max_entries, s3_call_handler *done,
                  void *owner)
{
    list->done = done;
    list->owner = owner;
    ask_for_page(list, call, max_entries);
    s3_call_start(call, on_page, list);
}

void s3_list_begin(s3_list *list, const s3_list_query *query)
{
    list->query = *query;
    list->more = true;
    list->empty_pages = 0;
    list->cursor[0].size = list->cursor[1].size = 0;
}

void s3_list_free(s3_list *list)
{
    sbk_buffer *buffers[] = {&list->cursor[0],      &list->cursor[1], &list->next_cursor[0],
                             &list->next_cursor[1], &list->key,       &list->id,
                             &list->last_key,       &list->page};
    for (size_t i = 0; i < SBK_COUNT_OF(buffers); i++)
        sbk_buffer_free(buffers[i]);
}

static int unpack_page(const s3_list *list, s3_entry *entries, sbk_error *error)
{
    for (size_t at = 0; at < list->page.size;) {
        stored_entry stored;
        memcpy(&stored, list->page.data + at, sizeof stored);
        char *key = (char *)list->page.data + at + sizeof stored, *id = key + stored.key_bytes;
        at += sizeof stored + stored.key_bytes + stored.id_bytes;
        /* A request for an empty key would go to the bucket itself. */
        if (!*key || (list->encoded && !s3_decode(key)))
            return sbk_fail(error, "the server listed a key that is empty or holds a NUL");
        const bool has_id = *id && list->query.kind != S3_LIST_OBJECTS;
        *entries++ = (s3_entry){key, has_id ? id : NULL, stored.size, stored.is_object};
    }
    return 0;
}

static int visit_page(const s3_list *list, s3_list_visitor *visit, void *context, sbk_error *error)
{
    const size_t count = (size_t)list->count;
    s3_entry *entries = sbk_alloc(count + 1, sizeof *entries);
    const int result =
        unpack_page(list, entries, error) ? -1 : visit(context, entries, count, error);
    free(entries);
    return result;
}

int s3_list_all(s3_call *call, const s3_list_query *query, s3_list_visitor *visit, void *context,
                sbk_error *error)
{
    s3_list list = {0};
    int result = 0;
    for (s3_list_begin(&list, query); list.more && result == 0;) {
        ask_for_page(&list, call, S3_PAGE_ENTRIES);
        result = s3_call_run(call, &list, error);
        if (result)
            break;
        end_page(call);
        result =
            call->failed ? s3_call_error(call, error) : visit_page(&list, visit, context, error);
    }
    s3_list_free(&list);
    return result < 0 ? -1 : 0;
}
