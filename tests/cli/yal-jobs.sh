# shellcheck shell=sh
# Jobs and named runs in YAML.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json

cat >sbk.yml <<'END'
sbkArgs: {class: file, file: DISK, seconds: 60}
runs:
  - {name: fill, size: 128k, bytes: 100%}
  - name: contended
    jobs:
      db: {readers: 4, access: random, rate: 5000}
      backup: {size: 1M, async-depth: 8}
END

case_of 'a fill, and then two jobs on what it wrote'
expect_exit 0 sbk-yal -filesize 4M -seconds 0.5 -json -job db -rate 100
expect_json out 'map(select(.type == "total")) | .[0].bytes == 4194304 and
    (.[1:] | map(.job + "." + .op) | sort == ["backup.write", "db.read"]) and
    (first(.[] | select(.job == "db")).records | within(1; 51))'
expect_json out 'map(select(.type == "run").options["run-name"]) | unique == ["contended", "fill"]'

case_of '-run chooses among the runs'
expect_exit 0 sbk-yal -dry-run -run contended
expect_equal "$(cat out)" "sbk -run-name contended -class file -file DISK -seconds 60 \
-job db -readers 4 -access random -rate 5000 -job backup -size 1M -async-depth 8"
refused 'no run called .other' sbk-yal -run other
refused 'no job called .other' sbk-yal -job other
refused 'run fill: ' sbk-yal -warmup 1

case_of 'jobs may have other drivers, and withdraw what is shared'
cat >sbk.yml <<'END'
sbkArgs: {rate: 5, file: f, delay-us: 7}
jobs:
  a: {class: null, rate: null, size: 1k}
  b: {class: file}
END
expect_exit 0 sbk-yal -dry-run -size 2k -direct false
expect_equal "$(cat out)" \
    'sbk -file f -delay-us 7 -size 2k -direct false -job a -class null -job b -rate 5 -class file'

case_of 'refusals name their line'
refuse_file() {
    printf '%s\n' 'sbkArgs: {class: null}' "$2" >sbk.yml
    refused "2.*$1" sbk-yal -dry-run
}
refuse_file 'jobs must be a map' 'jobs: [a, b]'
refuse_file 'an empty job' 'jobs: {a: }'
refuse_file 'unknown option' 'jobs: {a: {file: f}}'
refuse_file 'jobs are written as a map' 'runs: [{job: a}]'
refuse_file 'the same name' 'runs: [{name: a}, {name: a}]'

case_of 'the example'
expect_exit 0 env TARGET=sbk.dat sbk-yal -f "$SBK_SRCDIR/contrib/examples/noisy-neighbour.yml" \
    -filesize 4M -json -job db -seconds 0.3
expect_json out 'map(select(.type == "total")) | length == 4 and all(.records > 0)'
