#!/bin/sh
# Ten minutes of mixed load, after which no stage holds more memory or descriptors than early on.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
[ -d /proc/self/fd ] || skip 'there is no /proc to measure processes by'

seconds=600
# Histograms take memory for each new octave that a latency falls in. One byte kept for each record,
# or 200 for each window, is more than this.
allowance_kib=1024
shared="-writers 3 -readers 2 -rate 2000 -seconds $seconds -verify"

# shellcheck disable=SC2086 # a list of words
background file.log sbk -class file -file data -filesize 16M -direct false -sync 5000 $shared \
    -interval 0.1 -save file.sbk.gz -csvfile file.csv -jsonfile file.json
launcher=$pid

mkfifo raw merged
background report.log sbk-perl -interval 0.1 -jsonfile queue.json merged
reporter=$pid
background merge.log sh -c 'exec sbk-aggregate raw >merged'
merger=$pid
background queue.log sh -c "exec sbk-run -class queue -size-distribution uniform:100:8k $shared >raw"
producer=$pid

# Prints each stage's name, resident KiB and number of descriptors.
measure() {
    for each in "$launcher" "$(stage "$launcher" sbk-run)" "$(stage "$launcher" sbk-perl)" \
        "$producer" "$merger" "$reporter"; do
        set -- "/proc/$each/fd"/*
        awk -v descriptors=$# '/^Name:/ { name = $2 } /^VmRSS:/ { print name, $2, descriptors }' \
            "/proc/$each/status"
    done
}

sleep 60
measure >early
sleep $((seconds - 90))
measure >late
paste early late | tee both >&2
expect_equal "$(wc -l <late)" 6 'the number of stages still running'
expect_equal "$(awk -v allowed=$allowance_kib '$5 > $2 + allowed || $6 > $3' both)" '' 'what grew'

for pid in "$launcher" "$producer" "$merger" "$reporter"; do
    wait "$pid" || fail "a stage failed: $(tail -n 5 ./*.log)"
done
for report in file.json queue.json; do
    expect_json $report "ending.complete and (finding(\"messages-lost\") | not)
        and (total(\"write\").records / $seconds | within(1990; 2001))
        and total(\"read\").records == total(\"write\").records"
done
