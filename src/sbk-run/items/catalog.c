#include "sbk-run/items/catalog.h"

#include "base/memory.h"

void sbk_catalog_add(sbk_catalog *catalog, const sbk_item *item)
{
    /* Not sbk_grow, whose zeroing would make the unused half resident. */
    if (catalog->count == catalog->capacity) {
        catalog->capacity = SBK_MAX(1024, catalog->capacity * 2);
        catalog->entries =
            sbk_resize(catalog->entries, catalog->capacity, sizeof *catalog->entries);
    }
    catalog->entries[catalog->count++] =
        (struct sbk_catalog_entry){catalog->names.size, item->size};
    const char *version = item->version ? item->version : "";
    sbk_buffer_append(&catalog->names, item->name, strlen(item->name) + 1);
    sbk_buffer_append(&catalog->names, version, strlen(version) + 1);
}

void sbk_catalog_name(const sbk_catalog *catalog, uint64_t number, sbk_request *request)
{
    const struct sbk_catalog_entry *entry = &catalog->entries[number];
    request->name = (const char *)catalog->names.data + entry->name_at;
    const char *version = request->name + strlen(request->name) + 1;
    request->version = *version ? version : NULL;
    request->stored_size = atomic_load_explicit(&entry->size, memory_order_relaxed);
}

uint32_t sbk_catalog_node_of(const char *name, uint32_t nodes)
{
    uint32_t hash = 0;
    for (const uint8_t *at = (const uint8_t *)name; *at;) {
        uint32_t code = *at++;
        if (code >= 0xC0)
            code &= code >= 0xF0 ? 0x07 : code >= 0xE0 ? 0x0F : 0x1F;
        while ((*at & 0xC0) == 0x80)
            code = code << 6 | (*at++ & 0x3FU);
        /* Java hashes UTF-16, where this takes a surrogate pair. */
        if (code > 0xFFFF) {
            hash = hash * 31 + 0xD800 + ((code - 0x10000) >> 10);
            code = 0xDC00 + (code & 0x3FF);
        }
        hash = hash * 31 + code;
    }
    const int64_t remainder = (int32_t)hash % (int64_t)nodes;
    return (uint32_t)(remainder < 0 ? remainder + nodes : remainder);
}
