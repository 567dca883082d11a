# shellcheck shell=sh disable=SC2154 # the suite sets the variables
# For the embedded key-value stores, whose files set $class and $directory_option.
# shellcheck source=tests/conformance/databases.sh
. "$SBK_SRCDIR/tests/conformance/databases.sh"
things=keys

exists() {
    [ -d "$1" ]
}

make_empty() {
    mkdir "$1"
}

on_target() {
    name=$1
    shift
    "$@" -class "$class" "$directory_option" "$name"
}

descriptions() {
    find . -path "./$1/SBK-DATASET-*" | wc -l
}

undescribe() {
    rm -f "$1"/SBK-DATASET-*
}

# Both libraries take these names for their own, and would replace or delete the files.
plant() {
    mkdir "$1"
    echo precious | tee "$1/LOG" >"$1/000001.log"
}

planted() {
    [ "$(cat "$1"/*)" = "$(printf 'precious\nprecious')" ]
}

conform_directory() {
    run 1 absent -readers 1
    [ ! -e absent ] || fail "a reader made a database"
    fill gone -cleanup true
    [ ! -e gone ] || fail "the directory is still there"

    fill borrowed
    rm borrowed/MADE-BY-SBK
    read_back borrowed -overwrite true
    expect_json out 'finding("page-cache")'
    run 1 borrowed -records 1
    expect_text err 'SBK did not write'
    run 0 borrowed -records 5 -recreate true -fsync true
    expect_stored borrowed 5
}

conform_exclusion() {
    keep_writing excluded
    for options in '-records 12 -recreate true' '-cleanup only'; do
        # shellcheck disable=SC2086 # a list of words
        run 1 excluded $options
        expect_text err 'another run has this database open'
    done
    end_writer TERM
    expect_acknowledged '^the page cache'
    expect_stored excluded "$(written)"
}

conform_usage() {
    run 2 usage -readers 1 -fsync true
    expect_text err '-fsync has no effect'
    run 2 usage -stall-seconds 3
    expect_text err '-stall-seconds has no effect'
    fill usage -fsync true
    expect_acknowledged 'on disk'
}

# conform_embedded CASE...: the cases of every such driver, then those given.
conform_embedded() {
    conform count verify access missing sizes datasets sync mixed paced rerun cleanup foreign \
        quotes directory ownership leavings exclusion usage known_size ragged unnamed recreated "$@"
}
