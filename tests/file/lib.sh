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
