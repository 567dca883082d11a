#include "s3/keys.h"

#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/random.h"
#include "s3/encode.h"

#define DATASET_NAME "sbk-dataset."
#define DESCRIPTION_NAME "sbk-description."
#define COPIES_NAME "sbk-copies."
#define PARTITION_NAME "partition-"
#define COPY_ENDING ".copy"
#define INDEX_DIGITS 12
/* Random ids are above this. One that a person types, or takes from a clock, may be a word. */
#define SMALLEST_UNIQUE_RUN (UINT64_C(1) << 44)
#define LONGEST_ENDING 64 /* hashed folders, the writer, the partition and the number */

static const char decimal[] = "0123456789";
static const char base36[] = "0123456789abcdefghijklmnopqrstuvwxyz";

static char *as_folder(const char *given)
{
    const char *name = given ? given + strspn(given, "/") : "";
    return sbk_format("%s%s", name, *name && name[strlen(name) - 1] != '/' ? "/" : "");
}

int s3_layout_configure(s3_layout *layout, const s3_options *options, const sbk_job *job,
                        sbk_error *error)
{
    sbk_buffer run_name = {0};
    s3_append_number(&run_name, job->run_id, 36);
    *layout =
        (s3_layout){options,
                    job,
                    as_folder(options->prefix),
                    as_folder(options->copy_prefix),
                    .run_name = sbk_buffer_text(&run_name),
                    .hashed = options->fs_access || options->key_distribution == S3_KEYS_HASHED,
                    .unique_run = job->run_id >= SMALLEST_UNIQUE_RUN};
    layout->stem = sbk_format("%s-%s-", options->bucket, layout->run_name);
    layout->own_folder =
        options->partition_by_prefix
            ? sbk_format("%s" PARTITION_NAME "%" PRIu32 "/", layout->folder, job->partition_index)
            : sbk_strdup(layout->folder);
    if (job->dataset) {
        char *const all_copies = layout->copy_folder;
        layout->copy_folder =
            sbk_format("%s%s" COPIES_NAME "%s/", all_copies, layout->folder, job->dataset);
        free(all_copies);
    }
    size_t longest = SBK_MAX(strlen(layout->folder), strlen(layout->copy_folder)) +
                     strlen(layout->own_folder + strlen(layout->folder)) + strlen(layout->stem);
    if (job->dataset) {
        layout->dataset_folder = sbk_format("%s" DATASET_NAME "%s/", layout->folder, job->dataset);
        layout->description_key =
            sbk_format("%s" DESCRIPTION_NAME "%s", layout->folder, job->dataset);
        longest = SBK_MAX(longest, strlen(layout->dataset_folder));
    }
    if (!s3_is_utf8(layout->folder) || !s3_is_utf8(layout->copy_folder))
        return sbk_fail(error, "-prefix and -copy-prefix must be UTF-8");
    if (longest + LONGEST_ENDING > S3_MAX_KEY_BYTES)
        return sbk_fail(error, "-prefix, -copy-prefix or -dataset is too long for keys of %d bytes",
                        S3_MAX_KEY_BYTES);
    return 0;
}

void s3_layout_free(s3_layout *layout)
{
    free(layout->folder);
    free(layout->copy_folder);
    free(layout->own_folder);
    free(layout->description_key);
    free(layout->dataset_folder);
    free(layout->run_name);
    free(layout->stem);
}

static void append_hashed_folders(const s3_layout *layout, uint64_t hash, sbk_buffer *key)
{
    if (!layout->hashed)
        return;
    char hex[5];
    s3_hex(hex, (uint8_t[]){(uint8_t)(hash >> 8), (uint8_t)hash}, 2);
    sbk_buffer_append(key, (char[]){hex[0], hex[1], '/', hex[2], hex[3], '/'}, 6);
}

