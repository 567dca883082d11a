/*
 * Moves bytes between the socket and hiredis's formatter and parser. Its own transfers take 16 KiB
 * at a time and allocate for each batch, which at depth costs more than all the rest.
 */
#include "redis/redis.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/memory.h"
#include "common/census.h"

#define RECEIVE_BYTES (256 * 1024)
/* After each reply the parser moves all that it holds beyond, so it is fed a little at a time. */
#define FEED_BYTES 2048

static bool holds_foreign_message(const redis_session *self, const char *text, size_t size)
{
    return redis_store_of(self)->mode == MODE_LIST &&
           !sbk_census_is_ours(self->pipeline.session.store->job, text, size);
}

static void *build_string(const redisReadTask *task, char *text, size_t size)
{
    redis_session *const self = task->privdata;
    if (task->parent || (task->type != REDIS_REPLY_STRING && task->type != REDIS_REPLY_STATUS) ||
        (task->type == REDIS_REPLY_STRING && holds_foreign_message(self, text, size)))
        return self->stock_builders->createString(task, text, size);
    const bool wanted = self->pipeline.session.store->job->wants_data;
    self->plain_text.size = 0;
    sbk_buffer_append(&self->plain_text, text, wanted ? size : SBK_MIN(size, SBK_MARK_BYTES));
    self->plain.type = task->type;
    self->plain.str = (char *)self->plain_text.data;
    self->plain.len = size;
    return &self->plain;
}

static void *build_integer(const redisReadTask *task, long long value)
{
    redis_session *const self = task->privdata;
    if (task->parent)
        return self->stock_builders->createInteger(task, value);
    self->plain.type = REDIS_REPLY_INTEGER;
    self->plain.integer = value;
    return &self->plain;
}

void redis_start_wire(redis_session *self)
{
    redisReader *const reader = self->context->reader;
    self->stock_builders = reader->fn;
    self->builders = *reader->fn;
    self->builders.createString = build_string;
    self->builders.createInteger = build_integer;
    reader->fn = &self->builders;
    reader->privdata = self;
    reader->maxbuf = (size_t)redis_store_of(self)->maxbuf;
}

