#!/bin/sh
# Every program fails, and says so, when its standard output takes nothing.
# shellcheck source=tests/faults/lib.sh
. "$SBK_SRCDIR/tests/faults/lib.sh"

sbk-run -class perlbench -records 1000 >run.sbk
sbk-dump run.sbk >run.tsv
printf 'sbkArgs:\n  class: perlbench\n  seconds: 0\n' >run.yml
mkfifo pipe

# The shell is the pipe's one reader for just long enough to open it for writing.
check_each_fault() {
    case_of "$1"
    attempt sh -c "exec $1 >&-"
    expect_fault 'standard output: Bad file descriptor'
    attempt sh -c "exec $1 >/dev/full"
    expect_fault 'standard output: No space left on device'
    attempt sh -c "exec $1 3<>../pipe >../pipe 3<&-"
    case $1 in
    sbk-dump*) expect_equal "$status" 141 'the status of a text filter, which is often cut short' ;;
    *) expect_fault 'standard output: Broken pipe' ;;
    esac
}

# shellcheck disable=SC2016 # each attempt's shell expands it
sweep='sbk-sweep -dir ../sweep$$ -vary writers=1,2 -- -class perlbench -records 10'
endless='-class file -filesize 1M -direct false -seconds 0'
for command in "sbk-run $endless" "sbk $endless -interval 0.1" "sbk $endless -interval 0.1 -csv" \
    'sbk-perl ../run.sbk' 'sbk-perl -json ../run.sbk' \
    'sbk-perl -out SystemLogger ../run.sbk' 'sbk-aggregate ../run.sbk' 'sbk-dump ../run.sbk' \
    'sbk-dump -r ../run.tsv' 'sbk-compare ../run.sbk -vs ../run.sbk' \
    "$sweep" 'sbk -help' 'sbk-run -version'; do
    check_each_fault "$command"
done
if grep -q '^#define HAVE_YAML ' "$SBK_BUILDDIR/config.h"; then
    check_each_fault 'sbk-yal -f ../run.yml'
fi

case_of 'a reader that leaves during a long set-up ends the run'
SBK_DRIVER_PATH=$SBK_BUILDDIR/tests/engine/.libs attempt sh -c \
    'sbk-run -class faulty -hang-open -cleanup-seconds 0.1 | head -c 1'
expect_equal "$status" 0 'the status of the pipeline'
expect_text err 'standard output: Broken pipe'

case_of 'a closed standard input and standard error do no harm'
attempt sh -c 'exec sbk -class file -file data -records 10 -json <&- 2>&-'
expect_json out 'ending.complete and total("write").records == 10'
expect_clean data
