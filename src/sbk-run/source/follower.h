/*
 * The source for the readers of a mixed job, which read each key or offset once it has been
 * written. A reader makes its writer's choices again from a copy of that writer's generator, so
 * only a count passes between them, through the writer's feed.
 */
#ifndef SBK_FOLLOWER_H
#define SBK_FOLLOWER_H

#include "sbk-run/source/generator.h"

typedef struct sbk_feed sbk_feed;

/* Before the writer's first operation. `choice` is the operation that is followed. */
sbk_feed *sbk_feed_new(const sbk_generator *writer, uint32_t choice);
/* Makes known all of the writer's writes before the first that is still in one of its slots. */
void sbk_feed_publish(sbk_feed *feed, const sbk_slot *slots, uint32_t depth);
/* After the last of those. */
void sbk_feed_close(sbk_feed *feed);

/*
 * For reader `number` of `readers`, given the feed of each writer. With `may_skip` it passes over
 * what a writer has overwritten by going round its share.
 */
sbk_source *sbk_follower_new(const sbk_source *base, sbk_feed *const *feeds, uint32_t writers,
                             uint32_t number, uint32_t readers, bool may_skip);

#endif
