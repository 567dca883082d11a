/* Each Check program defines add_tests; main.c runs them. */
#ifndef SBK_UNIT_H
#define SBK_UNIT_H

#include <check.h>

void add_tests(TCase *tests);

#endif
