/* -out PrometheusLogger. Each window leaves a finished text, which is all that a scrape touches. */
#include "base/memory.h"
#include "metrics.h"
#include "publishers.h"
#include "web/http.h"

typedef struct exporter {
    sbk_output output;
    const sbk_publish_options *options;
    exposition metrics;
    sbk_http_server server;
    pthread_mutex_t lock; /* guards the text */
    sbk_buffer text;
} exporter;

static unsigned serve(void *context, sbk_http_exchange *exchange)
{
    exporter *self = context;
    if (strcmp(exchange->path, self->options->metrics.path) != 0)
        return sbk_http_refuse(exchange, SBK_HTTP_NOT_FOUND, "The metrics are at another path.");
    exchange->type = "text/plain; version=0.0.4; charset=utf-8";
    pthread_mutex_lock(&self->lock);
    sbk_buffer_append(&exchange->body, self->text.data, self->text.size);
    pthread_mutex_unlock(&self->lock);
    return SBK_HTTP_OK;
}

static int export_begin(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    (void)results, (void)error;
    exposition_free(&((exporter *)output)->metrics);
    return 0;
}

static int export_window(sbk_output *output, const sbk_results *results, sbk_error *error)
{
    exporter *self = (exporter *)output;
    sbk_buffer fresh = {0};
    (void)error;
    metrics_note_window(&self->metrics, results,
                        self->options->for_cluster || results->window.max_connections > 0);
    exposition_print(&self->metrics, &fresh);
    pthread_mutex_lock(&self->lock);
    sbk_buffer stale = self->text;
    self->text = fresh;
    pthread_mutex_unlock(&self->lock);
    sbk_buffer_free(&stale);
    return 0;
}

static int close_exporter(sbk_output *output, sbk_error *error)
{
    exporter *self = (exporter *)output;
    (void)error;
    sbk_http_stop(&self->server);
    pthread_mutex_destroy(&self->lock);
    exposition_free(&self->metrics);
    sbk_buffer_free(&self->text);
    free(self);
    return 0;
}

sbk_output *prometheus_output(const sbk_publish_options *options, sbk_error *error)
{
    exporter *self = sbk_alloc(1, sizeof *self);
    self->output =
        (sbk_output){.begin = export_begin, .window = export_window, .close = close_exporter};
    self->options = options;
    self->server = (sbk_http_server){.handler = serve, .context = self};
    pthread_mutex_init(&self->lock, NULL);
    const sbk_metrics_context *context = &options->metrics;
    if (sbk_http_listen(&self->server, context->address, context->port, error) == 0 &&
        sbk_http_serve(&self->server, error) == 0)
        return &self->output;
    sbk_fail(error, "%s (see -context)", error->text);
    close_exporter(&self->output, error);
    return NULL;
}
