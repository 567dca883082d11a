#include "sbk-run/source/source.h"

sbk_supply sbk_source_claim_metered(sbk_source *source, sbk_slot *slot)
{
    const uint64_t size = slot->kind->finds_size ? 0 : SBK_MAX(slot->request.size, 1);
    const sbk_supply supply = sbk_quota_claim(&source->quota, size, &slot->claim);
    slot->request.max_records = slot->claim.records;
    return supply;
}
