#include "reports.h"

#include <dirent.h>
#include <fnmatch.h>

#include "base/diag.h"
#include "base/memory.h"
#include "formats.h"

/* The directory was empty, so whatever is in it has just been claimed. */
static int refuse_names_of_runs(const char *directory, sbk_error *error)
{
    DIR *listing = opendir(directory);
    int result = 0;
    for (const struct dirent *item; listing && result == 0 && (item = readdir(listing));)
        if (fnmatch("[0-9][0-9][0-9]*-[0-9][0-9]*.sbk", item->d_name, 0) == 0 ||
            fnmatch("[0-9][0-9][0-9]*-[0-9][0-9]*.json", item->d_name, 0) == 0)
            result = sbk_fail(error, "%s/%s is a name that the sweep gives to a run's files",
                              directory, item->d_name);
    if (listing)
        closedir(listing);
    return result;
}

int reports_claim(sweep_reports *reports, const sweep *series, sbk_error *error)
{
    static const char *const options[REPORT_FILES] = {"csvfile", "jsonfile", "html"};
    const sweep_settings *settings = &series->settings;
    const char *const paths[REPORT_FILES] = {settings->csv_file, settings->json_file,
                                             settings->html_file};
    const sbk_outfile_terms terms = {.may_replace = settings->replace};
    if (settings->replace && !paths[REPORT_CSV] && !paths[REPORT_JSON] && !paths[REPORT_PAGE])
        return sbk_fail(error, "-replace needs a report file");
    for (size_t i = 0; i < REPORT_FILES; i++)
        if (paths[i] && sbk_outfile_claim(&reports->files[i], options[i], paths[i], terms, error) !=
                            SBK_EXIT_OK)
            return -1;
    return series->directory ? refuse_names_of_runs(series->directory, error) : 0;
}

static bool has_figures(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_object_get(json_array_get(rows, i), "op"))
            return true;
    return false;
}

int reports_write(const sweep_reports *reports, const sweep *series)
{
    static format_writer *const writers[REPORT_FILES] = {write_csv, write_json, write_page};
    const sweep_settings *settings = &series->settings;
    if (json_array_size(series->found.rows) > 0)
        (settings->csv ? write_csv : settings->json ? write_json : write_text)(stdout, series);
    if (!has_figures(series->found.rows))
        return SBK_EXIT_OK;
    int status = SBK_EXIT_OK;
    for (size_t i = 0; i < REPORT_FILES; i++) {
        if (!reports->files[i])
            continue;
        sbk_error error;
        FILE *file = sbk_outfile_start_stream(reports->files[i], &error);
        if (file)
            writers[i](file, series);
        if (!file || sbk_outfile_close_stream(reports->files[i], file, &error) != 0)
            status = sbk_report(&error, SBK_EXIT_FAILED);
    }
    return status;
}

void reports_release(sweep_reports *reports)
{
    for (size_t i = 0; i < REPORT_FILES; i++)
        sbk_outfile_release(reports->files[i]);
}
