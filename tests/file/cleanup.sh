# -cleanup removes SBK's data and nothing else, and a run that does not start leaves nothing.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

for class in file csv; do
    mkdir $class
    case_of "$class: a symbolic link stays, and serves again"
    ln -s data $class/link
    for _ in first second; do
        run 0 -file $class/link -records 4 -cleanup true
        expect_cleaned 1 0
        expect_equal "$(ls $class)" link
    done

    case_of "$class: another hard link stays, without the data"
    run 0 -file $class/data -records 4
    ln $class/data $class/twin
    run 0 -file $class/data -cleanup only
    expect_cleaned 1 0
    expect_size $class/twin 0

    case_of "$class: -cleanup only makes nothing, and spares foreign data"
    run 0 -file $class/data -cleanup only
    expect_cleaned 0 0
    echo mine >$class/notes
    run 0 -file $class/notes -cleanup only
    expect_cleaned 0 1
    run 0 -file $class/twin -cleanup only
    expect_cleaned 0 1
    expect_equal "$(cd $class && echo *)" 'link notes twin'
done
class='file'

case_of 'a data set goes whole, past gaps and through links'
run 0 -file sets/ -dataset a -writers 5 -records 5
run 0 -file sets/ -dataset a-1 -records 1
run 0 -file sets/ -writers 2 -records 2
rm sets/sbk-a-1.dat
mv sets/sbk-a-2.dat elsewhere
ln -s ../elsewhere sets/sbk-a-2.dat
echo mine >sets/sbk-a-3.dat
: >sets/sbk-3.dat
run 0 -file sets -dataset a -cleanup only
expect_cleaned 3 1
[ ! -e elsewhere ] || fail 'the data behind a link was left'
run 0 -file sets -cleanup only
expect_cleaned 2 1
expect_equal "$(cd sets && echo *)" 'sbk-3.dat sbk-a-1-0.dat sbk-a-2.dat sbk-a-3.dat'

case_of 'readers remove a file that was laid out for them, and no other'
run 0 -file laid -readers 1 -records 4 -cleanup true
[ ! -e laid ] || fail 'the file was left'
run 0 -file laid -records 4
run 0 -file laid -readers 1 -records 4 -cleanup true
expect_size laid 16384
expect_cleaned 0 1
expect_json out 'finding("data-kept")'

case_of 'the files of earlier writers are counted as left'
run 0 -file many/ -writers 3 -records 3
run 0 -file many/ -records 1 -cleanup true
expect_cleaned 1 2

case_of 'a refused run leaves no new file or directory'
mkdir empty
for options in '-file empty/new' '-file empty/new/ -writers 3' '-file empty/new -readers 1' \
    '-file empty/new -partition-count 2'; do
    # shellcheck disable=SC2086 # a list of words
    refused 'direct true is impossible' $options -size 100 -direct true -records 6
    expect_equal "$(ls empty)" '' "what $options left"
done
class=csv
refused 'has room for' -file empty/new -filesize 1000000T
expect_equal "$(ls empty)" '' 'what the csv driver left'
