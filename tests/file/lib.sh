# shellcheck shell=sh
# Shared by the tests of the file, csv and queue drivers.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need_json

class='file'

report() {
    ran=0
    sbk-run -class "$class" "$@" >stream || ran=$?
    sbk-perl -json <stream || [ "$ran" != 0 ] || return 9
    return "$ran"
}

# run STATUS OPTION...: leaves the report in out and the diagnostics in err.
run() {
    run_status=$1
    shift
    expect_exit "$run_status" report "$@"
}

# refused PATTERN OPTION...: the run fails with this message before its first operation.
refused() {
    pattern=$1
    shift
    run 1 "$@"
    expect_text err "$pattern"
    expect_json out 'all(.[]; .type != "total" or .records + .errors == 0)'
}

# expect_total OPERATION RECORDS
expect_total() {
    expect_json out "ending.complete and (total(\"$1\") | .records == $2 and .errors == 0)"
}

expect_size() {
    expect_equal "$(wc -c <"$1" | tr -d ' ')" "$2" "the size of $1"
}

expect_fact() {
    expect_json out "first(.[] | select(.type == \"run\")).facts.$1 == \"$2\""
}

# expect_cleaned REMOVED LEFT
expect_cleaned() {
    expect_json out "ending.counters | (.[\"cleanup removed files\"] // 0) == $1 and
        (.[\"cleanup left files\"] // 0) == $2"
}

# start NAME OPTION...: returns once the run, whose stream is NAME.sbk, has completed an operation.
start() {
    started=$1
    shift
    case " $* " in *' -rate '*) ;; *) set -- -rate 200 "$@" ;; esac
    : >"$started.sbk"
    sbk-run -class "$class" -seconds 0 "$@" >"$started.sbk" &
    echo $! >"$started.pid"
    at_exit "end_child $!"
    wait_until has_records "$started.sbk"
}

has_records() {
    sbk-perl -json <"$1" 2>/dev/null | jq -es 'any(.[]; .type == "total" and .records > 0)'
}

# stop NAME [SIGNAL]: leaves the run's report in out.
stop() {
    kill "-${2:-TERM}" "$(cat "$1.pid")"
    wait "$(cat "$1.pid")" || :
    sbk-perl -json <"$1.sbk" >out 2>err || :
}

has_uring() {
    sbk-run -class file -engine io_uring -records 1 >/dev/null 2>&1
}

has_direct() {
    sbk-run -class file -direct true -records 1 >/dev/null 2>&1
}

has_trim() {
    sbk-run -class file -write-operation trim -records 2 >/dev/null 2>&1
}

engines='psync aio mmap stdio'
if has_uring; then engines="$engines io_uring"; fi

# The options that make the most of an engine.
with_engine() {
    case $1 in
    aio | io_uring) echo "-engine $1 -async-depth 4" ;;
    *) echo "-engine $1" ;;
    esac
}

# under_size_limit KIB COMMAND...: the command's files cannot grow past the limit.
under_size_limit() {
    (
        ulimit -f $(($1 * 2))
        shift
        "$@"
    )
}
