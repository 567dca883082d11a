# shellcheck shell=sh
# A range in -file names many targets.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

case_of 'each target gets a worker, and a row under -by endpoint'
expect_exit 0 sbk -class file -file 'f[08-10]' -records 31 -by endpoint -json
expect_json out 'map(select(.type == "total") | [.endpoint, .records]) ==
    [["f08", 11], ["f09", 10], ["f10", 10]]'
expect_size f08 45056
run 0 -file 'f[08-10]' -readers 5 -once true -verify true
expect_total read 31

case_of 'more workers share the targets out, and readers follow them'
for engine in $engines; do
    # shellcheck disable=SC2046
    run 0 -file 'g[1,3]' $(with_engine "$engine") -writers 5 -readers 1 -records 52 -verify true \
        -recreate true
    expect_total read 52
    run 0 -file 'g[1,3]' -readers 2 -once true -verify true
    expect_total read 52
done
run 2 -file 'g[1,3]' -writers 1
expect_text err 'names 2 targets.*-writers 2 or more'

case_of 'a percentage is of each file, and slow operations name theirs once'
run 0 -file 'u[0-1]' -writers 3 -records 300
expect_exit 0 sbk -class file -file 'u[0-1]' -readers 2 -bytes 100% -by endpoint -json
expect_json out 'map(select(.type == "total") | [.endpoint, .records]) == [["u0", 200], ["u1", 100]]'
expect_exit 0 sbk -class file -file 'u[0-1]' -readers 2 -bytes 50%
expect_text out 'u[01], offset [0-9]'

case_of 'partitions divide each target'
for index in 0 1; do
    run 0 -file 'p[0-1]' -records 10 -partition-count 2 -partition-index $index
done
run 0 -file 'p[0-1]' -readers 2 -once true -verify true
expect_total read 20

case_of 'directories'
run 0 -file 'd[0-1]/' -writers 3 -records 6 -dataset s
expect_equal "$(echo d?/*)" 'd0/sbk-s-0.dat d0/sbk-s-2.dat d1/sbk-s-1.dat'
run 0 -file 'd[0-1]/' -cleanup only -dataset s
expect_cleaned 3 0

case_of 'every guard applies to every target, before any is changed'
echo precious >h2
refused 'h2 holds data' -file 'h[0-2]' -records 3
expect_equal "$(echo h*) $(cat h2)" 'h2 precious'
refused 'h2 offers 9 bytes' -file 'h[1-2]' -readers 2 -records 2 -cleanup true
expect_equal "$(echo h*) $(cat h2)" 'h2 precious'
start other -file f10 -filesize 40k
refused 'f10 is in use' -file 'f[08-10]' -records 3
stop other
ln -s f08 f11
run 2 -file 'f[08,11]' -records 2
expect_text err 'one target twice'
expect_exit 2 sbk -class file -file 'r[0-1]' -csvfile r1 -records 2
run 2 -file 'r[2-1]'
run 2 -file 'r[0-9999]'
run 0 -file 'f[08-10]' -cleanup only
expect_cleaned 3 0

case_of 'brackets that are part of a name'
mkdir 'old[0-1]'
for name in 'a[1]' 'b[x-y]' 'old[0-1]/f' 'c\[0-1]' 'c[0-1]'; do
    run 0 -file "$name" -records 2
done
expect_equal "$(echo a* b* c* old*/*)" 'a[1] b[x-y] c[0-1] old[0-1]/f'
