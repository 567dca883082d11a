/* The S3 driver's -object-file. */
#include "s3/object-file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const s3_options options = {.catalog_max_objects = 20};
    const sbk_job job = {.partition_count = 1 + size % 2};
    const s3_layout layout = {&options, &job};
    s3_catalog catalog = {0};
    sbk_error error;
    if (s3_read_object_file(&catalog, &layout, fuzz_save("objects", data, size), &error) != 0)
        assert(strstr(error.text, "line "));
    assert(catalog.count <= options.catalog_max_objects);
    s3_catalog_find_ranged(&catalog, size);
    for (size_t i = 0; i < catalog.count; i++) {
        /* A request for an empty key would go to the bucket itself. */
        const size_t length = strlen(s3_object_key(&catalog, &catalog.objects[i]));
        assert(length > 0 && length <= S3_MAX_KEY_BYTES);
    }
    s3_catalog_free(&catalog);
    return 0;
}
