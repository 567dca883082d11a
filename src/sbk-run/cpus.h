/* Which CPUs the workers may use, and how much of them the process takes. */
#ifndef SBK_CPUS_H
#define SBK_CPUS_H

#include <stdint.h>

#include <sbk/error.h>

/* Reads "0,2,4-7", and refuses a CPU that this process may not use. */
int sbk_cpus_parse(const char *text, uint32_t **cpus, size_t *count, sbk_error *error);
/* Pins the calling thread. */
int sbk_cpus_pin(uint32_t cpu, sbk_error *error);
uint32_t sbk_cpus_available(void);
uint64_t sbk_cpus_used_ns(void);
/* How long the calling thread has been ready to run without a CPU; 0 where that is not known. */
uint64_t sbk_cpus_awaited_ns(void);

#endif
