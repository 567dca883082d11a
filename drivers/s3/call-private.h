/* What call.c takes from call-judge.c. */
#ifndef S3_CALL_PRIVATE_H
#define S3_CALL_PRIVATE_H

#include "s3/call.h"

/* The handlers of a transfer whose context is a call. */
void s3_call_take_status(void *context, int status);
void s3_call_take_header(void *context, const char *line, size_t size);
bool s3_call_take_body(void *context, const char *data, size_t size);
/* Fails the call if need be, and returns whether another attempt might succeed. */
bool s3_call_judge(s3_call *call, const http_result *result);

#endif
