#!/bin/sh
# Each allowance of descriptors and of threads, from none to enough, so that every place that needs
# one more is refused it in turn.
# shellcheck source=tests/faults/lib.sh
. "$SBK_SRCDIR/tests/faults/lib.sh"
need prlimit
export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" # its search needs a thread and descriptors

# climb RESOURCE FIRST PATTERN COMMAND...: raises the limit until the command gives its whole result.
climb() {
    resource=$1 first=$2 cause=$3
    shift 3
    case_of "$resource: $*"
    for limit in $(seq "$first" 60); do
        # shellcheck disable=SC2086 # a list of words
        attempt $alone prlimit "--$resource=$limit" "$@"
        [ "$status" != 0 ] || break
        printf '%s: %s\n' "$limit" "$(cat err)" >&2
        expect_fault "$cause" data saved.sbk report.csv
    done
    [ "$limit" -gt "$first" ] || fail 'the limit had no effect'
    expect_json out 'ending.complete and total("write").records == 100 and total("write").errors == 0'
    expect_clean data saved.sbk report.csv
}

climb_each() {
    load='sbk -class file -records 100 -json'
    # shellcheck disable=SC2086 # a list of words
    {
        climb "$@" $load -writers 8 -readers 2
        climb "$@" $load -writers 3 -file data -engine aio -async-depth 2
        climb "$@" $load -writers 6 -async-depth 4 -save saved.sbk -csvfile report.csv
        climb "$@" $load -writers 8 -file each/ -cleanup true
    }
}

alone=
climb_each nofile 4 'Too many open files'

case_of 'a low soft limit is raised'
attempt prlimit --nofile=20:500 sbk -class file -writers 200 -records 200 -json
expect_json out 'ending.complete and total("write").records == 200'

# The limit counts all of a user's threads and spares root, so the command needs a user to itself.
if [ "$(id -u)" = 0 ]; then
    alone="setpriv --ruid=$((2000000 + $$)) --bounding-set=-sys_resource,-sys_admin"
    chmod a+rwx . work
else
    alone='unshare -U'
fi
# shellcheck disable=SC2086 # a list of words
$alone prlimit --nproc=2 timeout 9 true || skip 'cannot count the threads of one command'
climb_each nproc 1 'Resource temporarily unavailable|can start no thread'
