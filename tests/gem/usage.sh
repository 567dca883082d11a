# shellcheck shell=sh
# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"

refused() {
    pattern=$1
    shift
    expect_exit 2 local_gem "$@"
    expect_text err "$pattern"
    [ ! -s out ] || fail "bad usage wrote a stream"
    [ -z "$(ls hosts)" ] || fail "bad usage reached a host"
}

case_of "bad usage is refused before any host is reached"
refused '-class is required' -nodes a
refused 'did you mean -nodes' -class null -node a
refused '-writers' -class null -nodes a -writers many
refused '-delay-us' -class null -nodes a -delay-us soon
refused 'sbk .*-csvfile' -class null -nodes a -csvfile x.csv
refused 'built-in SSH' -class null -nodes a -gempass hunter22
expect_no_text err hunter22
refused '-remote-dir' -class null -nodes a -remote-dir a:b
refused '-node-name' -class null -nodes a -node-name b
refused '-records and -totalrecords exclude' -class null -nodes a -records 1 -totalrecords 2
refused 'not by both' -class null -nodes a -totalrate 1 -throughput 2
refused '-access.*sideways' -class null -nodes a -access sideways
refused "no operation 'erase'" -class null -nodes a -mix write=1,erase=1
refused 'below -partition-count' -class null -nodes a -partition-index 1
refused 'names no host' -class null -nodes ' , '
refused 'not a host name' -class null -nodes 'a,-oProxyCommand=x'
refused 'absent: No such file' -class null -nodes @absent
expect_exit 2 sbk-gem -class null -nodes 127.0.0.1:1 -identity absent
expect_text err '-identity absent: No such file'
printf 'a\r\nb c\r\nd;e\r\n' >nodes
refused "nodes, line 3: 'd;e'" -class null -nodes @nodes

case_of "a value that only a node can judge is bad usage too"
expect_run 2 local_gem -class perlbench -nodes a,b -cpus 99999
expect_text err "^sbk-gem: a: .*-cpus"

case_of "-rsh is given the user and the port only when they are"
cat >show-rsh <<'END'
#!/bin/sh
echo "$*" >&2
exit 255
END
chmod +x show-rsh
expect_run 1 sbk-gem -rsh "./show-rsh 'two words'" -class null -nodes 'a,me@b:2200,[::1]:7'
expect_text err '^sbk-gem: a: two words a sh$'
expect_text err '^sbk-gem: me@b:2200: two words -l me -p 2200 b sh$'
expect_text err '^sbk-gem: \[::1\]:7: two words -p 7 ::1 sh$'
expect_json report 'ending.complete == false'
