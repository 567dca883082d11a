# shellcheck shell=sh
# sbk-yal refuses a bad file with its line, before anything runs.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"

# bad PATTERN LINE...: the lines follow "sbkArgs:" and "class: perlbench".
bad() {
    message=$1
    shift
    printf '%s\n' 'sbkArgs:' '  class: perlbench' "$@" >sbk.yml
    refused "$message" sbk-yal
    expect_no_text err hunter2
}

refused 'sbk.yml: No such file' sbk-yal
refused 'sbk-gem.yml: No such file' sbk-gem-yal
: >sbk.yml
refused 'has no sbkArgs' sbk-yal

bad 'line 3: unknown option -wirters; did you mean -writers' '  wirters: 1'
bad 'line 3: unknown key writers' 'writers: 1'
bad 'line 4: the key size is repeated from line 3' '  size: 1' '  "size": 2'
bad 'line 4: the key size-distribution is repeated from line 3' '  size-distribution: fixed' \
    '  object-size-distribution: fixed'
bad 'line 3: the key sbkArgs is repeated from line 1' 'sbkArgs:'
bad "line 3: -writers takes a whole number.*not 'two'" '  writers: two'
bad 'line 3: writers takes one value' '  writers: [1, 2]'
bad 'line 3: gempass has no value' '  gempass: #hunter2'
bad 'line 4: an unknown key without a value' 'runs:' '- {gempass: a,hunter2}'
# shellcheck disable=SC2016 # these are for sbk-yal to expand
{
    bad 'line 3: the environment variable SBK_UNSET is not set' '  dataset: ${SBK_UNSET}'
    bad 'line 3: .* must begin a variable' '  gempass: ${hunter2'
}
bad 'line 3: a NUL' '  dataset: "a\0b"'
bad 'no-break spaces' "$(printf '  size:\302\2401')" '  writers: 1'
bad 'line 3: .*tab' "$(printf '\twriters: 1')"
bad "line [34]: .*expected ':'" '  gempass:hunter2'
bad 'line 4: a second document' '---' 'sbkArgs: {}'
bad 'byte [0-9]+: .*UTF-8' "$(printf '  # caf\351 au lait')"
bad 'line 3: runs must be a list' 'runs: {writers: 1}'
bad 'not an SBK report' '  csvfile: sbk.yml'
bad 'would replace the file of -f' '  csvfile: sbk.yml' '  replace: true'
bad 'of another run' '  csvfile: r.csv' 'runs: [{interval: 1}, {interval: 2}]'
bad 'would replace the file of -file' 'runs: [{class: file, file: target}, {csvfile: target}]'
bad 'run 2: .*-percentiles' 'runs: [{class: file, file: target}, {percentiles: 200}]'
[ ! -e target ] || fail 'the first run started'

case_of 'limits'
repeat() {
    awk -v text="$1" -v count="$2" 'BEGIN { while (count--) printf "%s", text }'
}
bad 'larger than 1 MiB' "#$(repeat x 1048576)"
refused 'larger than 1 MiB' sbk-yal -f /dev/zero
bad '32 levels' "x-deep: $(repeat '[' 500000)"
bad '32 levels' 'x-cycle: &a [*a]'
bad '10,000 nodes' "x-wide: [$(repeat 1, 400000)]"
bad '10,000 nodes' "x-a: &a [$(repeat 1, 99)]" "x-b: &b [$(repeat '*a,' 99)]" \
    "x-c: [$(repeat '*b,' 99)]"
bad '1 MiB of text' "x-a: &a $(repeat x 100000)" "x-b: [$(repeat '*a,' 99)]"
bad '64 MiB' "  node-name: $(repeat x 900000)" "runs: [$(repeat '{},' 9000)]"
printf 'sbkArgs: {class: perlbench}\nx-deep: %s%s\nx-wide: [%s]\n' "$(repeat '[' 31)" \
    "$(repeat ']' 31)" "$(repeat 1, 9900)" >sbk.yml
expect_exit 0 sbk-yal -dry-run
