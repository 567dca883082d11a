/* -run-manifest: the settings of a run, fit to be published with its results. */
#include <errno.h>
#include <jansson.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "s3/store.h"

static void add_option(void *options, const char *name, const char *value)
{
    static const char *const withheld[] = {"url",           "key",     "secret",
                                           "session-token", "profile", "extra-headers"};
    for (size_t i = 0; i < SBK_COUNT_OF(withheld); i++)
        if (strcmp(name, withheld[i]) == 0)
            return;
    char *text = sbk_strdup(value);
    sbk_text_make_printable(text);
    json_object_set_new(options, name, json_string(text));
    free(text);
}

static json_t *describe_run(const s3_store *store)
{
    const sbk_job *job = store->job;
    json_t *options = json_object(), *operations = json_array(), *headers = json_array();
    job->host->each_option(add_option, options);
    add_option(options, "region", store->service.login.region);
    for (size_t op = 0; op < S3_OP_COUNT; op++)
        if (job->uses[op])
            json_array_append_new(operations, json_string(s3_operations[op].name));
    for (size_t i = 0; i < store->service.extra_text.count; i++)
        json_array_append_new(headers, json_string(store->service.extra[i].name));
    return json_pack("{si ss ss so si si si si sI so so}", "schema", 1, "class", job->class_name,
                     "run", store->layout.run_name, "operations", operations, "writers",
                     (int)job->writers, "readers", (int)job->readers, "depth", (int)store->depth,
                     "endpoint_count", (int)store->service.endpoint_count, "catalog_objects",
                     (json_int_t)store->catalog_objects, "extra_header_names", headers, "options",
                     options);
}

static bool is_manifest(const char *path)
{
    json_t *earlier = json_load_file(path, 0, NULL), *operations, *options;
    int schema;
    const char *class_name, *run;
    const bool matches =
        earlier && json_unpack(earlier, "{si ss ss so so}", "schema", &schema, "class", &class_name,
                               "run", &run, "operations", &operations, "options", &options) == 0;
    json_decref(earlier);
    return matches;
}

static int check_folder(const char *path, sbk_error *error)
{
    char *copy = sbk_strdup(path);
    const int code = access(dirname(copy), W_OK | X_OK) == 0 ? 0 : errno;
    free(copy);
    return code ? sbk_fail_errno(error, code, "-run-manifest %s", path) : 0;
}

int s3_check_manifest(const s3_store *store, sbk_error *error)
{
    const char *path = store->options.run_manifest;
    struct stat status;
    if (!s3_given(path))
        return 0;
    if (stat(path, &status) != 0)
        return check_folder(path, error);
    if (access(path, W_OK) != 0)
        return sbk_fail_errno(error, errno, "-run-manifest %s", path);
    if (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode) ||
        (S_ISREG(status.st_mode) &&
         (!status.st_size || store->options.replace || is_manifest(path))))
        return 0;
    return sbk_fail(error,
                    "-run-manifest %s would replace something that is not a manifest; name another "
                    "file, or give -replace true",
                    path);
}

int s3_write_manifest(const s3_store *store, sbk_error *error)
{
    const char *path = store->options.run_manifest;
    if (!s3_given(path))
        return 0;
    /* Something else, such as a report of this run, may have taken the name meanwhile. */
    if (s3_check_manifest(store, error))
        return -1;
    FILE *file = fopen(path, "w");
    if (!file)
        return sbk_fail_errno(error, errno, "-run-manifest %s", path);
    json_t *manifest = describe_run(store);
    const bool written =
        json_dumpf(manifest, file, JSON_INDENT(2)) == 0 && fputc('\n', file) != EOF;
    json_decref(manifest);
    if (fclose(file) != 0 || !written)
        return sbk_fail_errno(error, errno, "-run-manifest %s", path);
    return 0;
}
