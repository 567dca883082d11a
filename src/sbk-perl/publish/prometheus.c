/* -out PrometheusLogger. Each window leaves a finished text, which is all that a scrape touches. */
#include "base/diag.h"
#include "base/memory.h"
#include "metrics.h"
#include "publishers.h"
#include "web/http.h"

#define LONGEST_WAIT_NS (30 * SBK_SECOND)
#define SCRAPE_JITTER_NS (500 * SBK_MILLISECOND)
#define TIME_TO_SEND_NS (100 * SBK_MILLISECOND)

typedef struct exporter {
    sbk_output output;
    const sbk_publish_options *options;
    exposition metrics;
    sbk_http_server server;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t scraped;
    sbk_buffer text;
    bool unread;
    uint64_t scraped_ns, period_ns; /* 0 until the first scrape, and the second */
} exporter;

static unsigned serve(void *context, sbk_http_exchange *exchange)
{
    exporter *self = context;
    if (strcmp(exchange->path, self->options->metrics.path) != 0)
        return sbk_http_refuse(exchange, SBK_HTTP_NOT_FOUND, "The metrics are at another path.");
    exchange->type = "text/plain; version=0.0.4; charset=utf-8";
    pthread_mutex_lock(&self->lock);
    sbk_buffer_append(&exchange->body, self->text.data, self->text.size);
    const uint64_t now_ns = sbk_monotonic_ns();
    self->period_ns = self->scraped_ns ? now_ns - self->scraped_ns : 0;
    self->scraped_ns = now_ns;
    self->unread = false;
    pthread_cond_signal(&self->scraped);
    pthread_mutex_unlock(&self->lock);
    return SBK_HTTP_OK;
}

static int export_begin(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    (void)results, (void)error;
    exposition_free(&((exporter *)output)->metrics);
    return 0;
}

static bool is_clustered(const exporter *self, const sbk_period *period)
{
    return self->options->for_cluster || period->max_connections > 0;
}

static void publish(exporter *self)
{
    sbk_buffer fresh = {0};
    exposition_print(&self->metrics, &fresh);
    pthread_mutex_lock(&self->lock);
    sbk_buffer stale = self->text;
    self->text = fresh;
    self->unread = true;
    pthread_mutex_unlock(&self->lock);
    sbk_buffer_free(&stale);
}

static int export_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    exporter *self = (exporter *)output;
    (void)error;
    metrics_note_hosts(&self->metrics, &results->window.hosts);
    metrics_note_window(&self->metrics, results, is_clustered(self, &results->window));
    publish(self);
    return 0;
}

static int export_end(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    exporter *self = (exporter *)output;
    (void)error;
    if (sbk_span_was_asked(&results->span)) {
        metrics_note_span(&self->metrics, results, is_clustered(self, &results->total));
        publish(self);
    }
    return 0;
}

/* Without one more scrape, a scraper's counters would stay short of the run's totals. */
static void await_last_scrape(exporter *self)
{
    pthread_mutex_lock(&self->lock);
    const uint64_t due_ns = self->scraped_ns + self->period_ns + SCRAPE_JITTER_NS;
    uint64_t now_ns = sbk_monotonic_ns();
    const bool awaited =
        self->period_ns > 0 && due_ns > now_ns && due_ns - now_ns <= LONGEST_WAIT_NS;
    if (awaited && self->unread && due_ns - now_ns > 2 * SBK_SECOND)
        sbk_diag("waiting up to %.0f s for the last scrape", sbk_seconds(due_ns - now_ns));
    for (; awaited && self->unread && now_ns < due_ns; now_ns = sbk_monotonic_ns())
        sbk_cond_wait_ns(&self->scraped, &self->lock, due_ns - now_ns);
    pthread_mutex_unlock(&self->lock);
    if (awaited)
        sbk_sleep_ns(TIME_TO_SEND_NS);
}

static int close_exporter(sbk_output *output, sbk_error *error)
{
    exporter *self = (exporter *)output;
    (void)error;
    await_last_scrape(self);
    sbk_http_stop(&self->server);
    pthread_cond_destroy(&self->scraped);
    pthread_mutex_destroy(&self->lock);
    exposition_free(&self->metrics);
    sbk_buffer_free(&self->text);
    free(self);
    return 0;
}

sbk_output *prometheus_output(const sbk_publish_options *options, sbk_error *error)
{
    exporter *self = sbk_alloc(1, sizeof *self);
    self->output = (sbk_output){
        .begin = export_begin, .window = export_window, .end = export_end, .close = close_exporter};
    self->options = options;
    self->server = (sbk_http_server){.handler = serve, .context = self};
    pthread_mutex_init(&self->lock, NULL);
    sbk_cond_init(&self->scraped);
    const sbk_metrics_context *context = &options->metrics;
    if (sbk_http_listen(&self->server, context->address, context->port, error) == 0 &&
        sbk_http_serve(&self->server, error) == 0)
        return &self->output;
    sbk_fail(error, "%s (see -context)", error->text);
    close_exporter(&self->output, error);
    return NULL;
}
