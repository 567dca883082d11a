# shellcheck shell=sh
# sbk-yal reads files as people write them.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
need python3 iconv

# means COMMAND [OPTION...]: of sbk.yml.
means() {
    command=$1
    shift
    expect_exit 0 sbk-yal -dry-run "$@"
    expect_equal "$(cat out)" "$command"
}

cat >clean.yml <<'END'
sbkArgs:
  class: perlbench
  writers: 2
  records: 1000
  data-dedupable: true
END
clean='sbk-run -class perlbench -writers 2 -records 1000 -data-dedupable true'

case_of 'a filter without a report option, and sbk with one'
cp clean.yml sbk.yml
sbk-yal | sbk-perl -json >report
expect_json report 'total("write").records == 1000'
expect_exit 0 sbk-yal -json -records 5
expect_json out 'total("write").records == 5'
expect_exit 0 on_terminal sbk-yal
expect_text out 'Total +write +1000 '

case_of 'other ways to save the same file'
means "$clean"
means "$clean" -f - <clean.yml
{ printf '\357\273\277' && sed 's/$/\r/' clean.yml; } >sbk.yml
means "$clean"
iconv -f UTF-8 -t UTF-16 clean.yml >sbk.yml
means "$clean"
printf '{"sbkArgs": {"class": "perlbench", "writers": 2, "records": 1000,\n"data-dedupable": true}}' \
    >sbk.yml
means "$clean"
for yes in True yes ON '"true"'; do
    cat >sbk.yml <<END
%YAML 1.1
--- # A comment.
x-base: &base
    records: 1_000
    writers: 9
    data-dedupable: $yes

sbkArgs:
    class: >
      perlbench
    <<: *base
    -writers: "2"   # Ours wins.
---
END
    expect_exit 0 sbk-yal -dry-run -writers 2
    expect_equal "$(tr ' ' '\n' <out | sort)" "$(echo "$clean" | tr ' ' '\n' | sort)"
done

case_of 'lists, maps and variables'
cat >sbk.yml <<'END'
sbkArgs:
  class: ${CLASS}
  mix: {read: 70, write: 30}
  percentiles: [50, 99.9]
  assert: [p50<1s, errors=0]
  node-name: a://me:${PASSWORD}@b/$${x}
  dataset: ${UNSET}
  csvfile: false
END
export CLASS=perlbench PASSWORD=hunter2
means "sbk -class perlbench -mix read=70,write=30 -percentiles 50,99.9 -assert 'p50<1s' \
-assert errors=0 -node-name 'a://me:***@b/\${x}' -csvfile no -dataset d" -dataset d

case_of 'null is also the name of a driver'
printf 'sbkArgs:\n  class: null\n  delay-us: 5\n  size: null\n' >sbk.yml
means 'sbk-run -class null -delay-us 5'

case_of 'many hosts'
if grep -q '^#define HAVE_OPENSSL' "$SBK_BUILDDIR/config.h"; then
    printf 'sbkGemArgs:\n  class: perlbench\n  gempass: hunter2\n' >sbk.yml
    means "sbk-gem -class perlbench -gempass '***' -nodes localhost"
    printf 'sbkGemArgs:\n  class: perlbench\n  rsh: sshpass -p hunter2 ssh\n' >sbk.yml
    means "sbk-gem -class perlbench -rsh '***' -nodes localhost"
    printf 'sbkGemArgs:\n  class: perlbench\n  nodes: [a, b]\n' | cat - clean.yml >sbk-gem.yml
    means "$clean" -f sbk-gem.yml
    make_local_rsh
    sbk-gem-yal -rsh ./here -remote-path "$PWD/prefix" -records 10 | sbk-perl -json >report
    expect_json report 'total("write").records == 20'
fi

case_of 'runs are reported one after another, into shared files'
cat >sbk.yml <<'END'
sbkArgs:
  class: perlbench
  writers: 1
runs:
  - records: 3
  - {records: 4, writers: ~, readers: 2}
  - {records: 5, class: "null", delay-us: 1}
END
totals='map(select(.type == "total") | [.op, .records]) == [["write", 3], ["read", 4], ["write", 5]]'
sbk-yal | sbk-perl -json >report
expect_json report "$totals"
expect_exit 3 sbk-yal -jsonfile all.json -save all.sbk -assert 'records>3'
expect_json all.json "$totals"
sbk-perl -json all.sbk >report
expect_json report "$totals"

case_of 'runs with reports of their own'
printf 'sbkArgs:\n  class: perlbench\n  runs:\n  - {records: 3, jsonfile: a}\n  - {records: 4, jsonfile: b}' \
    >sbk.yml
expect_exit 0 sbk-yal
expect_json a 'total("write").records == 3'
expect_json b 'total("write").records == 4'

case_of 'a run that fails, or is interrupted, is the last'
printf 'runs:\n- {class: file, file: missing/a}\n- {class: file, file: target}' >sbk.yml
expect_exit 1 sbk-yal -json
printf 'runs:\n- {class: "null", delay-us: 1000, seconds: 0}\n- {class: file, file: target}' >sbk.yml
background log sbk-yal -json -interval 0.1
wait_until grep -q '"type":"window"' log
kill -s INT "$pid"
expect_end 1
expect_text log '1 of 2 runs not started'
[ ! -e target ] || fail 'the second run started'

case_of '-p lists the options, with those of the driver'
expect_exit 0 sbk-yal -p
expect_text out '-delay-us'
expect_exit 0 sbk-yal -f missing.yml -p
expect_text out '-writers'
