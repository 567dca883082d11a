#include "base/random.h"

#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"

uint64_t sbk_random_id(void)
{
    uint64_t entropy = 0;
    /* The time and the process tell runs apart where a sandbox denies the call. */
    const uint64_t moment = sbk_mix(sbk_wall_ns()) + (uint64_t)getpid();
    if (getentropy(&entropy, sizeof entropy) != 0)
        entropy = 0;
    return (sbk_mix(entropy ^ moment) >> 2) + 1;
}
