# shellcheck shell=sh disable=SC2154 # the suite sets the variables
# For the embedded key-value stores, whose files set $class and $directory_option.

on_target() {
    name=$1
    shift
    "$@" -class "$class" "$directory_option" "$name"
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

# conform_embedded CASE...: the cases of every such driver, then those given.
conform_embedded() {
    conform count verify access missing sizes datasets sync mixed paced rerun cleanup foreign \
        quotes directory "$@"
}
