/* One connection and its prepared statements. */
#include "mysql/mysql_driver.h"

#include <errmsg.h>
#include <errno.h>
#include <mysqld_error.h>
#include <poll.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "common/pipeline.h"

/* The session whose call this thread is in, since the library gives await_socket no context. */
static _Thread_local const sbk_session *waiting;
static _Thread_local bool timed_out;

/* Takes the place of the library's poll(), so that a signal or a dripping server ends a wait. */
static int await_socket(my_socket socket, my_bool reading, int timeout_ms)
{
    const uint64_t limit_ns = timeout_ms > 0 ? (uint64_t)timeout_ms * SBK_MILLISECOND : UINT64_MAX;
    for (uint64_t waited_ns = 0;; waited_ns += SBK_PIPELINE_SLICE_NS) {
        timed_out = waited_ns >= limit_ns || sbk_session_overdue(waiting);
        if (timed_out)
            break;
        if (sbk_await_socket(socket, reading ? POLLIN : POLLOUT, SBK_PIPELINE_SLICE_NS))
            return 1;
        if (sbk_session_abandoned(waiting))
            break;
    }
    errno = ETIMEDOUT;
    return 0;
}

static sbk_status refused(my_session *self, unsigned code, const char *message)
{
    sbk_session *const session = &self->session;
    char cause[32];
    snprintf(cause, sizeof cause, "error %u", code);
    if (timed_out) {
        timed_out = false;
        return sbk_session_stalled(session);
    }
    if ((code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) || code == ER_CONNECTION_KILLED ||
        code == ER_QUERY_INTERRUPTED || code == ER_SERVER_SHUTDOWN)
        return sbk_session_lose(session, cause, "%s", message);
    session->transient =
        code == ER_LOCK_DEADLOCK || code == ER_LOCK_WAIT_TIMEOUT || code == ER_CON_COUNT_ERROR;
    return sbk_session_fail(session, cause, "%s", message);
}

static sbk_status connection_failed(my_session *self)
{
    return refused(self, mysql_errno(self->connection), mysql_error(self->connection));
}

static sbk_status statement_failed(my_session *self, MYSQL_STMT *statement)
{
    return refused(self, mysql_stmt_errno(statement), mysql_stmt_error(statement));
}

static void hand_over(MYSQL_RES *result, const sbk_sql_reply *reply)
{
    for (MYSQL_ROW fields; (fields = mysql_fetch_row(result));) {
        sbk_sql_row row = {0};
        for (unsigned i = 0; i < SBK_MIN(mysql_num_fields(result), 2); i++) {
            row.columns[i].data = fields[i];
            row.columns[i].size = mysql_fetch_lengths(result)[i];
        }
        reply->visit(reply->context, &row);
    }
}

sbk_status my_run(sbk_session *session, const char *sql, sbk_sql_reply *reply)
{
    my_session *const self = (my_session *)session;
    waiting = session;
    if (mysql_query(self->connection, sql) != 0)
        return connection_failed(self);
    MYSQL_RES *const result = mysql_store_result(self->connection);
    if (reply)
        reply->changed = mysql_affected_rows(self->connection);
    if (!result)
        return mysql_errno(self->connection) ? connection_failed(self) : SBK_MISSING;
    const bool has_rows = mysql_num_rows(result) > 0;
    if (reply && reply->visit)
        hand_over(result, reply);
    mysql_free_result(result);
    return has_rows ? SBK_OK : SBK_MISSING;
}

/* A SELECT has no use for the second parameter. */
static sbk_status execute(my_session *self, MYSQL_STMT *statement, void *data, uint64_t size)
{
    sbk_key *const key = &self->session.key;
    MYSQL_BIND parameters[] = {
        {.buffer_type = MYSQL_TYPE_STRING, .buffer = key->text, .buffer_length = key->size},
        {.buffer_type = MYSQL_TYPE_LONG_BLOB,
         .buffer = size ? data : key->text,
         .buffer_length = (unsigned long)size}};
    if (!mysql_stmt_bind_param(statement, parameters) && !mysql_stmt_execute(statement))
        return SBK_OK;
    self->witness.key.size = 0; /* its transaction will be rolled back */
    return statement_failed(self, statement);
}

static sbk_status write_row(sbk_session *session, const sbk_request *request)
{
    my_session *const self = (my_session *)session;
    my_witness *const witness = &self->witness;
    if (execute(self, self->upsert, request->buffer, request->size) == SBK_FAILED)
        return SBK_FAILED;
    /* A row that was replaced counts as two. */
    if (witness->key.size == 0 && mysql_stmt_affected_rows(self->upsert) == 1) {
        witness->key = session->key;
        witness->size = (size_t)SBK_MIN(request->size, sizeof witness->start);
        if (witness->size > 0)
            memcpy(witness->start, request->buffer, witness->size);
    }
    return SBK_OK;
}

static sbk_status commit(sbk_session *session)
{
    const sbk_status status = sbk_sql_commit(session);
    ((my_session *)session)->witness.key.size = 0;
    return status;
}

