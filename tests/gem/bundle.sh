# shellcheck shell=sh
# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"
store=hosts/a/.cache/sbk-gem

on_a() {
    wanted=$1
    shift
    expect_run "$wanted" local_gem -class perlbench -records 10 -nodes a "$@"
    [ "$wanted" != 0 ] || expect_records 10
}

copies() {
    find "${1:-$store}" -mindepth 1 -maxdepth 1 -name 'sbk-*' | wc -l
}

case_of "a host with only sh, tar and gzip gets one driver, once for its three nodes"
mkdir -p hosts/a tools
for tool in sh tar gzip; do ln -s "$(command -v $tool)" tools/; done
echo "PATH=$PWD/tools" >hosts/a/profile
on_a 1 -copy false
expect_text err '^sbk-gem: a: it has no copy'
expect_run 0 local_gem -class perlbench -records 10 -nodes a,a,a
expect_records 30
expect_text err 'to 1 host: 100%'
expect_equal "$(copies)" 1 "the number of copies"
copy=$(echo "$store"/sbk-*)
expect_equal "$(ls "$copy/lib/sbk")" perlbench.so
(cd "$copy" && sha256sum -c --quiet SHA256SUMS)
expect_equal "${copy##*/}" "sbk-$(sha256sum "$copy/SHA256SUMS" | cut -c 1-32)"

case_of "it is reused"
on_a 0 -copy false
expect_equal "$(cat err)" "" stderr

repaired() {
    on_a 0
    expect_text err '^sbk-gem: a: .*damaged; replacing'
    (cd "$copy" && sha256sum -c --quiet SHA256SUMS)
    expect_equal "$(copies)" 1 "the number of copies"
}

case_of "any damage is repaired"
printf 'XXXX' | dd of="$copy/lib/sbk/perlbench.so" bs=1 seek=3000 conv=notrunc 2>/dev/null
on_a 1 -delete false
expect_text err 'damaged, and -delete is false'
repaired
rm "$copy/bin/sbk-gem"
repaired
: >"$(echo "$copy"/lib/ld-*)"
repaired
chmod -x "$copy"/lib/ld-*
repaired
sed -i '$d' "$copy/SHA256SUMS"
repaired
rm "$copy/lease"
repaired

case_of "an archive that is harmed on the way is never activated"
mkdir hosts/b harmful
cat >harmful/tar <<END
#!/bin/sh
$(command -v tar) "\$@"
[ ! -e bin/sbk-run ] || echo >>bin/sbk-run
END
chmod +x harmful/tar
echo "PATH=$PWD/harmful:\$PATH" >hosts/b/profile
expect_run 1 local_gem -class perlbench -nodes b
expect_text err '^sbk-gem: b: .*sbk-run has the wrong checksum'
expect_equal "$(copies hosts/b/.cache/sbk-gem)" 0 "the number of copies"

case_of "another system is refused, unless -remote-path names an installation"
printf '#!/bin/sh\necho FreeBSD riscv\n' >harmful/uname
chmod +x harmful/uname
expect_run 1 local_gem -class perlbench -nodes b
expect_text err '^sbk-gem: b: it is FreeBSD riscv .*-remote-path'
mkdir -p "opt dir/bin" "opt dir/lib/sbk"
cp "$SBK_BUILDDIR/bin/sbk-run" "$SBK_BUILDDIR/bin/sbk-aggregate" "opt dir/bin"
cp "$SBK_DRIVER_PATH/perlbench.so" "opt dir/lib/sbk"
expect_run 0 local_gem -class perlbench -records 10 -nodes b -remote-path "$PWD/opt dir"
expect_records 10
expect_run 1 local_gem -class perlbench -nodes b -remote-path /absent
expect_text err '^sbk-gem: b: .*no /absent/bin/sbk-run'

case_of "-sbkdir names what is copied"
cp "$SBK_BUILDDIR/bin/sbk-gem" "opt dir/bin"
echo mark >>"opt dir/bin/sbk-run"
on_a 0 -sbkdir "opt dir" -remote-dir other
cmp "opt dir/bin/sbk-run" hosts/a/other/sbk-*/bin/sbk-run

case_of "two controllers fill one shared directory at once"
shared="$PWD/it's a \"shared\" %s/-dir"
local_gem -class perlbench -records 10 -nodes c,d -remote-dir "$shared" >rival 2>rival.err &
rival=$!
expect_run 0 local_gem -class perlbench -records 10 -nodes e,f -remote-dir "$shared"
wait $rival || fail "$(cat rival.err)"
expect_equal "$(copies "$shared")" 1 "the number of copies"

case_of "a file in the way of -remote-dir is left alone"
echo data >hosts/a/plain
on_a 1 -remote-dir plain/below
expect_text err '^sbk-gem: a: .*cannot make ./plain/below'
expect_equal "$(cat hosts/a/plain)" data

case_of "pruning spares a copy in use, and whatever is not a copy"
mkdir "$store/sbk-notes" precious
touch precious/data
ln -s "$PWD/precious" "$store/sbk-00000000000000000000000000000000"
sbk-gem -rsh ./local-rsh -class null -delay-us 2000 -seconds 0 -nodes a -heartbeat-seconds 30 \
    >load 2>load.err &
load_pid=$!
at_exit "end_child $load_pid"
wait_until has_window load
in_use=$(dirname "$store"/sbk-*/lib/sbk/null.so)
on_a 0 -packagescleanup true
[ -d "$in_use" ] || fail "a copy in use was pruned"
kill -TERM $load_pid
expect_load_exit 0
on_a 0
[ -d "$in_use" ] || fail "a copy was pruned unasked"
on_a 0 -packagescleanup true
[ ! -e "$in_use" ] || fail "an unused copy was not pruned"
on_a 0 -deleteafter true
expect_equal "$(cd "$store" && echo sbk-*)" 'sbk-00000000000000000000000000000000 sbk-notes'
expect_equal "$(ls precious)" data

case_of "-fullcopy sends every driver, and serves them all"
on_a 0 -fullcopy true -remote-dir full
expect_equal "$(ls hosts/a/full/sbk-*/lib/sbk)" "$(cd "$SBK_DRIVER_PATH" && ls -- *.so)"
expect_run 0 local_gem -class null -n 1 -records 1 -nodes a -fullcopy true -remote-dir full -copy false
