#!/bin/sh
# The manual is well-formed and complete, and its examples use options that exist.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need mandoc
pages=$SBK_BUILDDIR/man

case_of 'mandoc finds nothing but references to pages that are not installed yet'
mandoc -Tlint "$pages"/*.[157] >lint || :
expect_no_text lint 'ERROR|WARNING|UNSUPP'
grep -v 'referenced manual not found' lint >style || :
expect_no_text style .

case_of 'every page of ours that is referred to exists'
sed -n 's/\\-/-/g; s/^\.BR \(sb[km][a-z0-9-]*\) (\([157]\)).*/\1.\2/p' "$pages"/*.[157] |
    sort -u >references
expect_text references '^sbk-run.1$'
while read -r page; do
    [ -e "$SBK_SRCDIR/man/${page}in" ] || fail "there is no $page"
done <references

# expect_documented COMMAND...: each of its options heads a paragraph, or is its second name.
sed -n '/^\.TP/{n; s/\\f.//g; s/\\[%&:]//g; s/\\//g; p;}' "$pages"/*.[157] >headings
cat "$pages"/*.[157] | tr -d '\134' | tr '\n' ' ' | grep -o 'Also -[a-z0-9-]*' >>headings
expect_documented() {
    "$@" -help=names | cut -f 1 | grep -e '^-' | grep -vx -e -help -e -version >names
    while read -r name; do
        grep -Eq -e "(^|[ \"])$name(\$|[ \",])" headings || fail "$name of $* is in no page"
    done <names
}

case_of 'every program has a page, and no option is undocumented'
mkdir stubs
for program in "$SBK_BUILDDIR"/bin/*; do
    [ -e "$pages/${program##*/}.1" ] || fail "${program##*/} has no page"
    expect_documented "$program"
    printf '#!/bin/sh\n"%s" -help "$@" >/dev/null || echo "$*" >>"%s"\n' "$program" \
        "$PWD/refused" >"stubs/${program##*/}"
    chmod +x "stubs/${program##*/}"
done
for module in "$SBK_BUILDDIR"/modules/*.la; do
    class=$(basename "$module" .la)
    [ -e "$pages/sbk-$class.7" ] || fail "$class has no page"
    expect_documented sbk-run -class "$class"
done

case_of 'the examples parse; with -help, none of them touches a disk or a host'
: >refused
for page in "$pages"/*.[157]; do
    sed -n '/^\.\(EX\|nf\)/,/^\.\(EE\|fi\)/{s/\\-/-/g; s/\\e/\\/g; s/\\(aq/'\''/g; s/\\&//g; p;}' \
        "$page" | sed ':more; /\\$/{N; s/\\\n//; b more;}' | grep -E '^sb[km][a-z-]* ' || :
done | sed 's/ [|>].*//; s/ \.\.\.$//' >examples
expect_text examples '^sbk -class file'
while IFS= read -r example; do
    class=$(echo "$example" | sed -n 's/.*-class \([a-z0-9]*\).*/\1/p')
    sbk-run -class "${class:-null}" -help >/dev/null 2>&1 || continue # that driver is not built
    [ -e "stubs/${example%% *}" ] || continue
    PATH=$PWD/stubs:$PATH sh -c "$example" </dev/null
done <examples
expect_no_text refused .