static sbk_status fetch_value(my_session *self, unsigned long *size)
{
    MYSQL_BIND column = {.buffer_type = MYSQL_TYPE_LONG_BLOB,
                         .buffer = sbk_buffer_reserve(&self->value, 1),
                         .length = size};
    column.buffer_length = self->value.capacity;
    if (mysql_stmt_bind_result(self->select, &column))
        return statement_failed(self, self->select);
    int code = mysql_stmt_fetch(self->select);
    if (code == MYSQL_NO_DATA)
        return SBK_MISSING;
    if (code == MYSQL_DATA_TRUNCATED) {
        column.buffer = sbk_buffer_reserve(&self->value, *size);
        column.buffer_length = *size;
        code = mysql_stmt_fetch_column(self->select, &column, 0, 0);
    }
    /* The key is unique, so the next fetch only reads the end of the reply. */
    if (code != 0 || mysql_stmt_fetch(self->select) != MYSQL_NO_DATA)
        return statement_failed(self, self->select);
    return SBK_OK;
}

static sbk_status read_row(sbk_session *session, sbk_request *request)
{
    my_session *const self = (my_session *)session;
    unsigned long size = 0;
    sbk_status status = execute(self, self->select, NULL, 0);
    if (status == SBK_OK)
        status = fetch_value(self, &size);
    return status == SBK_OK ? sbk_session_deliver(session, request, self->value.data, size)
                            : status;
}

static sbk_status compile(my_session *self, const char *sql, MYSQL_STMT **statement)
{
    *statement = mysql_stmt_init(self->connection);
    if (!*statement)
        return connection_failed(self);
    return mysql_stmt_prepare(*statement, sql, strlen(sql)) ? statement_failed(self, *statement)
                                                            : SBK_OK;
}

static void set_defaults(MYSQL *connection, const my_store *store)
{
    /* Without this, "localhost" would mean a Unix socket, whatever the port. */
    const unsigned protocol =
        sbk_pairs_get(&store->sql.settings, "socket") ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    /* The library counts in milliseconds, in an int. */
    const unsigned seconds =
        (unsigned)SBK_MIN(sbk_store_stall(&store->sql.store, SBK_SECOND), INT32_MAX / 1000);
    const unsigned never = 0;
    mysql_options(connection, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(connection, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
    mysql_options(connection, MYSQL_OPT_READ_TIMEOUT, &seconds);
    mysql_options(connection, MYSQL_OPT_WRITE_TIMEOUT, &seconds);
    mysql_optionsv(connection, MARIADB_OPT_IO_WAIT, await_socket);
    mysql_options(connection, MYSQL_OPT_LOCAL_INFILE, &never);
    mysql_options(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
}

static sbk_status log_in(my_session *self)
{
    const my_store *const store = (my_store *)self->session.store;
    const sbk_url *const url = &store->url;
    const char *const socket = sbk_pairs_get(&store->sql.settings, "socket");
    bool wants_tls = false;
    sbk_error error;
    set_defaults(self->connection, store);
    if (my_apply_settings(self->connection, &store->sql.settings, &wants_tls, &error) != 0)
        return sbk_session_lose(&self->session, "setting", "%s", error.text);
    if (!mysql_real_connect(self->connection, socket ? "localhost" : url->host,
                            store->sql.user ? store->sql.user : url->user,
                            store->sql.password ? store->sql.password : url->password, url->path,
                            url->port, socket, 0))
        return connection_failed(self);
    /* Unless it is to verify the server, the library goes on without TLS. */
    if (wants_tls && !mysql_get_ssl_cipher(self->connection))
        return sbk_session_lose(&self->session, "tls", "the server offers no TLS");
    return SBK_OK;
}

static sbk_status open_connection(sbk_session *session)
{
    my_session *const self = (my_session *)session;
    const sbk_sql_store *const sql = (sbk_sql_store *)session->store;
    const bool grouped = sbk_sql_groups_writes(session);
    waiting = session;
    self->connection = mysql_init(NULL);
    if (!self->connection)
        return sbk_session_lose(session, "memory", "out of memory");
    if (log_in(self) == SBK_FAILED)
        return SBK_FAILED;
    /* A server may be set up either way. */
    if (mysql_autocommit(self->connection, (my_bool)!grouped))
        return connection_failed(self);
    /* A snapshot as old as the transaction would lack what others have since committed. */
    if (grouped && session->reads &&
        my_run(session, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", NULL) ==
            SBK_FAILED)
        return SBK_FAILED;
    if (session->writes && compile(self, sql->upsert, &self->upsert) == SBK_FAILED)
        return SBK_FAILED;
    return session->writes || session->reads ? compile(self, sql->select, &self->select) : SBK_OK;
}

static void close_connection(sbk_session *session)
{
    my_session *const self = (my_session *)session;
    waiting = session;
    /* In this order, closing the statements needs no server. */
    mysql_close(self->connection);
    if (self->upsert)
        mysql_stmt_close(self->upsert);
    if (self->select)
        mysql_stmt_close(self->select);
    sbk_buffer_free(&self->value);
    *self = (my_session){.session = *session, .witness = self->witness};
}

const sbk_backend my_backend = {
    .session_size = sizeof(my_session),
    .max_value = 1000 * SBK_MIB,
    .connect = open_connection,
    .disconnect = close_connection,
    .write = write_row,
    .read = read_row,
    .sync = commit,
    .give_facts = my_give_facts,
    .claim = sbk_sql_claim,
    SBK_SQL_STEPS,
};
