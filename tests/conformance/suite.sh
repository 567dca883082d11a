# shellcheck shell=sh
# The cases that every driver must pass. A driver's file sources this one, starts its server,
# defines the functions below that its cases need, and ends with: conform CASE...
#
#   on_target NAME COMMAND...  Runs COMMAND with -class and the options that select the file, bucket,
#                              table or topic NAME, logging in with $password. Each case has its
#                              own NAME. (All cases.)
#   stored NAME                Prints how many records NAME holds, as the system's own client sees
#                              it; 0 if NAME is gone. Records are $size bytes. (count, async, sync,
#                              rerun, cleanup, datasets, quotes.)
#   plant NAME                 Stores something in NAME with the system's own client. (foreign.)
#   planted NAME               Succeeds if that is still there, unchanged. (foreign.)
#   sizes NAME                 Prints the size of each value in NAME, as that client sees it.
#                              (known_size.)
#   descriptions NAME          Prints how many descriptions of data sets that client finds for NAME.
#   undescribe NAME            Removes them with that client. (Both: known_size.)
#
# It sets $server_pid for `outage`, which kills the server and so comes last, and may change these:
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need_json

write_op=write read_op=read # the rows of the report
size=4096
records=120     # a multiple of 12, to divide among the workers
most_writers=3  # the most that one target takes
most_readers=4  # the same for readers that share out the records
fanout=false    # true: in a mixed run every reader gets every record
appends=false   # true: a second run adds to the first, and does not replace it
foreign=refused # or "avoided": a run succeeds beside foreign data
dataset=        # a -dataset, if the driver needs one to know what -cleanup only should remove
quoted_name="a'b\"c\`d;-- \$(e) \\f%s"
password=${password:-right-Pa55word}

# pipeline OPTION...: leaves the file stream, and prints the report. Both programs must agree on
# whether the run succeeded.
pipeline() {
    ran=0 reported=0
    sbk-run ${size:+-size "$size"} "$@" >stream || ran=$?
    sbk-perl -json <stream || reported=$?
    if [ "$ran" = 2 ] || [ "$ran" = "$reported" ]; then return "$ran"; fi
    echo "sbk-run ended with status $ran, but sbk-perl with $reported" >&2
    return 99
}

# run STATUS NAME OPTION...: leaves the report in out and the diagnostics in err.
run() {
    run_status=$1 run_name=$2
    shift 2
    expect_exit "$run_status" on_target "$run_name" pipeline "$@"
}

# expect_total OPERATION COUNT
expect_total() {
    expect_json out "ending.complete and (total(\"$1\") |
        .records == $2 and .bytes == $2 * $size and .errors == 0 and .misses == 0)"
}

expect_stored() {
    expect_equal "$(stored "$1")" "$2" "the number of records in $1"
}

# fill NAME OPTION...
fill() {
    fill_name=$1
    shift
    run 0 "$fill_name" -writers "$most_writers" -records "$records" "$@"
    expect_total "$write_op" "$records"
}

# read_back NAME OPTION...
read_back() {
    read_name=$1
    shift
    run 0 "$read_name" -readers "$most_readers" -records "$records" -verify true "$@"
    expect_total "$read_op" "$records"
}

# The report and the store agree on how much was written.
conform_count() {
    fill count
    expect_stored count "$records"
}

# Another run, with other workers, gets every byte back.
conform_verify() {
    fill verify
    read_back verify
}

# For stores with keys or offsets: any order, and more reads than there are records.
conform_access() {
    fill access
    for pattern in sequential random shuffle zipf; do
        run 0 access -readers 2 -records $((records * 3)) -access "$pattern" -verify true
        expect_total "$read_op" $((records * 3))
    done
}

# For stores with keys: reading what was never written is no success.
conform_missing() {
    fill missing
    run 1 missing -readers 1 -keys $((records * 2)) -records $((records * 2))
    expect_json out "total(\"$read_op\") | .records == $records and .misses > 0"
    run 0 missing -readers 1 -keys $((records * 2)) -records $((records * 2)) -allow-misses true
    expect_json out "total(\"$read_op\") | .records == $records and .misses == $records"
}

