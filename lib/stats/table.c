#include "stats/table.h"

#include "base/memory.h"
#include "base/text.h"

/* Class 0 holds what has no bytes, and class n what has up to 2^(n-1) a record. */
#define SIZE_CLASSES 65
/* That of the cell which only makes a series' unsplit rows known. */
#define NO_SIZE SIZE_CLASSES

typedef struct sbk_grouping grouping;

void sbk_table_start(sbk_table *table, const sbk_settings *settings, bool breakdown, bool sampled)
{
    const grouping split = {settings->by_endpoint || settings->by_node || settings->by_size,
                            settings->by_endpoint, settings->by_node, settings->by_size};
    *table = (sbk_table){.views = {[SBK_VIEW_WINDOW] = {.on = true},
                                   [SBK_VIEW_TOTAL] = {.on = true},
                                   [SBK_VIEW_SPLIT_WINDOW] = split,
                                   [SBK_VIEW_SPLIT_TOTAL] = split,
                                   [SBK_VIEW_BY_ENDPOINT] = {breakdown, .by_endpoint = breakdown},
                                   [SBK_VIEW_BY_NODE] = {breakdown, .by_node = breakdown},
                                   [SBK_VIEW_STEADY] = {.on = sampled}},
                         .bounded = settings->bounded};
}

static uint64_t class_limit(size_t size_class)
{
    return size_class ? UINT64_C(1) << (size_class - 1) : 0;
}

static const char *class_name(sbk_table *table, size_t size_class)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    const size_t unit = size_class ? (size_class - 1) / 10 : 0;
    char name[16];
    snprintf(name, sizeof name, "%u%s", (unsigned)(class_limit(size_class) >> 10 * unit),
             units[unit]);
    return sbk_names_keep(&table->size_names, name);
}

static sbk_row *row_in(sbk_table *table, grouping *view, const sbk_series *series,
                       const sbk_sender *sender, size_t size_class)
{
    const char *endpoint = view->by_endpoint ? series->endpoint : NULL;
    const char *node = view->by_node ? sender->name : NULL;
    size_class = view->by_size ? size_class : 0;
    char key[128];
    snprintf(key, sizeof key, "%p %p %p %p %d %zu", (const void *)series->job,
             (const void *)series->op, (const void *)endpoint, (const void *)node, series->role,
             size_class);
    const size_t number = sbk_names_number(&view->keys, key);
    if (number == view->rows.count) {
        sbk_row *row = sbk_alloc(1, sizeof *row);
        *row = (sbk_row){.job = series->job,
                         .op = series->op,
                         .endpoint = endpoint,
                         .node = node,
                         .size = view->by_size ? class_name(table, size_class) : NULL,
                         .size_limit = class_limit(size_class),
                         .of_job = sender->job_cohort->job,
                         .role = series->role,
                         .bounded = table->bounded,
                         .cohort = node ? sender->client_cohort : sender->job_cohort,
                         .of_directions = 1U << sbk_direction_of(series->role),
                         .rank = series->id};
        sbk_rows_append(&view->rows, row);
    }
    return view->rows.items[number];
}

static sbk_cell *add_cell(sbk_table *table, const sbk_series *series, const sbk_sender *sender,
                          size_t size_class)
{
    sbk_cell *cell = sbk_alloc(1, sizeof *cell);
    cell->number = table->cell_count++;
    cell->series = *series;
    for (size_t i = 0; i < SBK_VIEWS; i++)
        if (table->views[i].on && !(table->views[i].by_size && size_class == NO_SIZE))
            cell->rows[i] = row_in(table, &table->views[i], series, sender, size_class);
    table->cells =
        sbk_grow(table->cells, &table->cell_capacity, table->cell_count, sizeof(sbk_cell *));
    return table->cells[cell->number] = cell;
}

/* All that a row takes from a series is a union or a minimum, so their order does not matter. */
static void enrol(sbk_table *table, sbk_cell *cell, const sbk_series *series, uint32_t node)
{
    cell->series.id = SBK_MIN(cell->series.id, series->id);
    for (size_t i = 0; i < SBK_VIEWS; i++) {
        sbk_row *row = cell->rows[i];
        if (!row)
            continue;
        sbk_members_add(&row->members, node);
        row->paced |= series->paced;
        row->of_loads |= 1U << series->load;
        row->of_paced_loads |= (unsigned)series->paced << series->load;
        table->views[i].unsorted |= series->id < row->rank;
        row->rank = SBK_MIN(row->rank, series->id);
    }
}

