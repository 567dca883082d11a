/* The parent's end of the control channel. A child that has gone says why itself, so none fails. */
#ifndef SBK_ORDERS_H
#define SBK_ORDERS_H

#include <sbk/error.h>

#include "base/pairs.h"

/* Refuses options that would not fit in a frame. */
int sbk_orders_check(const sbk_pairs *options, sbk_error *error);
/* The preamble, then the options if there are any. */
void sbk_order_begin(int fd, const sbk_pairs *options);
void sbk_order_go(int fd);
void sbk_order_stop(int fd);

#endif
