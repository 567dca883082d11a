#!/bin/sh
# Which window an operation counts in, and what rates divide by.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

case_of "idle windows are rows of zeros, and a late record counts in the oldest open one"
script idle.sbk <<'END'
n = Node(); w = n.series()
n.add(w, range(0, SECOND, 10 * MS)); tick(4 * SECOND)
n.add(w, [SECOND, 4500 * MS]); n.end(); end()
END
report '[windows("write")[] | [.start, .seconds, .records]] ==
    [[0, 1, 100], [1, 1, 0], [2, 1, 0], [3, 1, 0], [4, 0.5, 2]] and
    (total("write") | .records == 102 and .bytes == 102 * 1024 and .seconds == 4.5) and
    (ending | .complete and .reason == "seconds")' -interval 1 idle.sbk

case_of "warm-up is left out, and time counts from its end"
script warm.sbk <<'END'
n = Node(warmup=1500 * MS); w = n.series()
n.add(w, range(0, 1500 * MS, MS), latency=9 * MS); n.exemplar(w, MS, 9 * MS, "cold")
n.gauges(1500 * MS, issued=1500); tick(1500 * MS)
n.add(w, range(1500 * MS, 3500 * MS, MS)); n.gauges(3500 * MS, issued=3500); n.end(); end()
END
report '[windows("write")[].records] == [1000, 1000] and ending.slowest == [] and
    (total("write") | .latency_ns.max == 1e6 and .seconds == 1.999 and .requests == 2000)' \
    -interval 1 warm.sbk

case_of "writes last until the closing flush, and reads until their own last completion"
script flush.sbk <<'END'
n = Node(); w = n.series(); r = n.series("read", READ)
n.add(w, range(MS, 1001 * MS, MS), latency=4 * MS); n.add(r, [500 * MS]); n.end(4 * SECOND); end()
END
report '(total("write") | .rate == 250 and .depth == 1) and total("read").seconds == 0.5' flush.sbk

case_of "the rate under full load is shown where a ramp sets it apart"
for ramp in 100 1000; do
    script ramp$ramp.sbk <<END
