# shellcheck shell=sh
# Every program answers -help and -version in the same way.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"

for path in "$SBK_BUILDDIR"/bin/sb*; do
    program=${path##*/}
    case_of "$program"
    expect_exit 0 "$program" -version
    expect_text out "^$program \(SBK\) [0-9]+\.[0-9]+"
    expect_exit 0 "$program" --help
    expect_text out "^(Usage:| +) $program "
    expect_no_text out '.{101}'
    expect_exit 2 "$program" --passwrod=hunter2
    expect_no_text err hunter2
done

# sbk could not tell which stage such an option is for. Only -reduce and -replace mean the same
# to two.
for class in $(sbk -help=names | grep -v '^-'); do
    case_of "no option of $class is also another stage's"
    expect_equal "$(sbk -class "$class" -help=names | cut -f 1 | sort | uniq -d |
        grep -vx -e -replace)" -reduce
    expect_exit 0 sbk -class "$class" -help
    expect_no_text out '.{101}'
done
