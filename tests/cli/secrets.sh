# shellcheck shell=sh
# A secret is in no output of any program, and hiding it does not give it away.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
# shellcheck source=tests/servers/nats.sh
. "$SBK_SRCDIR/tests/servers/nats.sh"
need_json
need_driver nats
token=Tok3n4Nats

expect_hidden() {
    ! grep -rlai -e "$1" out err results >&2 || fail "$1 is shown"
    rm -r results
}

# run STATUS OPTION...: with every kind of output.
run() {
    mkdir results
    wanted_status=$1
    shift
    expect_exit "$wanted_status" sbk -records 5 -save results/stream -jsonfile results/json \
        -csvfile results/csv -html results/page "$@"
}

case_of 'a token in an address without a scheme'
start_nats --auth "$token"
server=127.0.0.1:$nats_port
for uri in "$token@$server" "nats://$token@$server"; do
    run 0 -class nats -uri "$uri"
    expect_text results/json "\\*\\*\\*@$server"
    expect_hidden "$token"
done
run 1 -class nats -uri "Wrong$token@$server"
expect_hidden "$token"
expect_exit 0 sbk-sweep -dir results -vary "uri=$token@$server" -html results/page \
    -- -class nats -records 5
expect_hidden "$token"

case_of 'addresses that a library cuts up, or that nothing answers at'
closed=127.0.0.1:$(free_port)
while read -r class option address; do
    need_driver "$class"
    mkdir results
    sbk-sweep -dry-run -- -class "$class" "$option" "$address" >results/dry
    if sbk-run -class "$class" "$option" "$address" -records 1 -stall-seconds 0.5 >out 2>err; then
        fail "$class reached $address"
    fi
    expect_hidden Hush
done <<END
redis -uri Hush1@$closed
redis -uri redis://:Hush1%40Hush2@$closed
postgresql -url postgresql://me:Hush1%zzHush2@$closed/db
postgresql -url postgresql://$closed/db?password=Hush1&Hush2
mongodb -url mongodb://me:Hush1:Hush2@$closed
rabbitmq -broker amqp://me:Hush1@$closed
END

case_of 'the letters of a secret stay in a path'
if sbk -class nats -uri "test@$server" -cacert test/latest/test.crt >out 2>err; then
    fail 'missing certificates were accepted'
fi
expect_text err 'test/latest/test.crt'
