/* Hints to the compiler, for the few functions that run once for every operation. */
#ifndef SBK_HOT_H
#define SBK_HOT_H

#define SBK_HOT static inline __attribute__((always_inline))
#define SBK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
