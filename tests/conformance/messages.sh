# shellcheck shell=sh disable=SC2154 # suite.sh sets the variables
# The cases for every target that holds messages. Source this after suite.sh.

# Readers that expect smaller messages than there are still stop after the bytes that were asked
# for. Each of those that compete may be in the middle of one more when the bytes run out.
conform_bytes() {
    fill bytes
    run 0 bytes -readers 1 -size 512 -bytes $((size * 12))
    expect_total "$read_op" 12
    expect_json out 'finding("size-differs")'
    run 0 bytes -readers 3 -size 512 -bytes $((size * 24))
    expect_json out "total(\"$read_op\") | (.records | within(24; 26)) and .bytes == .records * $size"
    run 0 bytes -readers 3 -size $((size * 8)) -bytes $((size * 32))
    expect_total "$read_op" 32
    expect_json out 'finding("size-differs")'
    run 0 bytes -readers 1 -bytes $((size * 12))
    expect_total "$read_op" 12
    expect_json out 'finding("size-differs") | not'
}
