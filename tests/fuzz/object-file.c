/* The S3 driver's -object-file. */
#include "s3/object-file.h"
#include "fuzz.h"

static int check_page(void *context, s3_entry *entries, size_t count, sbk_error *error)
{
    (void)error;
    *(size_t *)context += count;
    for (size_t i = 0; i < count; i++) {
        /* A request for an empty key would go to the bucket itself. */
        const size_t length = strlen(entries[i].key);
        assert(length > 0 && length <= S3_MAX_KEY_BYTES);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    s3_object_file file = {fuzz_save("objects", data, size), size % 2 ? "a" : "", 20};
    size_t count = 0;
    sbk_error error;
    if (s3_object_file_open(&file, &error) != 0)
        assert(strstr(error.text, "line "));
    else if (s3_object_file_list(&file, 3, check_page, &count, &error) != 0)
        fuzz_give_up(&error);
    assert(count <= file.most);
    s3_object_file_close(&file);
    return 0;
}