void s3_run_key(const s3_layout *layout, bool copy, uint64_t index, sbk_buffer *key)
{
    const sbk_job *job = layout->job;
    const uint64_t writers = (uint64_t)job->writers * job->partition_count;
    const uint64_t writer = index % writers, sequence = index / writers;
    const uint64_t partition = writer % job->partition_count;
    /* One to one for each writer, so random keys never collide, and a reader can work them out. */
    const uint64_t hash = sbk_mix(sbk_mix(job->run_id * SBK_GOLDEN + writer) + sequence);
    key->size = 0;
    sbk_buffer_append_text(key, copy ? layout->copy_folder : layout->folder);
    if (layout->options->partition_by_prefix) {
        sbk_buffer_append_text(key, PARTITION_NAME);
        s3_append_number(key, partition, 10);
        sbk_buffer_append_text(key, "/");
    }
    append_hashed_folders(layout, hash, key);
    sbk_buffer_append_text(key, layout->stem);
    s3_append_number(key, writer, 10);
    if (job->partition_count > 1) {
        sbk_buffer_append_text(key, "-p");
        s3_append_number(key, partition, 10);
    }
    sbk_buffer_append_text(key, "-");
    s3_append_number(key, layout->options->key_distribution == S3_KEYS_RANDOM ? hash : sequence + 1,
                     36);
    if (copy)
        sbk_buffer_append_text(key, COPY_ENDING);
}

void s3_dataset_key(const s3_layout *layout, uint64_t index, sbk_buffer *key)
{
    const uint64_t hash = sbk_mix(index + SBK_GOLDEN);
    const uint64_t number = layout->options->key_distribution == S3_KEYS_RANDOM ? hash : index;
    key->size = 0;
    sbk_buffer_append_text(key, layout->dataset_folder);
    append_hashed_folders(layout, hash, key);
    size_t zeros = INDEX_DIGITS - 1;
    for (uint64_t rest = number / 10; rest && zeros; rest /= 10)
        zeros--;
    sbk_buffer_append(key, "00000000000", zeros);
    s3_append_number(key, number, 10);
}

/* The inverse of sbk_mix: each step is undone, the products by their modular inverses. */
static uint64_t unmix(uint64_t x)
{
    x = (x ^ x >> 31 ^ x >> 62) * UINT64_C(0x319642B2D24D8EC3);
    x = (x ^ x >> 27 ^ x >> 54) * UINT64_C(0x96DE1B173F119089);
    return x ^ x >> 30 ^ x >> 60;
}

bool s3_dataset_index(const s3_layout *layout, const char *key, uint64_t *index)
{
    const char *slash = strrchr(key, '/');
    *index = slash ? strtoull(slash + 1, NULL, 10) : 0;
    if (layout->options->key_distribution == S3_KEYS_RANDOM)
        *index = unmix(*index) - SBK_GOLDEN;
    sbk_buffer made = {0};
    s3_dataset_key(layout, *index, &made);
    const bool same = strcmp(sbk_buffer_text(&made), key) == 0;
    sbk_buffer_free(&made);
    return same;
}

/* The parsers below take a position and return the next, or NULL, which they pass on. */

static const char *after_text(const char *at, const char *text)
{
    const size_t length = strlen(text);
    return at && strncmp(at, text, length) == 0 ? at + length : NULL;
}

static const char *after_number(const char *at, const char *digits)
{
    const size_t length = at ? strspn(at, digits) : 0;
    return length == 0 || (length > 1 && *at == '0') ? NULL : at + length;
}

static bool is_run_name(const char *bucket, const char *name, uint64_t *run)
{
    const char *run_at = after_text(after_text(name, bucket), "-");
    const char *at = after_number(after_text(after_number(run_at, base36), "-"), decimal);
    const char *partitioned = after_text(after_number(after_text(at, "-p"), decimal), "-");
    at = after_number(partitioned ? partitioned : after_text(at, "-"), base36);
    if (!run_at || !at || (*at && strcmp(at, COPY_ENDING) != 0))
        return false;
    errno = 0;
    *run = strtoull(run_at, NULL, 36);
    return errno == 0;
}

static bool is_warmup_name(const char *name, uint64_t *run)
{
    const char *run_at = after_text(name, S3_WARMUP_NAME), *at = after_number(run_at, base36);
    for (int numbers = 0; numbers < 3; numbers++)
        at = after_number(after_text(at, "-"), decimal);
    if (!run_at || !at || *at)
        return false;
    *run = strtoull(run_at, NULL, 36);
    return true;
}

static bool is_dataset_key(const char *key, const char *name)
{
    const size_t digits = strspn(name, decimal);
    if (name == key || name[digits] || digits < INDEX_DIGITS)
        return false;
    const char *end = name - 1;
    if (end - key > 6 && end[-3] == '/' && end[-6] == '/')
        end -= 6;
    const char *folder = end;
    while (folder > key && folder[-1] != '/')
        folder--;
    return after_text(folder, DATASET_NAME);
}

