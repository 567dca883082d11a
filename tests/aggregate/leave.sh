# shellcheck shell=sh
# A node that is stopped on its own makes the run incomplete; nodes that stop together do not.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"

# expect_left STREAM NODE
expect_left() {
    report 1 "$1" -assert errors=0
    expect_json out "ending | (.complete or .verdicts[0].passed | not) and
        (.failures | map([.cause, (.text | split(\" \")[0])]) == [[\"node-left\", \"$2\"]])"
}

case_of 'one of the -clients is named while the others still run'
listen pair -clients 2
listener=$pid
client stays -seconds 0
stays=$pid
client evicted -seconds 0
wait_until runs_in pair.sbk 2
kill "$pid"
wait_until grep -q 'evicted was stopped on its own' pair.log
kill "$listener"
finish 0 "$stays"
finish 1 "$listener"
expect_left pair.sbk evicted

case_of 'the only client leaves before its time'
for clients in '-clients 1' ''; do
    # shellcheck disable=SC2086 # a list of words
    listen single $clients
    listener=$pid
    client evicted -seconds 60
    wait_until runs_in single.sbk 1
    kill "$pid"
    wait_until grep -q 'evicted was stopped on its own' single.log
    [ "$clients" ] || kill "$listener"
    finish 1 "$listener"
    expect_left single.sbk evicted
done

case_of 'a listener that is interrupted cuts the run short, and no node has left'
listen all -clients 1
listener=$pid
client obedient -seconds 60
wait_until runs_in all.sbk 1
kill "$listener"
finish 0 "$pid" "$listener"
report 3 all.sbk -assert errors=0
expect_json out 'ending | .complete and .shortfalls[0].code == "stopped"'

# produce NAME OPTION...: a light load into the pipe NAME; sets $pid.
produce() {
    name=$1
    shift
    rm -f "$name"
    mkfifo "$name"
    # shellcheck disable=SC2094 # the node only has the name of the pipe
    sbk-run -class null -delay-us 1 -rate 200 -node-name "$name" "$@" >"$name" &
    pid=$!
    at_exit "end_child $pid"
}

# merge_pipes STREAM: of the pipes first and second; sets $pid once both run.
merge_pipes() {
    sbk-aggregate first second >"$1" 2>pipes.log &
    pid=$!
    at_exit "end_child $pid"
    wait_until runs_in "$1" 2
}

case_of 'pipes'
produce first -seconds 3
produce second -seconds 3
second=$pid
merge_pipes one.sbk
kill "$second"
finish 1 "$pid"
expect_left one.sbk second
produce first -seconds 0
first=$pid
produce second -seconds 0
second=$pid
merge_pipes both.sbk
kill "$first" "$second"
finish 0 "$pid"
report 0 both.sbk -assert errors=0

case_of 'runs shorter than a tick count all their connections'
for name in a b c; do sbk-run -class null -delay-us 1 -records 1 >"$name.sbk"; done
sbk-aggregate a.sbk b.sbk >ab.sbk
sbk-aggregate ab.sbk c.sbk >abc.sbk
report 0 abc.sbk
expect_json out 'total("write").max_connections == 3'
