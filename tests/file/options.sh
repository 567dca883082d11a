# An option that cannot have an effect is refused, before anything is made.
# shellcheck source=tests/file/lib.sh
. "$SBK_SRCDIR/tests/file/lib.sh"

while read -r class option options; do
    case_of "$class: $option $options"
    # shellcheck disable=SC2086 # a list of words
    run 2 "$option" $options
    expect_text err "$option"
    [ ! -e never ] || fail 'a file was made'
done <<EOF
file -dataset a -file never
file -append true -file never -readers 1
file -append true -file never -recreate true
file -append true
file -buffer true -file never -write-operation trim
file -async true -file never -engine psync
file -stall-seconds 3 -file never
file -cleanup only
csv -dataset a -file never
csv -cleanup true -file never -readers 1
csv -filesize 4k -file never
csv -stall-seconds 3 -file never
queue -dataset a -writers 1 -readers 1
queue -recreate true -writers 1 -readers 1
queue -cleanup true -writers 1 -readers 1
queue -stall-seconds 3 -writers 1 -readers 1
null -n 5 -readers 1 -seconds 1
null -timeout 5 -delay-us 1 -records 1
null -cleanup true -delay-us 1 -records 1
perlbench -recreate true -records 1
EOF

case_of 'the fact acknowledged follows the settings'
class='file'
run 0 -records 1 -buffer true
expect_fact acknowledged "a buffer in SBK's memory"
if has_direct; then
    run 0 -records 1 -direct false
    expect_fact acknowledged 'the page cache'
    run 0 -records 1
    expect_fact acknowledged 'the storage, which may hold it in a volatile cache'
fi