# The smallest record that can be verified, and one larger than any buffer on the way.
conform_sizes() {
    usual_size=$size
    for size in 32 3000001; do
        run 0 "size$size" -writers 1 -records 3
        run 0 "size$size" -readers 1 -records 3 -verify true
        expect_total "$read_op" 3
    done
    size=$usual_size
}

# For stores with keys: data sets in one place are read and removed each by itself.
conform_datasets() {
    fill datasets
    fill datasets -dataset 1
    run 0 datasets -writers 1 -records 12 -dataset 12
    run 0 datasets -readers 2 -once true -seconds 60 -dataset 12 -cleanup true
    expect_total "$read_op" 12
    read_back datasets -cleanup true
    expect_stored datasets $((records * 2))
    fill datasets -cleanup true
    read_back datasets -dataset 1
    expect_stored datasets "$records"
}

# unsized STATUS NAME OPTION...: as `run`, but with no -size.
unsized() {
    usual_size=$size size=
    run "$@"
    size=$usual_size
}

# expect_sizes NAME SIZE: there are values, and all have that size.
expect_sizes() {
    expect_equal "$(sizes "$1" | sort -u)" "$2" "the sizes of the values in $1"
}

# For stores with keys: a data set knows its own size, with a description or without one.
conform_known_size() {
    run 0 big -dataset big -size 3000 -records "$records"
    expect_stored big "$records"
    expect_equal "$(descriptions big)" 1 'the number of descriptions'
    for _ in with without; do
        unsized 0 big -dataset big -mix read=70,write=30 -records 200 -verify true
        expect_json out 'total("write").bytes == 60 * 3000 and total("read").bytes == 140 * 3000 and
            (finding("size-differs") | not)'
        expect_sizes big 3000
        undescribe big
        expect_equal "$(descriptions big)" 0 'the number of descriptions'
    done

    run 0 big -dataset big -size 1000 -readers 2 -bytes 30000
    expect_json out 'finding("size-differs") and (total("read") | .bytes == 30000 and .records == 10)'

    run 0 big -dataset big -size 500 -records 12 -recreate true
    unsized 0 big -dataset big -mix read=1,write=1 -records 20
    expect_sizes big 500
    held=$(stored big)
    run 0 big -dataset big -cleanup only
    expect_removal ">= $held"
    expect_equal "$(descriptions big)" 0 'the number of descriptions after -cleanup only'
    run 0 big -dataset big -records 12 -cleanup true
    expect_equal "$(descriptions big)" 0 'the number of descriptions after -cleanup'
    expect_stored big 0
}

# For stores with keys: partitions of different speeds leave gaps, and readers find every record.
conform_ragged() {
    for named in '' ragged; do
        for part in 0:30 1:600 2:120; do
            run 0 "${named:-uneven}" ${named:+-dataset "$named"} -size 100 -seconds 0.5 \
                -rate "${part#*:}" -partition-count 3 -partition-index "${part%:*}"
        done
        held=$(stored "${named:-uneven}")
        [ "$held" -gt 10 ] || fail "the partitions wrote only $held records"
        unsized 0 "${named:-uneven}" ${named:+-dataset "$named"} -readers 2 -once true -verify true
        expect_json out "total(\"read\") | .records == $held and .misses == 0"
    done
}

conform_async() {
    fill async -async-depth 8
    expect_stored async "$records"
    read_back async -async-depth 8
}

# The writes after the last full group are kept too.
conform_sync() {
    run 0 sync -writers 1 -records 25 -sync 10
    expect_total "$write_op" 25
    expect_json out 'total("sync") | (.records | within(2; 3)) and .errors == 0'
    expect_stored sync 25
}

