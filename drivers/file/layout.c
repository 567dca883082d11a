/* Works out which bytes of each file a run uses. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/portion.h"
#include "common/file-place.h"
#include "file/file.h"

#define LARGEST_OFFSET ((uint64_t)INT64_MAX)
#define MARK_BLOCK 4096

static uint64_t product(uint64_t a, uint64_t b)
{
    return b != 0 && a > LARGEST_OFFSET / b ? LARGEST_OFFSET : a * b;
}

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* A part of a range, cut between records. */
static sbk_extent slice(sbk_extent whole, uint64_t record, uint32_t index, uint32_t count)
{
    if (count <= 1)
        return whole;
    const uint64_t records = whole.length / record;
    return (sbk_extent){whole.offset + sbk_portions_before(records, count, index) * record,
                        sbk_portion(records, count, index) * record};
}

static uint32_t nodes_sharing(const file_store *store)
{
    return is_partitioned(store) ? store->job->partition_count : 1;
}

/* The part of a node's records that falls to the workers of one file; at least one for each. */
static uint64_t records_in_file(const file_store *store, uint32_t number, uint64_t records)
{
    const uint32_t workers = store->file_each ? store->file_count : dealt_workers(store->job);
    uint64_t sum = 0;
    for (uint32_t worker = number; worker < workers; worker += store->file_count)
        sum += SBK_MAX(sbk_portion(records, workers, worker), 1);
    return sum;
}

/* The most that a run with a count limit moves through one file; 0 if it has no such limit. */
static uint64_t counted_length(const file_store *store, uint32_t number)
{
    const sbk_job *job = store->job;
    if (job->cluster_records == 0 && job->bytes == 0)
        return 0;
    const uint64_t by_bytes = round_up(job->bytes, job->max_size) / job->max_size;
    uint64_t records = job->records > 0 ? job->records : by_bytes;
    const uint32_t nodes = nodes_sharing(store);
    /* All nodes must give a shared file one length, so they go by the count of the first. */
    if (nodes > 1 && job->cluster_records > 0)
        records = sbk_portion(job->cluster_records, nodes, 0);
    if (deals_files(store))
        records = product(records_in_file(store, number, records), nodes);
    else
        records =
            nodes > 1 && job->cluster_records > 0 ? job->cluster_records : product(records, nodes);
    return product(records, job->max_size);
}

/* Whether two files take their room from one file system. */
static bool are_neighbours(const data_file *a, const data_file *b)
{
    return S_ISREG(a->mode) && S_ISREG(b->mode) && a->file_system == b->file_system;
}

static const data_file *first_neighbour(const file_store *store, const data_file *file)
{
    const data_file *first = store->files;
    while (first != file && !are_neighbours(first, file))
        first++;
    return first;
}

/*
 * The free space beside a file, and what the run will empty or write over there if no file's range
 * is over `longest`.
 */
static uint64_t room_beside(const file_store *store, const data_file *first, uint64_t longest)
{
    uint64_t reusable = 0;
    for (uint32_t i = 0; i < store->file_count && !store->append; i++) {
        const data_file *file = &store->files[i];
        const uint64_t present = file->size - SBK_MIN(store->offset, file->size);
        if (are_neighbours(first, file))
            reusable += file->empties ? file->allocated
                                      : SBK_MIN(file->allocated, SBK_MIN(present, longest));
    }
    return sbk_place_room(first->claim.fd, reusable);
}

/* The most that one file may take unasked. All nodes may be using the same file system. */
static uint64_t allowance_beside(const file_store *store, const data_file *first)
{
    const sbk_job *job = store->job;
    if (!S_ISREG(first->mode))
        return LARGEST_OFFSET;
    uint64_t files = 0;
    for (uint32_t i = 0; i < store->file_count; i++)
        files += are_neighbours(first, &store->files[i]);
    files = files * job->partition_count / nodes_sharing(store);
    /* What one long file holds beyond the allowance makes no room for the others. */
    uint64_t allowance = LARGEST_OFFSET;
    for (uint64_t less;
         (less = sbk_place_allowance(room_beside(store, first, allowance), files)) < allowance;)
        allowance = less;
    return SBK_MAX(allowance - allowance % job->max_size,
                   product(job->max_size, nodes_sharing(store)));
}

static uint64_t temporary_length(const file_store *store, uint64_t allowance)
{
    const sbk_job *job = store->job;
    uint64_t length = SBK_MIN(SBK_DEFAULT_FILE_SIZE, allowance);
    /* A short sequential run would never come to the rest. */
    const uint64_t counted = counted_length(store, 0);
    if (counted > 0 && !draws_at_random(job))
        length = SBK_MIN(length, counted);
    return SBK_MAX(length - length % job->max_size, job->max_size);
}

/* `present` is what the file holds from the start of the range on. */
static uint64_t default_length(const file_store *store, uint32_t number, uint64_t present,
                               uint64_t allowance)
{
    const sbk_job *job = store->job;
    const data_file *file = &store->files[number];
    if (!store->path)
        return temporary_length(store, allowance);
    if (S_ISBLK(file->mode) || (S_ISREG(file->mode) && !file->changes))
        return present;
    if ((needs_data(job) || job->target_percent > 0) && present >= job->max_size)
        return present;
    /* A count asks for that much data only if the run must reach it, and writes each record once.
     */
    const uint64_t counted = counted_length(store, number);
    if (counted > 0 && !draws_at_random(job) && !job->host->given("seconds"))
        return counted;
    const uint64_t usual =
        SBK_MAX(SBK_DEFAULT_FILE_SIZE, product(job->max_size, nodes_sharing(store)));
    const uint64_t wanted = counted > 0 ? counted : SBK_MAX(present, usual);
    /* The first partition has settled how much fits, and has given the file that length. */
    if (file->found_size > store->offset && sbk_claim_other_partition_writes(&file->claim))
        return SBK_MIN(wanted, file->found_size - store->offset);
    return SBK_MIN(wanted, SBK_MAX(present, allowance));
}

