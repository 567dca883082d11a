# shellcheck shell=sh
# Bash completion, as it is installed.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need bash make

folder=$PWD/root/completions
in_build() {
    MAKEFLAGS='' make -s -C "$SBK_BUILDDIR" DESTDIR="$PWD/root" completiondir=/completions "$@"
}
in_build install-completionDATA install-data-hook

# offers EXPECTED WORD...: the last word is the one being completed.
offers() {
    expected=$1
    shift
    # shellcheck disable=SC2016 # bash expands these
    found=$(bash -uc '. "$0" && complete -p "$1" >/dev/null || exit
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _sbk
        printf "%s\n" "${COMPREPLY[@]}" | sort | paste -sd " "' "$folder/$1" "$@")
    expect_equal "$found" "$expected" "the completion of '$*'"
}

for path in "$SBK_BUILDDIR"/bin/sb*; do
    offers -version "${path##*/}" -vers
done
touch 'a run.sbk' 'another.sbk'
offers '-write-mix -write-operation -writers' sbk -write
offers --writers sbk-run --writer
offers perlbench sbk -class perl
offers perlbench sbk-run --class = perl
offers perlbench sbm -class perl
offers '' sbk -dela
offers -delay-us sbk -class null -dela
offers -delay-us sbk --class = null -dela
offers 'psync' sbk -class file -engine p
offers 'false true' sbk -verify ''
offers 'mcs ms ns' sbk-perl --time =
offers '' sbk -writers ''
offers 'a run.sbk another.sbk' sbk -save a
offers 'another.sbk' sbk-perl -interval 1 an
if command -v sbk-sweep >/dev/null; then
    offers -vary sbk-sweep -va
    offers -delay-us sbk-sweep -repeat 2 -- -class null -dela
fi

in_build uninstall-completionDATA uninstall-hook
expect_equal "$(ls "$folder")" '' 'what is left after uninstalling'
