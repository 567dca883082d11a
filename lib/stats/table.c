#include "stats/table.h"

#include "base/memory.h"
#include "base/text.h"
#include "options/options.h"

typedef struct sbk_grouping grouping;

void sbk_table_start(sbk_table *table, const sbk_settings *settings, const sbk_run_frame *run,
                     bool breakdown, bool sampled)
{
    const bool by_endpoint =
        settings->by_endpoint || sbk_options_true(&run->options, "endpoint-metrics");
    const grouping split = {by_endpoint || settings->by_node, by_endpoint, settings->by_node};
    *table = (sbk_table){.views = {[SBK_VIEW_WINDOW] = {.on = true},
                                   [SBK_VIEW_TOTAL] = {.on = true},
                                   [SBK_VIEW_SPLIT_WINDOW] = split,
                                   [SBK_VIEW_SPLIT_TOTAL] = split,
                                   [SBK_VIEW_BY_ENDPOINT] = {breakdown, .by_endpoint = breakdown},
                                   [SBK_VIEW_BY_NODE] = {breakdown, .by_node = breakdown},
                                   [SBK_VIEW_STEADY] = {.on = sampled}},
                         .bounded = settings->bounded,
                         .misses_allowed = sbk_options_true(&run->options, "allow-misses"),
                         .one_schedule = sbk_pairs_get(&run->options, "mix") != NULL};
}

static sbk_row *row_in(const sbk_table *table, grouping *view, const sbk_series *series,
                       const char *node)
{
    const char *endpoint = view->by_endpoint ? series->endpoint : NULL;
    node = view->by_node ? node : NULL;
    char key[96];
    snprintf(key, sizeof key, "%p %p %p %p", (const void *)series->job, (const void *)series->op,
             (const void *)endpoint, (const void *)node);
    const size_t number = sbk_names_number(&view->keys, key);
    if (number == view->rows.count) {
        sbk_row *row = sbk_alloc(1, sizeof *row);
        *row = (sbk_row){.job = series->job,
                         .op = series->op,
                         .endpoint = endpoint,
                         .node = node,
                         .role = series->role,
                         .schedule = table->one_schedule ? 0 : sbk_direction_of(series->role),
                         .misses_allowed = table->misses_allowed,
                         .bounded = table->bounded};
        sbk_rows_append(&view->rows, row);
    }
    view->rows.items[number]->paced |= series->paced;
    return view->rows.items[number];
}

static sbk_cell *add_cell(sbk_table *table, const sbk_series *series, const char *node)
{
    sbk_cell *cell = sbk_alloc(1, sizeof *cell);
    cell->number = table->cell_count++;
    cell->series = *series;
    for (size_t i = 0; i < SBK_VIEWS; i++)
        if (table->views[i].on)
            cell->rows[i] = row_in(table, &table->views[i], series, node);
    table->cells =
        sbk_grow(table->cells, &table->cell_capacity, table->cell_count, sizeof(sbk_cell *));
    return table->cells[cell->number] = cell;
}

sbk_cell *sbk_table_cell(sbk_table *table, const sbk_series *series, const char *node,
                         sbk_error *error)
{
    bool by_endpoint = false, by_node = false;
    for (size_t i = 0; i < SBK_VIEWS; i++) {
        by_endpoint |= table->views[i].by_endpoint;
        by_node |= table->views[i].by_node;
    }
    char key[128];
    snprintf(key, sizeof key, "%p %p %p %p %p %d %d", (const void *)series->job,
             (const void *)series->op, (const void *)series->cause,
             (const void *)(by_endpoint ? series->endpoint : NULL),
             (const void *)(by_node ? node : NULL), series->outcome, series->paced);
    const size_t number = sbk_names_number(&table->keys, key);
    if (number < table->cell_count)
        return table->cells[number];
    if (number < SBK_MAX_CELLS)
        return add_cell(table, series, node);
    sbk_fail(error, "the report would have more than %d rows and causes", SBK_MAX_CELLS);
    return NULL;
}

static int order_rows(const void *one, const void *other)
{
    const sbk_row *a = *(sbk_row *const *)one, *b = *(sbk_row *const *)other;
    int order = sbk_text_order(a->node ? a->node : "", b->node ? b->node : "");
    if (order == 0)
        order = sbk_text_order(a->endpoint ? a->endpoint : "", b->endpoint ? b->endpoint : "");
    if (order == 0)
        order = (int)a->role - (int)b->role;
    return order != 0 ? order : strcmp(a->op, b->op);
}

sbk_rows sbk_table_sorted(sbk_table *table, sbk_view view)
{
    const sbk_rows *rows = &table->views[view].rows;
    sbk_rows *sorted = &table->views[view].sorted;
    if (sorted->count < rows->count) {
        while (sorted->count < rows->count)
            sbk_rows_append(sorted, rows->items[sorted->count]);
        qsort(sorted->items, sorted->count, sizeof(sbk_row *), order_rows);
    }
    return *sorted;
}

sbk_rows sbk_table_shown(sbk_table *table, sbk_view view)
{
    const sbk_view split = view == SBK_VIEW_TOTAL ? SBK_VIEW_SPLIT_TOTAL : SBK_VIEW_SPLIT_WINDOW;
    return table->views[split].on ? sbk_table_sorted(table, split) : table->views[view].rows;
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
        for (size_t i = 0; i < rows->count; i++)
            free(rows->items[i]);
        free(rows->items);
        free(table->views[view].sorted.items);
        sbk_names_free(&table->views[view].keys);
    }
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i]);
    free(table->cells);
    sbk_names_free(&table->keys);
    *table = (sbk_table){0};
}
