/* One connection. Statements use the calls that never block, as the others have no timeout. */
#include "postgresql/postgresql.h"

#include <poll.h>

#include "base/memory.h"
#include "base/units.h"

#define UPSERT "w"
#define SELECT "r"
#define BINARY 1

static sbk_status broken(pg_session *self)
{
    /* A server that is stopped says why before it hangs up. */
    const char *const reason = PQresultErrorField(self->result, PG_DIAG_MESSAGE_PRIMARY);
    const char *const message = reason ? reason : PQerrorMessage(self->connection);
    return sbk_session_lose(&self->pipeline.session, "connection", "%.*s",
                            (int)strcspn(message, "\n"), message);
}

/* After a failure the server refuses everything until the transaction ends. */
static sbk_status leave_failed_transaction(pg_session *self)
{
    sbk_session *const session = &self->pipeline.session;
    if (self->pipeline.in_flight > 0 || PQtransactionStatus(self->connection) != PQTRANS_INERROR ||
        pg_run(session, pg_dialect.rollback, NULL) != SBK_FAILED)
        return SBK_OK;
    session->lost = true;
    return SBK_FAILED;
}

static sbk_status send_statement(sbk_session *session, const sbk_request *request)
{
    pg_session *const self = (pg_session *)session;
    if (session->failed_since_sync && leave_failed_transaction(self) == SBK_FAILED)
        return SBK_FAILED;
    const bool writing = request->op == SBK_STORE_WRITE;
    const char *const values[] = {session->key.text, request->size ? request->buffer : ""};
    const int sizes[] = {(int)session->key.size, (int)request->size};
    static const int formats[] = {BINARY, BINARY};
    if (!PQsendQueryPrepared(self->connection, writing ? UPSERT : SELECT, writing ? 2 : 1, values,
                             sizes, formats, BINARY))
        return broken(self);
    if (!self->pipelined)
        return SBK_OK;
    /* A Sync commits, and costs a system call. What needs no commit of its own shares one. */
    const bool commits = writing && !sbk_sql_groups_writes(session);
    self->followed_by_sync[request->slot] = commits;
    self->awaiting_sync = commits ? NULL : &self->followed_by_sync[request->slot];
    return !commits || PQpipelineSync(self->connection) ? SBK_OK : broken(self);
}

static sbk_status exchange(sbk_session *session, uint64_t timeout_ns)
{
    pg_session *const self = (pg_session *)session;
    PGconn *const connection = self->connection;
    if (self->awaiting_sync) {
        *self->awaiting_sync = true;
        self->awaiting_sync = NULL;
        if (!PQpipelineSync(connection))
            return broken(self);
    }
    const int unsent = PQflush(connection);
    if (unsent < 0)
        return broken(self);
    if (!PQisBusy(connection))
        return SBK_OK; /* libpq reads while it waits to write */
    const int events =
        sbk_await_socket(PQsocket(connection), POLLIN | (unsent ? POLLOUT : 0), timeout_ns);
    /* Even after silence, since TLS may hold bytes that poll cannot see. */
    if (!PQconsumeInput(connection))
        return broken(self);
    return events ? SBK_OK : SBK_EMPTY;
}

static bool is_error(const PGresult *result)
{
    const ExecStatusType status = PQresultStatus(result);
    return status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK;
}

/* Nothing that follows the report of a commit can undo it, not even the server's end. */
static bool is_settled(PGresult *result)
{
    return is_error(result) || strcmp(PQcmdStatus(result), "COMMIT") == 0;
}

/* Gathers self->result, and returns true at the end of the oldest statement's reply. */
static bool read_reply(pg_session *self, bool until_sync)
{
    for (bool ended = false; !PQisBusy(self->connection);) {
        PGresult *const result = PQgetResult(self->connection);
        if (!result) {
            if (!until_sync || ended)
                return true;
            ended = true;
        } else if (PQresultStatus(result) == PGRES_PIPELINE_SYNC) {
            PQclear(result);
            return true;
        } else if (self->result && is_settled(self->result)) {
            PQclear(result);
            if (PQstatus(self->connection) == CONNECTION_BAD)
                return true;
            ended = false;
        } else {
            /* A commit can still fail after its statement succeeded. */
            PQclear(self->result);
            self->result = result;
            ended = false;
        }
    }
    return false;
}

static sbk_status refused(pg_session *self)
{
    sbk_session *const session = &self->pipeline.session;
    if (self->result && PQresultStatus(self->result) == PGRES_PIPELINE_ABORTED)
        return sbk_session_fail(session, "aborted", "a statement ahead in the pipeline failed");
    const char *const state = PQresultErrorField(self->result, PG_DIAG_SQLSTATE);
    if (!state || PQstatus(self->connection) == CONNECTION_BAD)
        return broken(self);
    /* These are the classes of deadlocks, of a lack of resources and of locks that are taken. */
    session->transient =
        strncmp(state, "40", 2) == 0 || strncmp(state, "53", 2) == 0 || strcmp(state, "55P03") == 0;
    char cause[32];
    snprintf(cause, sizeof cause, "SQLSTATE %s", state);
    return sbk_session_fail(session, cause, "%s",
                            PQresultErrorField(self->result, PG_DIAG_MESSAGE_PRIMARY));
}