static const char *last_name(const char *key)
{
    const char *slash = strrchr(key, '/');
    return slash ? slash + 1 : key;
}

s3_key_kind s3_classify_key(const char *bucket, const char *key, uint64_t *run)
{
    const char *name = last_name(key);
    if (is_run_name(bucket, name, run))
        return S3_RUN_KEY;
    if (is_warmup_name(name, run))
        return S3_WARMUP_KEY;
    return is_dataset_key(key, name) ? S3_DATASET_KEY : S3_FOREIGN_KEY;
}

bool s3_key_is_of_this_run(const s3_layout *layout, const char *key)
{
    uint64_t run = 0;
    const s3_key_kind kind = s3_classify_key(layout->options->bucket, key, &run);
    return (kind == S3_RUN_KEY || kind == S3_WARMUP_KEY) && run == layout->job->run_id;
}

bool s3_key_proves_itself(const s3_layout *layout, const char *key)
{
    return layout->unique_run && s3_key_is_of_this_run(layout, key);
}

s3_scope s3_scope_of(const s3_layout *layout, s3_scope_kind kind)
{
    const bool in_folders = layout->hashed || layout->options->partition_by_prefix;
    const char *folder = kind == S3_THE_COPIES ? layout->copy_folder : layout->folder;
    switch (kind) {
    case S3_THE_DATASET:
        return (s3_scope){kind, sbk_strdup(layout->dataset_folder)};
    case S3_THE_DATASETS_COPIES:
        return (s3_scope){kind, sbk_strdup(layout->copy_folder)};
    case S3_THE_RUN:
    case S3_THE_COPIES:
        return (s3_scope){kind, sbk_format("%s%s", folder, in_folders ? "" : layout->stem)};
    case S3_THE_WARMUP:
        return (s3_scope){kind, sbk_format("%s" S3_WARMUP_NAME "%s-", folder, layout->run_name)};
    case S3_THIS_NODES_WARMUP:
        return (s3_scope){kind, sbk_format("%s" S3_WARMUP_NAME "%s-%" PRIu32 "-", folder,
                                           layout->run_name, layout->job->partition_index)};
    default:
        return (s3_scope){kind, sbk_strdup(folder)};
    }
}

/* Whether `rest` has no folders but the partition's and the hashed ones, unlike a deeper -prefix.
 */
static bool is_directly_within(const s3_layout *layout, const char *rest)
{
    unsigned folders = 0;
    for (; *rest; rest++)
        folders += *rest == '/';
    return folders == layout->options->partition_by_prefix + 2U * layout->hashed;
}

bool s3_in_scope(const s3_layout *layout, const s3_scope *scope, const char *key)
{
    const char *rest = after_text(key, scope->prefix);
    uint64_t run;
    if (!rest)
        return false;
    switch (scope->kind) {
    case S3_EVERYTHING:
        return true;
    case S3_ONE_KEY:
        return !*rest;
    case S3_THE_DATASET:
        return s3_classify_key(layout->options->bucket, key, &run) == S3_DATASET_KEY;
    case S3_THE_DATASETS_COPIES:
        return s3_classify_key(layout->options->bucket, key, &run) == S3_RUN_KEY && s3_is_copy(key);
    case S3_THE_RUN:
    case S3_THE_COPIES:
        return s3_key_is_of_this_run(layout, key) &&
               s3_is_copy(key) == (scope->kind == S3_THE_COPIES) &&
               is_directly_within(layout, rest);
    default:
        return s3_key_is_of_this_run(layout, key);
    }
}

bool s3_is_copy(const char *key)
{
    const char *dot = strrchr(key, '.');
    return dot && strcmp(dot, COPY_ENDING) == 0;
}

bool s3_is_description(const char *key)
{
    return after_text(last_name(key), DESCRIPTION_NAME);
}

uint32_t s3_key_maker(const char *bucket, const char *key)
{
    uint64_t run;
    if (s3_classify_key(bucket, key, &run) != S3_RUN_KEY)
        return 0;
    const char *field = strrchr(key, '-');
    while (field[-1] != '-')
        field--;
    return *field == 'p' ? (uint32_t)strtoul(field + 1, NULL, 10) + 1 : 0;
}

uint64_t s3_key_identity(const char *key)
{
    return s3_is_copy(key) ? 0 : sbk_hash(key, strlen(key)) | 1;
}
