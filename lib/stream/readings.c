#include "stream/readings.h"

void sbk_amounts_add(sbk_amounts *sum, const sbk_amounts *more)
{
    sum->present |= more->present;
    for (size_t i = 0; i < SBK_HOST_COUNTERS; i++)
        sum->of[i] += more->of[i];
}

void sbk_put_reading(sbk_buffer *out, const sbk_reading *reading)
{
    sbk_put_varint(out, reading->scope);
    sbk_buffer_append(out, reading->name, strlen(reading->name) + 1);
    sbk_put_varint(out, reading->amounts.present);
    for (sbk_host_counter counter = 0; counter < SBK_HOST_COUNTERS; counter++)
        if (sbk_amounts_has(&reading->amounts, counter))
            sbk_put_varint(out, reading->amounts.of[counter]);
}

bool sbk_get_reading(sbk_cursor *readings, sbk_reading *reading)
{
    if (readings->at == readings->end)
        return false;
    *reading = (sbk_reading){.scope = sbk_get_varint(readings)};
    const size_t length =
        strnlen((const char *)readings->at, (size_t)(readings->end - readings->at));
    readings->bad |= length >= sizeof reading->name || readings->at + length == readings->end;
    if (readings->bad)
        return false;
    memcpy(reading->name, readings->at, length);
    readings->at += length + 1;
    uint64_t present = sbk_get_varint(readings);
    for (sbk_host_counter counter = 0; present; counter++, present >>= 1) {
        const uint64_t value = present & 1 ? sbk_get_varint(readings) : 0;
        if (present & 1 && counter < SBK_HOST_COUNTERS)
            sbk_amounts_set(&reading->amounts, counter, value);
    }
    return !readings->bad;
}
