/* What the user has built on a table, and would lose with its rows or with the table itself. */
#include "base/memory.h"
#include "common/sql.h"

static void add_dependent(void *context, const sbk_sql_row *row)
{
    sbk_sql_dependents *const found = context;
    if (!row->columns[0].data)
        return;
    sbk_buffer_printf(&found->names, "%s%.*s", found->names.size ? ", " : "",
                      (int)row->columns[0].size, row->columns[0].data);
    if (row->columns[1].size > 0)
        sbk_buffer_printf(&found->spared, " AND NOT (%.*s)", (int)row->columns[1].size,
                          row->columns[1].data);
}

sbk_status sbk_sql_find_dependents(sbk_session *session, bool made_by_sbk,
                                   sbk_sql_dependents *found)
{
    *found = (sbk_sql_dependents){0};
    return sbk_sql_of(session)->dialect->list_dependents(session, made_by_sbk,
                                                         &(sbk_sql_reply){add_dependent, found});
}

void sbk_sql_dependents_free(sbk_sql_dependents *found)
{
    sbk_buffer_free(&found->names);
    sbk_buffer_free(&found->spared);
}
