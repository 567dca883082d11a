/* The list of files in a bundle that sbk-gem has copied, under the name that vouches for it. */
#include "fuzz.h"
#include "sbk-gem/manifest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sbk_buffer manifest = {0};
    sbk_error error;
    sbk_buffer_append(&manifest, data, size);
    fuzz_save("bundle/" GEM_MANIFEST, data, size);
    gem_bundle_name name = gem_manifest_name(&manifest);
    const bool sound = gem_manifest_verify("bundle", &name, &error) == 0;
    assert(!sound || !strstr(sbk_buffer_text(&manifest), "../"));
    name.text[GEM_NAME_LENGTH - 1] ^= 1;
    const int under_another_name = gem_manifest_verify("bundle", &name, &error);
    assert(under_another_name != 0);
    sbk_buffer_free(&manifest);
    return 0;
}