static sbk_cell *find_cell(sbk_table *table, const sbk_series *series, const sbk_sender *sender,
                           size_t size_class, sbk_error *error)
{
    bool by_endpoint = false, by_node = false;
    for (size_t i = 0; i < SBK_VIEWS; i++) {
        by_endpoint |= table->views[i].by_endpoint;
        by_node |= table->views[i].by_node;
    }
    char key[160];
    snprintf(key, sizeof key, "%p %p %p %p %p %d %d %d %d %d %zu", (const void *)series->job,
             (const void *)series->op, (const void *)series->cause,
             (const void *)(by_endpoint ? series->endpoint : NULL),
             (const void *)(by_node ? sender->name : NULL), series->role, series->outcome,
             series->paced, series->load, series->misses_allowed, size_class);
    const size_t number = sbk_names_number(&table->keys, key);
    if (number >= SBK_MAX_CELLS) {
        sbk_fail(error, "the report would have more than %d rows and causes", SBK_MAX_CELLS);
        return NULL;
    }
    sbk_cell *cell = number < table->cell_count ? table->cells[number]
                                                : add_cell(table, series, sender, size_class);
    enrol(table, cell, series, sender->number);
    return cell;
}

sbk_cell *sbk_table_cell(sbk_table *table, const sbk_series *series, const sbk_sender *sender,
                         sbk_error *error)
{
    return find_cell(table, series, sender, NO_SIZE, error);
}

static size_t class_of(const sbk_record *record)
{
    const uint64_t records = SBK_MAX(record->records, 1);
    const uint64_t size = record->bytes / records + (record->bytes % records > 0);
    return size < 2 ? (size_t)size
                    : SBK_MIN(65 - (size_t)__builtin_clzll(size - 1), SIZE_CLASSES - 1);
}

sbk_cell *sbk_table_sized_cell(sbk_table *table, sbk_series *series, const sbk_sender *sender,
                               const sbk_record *record, sbk_error *error)
{
    const size_t size_class = class_of(record);
    if (!series->owned)
        series->owned = sbk_alloc(SIZE_CLASSES, sizeof(sbk_cell *));
    sbk_cell **cells = series->owned;
    if (!cells[size_class])
        cells[size_class] = find_cell(table, series, sender, size_class, error);
    return cells[size_class];
}

static int order_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Operations stand in the order that nodes declare them, unless they are split. */
static int order_rows(const void *one, const void *other)
{
    const sbk_row *a = *(sbk_row *const *)one, *b = *(sbk_row *const *)other;
    int order = a->job == b->job ? 0 : sbk_text_order(a->job, b->job);
    if (order == 0 && a->node != b->node)
        order = sbk_text_order(a->node, b->node);
    if (order == 0 && a->endpoint != b->endpoint)
        order = sbk_text_order(a->endpoint, b->endpoint);
    if (order == 0 && !a->node && !a->endpoint && !a->size)
        order = order_numbers(a->rank, b->rank);
    if (order == 0)
        order = order_numbers(a->role, b->role);
    if (order == 0)
        order = strcmp(a->op, b->op);
    return order != 0 ? order : order_numbers(a->size_limit, b->size_limit);
}

sbk_rows sbk_table_sorted(sbk_table *table, sbk_view view)
{
    grouping *own = &table->views[view];
    own->unsorted |= own->sorted.count < own->rows.count;
    while (own->sorted.count < own->rows.count)
        sbk_rows_append(&own->sorted, own->rows.items[own->sorted.count]);
    if (own->unsorted)
        qsort(own->sorted.items, own->sorted.count, sizeof(sbk_row *), order_rows);
    own->unsorted = false;
    for (size_t i = 0; i < own->sorted.count; i++)
        sbk_row_order_causes(own->sorted.items[i]);
    return own->sorted;
}

sbk_rows sbk_table_shown(sbk_table *table, sbk_view view)
{
    const sbk_view split = view == SBK_VIEW_TOTAL ? SBK_VIEW_SPLIT_TOTAL : SBK_VIEW_SPLIT_WINDOW;
    return sbk_table_sorted(table, table->views[split].on ? split : view);
}

void sbk_table_clear(sbk_table *table, sbk_view view)
{
    for (size_t i = 0; i < table->views[view].rows.count; i++)
        sbk_row_clear(table->views[view].rows.items[i]);
}

void sbk_table_free(sbk_table *table)
{
    for (sbk_view view = 0; view < SBK_VIEWS; view++) {
        const sbk_rows *rows = &table->views[view].rows;
        sbk_table_clear(table, view);
        for (size_t i = 0; i < rows->count; i++) {
            free(rows->items[i]->members.nodes);
            free(rows->items[i]);
        }
        free(rows->items);
        free(table->views[view].sorted.items);
        sbk_names_free(&table->views[view].keys);
    }
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i]);
    free(table->cells);
    sbk_names_free(&table->keys);
    sbk_names_free(&table->size_names);
    *table = (sbk_table){0};
}