/* The last of these is how a proxy says that it has lost its server. */
static bool is_transient(const char *error)
{
    static const char *const starts[] = {"LOADING ", "BUSY ", "TRYAGAIN ", "MASTERDOWN ",
                                         "ERR Connection "};
    for (size_t i = 0; i < SBK_COUNT_OF(starts); i++)
        if (strncmp(error, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

sbk_status redis_refused(redis_session *self, const redisReply *reply)
{
    sbk_session *const session = &self->pipeline.session;
    if (reply->type == REDIS_REPLY_NIL)
        return sbk_session_fail(session, "nil", "the reply is nil");
    if (reply->type != REDIS_REPLY_ERROR)
        return sbk_session_lose(session, "protocol", "the reply does not fit the command");
    char *const code = sbk_strndup(reply->str, strcspn(reply->str, " "));
    /* For a command that it does not know, the server repeats the arguments, even a password. */
    const char *const echo = strstr(reply->str, ", with args");
    sbk_session_fail(session, code, "%.*s", echo ? (int)(echo - reply->str) : (int)reply->len,
                     reply->str);
    session->transient = is_transient(reply->str);
    free(code);
    return SBK_FAILED;
}

bool redis_failed_with(const redis_session *self, const char *code)
{
    return !self->pipeline.session.lost && strcmp(self->pipeline.session.cause, code) == 0;
}

sbk_status redis_abandon_replies(redis_session *self)
{
    self->pipeline.session.lost = true;
    return SBK_FAILED;
}

sbk_status redis_accept_refusal(redis_session *self)
{
    sbk_session *const session = &self->pipeline.session;
    if (session->transient || (session->lost && strcmp(session->cause, "connection") != 0))
        return SBK_FAILED;
    return sbk_session_revive(session) == SBK_OK ? SBK_MISSING : SBK_FAILED;
}

sbk_status redis_parse(redis_session *self)
{
    redisReader *const reader = self->context->reader;
    redis_queue *const input = &self->input;
    void *reply = self->reply;
    while (!reply && redisReaderGetReply(reader, &reply) == REDIS_OK && !reply) {
        /* A long reply is fed in ever larger steps, each as large as what it has so far. */
        const size_t step = SBK_MIN(input->bytes.size - input->done,
                                    SBK_MAX(reader->len - reader->pos, FEED_BYTES));
        if (step == 0)
            return SBK_EMPTY;
        redisReaderFeed(reader, (const char *)input->bytes.data + input->done, step);
        input->done += step;
    }
    self->reply = reply;
    return reply ? SBK_OK
                 : sbk_session_lose(&self->pipeline.session, "protocol", "%s", reader->errstr);
}

void redis_drop_reply(redis_session *self)
{
    if (self->reply && self->reply != &self->plain)
        freeReplyObject(self->reply);
    self->reply = NULL;
}

/* The socket blocks for one slice at most. */
static sbk_status judge_transfer(redis_session *self, ssize_t moved)
{
    if (moved > 0)
        return SBK_OK;
    if (moved < 0 && (errno == EAGAIN || errno == EINTR))
        return SBK_EMPTY;
    return sbk_session_lose(&self->pipeline.session, "connection", "%s",
                            moved < 0 ? strerror(errno) : "the server closed the connection");
}

static sbk_status transmit(redis_session *self)
{
    redis_queue *const output = &self->output;
    const ssize_t sent = send(self->context->fd, output->bytes.data + output->done,
                              output->bytes.size - output->done, 0);
    output->done += (size_t)SBK_MAX(sent, 0);
    if (output->done == output->bytes.size)
        output->done = output->bytes.size = 0;
    return judge_transfer(self, sent);
}

static sbk_status receive(redis_session *self, uint64_t timeout_ns)
{
    redis_queue *const input = &self->input;
    const int fd = self->context->fd;
    /* For a full slice the socket's own timeout does the waiting, which saves a system call. */
    if (timeout_ns < SBK_PIPELINE_SLICE_NS && !sbk_await_socket(fd, POLLIN, timeout_ns))
        return SBK_EMPTY;
    sbk_buffer_drop(&input->bytes, input->done);
    input->done = 0;
    const ssize_t got =
        recv(fd, sbk_buffer_reserve(&input->bytes, RECEIVE_BYTES), RECEIVE_BYTES, 0);
    input->bytes.size += (size_t)SBK_MAX(got, 0);
    return judge_transfer(self, got);
}

sbk_status redis_exchange(sbk_session *session, uint64_t timeout_ns)
{
    redis_session *const self = (redis_session *)session;
    if (self->output.bytes.size > 0) {
        const sbk_status sent = transmit(self);
        if (self->output.bytes.size > 0)
            return sent;
    }
    return receive(self, timeout_ns);
}

const redisReply *redis_await(redis_session *self, int type)
{
    sbk_session *const session = &self->pipeline.session;
    redis_drop_reply(self);
    /* The builders of timed replies keep only the start of a text. */
    self->context->reader->fn = self->stock_builders;
    sbk_status status = redis_parse(self);
    while (status == SBK_EMPTY)
        status = sbk_cache_check_deadline(session) == SBK_FAILED ||
                         sbk_pipeline_exchange(&self->pipeline, SBK_PIPELINE_SLICE_NS) == SBK_FAILED
                     ? SBK_FAILED
                     : redis_parse(self);
    self->context->reader->fn = &self->builders;
    if (!self->reply)
        return NULL;
    if (self->reply->type == type)
        return self->reply;
    redis_refused(self, self->reply);
    return NULL;
}

const redisReply *redis_call(redis_session *self, int type, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *command = NULL;
    const int size = redisvFormatCommand(&command, format, arguments);
    va_end(arguments);
    if (size < 0) {
        sbk_session_lose(&self->pipeline.session, "memory", "out of memory");
        return NULL;
    }
    sbk_buffer_append(&self->output.bytes, command, (size_t)size);
    redisFreeCommand(command);
    return redis_await(self, type);
}