conform_mixed() {
    expected=$records
    if $fanout; then expected=$((records * 2)); fi
    run 0 mixed -writers 1 -readers 2 -records "$records" -verify true
    expect_total "$write_op" "$records"
    expect_json out "total(\"$read_op\").records == $expected and
        (total(\"end-to-end\") | .records == $expected and .latency_ns.min > 0)"
}

# 20 operations, due 50 ms apart. Every driver takes this case, so it also asks what a write reached.
conform_paced() {
    run 0 paced -writers 1 -records 20 -rate 20
    expect_json out 'first(.[] | select(.type == "run")).facts.acknowledged | length > 0'
    expect_total "$write_op" 20
    expect_json out "total(\"$write_op\") | .seconds >= 0.9 and .response_ns.max >= .latency_ns.max"
}

# SBK knows its own data again, and needs no permission to write there.
conform_rerun() {
    fill rerun
    fill rerun
    if $appends; then expect_stored rerun $((records * 2)); else expect_stored rerun "$records"; fi
    fill rerun -recreate true
    expect_stored rerun "$records"
}

# expect_removal CONDITION: a jq condition on how many things were removed. None may be left.
expect_removal() {
    expect_json out "def sum(\$what): [ending.counters | to_entries[] |
        select(.key | startswith(\"cleanup \" + \$what)).value] | add // 0;
        sum(\"removed\") $1 and sum(\"left\") == 0"
}

# After a load, then with none, and then with nothing to remove.
conform_cleanup() {
    fill kept
    fill cleanup -cleanup true
    expect_removal '> 0'
    expect_stored cleanup 0

    fill unloaded ${dataset:+-dataset "$dataset"}
    for removed in '> 0' '== 0'; do
        run 0 unloaded -cleanup only ${dataset:+-dataset "$dataset"}
        expect_removal "$removed"
    done
    expect_stored unloaded 0
    expect_stored kept "$records"
}

# Writers twice, in case the first run claims the target; then a reader, which might consume.
conform_foreign() {
    plant foreign
    for attempt in first second; do
        if [ "$foreign" = refused ]; then
            run 1 foreign -writers 1 -records 12
            expect_text err '-(overwrite|recreate)'
        else
            run 0 foreign -writers 1 -records 12
        fi
        planted foreign || fail "the $attempt run changed foreign data"
    done
    on_target foreign pipeline -readers 1 -records 12 -cleanup true >out 2>err || :
    planted foreign || fail "a reader changed foreign data"
}

conform_quotes() {
    fill "$quoted_name"
    expect_stored "$quoted_name" "$records"
    read_back "$quoted_name"
}

expect_hidden() {
    for file in out err stream; do
        ! grep -aqF -e "$password" "$file" || fail "the password appears in $file"
    done
}

conform_password() {
    fill password
    expect_hidden
    right_password=$password password=wrong-Pa55word
    run 1 password -writers 1 -records 12
    expect_text err '^sbk-run: .'
    expect_json out 'all(.[]; .type != "total" or .records == 0)'
    expect_hidden
    password=$right_password
}

process_tree() {
    echo "$1"
    for child in $(ps -o pid= --ppid "$1"); do process_tree "$child"; done
}

signal_server() {
    # shellcheck disable=SC2046,SC2154 # a list of numbers; the driver's file sets $server_pid
    kill "-$1" $(process_tree "$server_pid") 2>/dev/null || :
}

has_written() {
    sbk-perl -json <stream | jq -es 'any(.[]; .type == "total" and .records > 0)'
}

# disrupt SIGNAL OPTION...: the run must end by itself, long before its 100 seconds are over.
disrupt() {
    signal=$1
    shift
    : >stream
    (wait_until has_written && signal_server "$signal") &
    disrupter=$!
    run 1 outage -writers 1 -rate 200 -seconds 100 "$@"
    wait "$disrupter"
    expect_text err '^sbk-run: .'
    expect_json out "(ending | .complete == false and .reason == \"error\") and
        (total(\"$write_op\") | .records > 0 and .seconds < 70 and (.causes | length > 0))"
}

# A server that freezes in mid-run, is frozen from the start, dies in mid-run, and is gone.
conform_outage() {
    at_exit 'signal_server CONT'
    disrupt STOP -stall-seconds 2
    run 1 outage -writers 1 -records 12 -stall-seconds 1
    expect_text err '^sbk-run: .'
    signal_server CONT
    disrupt KILL -stall-seconds 5
    run 1 outage -writers 1 -records 12 -stall-seconds 1
    expect_equal "$(grep -c '^sbk-run: ' err)" 1 "the number of error lines"
}

conform() {
    for conformance_case; do
        case_of "$conformance_case"
        "conform_$conformance_case"
    done
}
