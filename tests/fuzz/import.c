/* Text into sbk-dump -r. What it accepts must give a sound stream. */
#include "sbk-dump/import.h"
#include "base/diag.h"
#include "fuzz.h"
#include "stats/stats.h"

static int report(const char *path)
{
    sbk_settings settings;
    sbk_error error;
    if (sbk_settings_read(&settings, &(sbk_pairs){0}, &error) != 0)
        fuzz_give_up(&error);
    const int status = sbk_stats_read(&settings, NULL, &path, 1);
    sbk_settings_free(&settings);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_save("text", data, size);
    for (int from_fio = 0; from_fio < 2; from_fio++) {
        fuzz_capture_stdout("stream");
        const import_options options = {from_fio, .live = size % 2, .class_name = "import"};
        if (import_text(&(sbk_texts){&path, 1}, &options) == SBK_EXIT_OK)
            assert(report("stream") == SBK_EXIT_OK);
    }
    return 0;
}
