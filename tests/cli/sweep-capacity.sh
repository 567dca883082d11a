# shellcheck shell=sh
# sbk-sweep -find-rate lands within 10% of a known capacity, also after an early stall.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json

# Forty workers that take 100 ms each, which a busy machine hardly lengthens: 400 a second.
search() {
    background log sbk-sweep -find-rate 'p99<250ms' -dir "$1" -jsonfile "$1.json" \
        -- -class null -delay-us 100000 -writers 40 -seconds 4
}

expect_capacity() {
    expect_end 0
    tail -n 1 log
    expect_json "$1.json" 'last.rate | within(360; 440)'
}

search calm
expect_capacity calm

for run in 01 03; do
    case_of "run $run stalls for two seconds"
    search "stall$run"
    wait_until test -s "stall$run/001-$run.sbk"
    producer=$(stage "$pid" sbk-run)
    kill -s STOP "$producer"
    sleep 2
    kill -s CONT "$producer"
    expect_capacity "stall$run"
done
