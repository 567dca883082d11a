/*
 * What a host needs to run a driver: the programs, the driver, every library they link, the C
 * library's own loader, and the certificate authorities that this machine trusts.
 */
#ifndef GEM_BUNDLE_H
#define GEM_BUNDLE_H

#include "base/pairs.h"
#include "cli/gem.h"
#include "manifest.h"
#include "pipeline/jobs.h"

typedef struct gem_bundle {
    sbk_pairs files;                  /* the path in the bundle, and the local one */
    const char *loader, *authorities; /* paths in the bundle, or NULL */
    sbk_buffer manifest;
    gem_bundle_name name;
    sbk_buffer archive; /* empty until it is packed */
} gem_bundle;

int gem_bundle_collect(gem_bundle *bundle, const sbk_gem_options *options, const sbk_jobs *jobs,
                       sbk_error *error);
/* Makes the archive, unless that has been done. */
int gem_bundle_pack(gem_bundle *bundle, sbk_error *error);
void gem_bundle_free(gem_bundle *bundle);

#endif
