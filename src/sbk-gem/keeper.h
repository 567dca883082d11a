/*
 * The part of sbk-gem that runs on a host, out of the bundle, and looks after the copies there. A
 * bare host has no sha256sum, flock, mv or rm.
 */
#ifndef GEM_KEEPER_H
#define GEM_KEEPER_H

#define GEM_KEEPER_OPTION "-on-host"
/* The shell opens the lease here, so that the lock lasts as long as any process of the run. */
#define GEM_LEASE_FD 9
/* A bundle is unpacked under its name, this, and some hexadecimal digits. */
#define GEM_STAGE_SUFFIX ".new-"
/* What `check` prints last for a copy that is whole. */
#define GEM_SOUND "the copy is sound"

/*
 * `words` are a copy's directory and then what to do with it, in order:
 *   check     lock its lease and verify it
 *   prune     remove the other copies that no run uses
 *   activate  verify a freshly unpacked copy and give it its name, replacing a damaged one
 *   remove    remove it unless a run uses it
 * Returns the exit status.
 */
int gem_keeper_main(int count, char **words);

#endif
