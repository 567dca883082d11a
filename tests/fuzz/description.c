/* The description of a data set, which comes from the store. */
#include "sbk-run/items/description.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = sbk_strndup((const char *)data, size);
    sbk_description first, second = {0};
    sbk_error error;
    if (sbk_description_parse(&first, text, &error) == 0) {
        char *again = sbk_description_text(&first);
        const int result = sbk_description_parse(&second, again, &error);
        assert(result == 0 && first.items == second.items && first.gaps == second.gaps &&
               first.options.count == second.options.count);
        free(again);
    }
    sbk_pairs_free(&first.options);
    sbk_pairs_free(&second.options);
    free(text);
    return 0;
}
