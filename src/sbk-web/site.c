#include "site.h"

#include "base/memory.h"
#include "base/units.h"
#include "web/page.h"

/* Takes the same time however much of a guess is right. */
static bool is_token(const char *token, const char *guess)
{
    if (strlen(guess) != SBK_SECRET_DIGITS)
        return false;
    int difference = 0;
    for (size_t i = 0; i < SBK_SECRET_DIGITS; i++)
        difference |= token[i] ^ guess[i];
    return difference == 0;
}

/* On loopback, the name keeps out pages of other sites that resolve their own names to it. */
static const char *objection_to(const site *console, const sbk_http_exchange *exchange)
{
    if (console->server.on_loopback)
        return sbk_http_host_is_loopback(exchange->host)
                   ? NULL
                   : "This console answers only to localhost and loopback addresses.";
    return is_token(console->token, sbk_http_argument(exchange, "token"))
               ? NULL
               : "Use the URL that the run printed, with its token.";
}

static unsigned serve_records(site *console, sbk_http_exchange *exchange)
{
    uint64_t from = 0;
    if (!sbk_parse_count(sbk_http_argument(exchange, "from"), &from))
        from = 0;
    if (!board_read(&console->runs, sbk_http_argument(exchange, "run"), from, &exchange->body))
        return sbk_http_refuse(exchange, SBK_HTTP_NOT_FOUND, "There is no such run.");
    exchange->type = "application/jsonl";
    return SBK_HTTP_OK;
}

static unsigned serve(void *context, sbk_http_exchange *exchange)
{
    site *console = context;
    const char *objection = objection_to(console, exchange);
    if (objection)
        return sbk_http_refuse(exchange, SBK_HTTP_FORBIDDEN, objection);
    atomic_store(&console->visited, true);
    if (strcmp(exchange->path, "/records") == 0)
        return serve_records(console, exchange);
    if (strcmp(exchange->path, "/runs") == 0) {
        exchange->type = "application/json";
        board_list(&console->runs, &exchange->body);
    } else if (strcmp(exchange->path, "/") == 0) {
        exchange->type = "text/html; charset=utf-8";
        sbk_buffer_append_text(&exchange->body, (const char *)sbk_page_markup);
    } else {
        return sbk_http_refuse(exchange, SBK_HTTP_NOT_FOUND, "There is no such page.");
    }
    return SBK_HTTP_OK;
}

int site_open(site *console, const char *address, uint16_t port, sbk_error *error)
{
    *console = (site){.server = {.handler = serve, .context = console}};
    pthread_mutex_init(&console->runs.lock, NULL);
    if (sbk_http_listen(&console->server, address, port, error) < 0 ||
        (!console->server.on_loopback && sbk_rendezvous_secret(console->token, error) < 0))
        return -1;
    snprintf(console->url, sizeof console->url, "%s/%s%s", console->server.origin,
             *console->token ? "?token=" : "", console->token);
    return 0;
}

char *site_run_url(const site *console, const char *id)
{
    return sbk_format("%s%crun=%s", console->url, *console->token ? '&' : '?', id);
}

void site_close(site *console)
{
    sbk_http_stop(&console->server);
    board_free(&console->runs);
}
