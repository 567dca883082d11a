/* A client's greeting to a listener. */
#include "merge/hello.h"
#include "fuzz.h"

static void check_round_trip(const sbk_hello *hello)
{
    sbk_buffer bytes = {0};
    sbk_hello again;
    sbk_put_hello(&bytes, hello);
    const ssize_t taken = sbk_hello_parse(&again, bytes.data, bytes.size, &(sbk_error){{0}});
    assert(taken == (ssize_t)bytes.size);
    assert(again.nodes == hello->nodes && again.rank == hello->rank);
    assert(strcmp(again.host, hello->host) == 0);
    sbk_buffer_free(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sbk_hello hello;
    sbk_error error;
    const ssize_t taken = sbk_hello_parse(&hello, data, size, &error);
    assert(taken != 0 || size < SBK_HELLO_MAX);
    if (taken <= 0)
        return 0;
    assert((size_t)taken <= SBK_MIN(size, SBK_HELLO_MAX));
    assert(hello.nodes <= SBK_MAX_NODES && hello.rank <= SBK_NO_RANK);
    assert(fuzz_is_plain(hello.host, strlen(hello.host)));
    check_round_trip(&hello);
    const ssize_t too_soon = sbk_hello_parse(&hello, data, (size_t)taken - 1, &error);
    assert(too_soon == 0);
    return 0;
}
