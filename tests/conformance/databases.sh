# shellcheck shell=sh disable=SC2154 # the suite and the driver's file set the variables
# How runs share a database, and what they leave in it. Besides those of suite.sh, a driver's file
# defines:
#
#   exists NAME          Succeeds if the table, collection or directory NAME is there.
#   make_empty NAME      Makes one for SBK to use, as a user would.
#   forge NAME KEY       Stores the value "precious" under KEY, with the system's own client.
#   forged NAME KEY      Succeeds if that value is there.
#
# It sets $things, the name by which a clean-up counts records.

# expect_cleaned REMOVED LEFT
expect_cleaned() {
    expect_json out "ending.counters |
        .[\"cleanup removed $things\"] == $1 and .[\"cleanup left $things\"] == $2"
}

# expect_acknowledged PATTERN
expect_acknowledged() {
    expect_json out "first(.[] | select(.type == \"run\")).facts.acknowledged | test(\"$1\")"
}

start_writer() {
    background writer.err sh -c 'exec sbk-run "$@" >writer.stream' - "$@"
}

is_writing() {
    sbk-perl -json <writer.stream | jq -es 'any(.[]; .type == "total" and .records > 0)'
}

# keep_writing NAME OPTION...: starts a run that goes on until `end_writer SIGNAL`.
keep_writing() {
    writer_name=$1
    shift
    : >writer.stream
    on_target "$writer_name" start_writer -rate 50 -seconds 100 "$@"
    writer=$pid
    wait_until is_writing
}

end_writer() {
    kill "-$1" "$writer"
    wait "$writer" || :
    sbk-perl -json <writer.stream >out || :
}

written() {
    jq -s 'first(.[] | select(.type == "total" and .op == "write")).records' out
}

# A key like SBK's proves nothing, nor do SBK's records on either side of it.
conform_ownership() {
    run 0 owned -records 1500
    forge owned sbk:000000001200
    forge owned sbk:000000000007x
    run 1 owned -records 1500 -cleanup true
    expect_text err 'sbk:000000001200 holds data that SBK did not write.*-overwrite'
    run 0 owned -cleanup only
    expect_cleaned 1499 2
    forged owned sbk:000000001200 || fail "a foreign value was changed"
    forged owned sbk:000000000007x || fail "a foreign key was removed"
    run 0 owned -records 1500 -overwrite true
    run 0 owned -readers 1 -records 1500 -verify true
}

# What SBK made goes with its last record, whichever run made it. What the user made stays.
conform_leavings() {
    run 0 made -cleanup only
    expect_cleaned 0 0
    ! exists made || fail "a clean-up created something"
    fill made
    run 0 made -records 12 -dataset kept
    run 0 made -cleanup only
    expect_cleaned "$records" 0
    expect_stored made 12
    run 0 made -cleanup only -dataset kept
    expect_cleaned 12 0
    ! exists made || fail "what SBK made is still there"

    make_empty given
    fill given -cleanup true
    expect_cleaned "$records" 0
    exists given || fail "what the user made is gone"
}

# With -dataset, -recreate empties that data set and nothing else.
conform_recreated() {
    run 0 recreated -records 12
    run 0 recreated -records 12 -dataset a
    run 0 recreated -records 12 -dataset z
    forge recreated sbk:000000000007x
    forge recreated sbk.z:000000000005
    run 0 recreated -records 2 -dataset z -recreate true
    expect_stored recreated 27
    forged recreated sbk:000000000007x || fail "a foreign key was removed"

    plant unshared
    run 1 unshared -records 2 -dataset z -recreate true
    planted unshared || fail "what the user made was replaced"
}

# For servers, and files that several runs can use at once.
conform_claims() {
    keep_writing claimed
    for options in '-records 12 -cleanup true' '-cleanup only' \
        '-records 12 -recreate true -partition-count 2 -partition-index 1'; do
        # shellcheck disable=SC2086 # a list of words
        run 1 claimed $options
        expect_text err 'another run.*-dataset'
    done
    run 0 claimed -readers 1 -records 1
    run 0 claimed -records 12 -dataset other -cleanup true
    run 0 claimed -records 12 -dataset other -recreate true -cleanup true
    run 0 unclaimed -records 12
    end_writer TERM
    expect_stored claimed "$(written)"

    for work in '-dataset other' '-readers 1 -access random'; do
        # shellcheck disable=SC2086 # a list of words
        keep_writing unclaimed $work
        run 1 unclaimed -records 12 -recreate true
        expect_text err 'another run is using the .* that -recreate would drop'
        end_writer TERM
    done
    run 0 unclaimed -records 12 -recreate true
    expect_stored unclaimed 12

    keep_writing claimed -partition-count 2
    run 0 claimed -records 12 -partition-count 2 -partition-index 1
    run 1 claimed -records 12 -partition-count 3 -partition-index 1 -cleanup true
    expect_text err 'another run'
    end_writer KILL
    run 0 claimed -records 12

    # The place that a run writes to is not dropped under it, even while it is empty.
    keep_writing shared -dataset slow -rate 0.1
    run 0 shared -cleanup only -dataset slow
    exists shared || fail "a clean-up dropped what another run was using"
    end_writer TERM
}

# A run that only reads, and names no data set, reports what its -cleanup left.
conform_unnamed() {
    fill unnamed
    read_back unnamed -cleanup true
    expect_cleaned 0 "$records"
    expect_json out 'finding("data-kept")'
    expect_stored unnamed "$records"
}

# Of partitions that were started by hand, only the last to end removes the data.
conform_partitions() {
    for named in '' parts; do
        set -- ${named:+-dataset "$named"} -partition-count 2 -cleanup true
        for work in '-writers 1' ${named:+'-readers 1 -keys 12 -access random'}; do
            run 0 partitions ${named:+-dataset "$named"} -records 12
            # shellcheck disable=SC2086 # a list of words
            keep_writing partitions "$@" $work
            run 0 partitions "$@" -partition-index 1 -records 12
            expect_json out "finding(\"data-kept\") and (ending.counters |
                .[\"cleanup removed $things\"] == 0 and .[\"cleanup left $things\"] >= 12)"
            end_writer TERM
            expect_json out '(finding("data-kept") | not) and
                all(.[] | select(.type == "total"); .errors + .misses == 0)'
            ! exists partitions || fail "the last partition left the data"
        done
    done
}

# For servers, whose on_target goes to the port $via if that is set. One run meets the drip in its
# set-up, and one in its clean-up.
conform_drip() {
    via=$(free_port)
    background drip.log python3 "$SBK_SRCDIR/tests/servers/drip.py" "$via" "$port"
    wait_until grep -q listening drip.log
    keep_writing drip -dataset drip -rate 0.02 -cleanup true -stall-seconds 2
    : >drip
    started=$(date +%s)
    on_target drip background starter.log sbk-run -records 12 -stall-seconds 100 -cleanup-seconds 1
    wait_until test -e dripping
    kill "$pid"
    end_writer TERM
    wait "$pid" || :
    [ $(($(date +%s) - started)) -lt 30 ] || fail "SIGTERM did not end the runs"
    expect_text writer.err 'were removed|gave up'
    via=
}

# The nodes of one run share the claim, and the first cleans up after all of them.
conform_nodes() {
    expect_exit 0 on_target nodes sbk -records 12 -cleanup true -nodes a,b \
        -rsh 'sh -c sh' -remote-dir "$PWD/copy" -json
    expect_cleaned 24 0
    ! exists nodes || fail "what SBK made is still there"
}
