/* document.helper TEXT: writes a page with each kind of section, with TEXT wherever it can go. */
#include "web/page.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const char *text = argv[1];
    json_t *table = json_pack("{s[{ss}{ssss}] s[[si][{ssss}i][sn]]}", "columns", "name", text,
                              "name", "p99", "unit", "ns", "rows", "slow", 2500000, "text", text,
                              "tone", "bad", 999600, "unknown");
    json_t *chart =
        json_pack("{s{ssss} s{sssssb} s[{ss s[[ii][iis][ii]]}]}", "x", "label", "Rate", "unit",
                  "count", "y", "label", "p99", "unit", "ns", "log", 1, "series", "name", text,
                  "points", 1000, 20000, 4000, 900000, "peak", 3000, 5000000);
    json_t *document =
        json_pack("{ss s[{ssss}{ssso}{ssso}]}", "title", text, "sections", "text", text, "tone",
                  "good", "title", "Figures", "table", table, "title", "Curve", "chart", chart);
    sbk_page_write(stdout, document);
    json_decref(document);
    return 0;
}
