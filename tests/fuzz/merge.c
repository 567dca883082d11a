/* Streams into the merger, whose own stream must be well formed and end, whatever they hold. */
#include "base/clock.h"
#include "fuzz.h"
#include "merge/conductor.h"

#define INPUTS 2
#define MOST_IDLE_TURNS 100000

typedef struct rig {
    sbk_merger *merger;
    sbk_conductor *conductor;
    sbk_input *inputs[INPUTS];
    size_t fed[INPUTS];
    sbk_deframer output;
    bool ended;
    uint64_t now_ns;
} rig;

static void open_rig(rig *self, size_t variant)
{
    const bool conducted = variant & 8;
    const sbk_input_kind kind = conducted ? SBK_INPUT_LINK : (sbk_input_kind)(variant >> 1 & 3);
    const sbk_merger_config config = {.reduce = variant & 1, .lag_ns = SBK_SECOND};
    *self = (rig){sbk_merger_new(&config), .now_ns = 1000 * SBK_SECOND};
    if (conducted)
        self->conductor = sbk_conductor_new(
            self->merger, &(sbk_conductor_config){self->now_ns, self->now_ns, 60 * SBK_SECOND});
    for (size_t i = 0; i < INPUTS; i++) {
        self->inputs[i] = sbk_merger_add(self->merger, "input", kind);
        if (conducted)
            sbk_conductor_add(self->conductor, self->inputs[i], i, 1, self->now_ns);
    }
    if (conducted)
        sbk_conductor_begin(self->conductor);
    sbk_merger_seal(self->merger);
}

static void check_output(rig *self)
{
    sbk_buffer *bytes = sbk_merger_output(self->merger);
    sbk_deframer_feed(&self->output, bytes->data, bytes->size);
    sbk_buffer_drop(bytes, bytes->size);
    sbk_frame frame;
    sbk_message message;
    sbk_error error;
    for (int found; (found = sbk_deframer_next(&self->output, &frame, &error)) != 0;) {
        assert(found > 0);
        found = sbk_message_decode(&message, &frame, &error);
        assert(found == 0);
        sbk_message_free(&message);
        self->ended = frame.type == SBK_FRAME_END && frame.node == SBK_WHOLE_STREAM;
    }
}

/* The inputs get the same bytes in pieces of different sizes. Returns whether one took any. */
static bool feed(rig *self, const uint8_t *data, size_t size)
{
    bool took = false;
    for (size_t i = 0; i < INPUTS; i++) {
        if (!sbk_input_wants(self->inputs[i]))
            continue;
        const size_t piece = SBK_MIN(size - self->fed[i], 61 + 900 * i);
        if (piece == 0)
            sbk_input_close(self->inputs[i], NULL);
        else
            sbk_input_feed(self->inputs[i], data + self->fed[i], piece, self->now_ns);
        self->fed[i] += piece;
        took |= piece > 0;
    }
    return took;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rig self;
    open_rig(&self, size);
    for (size_t idle = 0; !sbk_merger_done(self.merger); self.now_ns += SBK_TICK_NS / 2) {
        idle += !feed(&self, data, size);
        assert(idle < MOST_IDLE_TURNS);
        if (self.conductor)
            sbk_conductor_advance(self.conductor, self.now_ns);
        sbk_merger_advance(self.merger, self.now_ns);
        check_output(&self);
    }
    assert(self.ended);
    if (self.conductor)
        sbk_conductor_free(self.conductor);
    sbk_merger_free(self.merger);
    sbk_deframer_free(&self.output);
    return 0;
}