/* The records at the start of the range that a run with trim keeps away from. */
static uint64_t spared_length(const sbk_job *job, const data_file *file)
{
    if (!job->uses[FILE_TRIM] || file->extent.offset >= MARK_BLOCK)
        return 0;
    return round_up(MARK_BLOCK - file->extent.offset, job->max_size);
}

static int plan_file(const file_store *store, uint32_t number, uint64_t allowance, sbk_error *error)
{
    const sbk_job *job = store->job;
    data_file *file = &store->files[number];
    const bool appends = store->append && job->writes;
    if (appends && !S_ISREG(file->mode))
        return sbk_fail(error, "-append needs a regular file, and %s is a device", file->name);
    if (appends && nodes_sharing(store) > 1)
        return sbk_fail(error, "several nodes cannot -append to %s: name a directory", file->name);

    uint64_t start = store->offset;
    if (appends && sharing_find_end(file, &start, error) != 0)
        return -1;
    const uint64_t present = file->size - SBK_MIN(start, file->size);
    uint64_t length =
        store->filesize > 0 ? store->filesize : default_length(store, number, present, allowance);
    const bool can_grow = S_ISCHR(file->mode) || (S_ISREG(file->mode) && file->changes);
    /* Writers with the same -filesize stopped after the last whole record. */
    if (!can_grow && length > present)
        length -= length % job->size_granule;
    if (length > LARGEST_OFFSET - start - 1)
        return sbk_fail(error, "%s would be larger than any file can be: give -filesize",
                        file->name);
    if (!can_grow && start + length > file->size)
        return sbk_fail(error, "%s has %" PRIu64 " bytes, but -offset and -filesize need %" PRIu64,
                        file->name, file->size, start + length);

    file->end = start + length;
    file->extent = slice((sbk_extent){start, length}, job->max_size, job->partition_index,
                         nodes_sharing(store));
    if (job->writes && file->end > file->size &&
        (job->host->given("seconds") || counted_length(store, number) < length))
        sbk_claim_note(&file->claim, SBK_CLAIM_STOPS_SHORT);
    const bool has_no_share = job->cluster_records > 0 && job->records == 0;
    if (file->extent.length < job->min_size && !has_no_share)
        return sbk_fail(error, "%s offers %" PRIu64 " bytes, less than one record of %" PRIu64,
                        file->name, file->extent.length, job->min_size);
    const uint64_t spared = spared_length(job, file);
    if (spared > 0 && file->extent.length < spared + job->max_size)
        return sbk_fail(error, "%s has no record to trim beyond the 4 KiB that hold SBK's mark",
                        file->name);
    return 0;
}

int layout_plan(const file_store *store, sbk_error *error)
{
    uint64_t *allowances = sbk_alloc(store->file_count, sizeof *allowances);
    int result = 0;
    for (uint32_t i = 0; i < store->file_count && result == 0; i++) {
        const data_file *file = &store->files[i], *first = first_neighbour(store, file);
        allowances[i] =
            first == file ? allowance_beside(store, file) : allowances[first - store->files];
        result = plan_file(store, i, allowances[i], error);
    }
    free(allowances);
    return result;
}

/* How much of a file this node is sure to write, or may write before its time is over. */
static uint64_t space_needed(const file_store *store, uint32_t number, bool reserves)
{
    const sbk_job *job = store->job;
    const data_file *file = &store->files[number];
    if (!job->writes)
        return file->end - store->offset;
    const uint64_t counted = counted_length(store, number) / nodes_sharing(store);
    if (counted == 0 || reserves || fills_first(store))
        return file->extent.length;
    const uint64_t least = job->records > 0 ? counted / job->max_size * job->min_size : counted;
    return SBK_MIN(file->extent.length, least);
}

int layout_check_room(const file_store *store, bool reserves, sbk_error *error)
{
    for (const data_file *first = store->files; first < store->files + store->file_count; first++) {
        if (first_neighbour(store, first) != first)
            continue;
        uint64_t needed = 0;
        for (uint32_t i = 0; i < store->file_count; i++)
            if (store->files[i].changes && are_neighbours(first, &store->files[i]))
                needed = SBK_MIN(needed + space_needed(store, i, reserves), LARGEST_OFFSET);
        if (sbk_place_check_room(store->path ? store->targets.items[first->target] : first->name,
                                 needed, room_beside(store, first, LARGEST_OFFSET), error) != 0)
            return -1;
    }
    return 0;
}

sbk_extent layout_for_worker(const file_store *store, const sbk_worker_info *info)
{
    const uint32_t number = info->number % store->file_count;
    const sbk_extent whole = store->files[number].extent;
    if (store->job->mixed && !info->writes)
        return whole;
    const uint32_t sharers =
        (uint32_t)sbk_portion(dealt_workers(store->job), store->file_count, number);
    const sbk_extent part =
        slice(whole, store->job->max_size, info->number / store->file_count, sharers);
    return part.length > 0 ? part : whole;
}

void layout_spare_mark(const sbk_job *job, data_file *file)
{
    const uint64_t skipped = spared_length(job, file);
    file->extent.offset += skipped;
    file->extent.length -= skipped;
}
