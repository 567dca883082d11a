# shellcheck shell=sh
# Files and pipes: any tree of merges and reductions reports what the raw records do.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"

# table NODE SEED: about 7 s of reads and writes, with batches, failures and wide latencies.
table() {
    awk -v node="$1" -v seed="$2" 'BEGIN {
        srand(seed)
        for (i = 0; i < 6000; i++) {
            if (i) start += int(rand() * (2000000 + seed * 50000))
            printf "%.0f\t%.0f\t%d\t%s\t%s\t%s\t%s\t%d\n", start, exp(5 + rand() * 15),
                rand() * 65536, rand() < 0.3 ? "read" : "write", node, "e" int(rand() * 2),
                rand() < 0.01 ? "error" : "ok", rand() < 0.1 ? 5 : 1
        }
    }'
}

to_stream() {
    { printf 'start_ns\tlatency_ns\tbytes\top\tnode\tendpoint\toutcome\trecords\n'; cat "$@"; } |
        sbk-dump -r
}

# Gauges are samples, of which a reduced stream keeps fewer.
rows() {
    for split in '' '-by node' '-by endpoint -interval 2'; do
        # shellcheck disable=SC2086 # a list of words
        sbk-perl -json -interval 1 $split "$1" >rows.json || fail "$1 is not whole"
        jq -c 'select(.type == "window" or .type == "total") |
            del(.connections, .max_connections, .max_backlog, .requests, .request_bytes)' rows.json | sort
    done
}

# expect_rows STREAM: its windows and totals are those in the file expected.
expect_rows() {
    rows "$1" >found
    cmp -s expected found || fail "$1 differs: $(diff expected found | cut -c 1-600 | head -n 8)"
}

for node in 1 2 3 4; do
    table "n$node" "$node" >"$node.tsv"
    to_stream "$node.tsv" >"$node.sbk"
done
to_stream ./?.tsv >all.sbk
rows all.sbk >expected
expect_text expected '"type":"window".*"start":6'

case_of 'one merge, raw and reduced'
sbk-aggregate ./?.sbk >flat.sbk
expect_rows flat.sbk
sbk-aggregate -reduce true ./?.sbk >reduced.sbk
expect_rows reduced.sbk
report 0 flat.sbk -exact
expect_json out 'ending.nodes == 4 and (finding("clock-skew") | not)'
expect_exit 2 sbk-perl -exact reduced.sbk
expect_exit 0 sbk-perl reduced.sbk
expect_text out '4 connections'

case_of 'a tree of pipes, FIFOs and gzip, reduced in part'
gzip -c 4.sbk >4.sbk.gz
mkfifo fifo
sbk-aggregate -reduce true 1.sbk 2.sbk | sbk-aggregate -reduce true >fifo &
sbk-aggregate <3.sbk | sbk-aggregate -lag-seconds 100 fifo - 4.sbk.gz >tree.sbk
expect_rows tree.sbk

case_of 'the same through a listener'
listen net -clients 2 -lag-seconds 100
listener=$pid
background a.log sbk-aggregate -connect "$address" 1.sbk 2.sbk 3.sbk
sbk-aggregate -connect "$address" -reduce false -tee 4.sbk >copy.sbk
finish 0 "$pid" "$listener"
expect_rows net.sbk
rows 4.sbk >expected
expect_rows copy.sbk

case_of 'a real run with a warm-up that is no whole second'
sbk-run -class null -delay-us 1 -writers 2 -readers 1 -rate 3000 -warmup 0.35 -seconds 1.3 >live.sbk
rows live.sbk >expected
sbk-aggregate -reduce true live.sbk >live-reduced.sbk
expect_rows live-reduced.sbk
expect_text expected response_ns

