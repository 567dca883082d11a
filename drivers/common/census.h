/* Going through a cache's keys, and telling by each value whether it is SBK's. */
#ifndef SBK_COMMON_CENSUS_H
#define SBK_COMMON_CENSUS_H

#include "common/store.h"

#define SBK_CENSUS_BATCH 128
/* Where a server cannot list its keys, a data set ends after this many absent ones in a row. */
#define SBK_CENSUS_GAP 10000

typedef enum sbk_census_purpose {
    SBK_CENSUS_COUNT,  /* changes nothing, and may end at the first foreign value */
    SBK_CENSUS_CLEAN,  /* removes SBK's values, and reports them as the clean-up's */
    SBK_CENSUS_DESTROY /* removes every value, for -recreate */
} sbk_census_purpose;

typedef struct sbk_census sbk_census;
/* Calls sbk_census_judge for each of these keys that exists, and removes those that it says. */
typedef sbk_status sbk_census_examiner(sbk_census *census, const char *const *keys, size_t count);

struct sbk_census {
    sbk_session *session;
    sbk_census_purpose purpose;
    sbk_census_examiner *examine;
    uint64_t ours, foreign;
    char first_foreign[SBK_KEY_MAX + 1];
};

/*
 * Whether a value that starts with these bytes is SBK's. An empty one proves nothing, so it counts
 * only in a run whose own values can be empty.
 */
bool sbk_census_is_ours(const sbk_job *job, const void *value, size_t size);
/* Whether a key of this name may be SBK's: an item, a description or a lease. */
bool sbk_census_is_our_name(const char *key);
/* Counts a value, which is NULL if it is no string. Returns whether it is to be removed. */
bool sbk_census_judge(sbk_census *census, const char *key, const void *value, size_t size);
/* Reports keys that `examine` has removed. */
void sbk_census_removed(sbk_census *census, uint64_t count);
/* Whether there is no reason to look further. */
bool sbk_census_is_settled(const sbk_census *census);
/* Examines up to SBK_CENSUS_BATCH keys. */
sbk_status sbk_census_take(sbk_census *census, const char *const *keys, size_t count);
/*
 * Examines the data set's keys in order, at least up to `end` and as far as the job could write.
 * While fewer than `expected` have been found, it crosses gaps of up to `wide_gap` keys.
 */
sbk_status sbk_census_walk(sbk_census *census, uint64_t end, uint64_t expected, uint64_t wide_gap);
/* The step `remove_keys`, given a function that examines all keys of the data set. */
sbk_status sbk_census_clean(sbk_session *session, sbk_census_examiner *examine,
                            sbk_status (*take_all)(sbk_census *census));
/*
 * The step `prepare`, likewise. It refuses to write over a foreign value or more than fits, and
 * empties the data set under -recreate.
 */
sbk_status sbk_census_prepare(sbk_session *session, sbk_census_examiner *examine,
                              sbk_status (*take_all)(sbk_census *census));

#endif