n = Node(); w = n.series(); n.gauges(0, workers=2)
n.add(w, range(0, SECOND, SECOND // $ramp)); n.phase(FULL_LOAD, SECOND, $ramp)
n.add(w, range(SECOND, 2 * SECOND, MS)); n.phase(DRAIN, 2 * SECOND, $ramp + 1000); n.end(); end()
END
done
report 'total("write") | .full_load_rate == 1000 and (.rate | within(549; 551))' ramp100.sbk
report 'total("write") | has("full_load_rate") | not' ramp1000.sbk

case_of "the rates of nodes that ran one after another do not add up"
script turns.sbk <<'END'
for i in range(3):
    n = Node(i + 1, f"n{i}", i * SECOND, 1000.0); w = n.series(paced=1); n.gauges(i * SECOND, workers=2)
    n.phase(FULL_LOAD, i * SECOND, 0); n.add(w, range(i * SECOND, (i + 1) * SECOND, MS))
    n.phase(DRAIN, (i + 1) * SECOND, 1000); n.end(); tick((i + 1) * SECOND)
end()
END
report '[total("write"), windows("write")[]] |
    all(.offered_rate == 1000 and (has("full_load_rate") | not))' -interval 1 turns.sbk

case_of "a huge jump in time is one long window"
script jump.sbk <<'END'
n = Node(); w = n.series(); n.add(w, [MS]); tick(2**61); n.add(w, [2**62]); n.end(); end()
END
report '(windows("write") | length < 10 and (map(.records) | add) == 2)' -interval 0.001 jump.sbk
report 'total("write").records == 2' -interval 1000000 -steady 5 -steady-seconds 0.01 jump.sbk
expect_exit 2 sbk-perl -interval 0.0000001 jump.sbk
expect_exit 2 sbk-perl -steady-seconds 3 jump.sbk

case_of "without ticks, more windows than can be open still come out right"
script tickless.sbk <<'END'
n = Node(); n.add(n.series(), range(0, 5 * SECOND, MS)); n.end(); end()
END
report 'windows("write") | length == 5000 and all(.records == 1)' \
    -interval 0.001 -percentiles 50 tickless.sbk

case_of "a reduced stream is reported, and refused by what needs single records"
script reduced.sbk <<'END'
n = Node(); w = n.series(); n.summary(w, 0, 99, 500); n.summary(w, SECOND, 1, 700); n.end(); end()
END
report '[windows("write")[].records] == [99, 1] and
    (total("write").latency_ns | .p99 == 500 and .["p99.9"] == 700 and .mean == 502)' \
    -interval 1 reduced.sbk
for command in 'sbk-perl -exact true' 'sbk-perl -maxlatency 1' 'sbk-perl -interval 1.5' sbk-dump; do
    # shellcheck disable=SC2086 # several words
    expect_exit 2 $command reduced.sbk
    expect_text err 'reduced'
done

case_of "what is in flight at the end of a timed run joins its last window, unless it is long in coming"
for way in '5 * MS, 100 * MS:[1, 2]' '400 * MS, 100 * MS:[1, 1, 1]' '5 * MS, 300 * MS:[1, 1, 1]'; do
    script last.sbk <<END
late, ticked = ${way%:*}
n = Node(); w = n.series(); n.add(w, [MS, SECOND + MS]); n.phase(DRAIN, 2 * SECOND + MS, 2)
tick(2 * SECOND); tick(2 * SECOND + ticked); n.add(w, [2 * SECOND + late]); n.end(); end()
END
    report "(windows(\"write\") | map(.records)) == ${way#*:}
        and (windows(\"write\")[-1] | .start + .seconds) - total(\"write\").seconds < 1e-9" \
        -interval 1 last.sbk
done

case_of "a slow clean-up adds no idle windows, though a closing flush does"
for way in '0:[1, 2]' '3500 * MS:[1, 2, 0]'; do
    script cleanup.sbk <<END
n = Node(); w = n.series(); n.add(w, [MS, SECOND + MS, 1500 * MS]); n.phase(DRAIN, 1500 * MS, 3)
for time in range(2 * SECOND, 9 * SECOND, SECOND):
    n.gauges(time, workers=0, max_workers=4); tick(time)
n.end(${way%:*}); end()
END
    sbk-aggregate cleanup.sbk >merged.sbk
    for stream in cleanup.sbk merged.sbk; do
        report "(windows(\"write\") | map(.records)) == ${way#*:}" -interval 1 $stream
    done
done

case_of "a run in which nothing completes lasts as long as its load"
script fruitless.sbk <<'END'
n = Node(); n.series(); n.gauges(SECOND, timeouts=10); tick(SECOND)
n.phase(DRAIN, 1500 * MS, 0); n.gauges(1500 * MS, timeouts=15); n.end(); end()
END
report '[windows("write")[] | [.seconds, .timeouts]] == [[1, 10], [0.5, 5]] and
    total("write").seconds == 1.5' -interval 1 fruitless.sbk

case_of "a node that is ahead has its requests counted in their own windows"
script ahead.sbk <<'END'
fast, slow = Node(1, "fast"), Node(2, "slow")
fast.add(fast.series(), [MS, 2500 * MS]); slow.add(slow.series(), [MS])
for s in (1, 2, 3):
    fast.gauges(s * SECOND, issued=100 * s)
for s in (1, 2):
    slow.gauges(s * SECOND, issued=s); tick(s * SECOND)
fast.end(); slow.end(); end()
END
report '[windows("write")[].requests] == [101, 101, 100] and total("write").requests == 302' \
    -interval 1 ahead.sbk

case_of "windows that one late tick closes all show the workers that worked in them"
script late.sbk <<'END'
n = Node(); n.add(n.series(), [MS, SECOND + MS, 2 * SECOND + MS])
n.gauges(4 * SECOND, workers=0, max_workers=4, issued=3); tick(4 * SECOND); n.end(); end()
END
report '[windows("write")[].workers] == [4, 4, 4, 0]' -interval 1 late.sbk

case_of "joined and gzipped streams are reported one after another"
cat idle.sbk warm.sbk | gzip >both.sbk.gz
sbk-perl -json idle.sbk warm.sbk >separately
report 'map(select(.type == "total").records) == [102, 2000]' both.sbk.gz
cmp out separately

case_of "-steady waits for a level stretch, and sends one Stop frame"
script settles.sbk <<'END'
n = Node(); w = n.series()
for s, count in enumerate([300, 600, 900] + [1000, 1010, 990] * 3):
    n.add(w, [s * SECOND + i for i in range(count)]); tick((s + 1) * SECOND)
n.end(); end()
END
report 'ending | .steady and .steady_at == 8' -steady 5 -steady-seconds 5 -stop-fd 3 settles.sbk 3>stop
expect_equal "$(od -An -tu1 stop | awk '{ print $1, $2, $NF }')" '37 1 3' 'the Stop frame'

case_of "a trend inside the band, or a wandering p99, is not steady"
for shape in '1000 + 10 * s, MS' '1000, MS + s % 2 * MS'; do
    script never.sbk <<END
n = Node(); w = n.series()
for s in range(12):
    count, latency = $shape
    n.add(w, [s * SECOND + i for i in range(count)], latency); tick((s + 1) * SECOND)
n.end(); end()
END
    expect_exit 0 sbk-perl -steady 5% -steady-seconds 5 -stop-fd 3 never.sbk 3>stop
    expect_text out 'Never steady'
    [ ! -s stop ] || fail 'a Stop frame was sent'
done