case_of 'a backlog that peaks between two seconds survives reduction'
sbk-run -class null -delay-us 300000 -rate 100 -seconds 0.5 >behind.sbk
report 0 behind.sbk
peak=$(jq -s 'map(.. | .max_backlog? // empty) | max' out)
[ "$peak" -gt 0 ] || fail 'the run had no backlog'
sbk-aggregate -reduce true behind.sbk >behind-reduced.sbk
sbk-aggregate -reduce true behind-reduced.sbk >twice.sbk
report 0 twice.sbk
expect_json out "map(.. | .max_backlog? // empty) | max == $peak"

case_of 'streams joined with cat stay apart'
cat 1.sbk live.sbk 2.sbk >joined.sbk
rows joined.sbk >expected
sbk-aggregate -reduce true <joined.sbk >joined-reduced.sbk
expect_rows joined-reduced.sbk

case_of 'runs that did not overlap are named'
sbk-run -class null -delay-us 1 -seconds 0.2 >early.sbk
sbk-run -class null -delay-us 1 -seconds 0.2 >late.sbk
sbk-aggregate early.sbk late.sbk >apart.sbk
report 0 apart.sbk
expect_json out 'finding("clock-skew")'

case_of 'a broken input is named, and what is sound is kept'
report 0 1.sbk
whole=$(jq -s 'map(select(.type == "total") | .records) | add' out)
head -c "$(($(wc -c <2.sbk) / 2))" 2.sbk >cut.sbk
{ cat cut.sbk; printf 'XXXX'; tail -c +"$(($(wc -c <cut.sbk) + 5))" 2.sbk; } >damaged.sbk
head -c 20000 4.sbk.gz >cut.sbk.gz
cat cut.sbk 3.sbk >overrun.sbk
for broken in cut.sbk damaged.sbk cut.sbk.gz overrun.sbk; do
    expect_exit 1 sbk-aggregate -reduce true 1.sbk "$broken"
    expect_text err "lost $broken: "
    mv out broken.sbk
    report 1 broken.sbk
    expect_json out "(map(select(.type == \"total\") | .records) | add > $whole) and
        (ending | .complete == false and .reason == \"truncated\")"
    expect_text out "lost $broken"
done
: >empty
for useless in empty 1.tsv; do
    expect_exit 1 sbk-aggregate 1.sbk "$useless"
    expect_text err "lost $useless: (the stream is empty|not an SBK record stream)"
done

case_of 'a silent FIFO holds the windows back only for the lag'
sbk-aggregate -lag-seconds 0.2 1.sbk fifo >stalled.sbk 2>stalled.log &
pid=$!
at_exit "end_child $pid"
wait_until sh -c 'sbk-perl -json -interval 1 stalled.sbk | grep -q "\"start\":4"'
expect_text stalled.log 'fifo has stalled'
cat 2.sbk >fifo
finish 0 "$pid"
sbk-aggregate 1.sbk 2.sbk >pair.sbk
rows pair.sbk | grep '"total"' >expected
rows stalled.sbk | grep '"total"' | cmp - expected
report 0 stalled.sbk
expect_json out 'finding("clock-skew")'

case_of 'bad usage'
expect_exit 1 sbk-aggregate 1.sbk missing.sbk
expect_text err 'missing.sbk: No such file'
[ ! -s out ] || fail 'a stream was begun'
expect_exit 1 sbk-aggregate .
expect_exit 1 sh -c 'sbk-aggregate 1.sbk >>1.sbk'
expect_text err 'both an input and the output'
expect_exit 1 sh -c 'sbk-aggregate 1.sbk >/dev/full'
expect_text err 'standard output'
expect_exit 2 sbk-aggregate -json 1.sbk
expect_text err 'sbk-perl -json'
for wrong in '- -' '-clients 2 1.sbk' '-listen 0 1.sbk' '-listen 70000' '-listen :9717' \
    '-connect localhost:0' '-tee 1.sbk' '-control-fd 77 1.sbk'; do
    # shellcheck disable=SC2086 # a list of words
    expect_exit 2 sbk-aggregate $wrong
done
