#include "s3/catalog.h"

#include "base/memory.h"

#define CLAIMED (UINT32_C(1) << 31)

bool s3_falls_to_this_node(const s3_layout *layout, const char *key)
{
    const sbk_job *job = layout->job;
    if (!layout->options->partition_by_prefix)
        return job->partition_count == 1 ||
               s3_key_partition(key, job->partition_count) == job->partition_index;
    const size_t length = strlen(layout->folder);
    return strncmp(key, layout->folder, length) == 0 &&
           strncmp(key + length, layout->partition_folder, strlen(layout->partition_folder)) == 0;
}

static void add(s3_catalog *catalog, const char *key, const char *version, uint64_t size)
{
    /* Not sbk_grow, whose zeroing would make the unused half resident. */
    if (catalog->count == catalog->capacity) {
        catalog->capacity = SBK_MAX(1024, catalog->capacity * 2);
        catalog->objects = sbk_resize(catalog->objects, catalog->capacity, sizeof(s3_object));
    }
    catalog->objects[catalog->count++] = (s3_object){catalog->names.size, size};
    sbk_buffer_append(&catalog->names, key, strlen(key) + 1);
    sbk_buffer_append(&catalog->names, version ? version : "", version ? strlen(version) + 1 : 1);
}

static void keep_spare(s3_catalog *catalog, const char *key, const char *version, uint64_t size)
{
    free(catalog->spare_key);
    free(catalog->spare_version);
    catalog->spare_key = sbk_strdup(key);
    catalog->spare_version = version ? sbk_strdup(version) : NULL;
    catalog->spare_size = size;
}

bool s3_catalog_offer(s3_catalog *catalog, const s3_layout *layout, const char *key,
                      const char *version, uint64_t size)
{
    if (!s3_falls_to_this_node(layout, key)) {
        if (catalog->count == 0 && (!catalog->shared || size > catalog->spare_size))
            keep_spare(catalog, key, version, size);
        catalog->shared = true;
        return true;
    }
    if (catalog->count == layout->options->catalog_max_objects) {
        catalog->truncated = true;
        return false;
    }
    add(catalog, key, version, size);
    return true;
}

void s3_catalog_borrow(s3_catalog *catalog)
{
    if (catalog->count == 0 && catalog->spare_key)
        add(catalog, catalog->spare_key, catalog->spare_version, catalog->spare_size);
}

void s3_catalog_find_ranged(s3_catalog *catalog, uint64_t offset)
{
    catalog->ranged_count = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const s3_object object = catalog->objects[i];
        if (object.size > offset) {
            catalog->objects[i] = catalog->objects[catalog->ranged_count];
            catalog->objects[catalog->ranged_count++] = object;
        }
    }
}

void s3_catalog_start_claims(s3_catalog *catalog)
{
    s3_claims *claims = catalog->claims = sbk_alloc(1, sizeof *claims);
    pthread_mutex_init(&claims->lock, NULL);
    claims->live = sbk_alloc(catalog->count, sizeof *claims->live);
    claims->users = sbk_alloc(catalog->count, sizeof *claims->users);
    for (; claims->live_count < catalog->count; claims->live_count++)
        claims->live[claims->live_count] = claims->live_count;
}

void s3_catalog_free(s3_catalog *catalog)
{
    if (catalog->claims) {
        pthread_mutex_destroy(&catalog->claims->lock);
        free(catalog->claims->live);
        free(catalog->claims->users);
        free(catalog->claims);
    }
    free(catalog->objects);
    free(catalog->spare_key);
    free(catalog->spare_version);
    sbk_buffer_free(&catalog->names);
}

const char *s3_object_key(const s3_catalog *catalog, const s3_object *object)
{
    return (const char *)catalog->names.data + object->name_at;
}

const char *s3_object_version(const s3_catalog *catalog, const s3_object *object)
{
    const char *key = s3_object_key(catalog, object), *version = key + strlen(key) + 1;
    return *version ? version : NULL;
}

/* A delete passes over objects that are in use, unless all of them are. */
static uint32_t claim(s3_claims *claims, uint32_t at)
{
    for (uint32_t tried = 0; tried < claims->live_count && claims->users[claims->live[at]]; tried++)
        at = (at + 1) % claims->live_count;
    const uint32_t number = claims->live[at];
    claims->live[at] = claims->live[--claims->live_count];
    claims->users[number] |= CLAIMED;
    return number;
}

s3_object *s3_catalog_take(s3_catalog *catalog, s3_op op, uint64_t index)
{
    s3_claims *claims = catalog->claims;
    if (!claims)
        return &catalog->objects[index %
                                 (op == S3_RANGE_GET ? catalog->ranged_count : catalog->count)];
    s3_object *object = NULL;
    pthread_mutex_lock(&claims->lock);
    if (claims->live_count) {
        const uint32_t at = (uint32_t)(index % claims->live_count);
        const uint32_t number = op == S3_DELETE ? claim(claims, at) : claims->live[at];
        claims->users[number] += op != S3_DELETE;
        object = &catalog->objects[number];
    }
    pthread_mutex_unlock(&claims->lock);
    return object;
}

bool s3_catalog_release(s3_catalog *catalog, const s3_object *object)
{
    s3_claims *claims = catalog->claims;
    if (!claims)
        return false;
    pthread_mutex_lock(&claims->lock);
    const uint32_t users = --claims->users[object - catalog->objects];
    pthread_mutex_unlock(&claims->lock);
    return users & CLAIMED;
}
