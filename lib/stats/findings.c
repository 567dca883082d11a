#include "stats/findings.h"

#include "base/memory.h"

/* Of one node, and in the list. */
#define MAX_FINDINGS 100

typedef struct sbk_raised {
    const char *code, *text; /* equal ones have equal addresses */
    uint32_t number;
    size_t position; /* among those of its node */
    const sbk_node *node;
    size_t others; /* the nodes that it speaks for */
} raised;

void sbk_findings_take(sbk_findings *findings, uint32_t node, const sbk_finding_frame *finding)
{
    findings->counts =
        sbk_grow(findings->counts, &findings->node_capacity, node + 1, sizeof(size_t));
    if (findings->counts[node] == MAX_FINDINGS)
        return;
    findings->items =
        sbk_grow(findings->items, &findings->capacity, findings->count + 1, sizeof(raised));
    findings->items[findings->count++] =
        (raised){sbk_names_keep(&findings->texts, finding->code),
                 sbk_names_keep(&findings->texts, finding->text), node, findings->counts[node]++};
}

static const char *job_of(const raised *each)
{
    return each->node->name ? each->node->run.job : "";
}

static int order_numbers(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

/* What a merge found comes after what its nodes did. */
static int order_nodes(const raised *a, const raised *b)
{
    return a->node->name && b->node->name ? sbk_node_order(a->node, b->node)
                                          : order_numbers(!a->node->name, !b->node->name);
}

static int order_by_code(const void *one, const void *other)
{
    const raised *a = one, *b = other;
    int order = strcmp(a->code, b->code);
    order = order ? order : strcmp(job_of(a), job_of(b));
    order = order ? order : order_nodes(a, b);
    order = order ? order : order_numbers(a->number, b->number);
    return order ? order : order_numbers(a->position, b->position);
}

static int order_as_raised(const void *one, const void *other)
{
    const raised *a = one, *b = other;
    int order = order_nodes(a, b);
    order = order ? order : order_numbers(a->position, b->position);
    return order ? order : strcmp(a->code, b->code);
}

/* Keeps only the findings of the node that speaks for each code and job. */
static void choose_speakers(sbk_findings *findings)
{
    raised *items = findings->items, *speaker = NULL;
    qsort(items, findings->count, sizeof *items, order_by_code);
    size_t kept = 0;
    uint32_t previous = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const raised each = items[i];
        if (!speaker || speaker->code != each.code || strcmp(job_of(speaker), job_of(&each)) != 0)
            speaker = &items[kept];
        if (speaker == &items[kept] || each.number == speaker->number)
            items[kept++] = each;
        else
            speaker->others += each.number != previous;
        previous = each.number;
    }
    findings->count = kept;
}

void sbk_findings_list(sbk_findings *findings, const sbk_books *books, sbk_pairs *list)
{
    if (findings->count == 0)
        return;
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].node = &books->nodes[findings->items[i].number];
    choose_speakers(findings);
    qsort(findings->items, findings->count, sizeof(raised), order_as_raised);
    for (size_t i = 0; i < findings->count; i++) {
        const raised *each = &findings->items[i];
        if (list->count >= MAX_FINDINGS && sbk_pairs_get(list, each->code))
            continue;
        const char *label = books->started > 1 ? each->node->label : NULL;
        char *text = !label ? sbk_strdup(each->text)
                     : each->others
                         ? sbk_format("%s and %zu more: %s", label, each->others, each->text)
                         : sbk_format("%s: %s", label, each->text);
        sbk_pairs_add(list, each->code, text);
        free(text);
    }
}

void sbk_findings_free(sbk_findings *findings)
{
    free(findings->items);
    free(findings->counts);
    sbk_names_free(&findings->texts);
    *findings = (sbk_findings){0};
}
