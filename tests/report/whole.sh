#!/bin/sh
# A run that is not the one that was asked for says so everywhere, and passes no goal.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"
need_driver file

# interrupt STATUS OPTION...: a light load that gets SIGTERM after its first window; fills out.
interrupt() {
    expected=$1 ended=0
    shift
    rm -f out
    background out sbk -class null -delay-us 1 -rate 200 -interval 0.2 "$@"
    wait_until grep -q ' write ' out
    kill "$pid"
    wait "$pid" || ended=$?
    expect_equal "$ended" "$expected" "the exit status, after '$(tail out)',"
}

# falls_short CODE STREAM
falls_short() {
    expect_exit 3 sbk-perl -json -assert errors=0 "$2"
    expect_json out "ending | .complete and (.whole | not) and .shortfalls[0].code == \"$1\""
}

is_whole() {
    report 'ending | .whole and .shortfalls == []' -assert errors=0 "$1"
}

case_of "a signal before the time or the count"
interrupt 3 -seconds 60 -assert errors=0 -save stopped.sbk -csvfile stopped.csv -html stopped.html
expect_text out '^FELL SHORT \(reason: stop\)'
expect_text out '^FAIL errors=0: .*, but the load was stopped before its end'
expect_text stopped.csv ',Total,.*,stopped,whole,'
expect_text stopped.html 'was stopped before its end'
falls_short stopped stopped.sbk
expect_exit 0 sbk-perl -csv stopped.sbk
expect_text err 'stopped before its end'
interrupt 0 -records 100000 -save counted.sbk
falls_short stopped counted.sbk

case_of "a run without a limit is whole when it is stopped"
interrupt 0 -seconds 0 -assert errors=0 -csvfile endless.csv
expect_text out '^Complete \(reason: stop\)'
expect_text endless.csv ',Total,.*,whole,whole,'

case_of "a count that is reached, and the end of the data under -once"
set -- -class file -file data -filesize 1M -size 64k
sbk-run "$@" -bytes 100% >written.sbk
is_whole written.sbk
sbk-run "$@" -readers 3 -once true -seconds 60 >once.sbk
is_whole once.sbk

case_of "a steady state that never came, also in the saved stream"
set -- -class null -delay-us 1 -seconds 0.6 -steady 0.000001 -steady-seconds 0.5
expect_exit 3 sbk "$@" -assert errors=0 -save unsteady.sbk
expect_text out 'but the run never became steady'
expect_no_text out until-steady
falls_short unsteady unsteady.sbk

case_of "streams of format 1.0 are judged by their options and reasons"
while read -r code reason options; do
    script old.sbk <<END
n = Node(options=$options); n.add(n.series(), [1]); n.end(reason=$reason); end()
END
    if [ "$code" = whole ]; then is_whole old.sbk; else falls_short "$code" old.sbk; fi
done <<'END'
stopped STOP {"seconds": "10"}
stopped STOP {"once": "true"}
whole STOP {"seconds": "0"}
ran-dry END_OF_DATA {"records": "10"}
whole END_OF_DATA {"records": "10", "once": "true"}
END

case_of "a shortfall of a later version is one too, and its node is named"
script later.sbk <<'END'
n = Node(); n.add(n.series(), [1]); n.end(shortfall=1); Node(2, "two").end(shortfall=99); end()
END
expect_exit 3 sbk-perl -assert errors=0 later.sbk
expect_text out 'the load of two was stopped'

case_of "sbk-compare and sbk-sweep take no such run for a whole one"
expect_exit 1 sbk-compare written.sbk -vs stopped.sbk
expect_text err 'stopped.sbk: the load was stopped before its end'
expect_exit 0 sbk-sweep -json -vary writers=1 -- "$@"
expect_json out 'map(select(.type == "total") | [.outcome, .median]) == [["unsteady", false]]'

case_of "clean-ups are told in one line, and without a table if there was no load"
script cleaned.sbk <<'END'
n = Node(); n.counter("retries", 2); n.counter("cleanup removed objects", 20)
n.counter("cleanup left objects", 3); n.counter("cleanup removed buckets", 1)
n.counter("cleanup left buckets", 0); n.end(shortfall=1); end()
END
expect_exit 0 sbk-perl cleaned.sbk
expect_text out '^Clean-up: removed 20 objects and 1 bucket; left 3 objects$'
expect_text out '^Counters: retries 2$'
expect_no_text out 'Operation|reason'
script unstarted.sbk <<'END'
frame(7, 1, "cleanup removed files", 1); frame(10, 1, 7, 0, 0, 0, 0, 0, 0, {"open": "no"}); end()
END
expect_exit 1 sbk-perl unstarted.sbk
expect_text out '^Clean-up: removed 1 file; left nothing$'

case_of "what an acknowledged write has reached stands beside the totals"
script durable.sbk <<'END'
n = Node(facts={"acknowledged": "the page cache"}); n.add(n.series(), [1]); n.gauges(1); n.end()
end()
END
expect_exit 0 sbk-perl durable.sbk
expect_text out '^An acknowledged write has reached: the page cache$'

case_of "-exact gives the exact standard deviation"
script close.sbk <<'END'
n = Node(); w = n.series(); n.add(w, [1], latency=SECOND); n.add(w, [2], latency=SECOND + 20)
n.end(); end()
END
report 'total("write").latency_ns.stddev == 10' -exact close.sbk

case_of 'no goal passes where no operation completed'
expect_exit 3 sbk -class null -timeout 20 -seconds 0.2 -assert errors=0
expect_text out 'no operation completed'