static sbk_status hand_over(PGresult *result, sbk_sql_reply *reply)
{
    reply->changed = strtoull(PQcmdTuples(result), NULL, 10);
    for (int i = 0; reply->visit && i < PQntuples(result); i++) {
        sbk_sql_row row = {0};
        for (int column = 0; column < SBK_MIN(PQnfields(result), 2); column++) {
            if (!PQgetisnull(result, i, column))
                row.columns[column].data = PQgetvalue(result, i, column);
            row.columns[column].size = (size_t)PQgetlength(result, i, column);
        }
        reply->visit(reply->context, &row);
    }
    return PQntuples(result) > 0 ? SBK_OK : SBK_MISSING;
}

/* Uses up self->result. `request` is NULL for an untimed statement. */
static sbk_status judge(pg_session *self, sbk_request *request)
{
    sbk_session *const session = &self->pipeline.session;
    PGresult *const result = self->result;
    sbk_status status = SBK_OK;
    if (!result || is_error(result))
        status = refused(self);
    else if (request && request->op == SBK_STORE_WRITE)
        status = *PQcmdTuples(result) == '1' ? SBK_OK : sbk_sql_stored_nothing(session);
    else if (self->reply)
        status = hand_over(result, self->reply);
    else if (PQntuples(result) == 0)
        status = SBK_MISSING;
    else if (request)
        sbk_session_deliver(session, request, PQgetvalue(result, 0, 0),
                            (size_t)PQgetlength(result, 0, 0));
    PQclear(result);
    self->result = NULL;
    return status;
}

static bool take(sbk_session *session, sbk_request *request, sbk_status *status)
{
    pg_session *const self = (pg_session *)session;
    if (!read_reply(self, self->pipelined && self->followed_by_sync[request->slot]))
        return false;
    *status = judge(self, request);
    return true;
}

/* Awaits the one statement in flight. `sent` is what libpq returned for it. */
static sbk_status await_statement(pg_session *self, int sent)
{
    sbk_session *const session = &self->pipeline.session;
    if (!sent || (self->pipelined && !PQpipelineSync(self->connection)))
        return broken(self);
    while (!read_reply(self, self->pipelined)) {
        if (sbk_session_overdue(session))
            return sbk_session_stalled(session);
        if (sbk_pipeline_exchange(&self->pipeline, SBK_PIPELINE_SLICE_NS) == SBK_FAILED)
            return self->result && !is_error(self->result) && is_settled(self->result) ? SBK_OK
                                                                                       : SBK_FAILED;
    }
    return judge(self, NULL);
}

sbk_status pg_run(sbk_session *session, const char *sql, sbk_sql_reply *reply)
{
    pg_session *const self = (pg_session *)session;
    self->reply = reply;
    const sbk_status status = await_statement(
        self, PQsendQueryParams(self->connection, sql, 0, NULL, NULL, NULL, NULL, BINARY));
    self->reply = NULL;
    return status;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static sbk_status prepare_statements(pg_session *self)
{
    sbk_session *const session = &self->pipeline.session;
    const sbk_sql_store *const sql = (const sbk_sql_store *)session->store;
    PGconn *const connection = self->connection;
    if (await_statement(self, PQsendPrepare(connection, SELECT, sql->select, 0, NULL)) ==
        SBK_FAILED)
        return SBK_FAILED;
    if (!session->writes)
        return SBK_OK;
    if (await_statement(self, PQsendPrepare(connection, UPSERT, sql->upsert, 0, NULL)) ==
        SBK_FAILED)
        return SBK_FAILED;
    return sbk_sql_groups_writes(session) ? pg_run(session, "BEGIN", NULL) : SBK_OK;
}

static sbk_status open_connection(sbk_session *session)
{
    static const sbk_protocol protocol = {send_statement, exchange, take};
    pg_session *const self = (pg_session *)session;
    const pg_store *const store = (const pg_store *)session->store;
    const sbk_job *const job = session->store->job;
    self->pipeline.protocol = &protocol;
    self->followed_by_sync = sbk_alloc(job->depth, sizeof(bool));
    self->connection = PQconnectdbParams(store->keywords, store->values, 0);
    if (PQstatus(self->connection) != CONNECTION_OK || PQsetnonblocking(self->connection, 1) != 0)
        return broken(self);
    PQsetNoticeProcessor(self->connection, ignore_notice, NULL);
    if (!session->writes && !session->reads)
        return SBK_OK;
    if (prepare_statements(self) == SBK_FAILED)
        return SBK_FAILED;
    self->pipelined = job->async;
    return !self->pipelined || PQenterPipelineMode(self->connection) ? SBK_OK : broken(self);
}

static void close_connection(sbk_session *session)
{
    pg_session *const self = (pg_session *)session;
    PQclear(self->result);
    PQfinish(self->connection);
    free(self->followed_by_sync);
    *self = (pg_session){.pipeline = self->pipeline};
}

const sbk_backend pg_backend = {
    .session_size = sizeof(pg_session),
    .max_value = 1000 * SBK_MIB,
    .connect = open_connection,
    .disconnect = close_connection,
    .sync = sbk_sql_commit,
    .give_facts = pg_give_facts,
    .claim = sbk_sql_claim,
    SBK_SQL_STEPS,
};
