/*
 * A bundle's list of files, in the format of sha256sum. The bundle is named after the list's own
 * digest, so the name vouches for every byte.
 */
#ifndef GEM_MANIFEST_H
#define GEM_MANIFEST_H

#include "base/buffer.h"

#define GEM_MANIFEST "SHA256SUMS"
/* An empty file, on which each run holds a shared lock. */
#define GEM_LEASE "lease"
#define GEM_NAME_PREFIX "sbk-"
#define GEM_NAME_DIGITS 32
#define GEM_NAME_LENGTH (sizeof GEM_NAME_PREFIX - 1 + GEM_NAME_DIGITS)

typedef struct gem_bundle_name {
    char text[GEM_NAME_LENGTH + 1];
} gem_bundle_name;

/* Lists the local file `source` as `path`. */
int gem_manifest_add(sbk_buffer *manifest, const char *source, const char *path, sbk_error *error);
gem_bundle_name gem_manifest_name(const sbk_buffer *manifest);
/* Checks that `directory` holds the bundle of that name. */
int gem_manifest_verify(const char *directory, const gem_bundle_name *name, sbk_error *error);

#endif
