#include "stats/job-list.h"

#include "base/memory.h"
#include "base/text.h"

#define MAX_TITLES 8

/* The distinct titles of some nodes, in order. */
typedef struct title_list {
    const char *items[MAX_TITLES + 1];
    size_t count;
} title_list;

typedef struct sbk_job_entry {
    sbk_job_results shown;
    sbk_node first; /* in the order of sbk_node_order */
    title_list titles;
} job_entry;

static void add_title(title_list *list, const char *title)
{
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at], title) < 0)
        at++;
    if (at < list->count && strcmp(list->items[at], title) == 0)
        return;
    memmove(&list->items[at + 1], &list->items[at], (list->count - at) * sizeof *list->items);
    list->items[at] = title;
    list->count = SBK_MIN(list->count + 1, MAX_TITLES);
}

/* "File+MinIO" */
static const char *joined(sbk_job_list *jobs, const title_list *list)
{
    sbk_buffer text = {0};
    for (size_t i = 0; i < list->count; i++)
        sbk_buffer_printf(&text, "%s%s", i ? "+" : "", list->items[i]);
    const char *kept = sbk_names_keep(&jobs->titles, sbk_buffer_text(&text));
    sbk_buffer_free(&text);
    return kept;
}

static void free_pairs(sbk_run_frame *run)
{
    sbk_pairs_free(&run->options);
    sbk_pairs_free(&run->facts);
}

static void copy_run(sbk_run_frame *into, const sbk_run_frame *run, const sbk_run_frame *with_pairs)
{
    free_pairs(into);
    *into = *run;
    into->options = into->facts = (sbk_pairs){0};
    sbk_pairs_add_all(&into->options, &with_pairs->options);
    sbk_pairs_add_all(&into->facts, &with_pairs->facts);
}

static job_entry *entry_named(sbk_job_list *jobs, sbk_results *results, const char *name)
{
    const size_t number = sbk_names_number(&jobs->names, name);
    jobs->entries = sbk_grow(jobs->entries, &jobs->entry_capacity, number + 1, sizeof(job_entry *));
    if (jobs->entries[number])
        return jobs->entries[number];
    job_entry *entry = jobs->entries[number] = sbk_alloc(1, sizeof *entry);
    results->jobs = sbk_grow(results->jobs, &jobs->shown_capacity, results->job_count + 1,
                             sizeof(sbk_job_results *));
    size_t at = results->job_count++;
    for (; at > 0 && sbk_text_order(results->jobs[at - 1]->run.job, name) > 0; at--)
        results->jobs[at] = results->jobs[at - 1];
    results->jobs[at] = &entry->shown;
    return entry;
}

/* Jobs that share a client share its nodes. */
static void count_node(sbk_job_list *jobs, sbk_results *results, const char *client, size_t of_job)
{
    const size_t number = sbk_names_number(&jobs->clients, client);
    jobs->client_nodes =
        sbk_grow(jobs->client_nodes, &jobs->client_capacity, number + 1, sizeof(size_t));
    if (of_job > jobs->client_nodes[number]) {
        jobs->client_nodes[number] = of_job;
        results->node_count++;
    }
}

void sbk_job_list_take(sbk_job_list *jobs, sbk_results *results, const sbk_loads *loads,
                       const sbk_message *message)
{
    const sbk_node *node = &loads->books->nodes[message->node];
    const sbk_node_state *state = &loads->nodes[message->node];
    const sbk_run_frame *run = &node->run;
    job_entry *entry = entry_named(jobs, results, run->job);
    sbk_job_results *job = &entry->shown;
    if (job->node_count++ == 0 || sbk_node_order(node, &entry->first) < 0) {
        entry->first = *node;
        copy_run(&job->run, run, &message->run);
    }
    add_title(&entry->titles, run->title);
    job->run.title = joined(jobs, &entry->titles);
    state->job_cohort->job = job;
    job->load = state->job_cohort->shown.loads;
    job->read_only |= run->read_only != 0;
    for (size_t i = 0; i < SBK_LOADS; i++)
        job->mixes[i] |= run->loads[i].kind == SBK_LOAD_MIX;
    if (!loads->books->begun) {
        results->paced |= sbk_run_frame_is_paced(run);
        results->names_jobs |= *run->job != '\0';
    }
    results->slowest = SBK_MAX(results->slowest, run->slowest);
    count_node(jobs, results, run->node_name, state->client_cohort->members.count);
    results->clock_error_ns =
        results->node_count > 1 ? loads->clock_errors_ns[0] + loads->clock_errors_ns[1] : 0;
}

void sbk_job_list_begin(sbk_job_list *jobs, sbk_results *results)
{
    static const sbk_run_frame none = {"", "", "", "", .job = "", .steady = ""};
    const job_entry *first = NULL;
    title_list titles = {0};
    for (size_t i = 0; i < jobs->names.count; i++) {
        const job_entry *entry = jobs->entries[i];
        if (!first || sbk_node_order(&entry->first, &first->first) < 0)
            first = entry;
        for (size_t k = 0; k < entry->titles.count; k++)
            add_title(&titles, entry->titles.items[k]);
    }
    const sbk_run_frame *run = first ? &first->shown.run : &none;
    copy_run(&results->run, run, run);
    results->run.title = joined(jobs, &titles);
}

void sbk_job_list_free(sbk_job_list *jobs, sbk_results *results)
{
    for (size_t i = 0; i < jobs->names.count; i++) {
        free_pairs(&jobs->entries[i]->shown.run);
        free(jobs->entries[i]);
    }
    free_pairs(&results->run);
    free(results->jobs);
    free(jobs->entries);
    free(jobs->client_nodes);
    sbk_names_free(&jobs->names);
    sbk_names_free(&jobs->clients);
    sbk_names_free(&jobs->titles);
    *jobs = (sbk_job_list){0};
}
