#include "sbk-run/worker/slot.h"

#include "base/memory.h"
#include "base/text.h"

sbk_error *sbk_slot_blame(sbk_slot *slot, const char *cause)
{
    sbk_text_copy(slot->cause, sizeof slot->cause, cause);
    if (!slot->message)
        slot->message = sbk_alloc(1, sizeof *slot->message);
    return slot->message;
}
